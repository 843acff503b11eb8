#include "nvbio-test/test.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

typedef struct deferred {
    void (*release)(void *object);
    void *object;
    struct deferred *earlier;
} deferred;

struct test_run {
    nvb_stream *stream;
    nvb_error error;
    test_result *result;
    uint64_t draws;
    const char *root, *folder;
    deferred *latest;
    jmp_buf on_failure;
};

nvb_stream *test_stream(test_run *t) { return t->stream; }

nvb_error *test_error(test_run *t) { return &t->error; }

bool test_error_says(test_run *t, const char *words) {
    return strstr(t->error.message, words) != NULL;
}

void test_fail(test_run *t, const char *file, int line, const char *format, ...) {
    char detail[sizeof t->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    nvb_explain(&t->result->why, "%s:%d: %s", basename(file), line, detail);
    longjmp(t->on_failure, 1);
}

void test_defer(test_run *t, void (*release)(void *object), void *object) {
    deferred *entry = malloc(sizeof *entry);
    if (!entry) release(object);
    CHECK_THAT(t, entry, "out of memory");
    *entry = (deferred){release, object, t->latest};
    t->latest = entry;
}

void *test_alloc(test_run *t, size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    CHECK_THAT(t, memory, "out of memory");
    test_defer(t, free, memory);
    return memory;
}

char *test_format(test_run *t, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    CHECK_THAT(t, length >= 0, "out of memory");
    test_defer(t, free, text);
    return text;
}

void *test_fetch(test_run *t, const void *d_from, size_t bytes) {
    void *copy = test_alloc(t, bytes);
    nvb_fetch(t->stream, copy, d_from, bytes);
    CHECK_OK(t, nvb_stream_finish(t->stream, &t->error));
    return copy;
}

uint64_t test_random(test_run *t, uint64_t bound) {
    return nvb_mix(++t->draws * UINT64_C(0x9e3779b97f4a7c15)) % bound;
}

char *test_random_text(test_run *t, const char *alphabet, size_t length) {
    char *text = test_alloc(t, length + 1);
    const size_t letters = strlen(alphabet);
    for (size_t i = 0; i < length; i++) text[i] = alphabet[test_random(t, letters)];
    return text;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

void test_remove_folder(void *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char *test_path(test_run *t, const char *name) {
    if (!t->folder) {
        char *folder = test_format(t, "%s/XXXXXX", t->root);
        CHECK_THAT(t, mkdtemp(folder), "cannot create %s", folder);
        test_defer(t, test_remove_folder, folder);
        t->folder = folder;
    }
    return test_format(t, "%s/%s", t->folder, name);
}

const char *test_write_file(test_run *t, const char *name, const void *bytes, size_t size) {
    const char *path = test_path(t, name);
    FILE *file = fopen(path, "wb");
    CHECK_THAT(t, file, "cannot create %s", path);
    const bool written = fwrite(bytes, 1, size, file) == size;
    CHECK_THAT(t, fclose(file) == 0 && written, "cannot write %s", path);
    return path;
}

char *test_read_file(test_run *t, const char *path, size_t *size) {
    struct stat info;
    CHECK_THAT(t, stat(path, &info) == 0, "cannot find %s", path);
    char *bytes = test_alloc(t, (size_t)info.st_size + 1);
    FILE *file = fopen(path, "rb");
    CHECK_THAT(t, file, "cannot open %s", path);
    const size_t got = fread(bytes, 1, (size_t)info.st_size, file);
    fclose(file);
    CHECK_EQUAL(t, got, info.st_size);
    if (size) *size = got;
    return bytes;
}

static int compare_seconds(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void test_measure(test_run *t, const char *what, double work, const char *unit,
                  void (*step)(test_run *t, void *context), void *context) {
    double seconds[1 + 5];
    for (size_t run = 0; run < NVB_COUNT_OF(seconds); run++) {
        const double start = nvb_seconds();
        step(t, context);
        CHECK_OK(t, nvb_stream_finish(t->stream, &t->error));
        seconds[run] = nvb_seconds() - start;
    }
    qsort(seconds + 1, NVB_COUNT_OF(seconds) - 1, sizeof *seconds, compare_seconds);
    CHECK(t, t->result->figure_count < NVB_COUNT_OF(t->result->figures));
    test_figure *figure = &t->result->figures[t->result->figure_count++];
    snprintf(figure->what, sizeof figure->what, "%s", what);
    snprintf(figure->unit, sizeof figure->unit, "%s", unit);
    figure->rate = work / seconds[NVB_COUNT_OF(seconds) / 2];
}

static void attempt(const test_case *test, test_run *t) {
    if (setjmp(t->on_failure)) return;
    test->run(t);
    CHECK_OK(t, nvb_stream_finish(t->stream, &t->error));
}

void test_execute(const test_case *test, nvb_device *device, const char *folder,
                  test_result *result) {
    *result = (test_result){0};
    test_run t = {.result = result, .root = folder};
    if (nvb_stream_create(device, 0, &t.stream, &result->why) != NVB_OK) return;
    attempt(test, &t);
    nvb_stream_wait(t.stream);
    while (t.latest) {
        deferred *entry = t.latest;
        t.latest = entry->earlier;
        entry->release(entry->object);
        free(entry);
    }
    nvb_stream_free(t.stream);
}
