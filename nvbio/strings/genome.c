#include "nvbio/strings/genome.h"

#include <stdlib.h>

#include "nvbio/strings/genome_kernels.h"

/* Gives contigs and runs their positions, and returns their number, or 0 if it is too large. */
static uint64_t lay_out(const nvb_genome_layout *layout, nvb_contig *contigs, nvb_run *runs) {
    uint64_t position = NVB_GENOME_MARGIN;
    for (uint64_t c = 0; c < layout->contig_count; c++) {
        contigs[c] = layout->contigs[c];
        contigs[c].begin += position;
        contigs[c].end += position;
        position = contigs[c].end + NVB_CONTIG_SPACING;
        if (position >> (NVB_POSITION_BITS - 1)) return 0;
    }
    for (uint64_t r = 0; r < layout->run_count; r++) {
        runs[r] = layout->runs[r];
        runs[r].begin += contigs[runs[r].contig].begin;
        runs[r].end += contigs[runs[r].contig].begin;
    }
    return position + NVB_GENOME_MARGIN;
}

/* So many that a search seldom has two runs to choose from. */
static uint64_t guide_steps(uint64_t runs) { return 4 * runs + 2048; }

static void fill_guide(const nvb_genome_view *view, const nvb_run *runs, bool in_text,
                       uint32_t *guide, uint64_t entries) {
    uint32_t r = 0;
    for (uint64_t i = 0; i < entries; i++) {
        while (r + 1 < view->run_count &&
               (in_text ? runs[r + 1].text : runs[r + 1].begin) <= i << view->guide_shift)
            r++;
        guide[i] = r;
    }
}

static void make_guides(nvb_genome *genome, nvb_stream *stream, const nvb_run *runs,
                        uint64_t positions) {
    nvb_genome_view *view = &genome->view;
    while (positions >> view->guide_shift > guide_steps(view->run_count)) view->guide_shift++;
    const uint64_t entries = (positions >> view->guide_shift) + 2;
    uint32_t *guides = nvb_host_alloc(stream, 2 * entries * sizeof *guides);
    if (!guides) return;
    fill_guide(view, runs, true, guides, entries);
    fill_guide(view, runs, false, guides + entries, entries);
    view->text_guide = nvb_upload(stream, guides, 2 * entries * sizeof *guides, &genome->guides);
    if (view->text_guide) view->position_guide = view->text_guide + entries;
    nvb_stream_wait(stream);
    free(guides);
}

uint64_t nvb_genome_bytes(uint64_t bases, uint64_t contigs, uint64_t runs, uint64_t name_bytes) {
    const uint64_t positions =
        bases + contigs * NVB_CONTIG_SPACING + UINT64_C(2) * NVB_GENOME_MARGIN;
    const uint64_t guides = 2 * (guide_steps(runs) + 2) * sizeof(uint32_t);
    return positions / 4 + contigs * sizeof(nvb_contig) + runs * sizeof(nvb_run) + guides +
           name_bytes;
}

void nvb_genome_init(nvb_genome *genome, nvb_stream *stream, const nvb_genome_layout *layout,
                     nvb_dna_view d_text) {
    nvb_genome_view *view = &genome->view;
    nvb_contig *contigs = calloc(layout->contig_count, sizeof *contigs);
    nvb_run *runs = calloc(layout->run_count, sizeof *runs);
    uint64_t positions = 0;
    if (!contigs || !runs) {
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    } else if (NVB_MAX(layout->contig_count, layout->run_count) > UINT32_MAX ||
               !(positions = lay_out(layout, contigs, runs))) {
        nvb_stream_fail(stream, NVB_ERR_ARGUMENT,
                        "the reference is past the limit of 2^32 pieces or 2^42 bases");
    } else {
        view->run_count = layout->run_count;
        view->text_length = d_text.length;
        view->contigs =
            nvb_upload(stream, contigs, layout->contig_count * sizeof *contigs, &genome->contigs);
        view->runs = nvb_upload(stream, runs, layout->run_count * sizeof *runs, &genome->runs);
        view->names = nvb_upload(stream, layout->names, layout->name_bytes, &genome->names);
        make_guides(genome, stream, runs, positions);

        const uint64_t words = positions / NVB_BASES_PER_WORD;
        uint64_t *d_bases = nvb_stream_alloc(stream, words * sizeof *d_bases, &genome->bases);
        const nvb_lay_out_args args = {*view, d_text.words, d_bases};
        nvb_lay_out_word_each(stream, &args, words);
        view->bases = d_bases;
        nvb_stream_wait(stream);
    }
    free(runs);
    free(contigs);
}

void nvb_genome_fetch(nvb_stream *stream, const nvb_genome_view *genome, uint64_t position,
                      uint64_t count, char *sequence) {
    enum { PIECE = 256 << 10 };
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    uint64_t *d_text = nvb_scratch(stream, nvb_round_up(NVB_MIN(count, PIECE), NVB_BASES_PER_WORD));
    for (uint64_t done = 0; done < count; done += PIECE) {
        const nvb_unpack_args args = {*genome, position + done, d_text};
        const uint64_t bases = NVB_MIN(count - done, PIECE);
        nvb_unpack_word_each(stream, &args, nvb_divide_up(bases, NVB_BASES_PER_WORD));
        nvb_fetch(stream, sequence + done, d_text, bases);
    }
    nvb_scratch_release(stream, mark);
}

void nvb_genome_free(nvb_genome *genome) {
    nvb_buffer_free(&genome->bases);
    nvb_buffer_free(&genome->contigs);
    nvb_buffer_free(&genome->runs);
    nvb_buffer_free(&genome->names);
    nvb_buffer_free(&genome->guides);
}
