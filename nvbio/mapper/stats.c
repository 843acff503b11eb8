#include "nvbio/mapper/stats.h"

const char *const NVB_STAGE_NAMES[NVB_STAGES] = {"read",   "pack",   "seed",    "gather",
                                                 "score",  "trace",  "collect", "pair",
                                                 "rescue", "report", "write"};

void nvb_count_outcomes(nvb_map_stats *stats, const nvb_outcome *outcomes, uint64_t count) {
    for (const nvb_outcome *o = outcomes; o < outcomes + count; o++) {
        if (o->pairing == NVB_UNPAIRED) {
            stats->unpaired[o->times[0]]++;
            continue;
        }
        stats->concordant[o->pairing == NVB_CONCORDANT ? o->times[0] : 0]++;
        stats->discordant += o->pairing == NVB_DISCORDANT;
        for (int mate = 0; mate < 2 && o->pairing == NVB_MATES_APART; mate++)
            stats->mates[o->times[mate]]++;
    }
}

void nvb_map_stats_add(nvb_map_stats *sum, const nvb_map_stats *part) {
    for (int times = 0; times < 3; times++) {
        sum->unpaired[times] += part->unpaired[times];
        sum->concordant[times] += part->concordant[times];
        sum->mates[times] += part->mates[times];
    }
    sum->discordant += part->discordant;
    sum->batches += part->batches;
    sum->passes += part->passes;
    sum->second_rounds += part->second_rounds;
    sum->seeds += part->seeds;
    sum->hits += part->hits;
    sum->candidates += part->candidates;
    sum->bands += part->bands;
    sum->traces += part->traces;
    sum->anchors += part->anchors;
    sum->tiles += part->tiles;
    sum->scored_cells += part->scored_cells;
    sum->traced_cells += part->traced_cells;
    for (int stage = 0; stage < NVB_STAGES; stage++) sum->seconds[stage] += part->seconds[stage];
}
