/* nvbio-test: runs each subsystem against a naive reference, on the CPU and on a GPU. */
#include <getopt.h>

#include "nvbio-test/printer.h"
#include "nvbio/base/threads.h"
#include "nvbio/job/job.h"
#include "programs/program.h"

static const char USAGE[] = "example: nvbio-test --bench alignment\n"
                            "usage: nvbio-test [OPTION...] [SUITE...]\n"
                            "Runs the suites, or all of them, on the CPU and on a GPU.\n"
                            "  --device DEVICE      the GPU to test: auto (the first, if any), cpu "
                            "(none), gpu or a number\n"
                            "  --bench              also measure each subsystem's throughput\n"
                            "  --json               print JSON\n"
                            "  --time-limit SECONDS fail a test that takes longer (120)\n"
                            "  --list               name the suites and their tests\n";

enum { MAX_SUITES = 64, LONGEST_LIMIT = 1000000 };
static const test_suite *suites[MAX_SUITES];
static size_t suite_count;

void test_register(const test_suite *suite) {
    if (suite_count == MAX_SUITES) abort();
    suites[suite_count++] = suite;
}

typedef struct {
    worker worker;
    printer printer;
    greeting hello;
    bool lists, benches, wants_help, chosen[MAX_SUITES];
} driver;

static void run_test(driver *d, const test_suite *suite, const test_case *test, bool on_gpu) {
    print_name(&d->printer, suite->name, test->name, on_gpu);
    if (on_gpu && !d->hello.has_gpu) {
        print_skip(&d->printer, d->hello.gpu.message);
        return;
    }
    test_result result;
    const double start = nvb_seconds();
    worker_run(&d->worker, test, on_gpu, &result);
    print_result(&d->printer, &result, nvb_seconds() - start);
}

static void run_suite(driver *d, const test_suite *suite) {
    for (const test_case *test = suite->cases; test < suite->cases + suite->count; test++) {
        if (test->reach == BENCHMARK && !d->benches) continue;
        run_test(d, suite, test, false);
        if (test->reach != HOST_ONLY) run_test(d, suite, test, true);
    }
}

static nvb_status run_suites(driver *d, nvb_error *err) {
    NVB_TRY(worker_start(&d->worker, &d->hello, err));
    print_start(&d->printer, &d->hello, d->benches);
    for (size_t s = 0; s < suite_count; s++)
        if (d->chosen[s]) run_suite(d, suites[s]);
    print_end(&d->printer);
    return worker_stop(&d->worker, err);
}

static nvb_status run_in_folder(driver *d, nvb_error *err) {
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/nvbio-test.XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    if (!mkdtemp(folder)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", folder, strerror(errno));
    d->worker.folder = folder;
    const nvb_status status = run_suites(d, err);
    test_remove_folder(folder);
    d->worker.folder = NULL;
    return status;
}

static void list_suites(const driver *d) {
    for (size_t s = 0; s < suite_count; s++) {
        if (!d->chosen[s]) continue;
        if (s == 0 || strcmp(suites[s - 1]->name, suites[s]->name) != 0) puts(suites[s]->name);
        for (const test_case *test = suites[s]->cases; test < suites[s]->cases + suites[s]->count;
             test++)
            printf("    %s%s\n", test->name, test->reach == BENCHMARK ? " (--bench)" : "");
    }
}

static int compare_suites(const void *a, const void *b) {
    const test_suite *x = *(const test_suite *const *)a, *y = *(const test_suite *const *)b;
    const int order = strcmp(x->name, y->name);
    return order ? order : strcmp(x->cases->name, y->cases->name);
}

static nvb_status choose_suites(char **names, bool *chosen, nvb_error *err) {
    qsort((void *)suites, suite_count, sizeof(const test_suite *), compare_suites);
    for (size_t s = 0; s < suite_count; s++) chosen[s] = !*names;
    for (; *names; names++) {
        bool is_known = false;
        for (size_t s = 0; s < suite_count; s++)
            if (strcmp(suites[s]->name, *names) == 0) is_known = chosen[s] = true;
        if (!is_known)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "no suite is called '%s'; see --list", *names);
    }
    return NVB_OK;
}

static nvb_status parse_limit(const char *text, int *seconds, nvb_error *err) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > LONGEST_LIMIT)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--time-limit takes 1 to %d seconds, not '%s'",
                        LONGEST_LIMIT, text);
    *seconds = (int)value;
    return NVB_OK;
}

static nvb_status parse(int argc, char **argv, driver *d, nvb_error *err) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"bench", no_argument, NULL, 'b'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"time-limit", required_argument, NULL, 't'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static const nvb_option names[] = {{.names = "device bench json time-limit list help"}, {0}};
    nvb_device_request request = {0};
    for (int option; (option = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        switch (option) {
        case 'd': NVB_TRY(nvb_device_parse(optarg, 1, &request, err)); break;
        case 't': NVB_TRY(parse_limit(optarg, &d->worker.time_limit, err)); break;
        case 'b': d->benches = true; break;
        case 'j': d->printer.is_json = true; break;
        case 'l': d->lists = true; break;
        case 'h': d->wants_help = true; break;
        case ':': return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", argv[optind - 1]);
        default: return nvb_refuse_word(names, argv[optind - 1], err);
        }
    }
    d->worker.which = request.count ? request.which[0] : request.needs_gpu ? 0 : NVB_DEVICE_AUTO;
    return choose_suites(argv + optind, d->chosen, err);
}

int main(int argc, char **argv) {
    driver d = {.worker = {.time_limit = 120}};
    nvb_error err;
    nvb_status status = parse(argc, argv, &d, &err);
    if (status == NVB_OK && d.wants_help)
        fputs(USAGE, stdout);
    else if (status == NVB_OK && d.lists)
        list_suites(&d);
    else if (status == NVB_OK)
        status = run_in_folder(&d, &err);
    const int exit_status = conclude("nvbio-test", status, &err);
    return d.printer.failed ? EXIT_FAILURE : exit_status;
}
