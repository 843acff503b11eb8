#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/strings/genome.h"

typedef struct {
    uint64_t at; /* A position, or an offset in the text. */
    uint32_t length;
} genome_query;

typedef struct {
    uint64_t bases, unknown, run;
    uint32_t base, unknown_count;
    bool is_known;
} position_answer;

typedef struct {
    nvb_genome_view genome;
    const genome_query *queries;
    position_answer *answers;
    uint64_t *positions;
} genome_query_args;

NVB_HD void query_position(const genome_query_args *args, uint64_t i) {
    const nvb_genome_view *genome = &args->genome;
    const uint64_t begin = args->queries[i].at, end = begin + args->queries[i].length;
    position_answer *answer = &args->answers[i];
    answer->bases = nvb_dna_window(genome->bases, begin);
    answer->unknown = nvb_genome_unknown(genome, begin);
    answer->run = (uint64_t)(nvb_run_at(genome, begin) - genome->runs);
    answer->base = nvb_genome_base(genome, begin);
    answer->unknown_count = nvb_genome_count_unknown(genome, begin, end);
    answer->is_known = nvb_genome_is_known(genome, begin, end);
}
NVB_KERNEL(query_position, genome_query_args)

NVB_HD void query_text(const genome_query_args *args, uint64_t i) {
    args->positions[i] =
        nvb_position_of(&args->genome, args->queries[i].at, args->queries[i].length);
}
NVB_KERNEL(query_text, genome_query_args)
