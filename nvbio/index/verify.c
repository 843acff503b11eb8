#include "nvbio/index/load.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/index/build_kernels.h"

enum { FORWARD, REVERSE, DIRECTIONS };
enum { PREFIXES_AT_ONCE = 1 << 16, CHUNK_BYTES = PREFIXES_AT_ONCE * sizeof(nvb_rows) };

typedef struct {
    const nvb_bt2_image *main, *samples;
    nvb_bt2_header header;
    nvb_fm_result result;
    bool matches_text, finds_prefixes;
} direction;

typedef struct {
    nvb_stream *stream;
    nvb_bt2_image images[NVB_BT2_FILES];
    direction directions[DIRECTIONS];
    nvb_rows chunk[PREFIXES_AT_ONCE];
} verifier;

static nvb_status damaged(const nvb_bt2_image *file, const char *fault, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: %s", file->path, fault);
}

static nvb_status disagrees(const nvb_bt2_image *file, const char *part, const nvb_bt2_image *other,
                            nvb_error *err) {
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: the %s disagree with %s", file->path, part,
                    other->path);
}

/* Three files hold the same facts, so the one that the other two disagree with is at fault. */
static nvb_status vote(const verifier *v, bool forward_agrees, bool reverse_agrees,
                       nvb_bt2_file third, const char *part, nvb_error *err) {
    if (forward_agrees && reverse_agrees) return NVB_OK;
    const nvb_bt2_image *main = v->directions[forward_agrees ? REVERSE : FORWARD].main;
    return forward_agrees || reverse_agrees ? disagrees(main, part, &v->images[third], err)
                                            : disagrees(&v->images[third], part, main, err);
}

static uint64_t word_at(const nvb_bt2_header *h, const uint8_t *words, uint64_t i) {
    return nvb_bt2_word(words, h->word_bytes, i);
}

static uint64_t symbol_at(const nvb_bt2_header *h, uint64_t row) {
    const uint64_t per_block = 4 * (uint64_t)(h->block_bytes - 4 * h->word_bytes);
    return h->bwt[row / per_block * h->block_bytes + row % per_block / 4] >> (2 * (row % 4)) & 3;
}

/* What no reader uses must still be as the format has it. */
static bool filler_is_intact(const nvb_bt2_image *image, const nvb_bt2_header *h) {
    const uint64_t rows = h->blocks * 4 * (h->block_bytes - 4 * h->word_bytes);
    for (uint64_t row = h->length + 1; row < rows; row++)
        if (symbol_at(h, row) != 0) return false;
    return symbol_at(h, h->marker_row) == 0 &&
           nvb_bt2_word(image->bytes + 8 + h->word_bytes, 4, 0) == 2;
}

static nvb_status parse_direction(direction *d, bool large, bool reverse, nvb_error *err) {
    NVB_TRY(nvb_bt2_parse_header(d->main, large, &d->header, err));
    if (d->header.flags != (reverse ? -5 : -1))
        return damaged(d->main, "the flags are not those of this direction", err);
    return filler_is_intact(d->main, &d->header) ? NVB_OK
                                                 : damaged(d->main, "the file is damaged", err);
}

static bool run_is(const nvb_bt2_header *h, uint64_t run, uint64_t start, uint64_t bases,
                   uint64_t contig, uint64_t offset) {
    if (run >= h->runs) return false;
    const bool reverse = nvb_bt2_is_reversed(h);
    const uint64_t at = 3 * (reverse ? h->runs - 1 - run : run);
    return word_at(h, h->run_table, at) == (reverse ? h->length - start - bases : start) &&
           word_at(h, h->run_table, at + 1) == contig && word_at(h, h->run_table, at + 2) == offset;
}

/* Whether the records of .3 describe the header's contigs and runs. */
static bool layout_agrees(const nvb_bt2_image *image, const nvb_bt2_header *h) {
    const size_t head = 4 + h->word_bytes, size = 2 * h->word_bytes + 1;
    if (image->size <= head || (image->size - head) % size != 0) return false;
    const uint64_t count = (image->size - head) / size;
    if (nvb_bt2_word(image->bytes, 4, 0) != 1 || word_at(h, image->bytes + 4, 0) != count)
        return false;

    uint64_t contig = 0, offset = 0, run = 0, start = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint8_t *record = image->bytes + head + i * size;
        const uint64_t bases = word_at(h, record, 1);
        if (contig >= h->contigs || record[size - 1] != (offset == 0)) return false;
        offset += word_at(h, record, 0);
        if (bases > 0 && !run_is(h, run++, start, bases, contig, offset)) return false;
        start += bases;
        offset += bases;
        if (i + 1 < count && !record[2 * size - 1]) continue;
        if (word_at(h, h->contig_lengths, contig++) != offset) return false;
        offset = 0;
    }
    return contig == h->contigs && run == h->runs && start == h->length;
}

static nvb_status check_headers(const verifier *v, nvb_error *err) {
    const direction *forward = &v->directions[FORWARD], *reverse = &v->directions[REVERSE];
    const nvb_bt2_image *layout = &v->images[NVB_BT2_3];
    NVB_TRY(vote(v, layout_agrees(layout, &forward->header),
                 layout_agrees(layout, &reverse->header), NVB_BT2_3, "contigs", err));
    if (strcmp(forward->header.names, reverse->header.names) != 0)
        return disagrees(forward->main, "contigs' names", reverse->main, err);
    if (v->images[NVB_BT2_4].size != nvb_divide_up(forward->header.length, 4))
        return damaged(&v->images[NVB_BT2_4], "the file is cut short, or belongs to another index",
                       err);
    for (int i = 0; i < DIRECTIONS; i++) {
        const direction *d = &v->directions[i];
        const uint8_t *samples = NULL;
        const nvb_status status = nvb_bt2_parse_samples(d->samples, &d->header, &samples, err);
        if (status != NVB_OK && forward->header.sample_shift != reverse->header.sample_shift)
            return damaged(d->main, "the sampling rate is damaged", err);
        NVB_TRY(status);
    }
    return NVB_OK;
}

static bool matches_text(verifier *v, nvb_dna_view d_text, bool reverse) {
    const nvb_bt2_image *packed = &v->images[NVB_BT2_4];
    const uint64_t words = nvb_dna_words(d_text.length);
    const nvb_orient_args args = {d_text, NVB_SCRATCH(v->stream, uint64_t, words), reverse};
    nvb_orient_word_each(v->stream, &args, words);
    for (size_t at = 0; at < packed->size && nvb_stream_ok(v->stream); at += CHUNK_BYTES) {
        const size_t bytes = NVB_MIN(packed->size - at, CHUNK_BYTES);
        nvb_fetch(v->stream, v->chunk, (const uint8_t *)args.words + at, bytes);
        if (memcmp(v->chunk, packed->bytes + at, bytes) != 0) return false;
    }
    return true;
}

/* The rows of the short suffixes before a prefix's own. Entries must overflow in order: `overflows`
 * counts them. A bad entry gives rows that end before they begin. */
static nvb_rows table_entry(const nvb_bt2_header *h, uint64_t prefix, uint64_t *overflows) {
    const uint64_t entry = word_at(h, h->prefix_table, prefix), pair = *overflows;
    if (entry <= h->length) return (nvb_rows){entry, entry};
    if (pair >= h->prefix_length || entry != (~pair & nvb_low_mask(8 * h->word_bytes)))
        return (nvb_rows){UINT64_MAX, 0};
    ++*overflows;
    return (nvb_rows){word_at(h, h->overflow_table, 2 * pair),
                      word_at(h, h->overflow_table, 2 * pair + 1)};
}

static bool finds_prefixes(verifier *v, const nvb_bt2_header *h, nvb_fm_view fm) {
    const uint64_t prefixes = UINT64_C(1) << (2 * h->prefix_length);
    nvb_prefix_search_args args = {fm, h->prefix_length, 0,
                                   NVB_SCRATCH(v->stream, nvb_rows, PREFIXES_AT_ONCE)};
    uint64_t overflows = 0;
    nvb_rows before = table_entry(h, 0, &overflows);
    bool right = before.begin == 0 && before.end == 0;
    for (; args.first_prefix < prefixes && right; args.first_prefix += PREFIXES_AT_ONCE) {
        const uint64_t count = NVB_MIN(prefixes - args.first_prefix, PREFIXES_AT_ONCE);
        nvb_search_prefix_each(v->stream, &args, count);
        nvb_fetch(v->stream, v->chunk, args.rows, sizeof *v->chunk * count);
        for (uint64_t i = 0; i < count; i++) {
            const nvb_rows found = v->chunk[i];
            const nvb_rows after = table_entry(h, args.first_prefix + i + 1, &overflows);
            right &= found.begin < found.end ? before.end == found.begin && after.begin == found.end
                                             : before.end == after.begin;
            before = after;
        }
    }
    for (uint64_t i = 2 * overflows; i < 2 * h->prefix_length; i++)
        right &= word_at(h, h->overflow_table, i) == 0;
    return right && before.end == h->length + 1;
}

static nvb_status walk_direction(verifier *v, direction *d, nvb_error *err) {
    nvb_recovery recovery = {0};
    const nvb_scratch_level mark = nvb_scratch_mark(v->stream);
    const nvb_status status = nvb_recover_text(v->stream, &d->header, d->samples, &recovery, err);
    d->result = recovery.result;
    if (status == NVB_OK && d->result == NVB_FM_VALID) {
        d->matches_text = matches_text(v, (nvb_dna_view){recovery.text.data, d->header.length},
                                       nvb_bt2_is_reversed(&d->header));
        d->finds_prefixes = finds_prefixes(v, &d->header, recovery.fm.view);
    }
    nvb_scratch_release(v->stream, mark);
    nvb_scratch_trim(v->stream);
    const nvb_status walked = nvb_stream_finish(v->stream, status == NVB_OK ? err : NULL);
    nvb_recovery_free(&recovery);
    return status == NVB_OK ? walked : status;
}

static nvb_status judge_walks(const verifier *v, nvb_error *err) {
    for (int i = 0; i < DIRECTIONS; i++) {
        const direction *d = &v->directions[i], *other = &v->directions[!i];
        if (d->result == NVB_FM_BAD_BWT) return damaged(d->main, "the BWT is damaged", err);
        if (d->result == NVB_FM_VALID && !d->finds_prefixes)
            return damaged(d->main, "the prefix table is damaged", err);
        if (d->result == NVB_FM_VALID) continue;
        if (other->matches_text &&
            memcmp(d->header.smaller, other->header.smaller, sizeof d->header.smaller) != 0)
            return disagrees(d->main, "bases", &v->images[NVB_BT2_4], err);
        return disagrees(d->samples, "samples", d->main, err);
    }
    return vote(v, v->directions[FORWARD].matches_text, v->directions[REVERSE].matches_text,
                NVB_BT2_4, "bases", err);
}

static nvb_status verify(verifier *v, const char *prefix, bool large, nvb_error *err) {
    for (int file = 0; file < NVB_BT2_FILES; file++)
        NVB_TRY(nvb_bt2_map(prefix, file, large, &v->images[file], err));
    for (int i = 0; i < DIRECTIONS; i++) {
        direction *d = &v->directions[i];
        d->main = &v->images[i == REVERSE ? NVB_BT2_REV_1 : NVB_BT2_1];
        d->samples = &v->images[i == REVERSE ? NVB_BT2_REV_2 : NVB_BT2_2];
        NVB_TRY(parse_direction(d, large, i == REVERSE, err));
    }
    NVB_TRY(check_headers(v, err));
    for (int i = 0; i < DIRECTIONS; i++) NVB_TRY(walk_direction(v, &v->directions[i], err));
    return judge_walks(v, err);
}

nvb_status nvb_index_verify(const char *prefix, bool large, nvb_stream *stream, nvb_error *err) {
    verifier *v = calloc(1, sizeof *v);
    if (!v) return nvb_out_of_memory(err);
    v->stream = stream;
    const nvb_status status = verify(v, prefix, large, err);
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap(&v->images[file]);
    free(v);
    return status;
}
