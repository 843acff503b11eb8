/* Aligns three reads locally to one reference, and prints each one's place and CIGAR. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <nvbio/align.h>

static nvb_error err;

static void check(nvb_status status) {
    if (status == NVB_OK) return;
    fprintf(stderr, "align: %s\n", err.message);
    exit(1);
}

int main(void) {
    enum { COUNT = 3 };
    const char *reference = "TTGACCGATTACAGGCTAAGCTTCGATCCGTAGCATGCAAGT";
    const char *reads[COUNT] = {"GATTACAGGCTAAGC",            /* As it is. */
                                "GACCGATTACAGAAGCTTCGATCCG",  /* Without GCT. */
                                "CCCCCTAAGCTTCGGGATCCGTAGC"}; /* A foreign start, and GG put in. */
    const nvb_align_pair pairs[COUNT] = {{0, 0}, {1, 0}, {2, 0}};

    nvb_device *device;
    nvb_stream *stream;
    nvb_owned_strings patterns, texts;
    nvb_buffer d_pairs, d_results;
    nvb_align_result results[COUNT];
    check(nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err));
    check(nvb_stream_create(device, 0, &stream, &err));
    check(nvb_strings_upload(stream, NVB_DNA, reads, NULL, COUNT, &patterns, &err));
    check(nvb_strings_upload(stream, NVB_DNA, &reference, NULL, 1, &texts, &err));
    check(nvb_buffer_upload(stream, pairs, sizeof pairs, &d_pairs, &err));
    check(nvb_buffer_alloc(device, sizeof results, &d_results, &err));

    nvb_align_options options = NVB_ALIGN_DEFAULTS;
    options.mode = NVB_ALIGN_LOCAL;
    nvb_lists cigars;
    check(nvb_align(stream, &patterns.view, &texts.view, d_pairs.data, COUNT, &options,
                    d_results.data, &cigars, &err));

    uint64_t offsets[COUNT + 1];
    uint32_t *edits = malloc(cigars.total * sizeof *edits);
    if (!edits) return 1;
    check(nvb_stream_copy(stream, results, d_results.data, sizeof results, &err));
    check(nvb_stream_copy(stream, offsets, cigars.offsets.data, sizeof offsets, &err));
    check(nvb_stream_copy(stream, edits, cigars.items.data, cigars.total * sizeof *edits, &err));
    for (int i = 0; i < COUNT; i++) {
        const nvb_align_result *r = &results[i];
        printf("read %d [%" PRIu64 ", %" PRIu64 ") on [%" PRIu64 ", %" PRIu64 "), score %" PRId64
               ": ",
               i, r->pattern_begin, r->pattern_end, r->text_begin, r->text_end, r->score);
        for (uint64_t e = offsets[i]; e < offsets[i + 1]; e++)
            printf("%" PRIu32 "%c", nvb_edit_length(edits[e]), "MID"[nvb_edit_operation(edits[e])]);
        putchar('\n');
    }

    free(edits);
    nvb_lists_free(&cigars);
    nvb_buffer_free(&d_results);
    nvb_buffer_free(&d_pairs);
    nvb_owned_strings_free(&texts);
    nvb_owned_strings_free(&patterns);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return 0;
}
