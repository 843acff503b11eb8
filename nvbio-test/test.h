/* What a suite needs from the driver. A test makes its own data and compares the library with a
 * naive reference. */
#pragma once
#include "nvbio/device/stream.h"

typedef struct test_run test_run;

/* A benchmark runs on both back ends, and only under --bench. */
typedef enum { HOST_ONLY, BOTH_BACK_ENDS, BENCHMARK } test_reach;

typedef struct {
    const char *name;
    void (*run)(test_run *t);
    test_reach reach;
} test_case;

typedef struct {
    const char *name;
    const test_case *cases;
    size_t count;
} test_suite;

/* Makes a file's cases known to the driver. Several files may add to one suite. */
#define TEST_SUITE(symbol, name, cases)                                                            \
    __attribute__((constructor)) static void register_##symbol(void) {                             \
        static const test_suite suite = {name, cases, NVB_COUNT_OF(cases)};                        \
        test_register(&suite);                                                                     \
    }
void test_register(const test_suite *suite);

/* A stream on the back end under test. */
nvb_stream *test_stream(test_run *t);

/* Ends the test as failed. Whatever the test handed to the functions below is released. */
NVB_PRINTF(4)
_Noreturn void test_fail(test_run *t, const char *file, int line, const char *format, ...);

#define CHECK_THAT(t, condition, ...)                                                              \
    ((condition) ? (void)0 : test_fail(t, __FILE__, __LINE__, __VA_ARGS__))
#define CHECK(t, condition) CHECK_THAT(t, condition, "%s", #condition)

#define CHECK_EQUAL(t, actual, expected)                                                           \
    do {                                                                                           \
        const long long got_value = (long long)(actual), wanted_value = (long long)(expected);     \
        CHECK_THAT(t, got_value == wanted_value, "%s is %lld, not %lld", #actual, got_value,       \
                   wanted_value);                                                                  \
    } while (0)

/* The error to pass to the library; the two checks after it read it. */
nvb_error *test_error(test_run *t);
#define CHECK_OK(t, call) CHECK_THAT(t, (call) == NVB_OK, "%s", test_error(t)->message)
#define CHECK_REFUSED(t, call, words)                                                              \
    CHECK_THAT(t, (call) != NVB_OK && test_error_says(t, words),                                   \
               "expected an error with '%s', got '%s'", words, test_error(t)->message)
bool test_error_says(test_run *t, const char *words);

/* Calls release(object) when the test ends, latest first. */
void test_defer(test_run *t, void (*release)(void *object), void *object);

/* Zeroed host memory that lasts until the test ends. */
void *test_alloc(test_run *t, size_t bytes);
#define TEST_ARRAY(t, type, count) ((type *)test_alloc(t, sizeof(type) * (count)))

NVB_PRINTF(2) char *test_format(test_run *t, const char *format, ...);

/* A host copy of device memory, after checking that the stream's work succeeded. */
void *test_fetch(test_run *t, const void *d_from, size_t bytes);

/* Uniform below `bound`. Every run of a test, on either back end, draws the same numbers. */
uint64_t test_random(test_run *t, uint64_t bound);

/* `length` random letters from `alphabet`, terminated. */
char *test_random_text(test_run *t, const char *alphabet, size_t length);

/* A path in a folder that is removed when the test ends. */
const char *test_path(test_run *t, const char *name);

/* Writes a file in that folder and returns its path. */
const char *test_write_file(test_run *t, const char *name, const void *bytes, size_t size);

/* A file's bytes, terminated. `size` may be NULL. */
char *test_read_file(test_run *t, const char *path, size_t *size);

/* For benchmarks: times step(t, context) a few times after a first call, and reports `work` over
 * the median time, in `unit` a second. */
void test_measure(test_run *t, const char *what, double work, const char *unit,
                  void (*step)(test_run *t, void *context), void *context);

/* For the driver. */
typedef struct {
    char what[96], unit[32];
    double rate;
} test_figure;

typedef struct {
    nvb_error why; /* Empty if the test passed. */
    test_figure figures[32];
    size_t figure_count;
} test_result;

/* Makes the test's files in `folder`. */
void test_execute(const test_case *test, nvb_device *device, const char *folder,
                  test_result *result);
void test_remove_folder(void *path);
