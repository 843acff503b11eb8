#include "nvbio/strings/strands.h"

#include "nvbio/strings/strands_kernels.h"

static uint64_t *padded_words(nvb_stream *stream, uint64_t count) {
    uint64_t *d_words = NVB_SCRATCH(stream, uint64_t, count + NVB_SPARE_WORDS);
    if (d_words) nvb_fill(stream, d_words + count, 0, NVB_SPARE_WORDS * sizeof *d_words);
    return d_words;
}

nvb_strands nvb_pack_strands(nvb_stream *stream, const nvb_text_span *d_spans, uint64_t count) {
    nvb_pack_args args = {.spans = d_spans,
                          .word_counts = NVB_SCRATCH(stream, uint32_t, count),
                          .bounds = NVB_SCRATCH(stream, uint64_t, 4 * count),
                          .qualities = NVB_SCRATCH(stream, const char *, count)};
    nvb_count_words_each(stream, &args, count);
    args.words = nvb_expand(stream, args.word_counts, count);
    args.bases = padded_words(stream, 2 * args.words.total);
    args.unknown = padded_words(stream, 2 * args.words.total);
    nvb_bound_strands_each(stream, &args, count);
    nvb_pack_word_each(stream, &args, args.words.total);
    nvb_mirror_word_each(stream, &args, args.words.total);
    return (nvb_strands){{args.bases, args.bounds, 2 * count, 0, NVB_DNA, NVB_SPARSE},
                         args.unknown,
                         args.qualities,
                         2 * args.words.total,
                         args.words.owners};
}
