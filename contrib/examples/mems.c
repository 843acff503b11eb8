/* Indexes two contigs in memory, and prints where the maximal exact matches of two reads lie. */
#include <inttypes.h>
#include <nvbio/fmindex.h>
#include <stdio.h>
#include <stdlib.h>

enum { CONTIGS = 2, READS = 2, LEAST_LENGTH = 8 };
static const char *const NAMES[CONTIGS] = {"first", "second"};
static const char *const LETTERS[CONTIGS] = {"GATTACAGGCTTAACCGGTNNNNACGTTGCATCC",
                                             "TTGACCATGGCTTAACCATAGC"};
static const char *const READ_LETTERS[READS] = {"TACAGGCTTAACCG", "GTTGCATCCTTGACCATG"};

static nvb_error err;

static void check(nvb_status status) {
    if (status == NVB_OK) return;
    fprintf(stderr, "mems: %s\n", err.message);
    exit(EXIT_FAILURE);
}

int main(void) {
    nvb_device *device;
    nvb_stream *stream;
    nvb_owned_strings contigs, reads;
    nvb_index *index;
    nvb_lists mems;
    check(nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err));
    check(nvb_stream_create(device, 0, &stream, &err));
    check(nvb_strings_upload(stream, NVB_DNA_N, LETTERS, NULL, CONTIGS, &contigs, &err));
    check(nvb_strings_upload(stream, NVB_DNA_N, READ_LETTERS, NULL, READS, &reads, &err));
    check(nvb_index_from_strings(stream, &contigs.view, NAMES, NULL, &index, &err));
    check(nvb_index_mems(stream, index, &reads.view, LEAST_LENGTH, UINT64_MAX, &mems, &err));

    uint64_t offsets[READS + 1];
    nvb_mem *found = malloc(mems.items.bytes);
    if (!found) return EXIT_FAILURE;
    check(nvb_stream_copy(stream, offsets, mems.offsets.data, sizeof offsets, &err));
    check(nvb_stream_copy(stream, found, mems.items.data, mems.items.bytes, &err));
    for (int read = 0; read < READS; read++)
        for (const nvb_mem *m = found + offsets[read]; m < found + offsets[read + 1]; m++)
            printf("read %d: %.*s at %s:%" PRIu64 "\n", read, (int)(m->end - m->begin),
                   READ_LETTERS[read] + m->begin, nvb_index_contig(index, m->contig).name,
                   m->offset);

    free(found);
    nvb_lists_free(&mems);
    nvb_index_free(index);
    nvb_owned_strings_free(&reads);
    nvb_owned_strings_free(&contigs);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return EXIT_SUCCESS;
}
