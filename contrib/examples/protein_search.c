/* Indexes three short proteins, and prints where some peptides occur in them. */
#include <inttypes.h>
#include <nvbio/wavelet.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const PROTEINS[] = {"GIVEQCCTSICSLYQLENYCN", "FVNQHLCGSHLVEALYLVCGERGFFYTPKT",
                                       "HSQGTFTSDYSKYLDSRRAQDFVQWLMNT"};
static const char *const PEPTIDES[] = {"CCTS", "YL", "FV", "CNFV"};

/* Each call runs only if all before it succeeded. */
static bool search(nvb_stream *stream, nvb_error *err) {
    nvb_owned_strings proteins = {0}, peptides = {0};
    nvb_wavelet *index = NULL;
    nvb_lists lists = {0};
    enum { MOST = 10, COUNT = NVB_COUNT_OF(PEPTIDES) };
    uint64_t offsets[COUNT + 1];
    nvb_occurrence found[COUNT * MOST];
    const bool failed =
        nvb_strings_upload(stream, NVB_PROTEIN, PROTEINS, NULL, NVB_COUNT_OF(PROTEINS), &proteins,
                           err) ||
        nvb_strings_upload(stream, NVB_PROTEIN, PEPTIDES, NULL, COUNT, &peptides, err) ||
        nvb_wavelet_from_strings(stream, &proteins.view, &index, err) ||
        nvb_wavelet_locate(stream, index, &peptides.view, MOST, &lists, err) ||
        nvb_stream_copy(stream, offsets, lists.offsets.data, sizeof offsets, err) ||
        nvb_stream_copy(stream, found, lists.items.data, lists.items.bytes, err);

    for (int p = 0; p < COUNT && !failed; p++) {
        printf("%s: %" PRIu64 " found", PEPTIDES[p], offsets[p + 1] - offsets[p]);
        for (uint64_t i = offsets[p]; i < offsets[p + 1]; i++)
            printf(", protein %" PRIu32 " at %" PRIu64, found[i].contig, found[i].offset);
        printf("\n");
    }
    nvb_lists_free(&lists);
    nvb_wavelet_free(index);
    nvb_owned_strings_free(&peptides);
    nvb_owned_strings_free(&proteins);
    return !failed;
}

int main(void) {
    nvb_error err;
    nvb_device *device = NULL;
    nvb_stream *stream = NULL;
    const bool done = nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err) == NVB_OK &&
                      nvb_stream_create(device, 0, &stream, &err) == NVB_OK && search(stream, &err);
    if (!done) fprintf(stderr, "protein_search: %s\n", err.message);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
