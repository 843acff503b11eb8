#include "nvbio/sufsort/sufsort.h"

#include <divsufsort64.h>
#include <stdlib.h>

struct nvb_sufsort {
    nvb_stream *stream;
    saidx64_t *rows; /* Last row first. */
    uint64_t left;
};

/* libdivsufsort's end marker sorts first, so it is given the complement and read backwards. */
nvb_sufsort *nvb_sufsort_start(nvb_stream *stream, nvb_dna_view d_text) {
    if (!nvb_stream_ok(stream)) return NULL;
    const uint64_t n = d_text.length;
    nvb_sufsort *sorter = malloc(sizeof *sorter);
    uint64_t *words = malloc(sizeof *words * nvb_dna_words(n));
    uint8_t *complement = malloc(n + 1);
    saidx64_t *rows = malloc(sizeof *rows * (n + 1));
    bool sorted = false;
    if (sorter && words && complement && rows) {
        nvb_fetch(stream, words, d_text.words, sizeof *words * nvb_dna_words(n));
        for (uint64_t i = 0; i < n; i++) complement[i] = NVB_T - nvb_dna_at(words, i);
        rows[0] = (saidx64_t)n;
        sorted = divsufsort64(complement, rows + 1, (saidx64_t)n) == 0;
        *sorter = (nvb_sufsort){stream, rows, n + 1};
    }
    free(words);
    free(complement);
    if (sorted) return sorter;
    free(rows);
    free(sorter);
    nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    return NULL;
}

void nvb_sufsort_free(nvb_sufsort *sorter) {
    if (sorter) free(sorter->rows);
    free(sorter);
}

void nvb_sufsort_next(nvb_sufsort *sorter, uint64_t *d_starts, uint64_t count) {
    if (!sorter) return;
    sorter->left -= count;
    saidx64_t *rows = sorter->rows + sorter->left;
    for (uint64_t i = 0; i < count / 2; i++) {
        const saidx64_t row = rows[i];
        rows[i] = rows[count - 1 - i];
        rows[count - 1 - i] = row;
    }
    nvb_copy(sorter->stream, d_starts, rows, sizeof *rows * count);
    nvb_stream_wait(sorter->stream);
}
