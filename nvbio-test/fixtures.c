#include "nvbio-test/fixtures.h"

#include "nvbio/device/backend.h"
#include <string.h>

static void release_device(void *device) { nvb_device_close(device); }
static void release_stream(void *stream) { nvb_stream_free(stream); }
static void release_fasta(void *fasta) { nvb_reference_free(fasta); }
static void release_index(void *index) { nvb_index_free(index); }

int test_device_number(test_run *t) { return nvb_stream_device(test_stream(t))->which; }

nvb_device *test_open_device(test_run *t, int which, uint64_t budget) {
    nvb_device *device = NULL;
    CHECK_OK(t, nvb_device_open(which, budget, &device, test_error(t)));
    test_defer(t, release_device, device);
    return device;
}

nvb_stream *test_open_stream(test_run *t, int which, uint64_t budget) {
    nvb_stream *stream = NULL;
    CHECK_OK(t, nvb_stream_create(test_open_device(t, which, budget), 1, &stream, test_error(t)));
    test_defer(t, release_stream, stream);
    return stream;
}

nvb_status test_read_fasta(test_run *t, const char *text, const nvb_fasta_options *options,
                           nvb_reference **out) {
    const char *path = test_write_file(t, "ref.fa", text, strlen(text));
    *out = TEST_ARRAY(t, nvb_reference, 1);
    test_defer(t, release_fasta, *out);
    return nvb_fasta_read(&path, 1, options, *out, test_error(t));
}

const char *test_build_index(test_run *t, const char *name, const naive_reference *reference,
                             nvb_build_options options) {
    nvb_reference *fasta = NULL;
    CHECK_OK(t, test_read_fasta(t, naive_fasta(t, reference), NULL, &fasta));
    const char *prefix = test_path(t, name);
    CHECK_OK(t, nvb_index_build(fasta, &options, test_open_device(t, NVB_DEVICE_CPU, 0), prefix,
                                test_error(t)));
    return prefix;
}

void test_keep_index(test_run *t, nvb_index *index) { test_defer(t, release_index, index); }
