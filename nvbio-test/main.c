/* nvbio-test: runs each subsystem against a naive reference, on the CPU and on a GPU. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/suites.h"
#include "nvbio/base/error.h"
#include "nvbio/base/timer.h"

static const char USAGE[] =
    "usage: nvbio-test [--device auto|cpu|N] [--list] [SUITE...]\n"
    "Runs the suites, or all of them, on the CPU and on a GPU.\n"
    "  --device auto|cpu|N  the card to test: the first if there is one, none, or card N\n"
    "  --list               name the suites and their tests\n";

typedef struct {
    nvb_device *cpu, *card;
    nvb_error no_card;
    unsigned passed, failed, skipped;
} driver;

static void run_test(driver *d, const test_suite *suite, const test_case *test, bool on_card) {
    printf("%-11s %-52s %s  ", suite->name, test->name, on_card ? "gpu" : "cpu");
    fflush(stdout);
    if (on_card && !d->card) {
        printf("skipped (%s)\n", d->no_card.message);
        d->skipped++;
        return;
    }
    nvb_error why;
    const double start = nvb_seconds();
    const bool passed = test_execute(test, on_card ? d->card : d->cpu, &why);
    printf("%s %7.3f s\n", passed ? "passed" : "FAILED", nvb_seconds() - start);
    if (!passed) printf("    %s\n", why.message);
    d->passed += passed;
    d->failed += !passed;
}

static void run_suite(driver *d, const test_suite *suite) {
    for (size_t i = 0; i < suite->count; i++) {
        run_test(d, suite, &suite->cases[i], false);
        if (suite->cases[i].reach == BOTH_BACK_ENDS) run_test(d, suite, &suite->cases[i], true);
    }
}

static void list_suite(const test_suite *suite) {
    printf("%s\n", suite->name);
    for (size_t i = 0; i < suite->count; i++) printf("    %s\n", suite->cases[i].name);
}

static nvb_status open_devices(driver *d, int which, nvb_error *err) {
    NVB_TRY(nvb_device_open(NVB_DEVICE_CPU, 0, &d->cpu, err));
    int cards = 0;
    if (which == NVB_DEVICE_CPU) return nvb_fail(&d->no_card, NVB_OK, "--device cpu");
    if (which == NVB_DEVICE_AUTO && nvb_device_count_cards(&cards, &d->no_card) != NVB_OK)
        return NVB_OK;
    return nvb_device_open(which, 0, &d->card, err);
}

static nvb_status choose_suites(char **names, int count, bool *chosen, nvb_error *err) {
    for (size_t s = 0; s < NVB_COUNT_OF(SUITES); s++) chosen[s] = count == 0;
    for (int i = 0; i < count; i++) {
        size_t s = 0;
        while (s < NVB_COUNT_OF(SUITES) && strcmp(SUITES[s]->name, names[i]) != 0) s++;
        if (s == NVB_COUNT_OF(SUITES))
            return nvb_fail(err, NVB_ERR_ARGUMENT, "no suite is called '%s'; see --list", names[i]);
        chosen[s] = true;
    }
    return NVB_OK;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *device = "auto";
    bool list = false, chosen[NVB_COUNT_OF(SUITES)];
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd': device = optarg; break;
        case 'l': list = true; break;
        case 'h': fputs(USAGE, stdout); return EXIT_SUCCESS;
        default: return EXIT_FAILURE;
        }
    }

    driver d = {0};
    nvb_error err;
    int which = 0;
    nvb_status status = nvb_device_parse(device, &which, &err);
    if (status == NVB_OK) status = choose_suites(argv + optind, argc - optind, chosen, &err);
    if (status == NVB_OK && !list) status = open_devices(&d, which, &err);
    if (status == NVB_OK) {
        for (size_t s = 0; s < NVB_COUNT_OF(SUITES); s++)
            if (chosen[s]) list ? list_suite(SUITES[s]) : run_suite(&d, SUITES[s]);
        if (!list) printf("%u passed, %u failed, %u skipped\n", d.passed, d.failed, d.skipped);
    } else {
        fprintf(stderr, "nvbio-test: %s\n", err.message);
    }
    nvb_device_close(d.card);
    nvb_device_close(d.cpu);
    return status == NVB_OK && d.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
