#include "nvbio/strings/string_set.h"

#include "nvbio/strings/string_set_kernels.h"

/* With one word more, for windows that reach past the last string. */
static uint64_t *padded_words(nvb_stream *stream, uint64_t count) {
    uint64_t *d_words = NVB_SCRATCH(stream, uint64_t, count + 1);
    if (d_words) nvb_fill(stream, d_words + count, 0, sizeof *d_words);
    return d_words;
}

nvb_string_set nvb_string_set_pack(nvb_stream *stream, const nvb_text_span *d_spans,
                                   uint64_t count) {
    nvb_pack_args args = {.set.spans = d_spans,
                          .word_counts = NVB_SCRATCH(stream, uint32_t, count)};
    nvb_count_words_each(stream, &args, count);
    args.words = nvb_expand(stream, args.word_counts, count);
    args.set.first_words = args.words.offsets;
    args.set.bases = padded_words(stream, 2 * args.words.total);
    args.set.unknown = padded_words(stream, 2 * args.words.total);
    nvb_pack_word_each(stream, &args, args.words.total);
    nvb_mirror_word_each(stream, &args, args.words.total);
    return args.set;
}
