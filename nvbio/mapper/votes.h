/* A diagonal gets a *vote* for each 8-mer that a string shares with the genome along it. Ns in the
 * genome pass for As, which can only add votes. */
#pragma once
#include <string.h>

#include "nvbio/device/warp.h"
#include "nvbio/strings/genome.h"
#include "nvbio/strings/strands.h"

enum { NVB_TILE = 32, NVB_VOTING_BASES = 8 };

/* Adds the votes of a tile's diagonals. */
NVB_HD void nvb_count_votes(const nvb_genome_view *genome, const nvb_string *string,
                            uint64_t diagonal, uint32_t votes[NVB_TILE]) {
    enum { K = NVB_VOTING_BASES, STARTS_PER_WORD = NVB_BASES_PER_WORD - K + 1 };
    for (uint32_t row = 0; row + K <= string->length; row += STARTS_PER_WORD) {
        const nvb_planes read = nvb_dna_planes(nvb_dna_window(string->bases, row));
        const uint64_t unknown = nvb_dna_window(string->unknown, row);
        const uint32_t usable = (uint32_t)nvb_low_mask(NVB_MIN(string->length - row, 32)) &
                                ~(unknown ? nvb_dna_plane(unknown) : 0);
        const nvb_planes near = nvb_dna_planes(nvb_dna_window(genome->bases, diagonal + row));
        const nvb_planes far =
            nvb_dna_planes(nvb_dna_window(genome->bases, diagonal + row + NVB_BASES_PER_WORD));
        uint32_t runs[NVB_TILE], any = 0;
        NVB_UNROLL
        for (uint32_t d = 0; d < NVB_TILE; d++) {
            const uint32_t ones = usable & ~(nvb_bits_from(near.low, far.low, d) ^ read.low) &
                                  ~(nvb_bits_from(near.high, far.high, d) ^ read.high);
            /* Leftwards, since a GPU can do that with its idle multipliers. */
            const uint32_t threes = ones & ones << 1 & ones << 2;
            any |= runs[d] = threes & threes << 3 & threes << 5;
        }
        if (!NVB_HAS_WARPS && !any) continue; /* A core's vectors cannot count bits. */
        NVB_UNROLL
        for (uint32_t d = 0; d < NVB_TILE; d++) votes[d] += nvb_popcount32(runs[d]);
    }
}

#ifndef __CUDACC__
/* A core does better to look up the genome's 8-mers among the string's, for many tiles at once. */
enum { NVB_TILES_PER_LOOKUP = 32, NVB_MAX_LISTED_KMERS = 1024, NVB_KMER_BUCKETS = 4096 };

/* Entry i + 1 is the 8-mer at row i, and entry 0 ends a bucket. */
typedef struct {
    uint16_t firsts[NVB_KMER_BUCKETS], nexts[NVB_MAX_LISTED_KMERS], kmers[NVB_MAX_LISTED_KMERS];
} nvb_kmer_table;

/* Sets the votes of up to NVB_TILES_PER_LOOKUP tiles. Gives up, and returns false, where a long or
 * repetitive string would make this the slower way. */
static inline bool nvb_look_up_votes(const nvb_genome_view *genome, const nvb_string *string,
                                     uint64_t diagonal, uint32_t tiles, uint32_t *votes) {
    enum { STEP = NVB_BASES_PER_WORD - NVB_VOTING_BASES };
    if (string->length < NVB_VOTING_BASES || string->length > NVB_MAX_LISTED_KMERS) return false;
    const uint32_t rows = string->length - NVB_VOTING_BASES + 1, diagonals = tiles * NVB_TILE;
    nvb_kmer_table table;
    memset(table.firsts, 0, sizeof table.firsts);
    for (uint32_t first = 0; first < rows; first += STEP) {
        uint64_t bases = nvb_dna_window(string->bases, first),
                 unknown = nvb_dna_window(string->unknown, first);
        for (uint32_t row = first; row < NVB_MIN(first + STEP, rows);
             row++, bases >>= 2, unknown >>= 2) {
            if ((uint16_t)unknown) continue;
            table.kmers[row + 1] = (uint16_t)bases;
            table.nexts[row + 1] = table.firsts[bases % NVB_KMER_BUCKETS];
            table.firsts[bases % NVB_KMER_BUCKETS] = (uint16_t)(row + 1);
        }
    }
    uint16_t likely[NVB_TILES_PER_LOOKUP * NVB_TILE + NVB_MAX_LISTED_KMERS + STEP];
    uint32_t count = 0, steps_left = 2 * tiles * rows;
    for (uint32_t first = 0; first < diagonals + rows; first += STEP) {
        const uint64_t bases = nvb_dna_window(genome->bases, diagonal + first);
        NVB_UNROLL_EVERYWHERE
        for (uint32_t k = 0; k < STEP; k++) {
            likely[count] = (uint16_t)(first + k);
            count += table.firsts[(bases >> 2 * k) % NVB_KMER_BUCKETS] > 0;
        }
    }
    memset(votes, 0, diagonals * sizeof *votes);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t kmer = (uint16_t)nvb_dna_window(genome->bases, diagonal + likely[i]);
        for (uint32_t entry = table.firsts[kmer % NVB_KMER_BUCKETS]; entry;
             entry = table.nexts[entry]) {
            const uint32_t d = likely[i] + 1 - entry;
            votes[NVB_MIN(d, diagonals - 1)] += (d < diagonals) & (table.kmers[entry] == kmer);
            if (--steps_left == 0) return false;
        }
    }
    return true;
}
#endif
