/* What the driver says, as a table or as JSON. */
#pragma once
#include "nvbio-test/worker.h"

typedef struct {
    bool is_json;
    unsigned passed, failed, skipped;
} printer;

void print_start(const printer *p, const greeting *hello, bool has_benchmarks);

/* Comes before the test runs, to show which one is slow. */
void print_name(const printer *p, const char *suite, const char *test, bool on_gpu);
void print_result(printer *p, const test_result *result, double seconds);
void print_skip(printer *p, const char *reason);

void print_end(const printer *p);
