#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/strings/genome.h"

typedef struct {
    nvb_genome_view genome;
    const uint64_t *text;
    uint64_t *bases;
} nvb_lay_out_args;

NVB_HD void nvb_lay_out_word(const nvb_lay_out_args *args, uint64_t word) {
    const uint64_t position = word * NVB_BASES_PER_WORD;
    const nvb_run *last = args->genome.runs + args->genome.run_count;
    uint64_t bases = 0;
    for (const nvb_run *run = nvb_run_at(&args->genome, position);
         run < last && run->begin < position + NVB_BASES_PER_WORD; run++) {
        if (run->end <= position) continue;
        const uint64_t from = NVB_MAX(run->begin, position);
        const uint64_t window = nvb_dna_window(args->text, run->text + (from - run->begin));
        bases |= window << (2 * (from - position)) & 3 * nvb_run_marks(run, position);
    }
    args->bases[word] = bases;
}
NVB_KERNEL(nvb_lay_out_word, nvb_lay_out_args)

typedef struct {
    nvb_genome_view genome;
    uint64_t position;
    uint64_t *text;
} nvb_unpack_args;

NVB_HD void nvb_unpack_word(const nvb_unpack_args *args, uint64_t word) {
    const uint64_t position = args->position + word * NVB_BASES_PER_WORD;
    const uint64_t bases = nvb_dna_window(args->genome.bases, position);
    const uint64_t unknown = nvb_genome_unknown(&args->genome, position);
    for (uint32_t i = 0; i < 4; i++)
        args->text[4 * word + i] =
            nvb_letters_of(nvb_dna_spread(bases >> 16 * i), nvb_dna_spread(unknown >> 16 * i));
}
NVB_KERNEL(nvb_unpack_word, nvb_unpack_args)
