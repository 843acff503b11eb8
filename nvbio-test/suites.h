#pragma once
#include "nvbio-test/test.h"

extern const test_suite device_suite;
extern const test_suite string_set_suite;
extern const test_suite work_queue_suite;
extern const test_suite sufsort_suite;
extern const test_suite index_build_suite;
extern const test_suite fm_index_suite;
extern const test_suite alignment_suite;
extern const test_suite gzip_suite;
extern const test_suite bgzf_suite;
extern const test_suite io_suite;
extern const test_suite output_suite;
extern const test_suite mapper_suite;

static const test_suite *const SUITES[] = {
    &device_suite,      &string_set_suite, &work_queue_suite, &sufsort_suite,
    &index_build_suite, &fm_index_suite,   &alignment_suite,  &gzip_suite,
    &bgzf_suite,        &io_suite,         &output_suite,     &mapper_suite,
};
