#include "nvbio/index/direction.h"

#include <stdlib.h>

#include "nvbio/index/prefixes.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/sufsort/sufsort.h"

typedef struct {
    nvb_stream *stream;
    const nvb_index_plan *plan;
    nvb_section main, samples;
    nvb_prefix_writer prefixes;
    nvb_bwt_args bwt;
} direction;

static uint64_t block_rows(const nvb_index_plan *plan) {
    return 4 * ((UINT64_C(1) << plan->block_shift) - 4 * (uint64_t)plan->word_bytes);
}

/* Rows are taken from the sorter in pieces that are small beside the text, yet fill a GPU. */
static uint64_t piece_rows(const nvb_index_plan *plan) {
    enum { FEWEST = 1 << 16, MAX = 1 << 23, PIECES = 256 };
    const uint64_t rows = NVB_MAX(plan->reference->text.length / PIECES, FEWEST);
    return nvb_round_up(NVB_MIN(rows, MAX), block_rows(plan));
}

/* The scratch memory for a piece: its rows, samples, blocks, their counts, and prefixes. */
static uint64_t piece_memory(const nvb_index_plan *plan) {
    enum { BYTES_PER_COUNT = sizeof(uint32_t) + sizeof(uint64_t), SLACK = 64 << 10 };
    const uint64_t rows = piece_rows(plan), blocks = rows / block_rows(plan);
    return sizeof(uint64_t) * (rows + NVB_PREFIXES_AT_ONCE) +
           (rows >> plan->sample_shift) * plan->word_bytes + (blocks << plan->block_shift) +
           4 * blocks * BYTES_PER_COUNT + SLACK;
}

static uint64_t memory_beside_sorter(const nvb_index_plan *plan) {
    return sizeof(uint64_t) * nvb_dna_words(plan->reference->text.length) + piece_memory(plan);
}

uint64_t nvb_direction_min_memory(const nvb_index_plan *plan) {
    return memory_beside_sorter(plan) + nvb_sufsort_min_memory(plan->reference->text.length);
}

static void write_parameters(nvb_section *out, const nvb_index_plan *plan, bool reverse) {
    const int32_t flags = reverse ? -5 : -1;
    nvb_section_integer(out, 1, 4);
    nvb_section_word(out, plan->reference->text.length);
    nvb_section_integer(out, plan->block_shift, 4);
    nvb_section_integer(out, 2, 4);
    nvb_section_integer(out, plan->sample_shift, 4);
    nvb_section_integer(out, plan->prefix_length, 4);
    nvb_section_integer(out, (uint32_t)flags, 4);
}

/* The stretches from `first` up to `end`, and the bases and Ns in them. */
typedef struct {
    uint64_t first, end, length;
} contig;

static contig contig_around(const nvb_reference *reference, uint64_t stretch) {
    const nvb_stretch *stretches = reference->stretches;
    while (!stretches[stretch].starts_contig) stretch--;
    contig c = {stretch, stretch, 0};
    do {
        c.length += stretches[c.end].gap + stretches[c.end].bases;
    } while (++c.end < reference->stretch_count && !stretches[c.end].starts_contig);
    return c;
}

static void write_contig_lengths(nvb_section *out, const nvb_reference *reference) {
    nvb_section_word(out, reference->contigs);
    for (contig c = {0}; c.end < reference->stretch_count;) {
        c = contig_around(reference, c.end);
        nvb_section_word(out, c.length);
    }
}

static void write_runs(nvb_section *out, const nvb_reference *reference, bool reverse) {
    nvb_section_word(out, reference->runs);
    uint64_t start = 0;
    contig c = {.first = reference->stretch_count};
    for (uint64_t i = 0; i < reference->contigs; i++) {
        c = contig_around(reference, reverse ? c.first - 1 : c.end);
        uint64_t passed = 0; /* Bases and Ns, from the end of the contig that comes first. */
        for (uint64_t j = c.first; j < c.end; j++) {
            const nvb_stretch s = reference->stretches[reverse ? c.end - 1 - (j - c.first) : j];
            if (s.bases > 0) {
                nvb_section_word(out, start);
                nvb_section_word(out, reverse ? reference->contigs - 1 - i : i);
                nvb_section_word(out, reverse ? c.length - passed - s.bases : passed + s.gap);
            }
            start += s.bases;
            passed += s.gap + s.bases;
        }
    }
}

static void write_bwt(direction *d, nvb_row_piece piece) {
    nvb_bwt_args *args = &d->bwt;
    const uint64_t blocks = nvb_divide_up(piece.rows, block_rows(d->plan));
    args->piece = piece;
    args->block_count = blocks;
    args->blocks = NVB_SCRATCH(d->stream, uint64_t, blocks * args->block_size);
    args->counts = NVB_SCRATCH(d->stream, uint32_t, 4 * blocks);
    nvb_pack_symbols_each(d->stream, args, blocks * args->symbols_size);
    nvb_count_block_each(d->stream, args, blocks);
    args->offsets = nvb_scan(d->stream, args->counts, 4 * blocks).offsets;
    nvb_store_counts_each(d->stream, args, blocks);
    nvb_section_copy(&d->main, args->blocks, blocks << d->plan->block_shift);
    for (uint64_t base = 0, before = 0; base < 4 && nvb_stream_ok(d->stream); base++) {
        uint64_t after = 0;
        nvb_fetch(d->stream, &after, args->offsets + (base + 1) * blocks, sizeof after);
        args->earlier[base] += after - before;
        before = after;
    }
}

static void write_samples(direction *d, nvb_row_piece piece) {
    const uint64_t spacing = UINT64_C(1) << d->plan->sample_shift;
    const uint64_t skip = nvb_round_up(piece.first_row, spacing) - piece.first_row;
    if (skip >= piece.rows) return;
    const uint64_t count = nvb_divide_up(piece.rows - skip, spacing);
    const size_t bytes = count * d->plan->word_bytes;
    const nvb_sample_args args = {piece.starts + skip,
                                  d->plan->sample_shift,
                                  {nvb_scratch(d->stream, bytes), d->plan->word_bytes == 8}};
    nvb_take_sample_each(d->stream, &args, count);
    nvb_section_copy(&d->samples, args.samples.data, bytes);
}

static void tell_progress(const direction *d, const char *stage, uint64_t rows) {
    nvb_error cause;
    const nvb_status status = nvb_tell_progress(d->plan->listener, stage, rows,
                                                d->plan->reference->text.length + 1, &cause);
    if (status != NVB_OK) nvb_stream_fail(d->stream, status, "%s", cause.message);
}

static void write_rows(direction *d, nvb_dna_view d_text, const char *stage) {
    const uint64_t rows = d_text.length + 1, max = piece_rows(d->plan);
    tell_progress(d, stage, 0);
    nvb_sufsort *sorter = nvb_sufsort_start(d->stream, d_text, 1,
                                            d->plan->device_memory - memory_beside_sorter(d->plan));

    /* Taken whole once, the scratch memory is one block, and so wastes none of a tight budget. */
    const nvb_scratch_level empty = nvb_scratch_mark(d->stream);
    nvb_scratch(d->stream, piece_memory(d->plan));
    nvb_scratch_release(d->stream, empty);

    uint64_t *d_starts = NVB_SCRATCH(d->stream, uint64_t, max);
    d->bwt.marker_row = NVB_SCRATCH(d->stream, uint64_t, 1);
    nvb_fill(d->stream, d->bwt.marker_row, 0xff, sizeof *d->bwt.marker_row);
    for (uint64_t row = 0; row < rows && nvb_stream_ok(d->stream); row += max) {
        const nvb_row_piece piece = {d_text, d_starts, row, NVB_MIN(max, rows - row)};
        nvb_sufsort_next(sorter, d_starts, piece.rows);
        const nvb_scratch_level mark = nvb_scratch_mark(d->stream);
        write_bwt(d, piece);
        write_samples(d, piece);
        nvb_prefixes_add(&d->prefixes, d->stream, piece);
        nvb_scratch_release(d->stream, mark);
        tell_progress(d, stage, row + piece.rows);
    }
    nvb_sufsort_free(sorter);
}

static void write_totals(direction *d) {
    uint64_t marker_row = 0, smaller = 0;
    nvb_fetch(d->stream, &marker_row, d->bwt.marker_row, sizeof marker_row);
    nvb_section_word(&d->main, marker_row);
    for (int base = 0; base < 4; base++) {
        nvb_section_word(&d->main, smaller);
        smaller += d->bwt.earlier[base];
    }
    nvb_section_word(&d->main, smaller);
    nvb_section_flush(&d->main);
}

static nvb_dna_view orient_text(nvb_stream *stream, nvb_dna_view text, bool reverse,
                                nvb_buffer *buffer) {
    const uint64_t words = nvb_dna_words(text.length);
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_orient_args args = {text, nvb_stream_alloc(stream, 8 * words, buffer), reverse};
    args.text.words = nvb_share(stream, text.words, 8 * words);
    nvb_orient_word_each(stream, &args, words);
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
    return (nvb_dna_view){args.words, text.length};
}

static void write_files(direction *d, nvb_dna_view d_text, bool reverse) {
    enum { WORDS_AFTER_BWT = 6 };
    const nvb_index_plan *plan = d->plan;
    const nvb_reference *reference = plan->reference;
    write_parameters(&d->main, plan, reverse);
    write_contig_lengths(&d->main, reference);
    write_runs(&d->main, reference, reverse);
    nvb_section_flush(&d->main);
    nvb_section_integer(&d->samples, 1, 4);

    d->prefixes.section = d->main;
    d->prefixes.section.offset += ((d_text.length / block_rows(plan) + 1) << plan->block_shift) +
                                  WORDS_AFTER_BWT * (uint64_t)plan->word_bytes;
    nvb_prefixes_start(&d->prefixes, plan->prefix_length, reference->text, reverse);

    d->bwt = (nvb_bwt_args){.word_bytes = plan->word_bytes,
                            .block_size = (1U << plan->block_shift) / 8,
                            .symbols_size = (uint32_t)(block_rows(plan) / NVB_BASES_PER_WORD)};
    write_rows(d, d_text, reverse ? "sorting the reversed text" : "sorting the text");
    write_totals(d);
    nvb_section_lend(&d->prefixes.section, reference->names, reference->name_bytes);
}

void nvb_build_direction(nvb_stream *stream, const nvb_index_plan *plan, bool reverse,
                         nvb_index_writer *writer) {
    direction *d = nvb_host_alloc(stream, sizeof *d);
    if (!d) return;
    d->stream = stream;
    d->plan = plan;
    d->main.writer = d->samples.writer = writer;
    d->main.word_bytes = d->samples.word_bytes = plan->word_bytes;
    d->main.file = reverse ? NVB_BT2_REV_1 : NVB_BT2_1;
    d->samples.file = reverse ? NVB_BT2_REV_2 : NVB_BT2_2;

    nvb_buffer text = {0};
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    write_files(d, orient_text(stream, plan->reference->text, reverse, &text), reverse);
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
    nvb_buffer_free(&text);
    free(d);
}
