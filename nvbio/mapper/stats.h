/* What a run found, and the work it took. */
#pragma once
#include "nvbio/mapper/alignment_batch.h"

typedef enum {
    NVB_STAGE_READ,
    NVB_STAGE_PACK,
    NVB_STAGE_SEED,
    NVB_STAGE_GATHER,
    NVB_STAGE_SCORE,
    NVB_STAGE_TRACE,
    NVB_STAGE_COLLECT,
    NVB_STAGE_PAIR,
    NVB_STAGE_RESCUE,
    NVB_STAGE_REPORT,
    NVB_STAGE_WRITE,
    NVB_STAGES
} nvb_stage;

/* Counts of reads by how often they aligned: never, once, or more. */
typedef uint64_t nvb_times[3];

/* All before the seconds are counts of one type, which nvb_map_stats_add relies on. */
typedef struct {
    nvb_times unpaired;
    nvb_times concordant; /* Of pairs. */
    uint64_t discordant;
    nvb_times mates;           /* Of the pairs that are neither. */
    uint64_t fates[NVB_FATES]; /* Of reads. A dropped read counts nowhere else. */
    uint64_t further_records;  /* Secondary or supplementary. */
    uint64_t omitted;          /* Unaligned reads that have no record, and so no fate. */

    uint64_t batches, passes, second_rounds; /* The last counts reads. */
    uint64_t seeds, hits, candidates, bands, traces, anchors, tiles;
    uint64_t scored_cells, traced_cells; /* These and the seconds only if asked for. */
    double seconds[NVB_STAGES];          /* Summed over the threads. */
} nvb_map_stats;

extern const char *const NVB_STAGE_NAMES[NVB_STAGES];

static inline uint64_t nvb_sum_of(const nvb_times times) { return times[0] + times[1] + times[2]; }

/* These two count each mate. */
static inline uint64_t nvb_reads_in(const nvb_map_stats *stats) {
    return 2 * nvb_sum_of(stats->concordant) + nvb_sum_of(stats->unpaired);
}

static inline uint64_t nvb_aligned_reads_in(const nvb_map_stats *stats) {
    return nvb_reads_in(stats) - stats->mates[0] - stats->unpaired[0];
}

void nvb_count_outcomes(nvb_map_stats *stats, const nvb_outcome *outcomes, uint64_t count);
void nvb_map_stats_add(nvb_map_stats *sum, const nvb_map_stats *part);
