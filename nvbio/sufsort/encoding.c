#include "nvbio/sufsort/encoding.h"

#include "nvbio/parallel/call.h"
#include "nvbio/strings/alphabet.h"
#include "nvbio/sufsort.h"
#include "nvbio/sufsort/encoding_kernels.h"
#include "nvbio/sufsort/sufsort.h"

static nvb_encoding plan_encoding(nvb_text text, uint64_t count) {
    nvb_encoding s = {
        .count = count, .rows = text.length + count, .alphabet = text.alphabet, .width = 1};
    const uint32_t symbols = nvb_alphabet_size(text.alphabet);
    const uint32_t codes = count > 1 ? 2 * (symbols + 1) : symbols; /* Half are digits. */
    while (1U << (2 * s.width) < codes) s.width++;
    if (count > 1) {
        const uint32_t digit_bits = 2 * s.width - 1;
        s.first_code = (1U << digit_bits) + 1;
        s.trailer = 1;
        for (uint64_t last = count - 1; last > 0; last >>= digit_bits) s.trailer++;
    }
    s.length = text.length + count * s.trailer;
    return s;
}

static nvb_encoding encode(nvb_stream *stream, nvb_text text, const uint64_t *d_bounds,
                           uint64_t count) {
    nvb_encode_args args = {plan_encoding(text, count), text, d_bounds,
                            nvb_alphabet_size(text.alphabet) - 1};
    const uint64_t words = nvb_dna_words(args.encoding.length * args.encoding.width);
    args.encoding.words = NVB_SCRATCH(stream, uint64_t, words);
    if (d_bounds) {
        args.encoding.starts = NVB_SCRATCH(stream, uint64_t, count);
        nvb_start_encoding_each(stream, &args, count);
    }
    nvb_encode_word_each(stream, &args, words);
    return args.encoding;
}

nvb_encoding nvb_encode_text(nvb_stream *stream, nvb_text text) {
    if (!nvb_is_alphabet(text.alphabet))
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT, "the text has an unknown alphabet");
    return encode(stream, text, NULL, 1);
}

nvb_encoding nvb_encode_set(nvb_stream *stream, const nvb_strings *set) {
    nvb_owned_strings joined;
    nvb_error why;
    const nvb_status status =
        nvb_strings_convert(stream, set, set->alphabet, NVB_CONCATENATED, &joined, &why);
    if (status != NVB_OK) {
        nvb_stream_fail(stream, status, "%s", why.message);
        return (nvb_encoding){0};
    }
    nvb_text text = {joined.view.d_words, 0, 0, 1, set->alphabet};
    nvb_fetch(stream, &text.length, joined.view.d_bounds + set->count, sizeof text.length);
    const nvb_encoding encoding = encode(stream, text, joined.view.d_bounds, set->count);
    nvb_stream_wait(stream);
    nvb_owned_strings_free(&joined);
    return encoding;
}

static uint64_t rows_at_once(const nvb_encoding *encoding) {
    enum { FEWEST_ROWS = 1 << 14, MAX_ROWS = 1 << 23, PIECES = 32 };
    return NVB_MIN(encoding->rows / PIECES + FEWEST_ROWS, MAX_ROWS);
}

/* A byte a row is for the result. Another lets the sorter make do with some 40 blocks. */
uint64_t nvb_bwt_memory(nvb_alphabet alphabet, uint64_t symbols, uint64_t count) {
    enum { SCRATCH_SLACK = 16 << 20 };
    const nvb_encoding s =
        plan_encoding((nvb_text){.length = symbols, .alphabet = alphabet}, count);
    const uint64_t bases = s.length * s.width;
    return (nvb_dna_words(bases) + 2 * count + rows_at_once(&s)) * sizeof(uint64_t) + 2 * s.rows +
           nvb_sufsort_min_memory(bases) + SCRATCH_SLACK;
}

void nvb_sort_encoding(nvb_stream *stream, const nvb_encoding *encoding, nvb_sorted_rows out) {
    if (encoding->rows == 0) return;
    char letters[1 + 256] = "$";
    for (uint32_t symbol = 0; symbol + 1 < sizeof letters; symbol++)
        letters[symbol + 1] = nvb_letter_for(encoding->alphabet, symbol);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t piece = rows_at_once(encoding);
    uint64_t *d_starts = NVB_SCRATCH(stream, uint64_t, piece);
    nvb_deliver_args args = {*encoding, out, d_starts, 0,
                             nvb_share(stream, letters, sizeof letters)};

    const nvb_dna_view d_text = {encoding->words, encoding->length * encoding->width};
    nvb_sufsort *sorter = nvb_sufsort_start(stream, d_text, encoding->width,
                                            nvb_device_unspent(nvb_stream_device(stream)));
    for (uint64_t left = encoding->rows, rows = 0; left > 0; left -= rows) {
        rows = NVB_MIN(left, piece);
        args.last_row = left - 1;
        nvb_sufsort_next(sorter, d_starts, rows);
        nvb_deliver_row_each(stream, &args, rows);
    }
    nvb_stream_wait(stream);
    nvb_sufsort_free(sorter);
    nvb_scratch_release(stream, mark);
}

nvb_status nvb_suffix_array(nvb_stream *stream, nvb_text text, uint64_t *d_starts, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_encoding encoding = nvb_encode_text(stream, text);
    nvb_sort_encoding(stream, &encoding, (nvb_sorted_rows){.starts = d_starts});
    return nvb_end_call(stream, mark, err);
}

nvb_status nvb_bwt(nvb_stream *stream, const nvb_strings *set, nvb_buffer *out,
                   uint64_t *d_marker_rows, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const nvb_encoding encoding = nvb_encode_set(stream, set);
    const nvb_sorted_rows rows = {.letters = nvb_stream_alloc(stream, encoding.rows, out),
                                  .marker_rows = d_marker_rows};
    nvb_sort_encoding(stream, &encoding, rows);
    const nvb_status status = nvb_end_call(stream, mark, err);
    if (status != NVB_OK) nvb_buffer_free(out);
    return status;
}
