/* A reference on a device. Its positions (nvbio/dna.h) have a wide margin at each end, so that a
 * read or a band may overhang any contig without a bounds check. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/strings/dna.h"
NVB_BEGIN_DECLS

enum { NVB_GENOME_MARGIN = 1 << 18, NVB_CONTIG_SPACING = 64, NVB_POSITION_BITS = 43 };

/* The last run that begins at or before a position, or else the first run. */
NVB_HD const nvb_run *nvb_run_at(const nvb_genome_view *genome, uint64_t position) {
    return nvb_find_run(genome, position, false);
}

/* Whether [begin, end) is free of Ns. */
NVB_HD bool nvb_genome_is_known(const nvb_genome_view *genome, uint64_t begin, uint64_t end) {
    const nvb_run *run = nvb_run_at(genome, begin);
    return run->begin <= begin && end <= run->end;
}

/* Marks those of the 32 bases from `position` on that a run holds. */
NVB_HD uint64_t nvb_run_marks(const nvb_run *run, uint64_t position) {
    return nvb_first_bases(NVB_MAX(run->end, position) - position) &
           ~nvb_first_bases(NVB_MAX(run->begin, position) - position);
}

/* Marks the Ns among the 32 bases from `position` on. */
NVB_HD uint64_t nvb_genome_unknown(const nvb_genome_view *genome, uint64_t position) {
    const uint64_t end = position + NVB_BASES_PER_WORD;
    uint64_t unknown = NVB_EACH_BASE;
    for (const nvb_run *run = nvb_run_at(genome, position);
         run < genome->runs + genome->run_count && run->begin < end; run++) {
        unknown &= ~nvb_run_marks(run, position);
        if (run->end >= end) break;
    }
    return unknown;
}

NVB_HD uint32_t nvb_genome_count_unknown(const nvb_genome_view *genome, uint64_t begin,
                                         uint64_t end) {
    uint32_t count = 0;
    if (nvb_genome_is_known(genome, begin, end)) return 0;
    for (; begin < end; begin += NVB_BASES_PER_WORD)
        count += nvb_popcount64(nvb_genome_unknown(genome, begin) & nvb_first_bases(end - begin));
    return count;
}

/* 0 to 3, or NVB_N. */
NVB_HD uint32_t nvb_genome_base(const nvb_genome_view *genome, uint64_t position) {
    return nvb_genome_is_known(genome, position, position + 1) ? nvb_dna_at(genome->bases, position)
                                                               : (uint32_t)NVB_N;
}

/* Host tables. In `contigs`, begin is 0 and end is the length; a run's begin and end count from the
 * start of its contig. Runs are in order, and tile the text. */
typedef struct {
    const nvb_contig *contigs;
    const nvb_run *runs;
    const char *names;
    uint64_t contig_count, run_count, name_bytes;
} nvb_genome_layout;

/* Immutable once made, so threads may share it. Start from all zeros. */
typedef struct {
    nvb_genome_view view;
    nvb_buffer bases, contigs, runs, names, guides;
} nvb_genome;

/* Failure is the stream's; call nvb_genome_free either way. */
void nvb_genome_init(nvb_genome *genome, nvb_stream *stream, const nvb_genome_layout *layout,
                     nvb_dna_view d_text);
void nvb_genome_free(nvb_genome *genome);

/* Copies bases to the host as text, Ns included. Failure is the stream's. */
void nvb_genome_fetch(nvb_stream *stream, const nvb_genome_view *genome, uint64_t position,
                      uint64_t count, char *sequence);

/* The most that a genome takes of its device. `bases` counts the Ns too. */
uint64_t nvb_genome_bytes(uint64_t bases, uint64_t contigs, uint64_t runs, uint64_t name_bytes);

NVB_END_DECLS
