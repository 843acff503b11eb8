#include "nvbio-test/printer.h"

#include <stdio.h>

#include "nvbio/base/threads.h"

/* A member of a JSON object whose value is text, after `lead`. */
static void print_member(const char *lead, const char *name, const char *text) {
    printf("%s\"%s\": \"", lead, name);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        printf(*c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

void print_start(const printer *p, const greeting *hello, bool has_benchmarks) {
    if (p->is_json) {
        print_member("{", "version", nvb_version());
        print_member(", ", hello->has_gpu ? "card" : "no_card", hello->gpu.message);
        print_member(", ", "architectures", NVB_ARCHITECTURES);
        printf(", \"cores\": %u, \"tests\": [", nvb_usable_cores());
        return;
    }
    printf("nvbio %s on %u cores\nGPU: %s%s\nCompiled for: %s\nThe tests should take under a "
           "minute%s.\n\n",
           nvb_version(), nvb_usable_cores(), hello->has_gpu ? "" : "none; ", hello->gpu.message,
           NVB_ARCHITECTURES, has_benchmarks ? ", and the benchmarks about as long" : "");
}

void print_name(const printer *p, const char *suite, const char *test, bool on_gpu) {
    const char *back_end = on_gpu ? "gpu" : "cpu";
    if (p->is_json) {
        print_member(p->passed + p->failed + p->skipped ? ",\n {" : "\n {", "suite", suite);
        print_member(", ", "test", test);
        print_member(", ", "back_end", back_end);
    } else {
        printf("%-12s %-56s %s  ", suite, test, back_end);
    }
    fflush(stdout);
}

static void print_figure(const printer *p, const test_figure *figure, bool is_first) {
    static const char *const prefixes[] = {"", "k ", "M ", "G ", "T "};
    if (p->is_json) {
        print_member(is_first ? "{" : ", {", "what", figure->what);
        print_member(", ", "unit", figure->unit);
        printf(", \"per_second\": %.6g}", figure->rate);
        return;
    }
    double rate = figure->rate;
    size_t thousands = 0;
    for (; rate >= 1000 && thousands + 1 < NVB_COUNT_OF(prefixes); thousands++) rate /= 1000;
    printf("    %-65s %7.2f %s%s/s\n", figure->what, rate, prefixes[thousands], figure->unit);
}

void print_result(printer *p, const test_result *result, double seconds) {
    const bool passed = !*result->why.message;
    ++*(passed ? &p->passed : &p->failed);
    if (p->is_json) {
        print_member(", ", "verdict", passed ? "passed" : "failed");
        if (!passed) print_member(", ", "reason", result->why.message);
        printf(", \"seconds\": %.3f, \"figures\": [", seconds);
    } else {
        printf("%s %7.3f s\n", passed ? "passed" : "FAILED", seconds);
        if (!passed) printf("    %s\n", result->why.message);
    }
    for (size_t i = 0; i < result->figure_count; i++) print_figure(p, &result->figures[i], i == 0);
    if (p->is_json) printf("]}");
}

void print_skip(printer *p, const char *reason) {
    p->skipped++;
    if (!p->is_json) {
        printf("skipped (%s)\n", reason);
        return;
    }
    print_member(", ", "verdict", "skipped");
    print_member(", ", "reason", reason);
    putchar('}');
}

void print_end(const printer *p) {
    printf(p->is_json ? "\n], \"passed\": %u, \"failed\": %u, \"skipped\": %u}\n"
                      : "%u passed, %u failed, %u skipped\n",
           p->passed, p->failed, p->skipped);
}
