/* Library objects that last until the test ends. */
#pragma once
#include "nvbio-test/index/naive_index.h"
#include "nvbio/index/load.h"

/* The number of the device under test. */
int test_device_number(test_run *t);

/* A device of the test's own, and a stream on another. `budget` may be 0. */
nvb_device *test_open_device(test_run *t, int which, uint64_t budget);
nvb_stream *test_open_stream(test_run *t, int which, uint64_t budget);

/* Reads FASTA text through a file. `options` may be NULL. */
nvb_status test_read_fasta(test_run *t, const char *text, const nvb_fasta_options *options,
                           nvb_reference **out);

/* Builds on the CPU, and returns the prefix of the files. */
const char *test_build_index(test_run *t, const char *name, const naive_reference *reference,
                             nvb_build_options options);

void test_keep_index(test_run *t, nvb_index *index); /* Accepts NULL. */
