#include "nvbio/mapper/stats.h"

const char *const NVB_STAGE_NAMES[NVB_STAGES] = {"read",   "pack",   "seed",    "gather",
                                                 "score",  "trace",  "collect", "pair",
                                                 "rescue", "report", "write"};

void nvb_count_outcomes(nvb_map_stats *stats, const nvb_outcome *outcomes, uint64_t count) {
    for (const nvb_outcome *o = outcomes; o < outcomes + count; o++) {
        const uint32_t reads = o->pairing == NVB_UNPAIRED ? 1 : 2;
        stats->fates[o->fate] += o->fate == NVB_DROPPED ? reads : o->reads;
        if (o->fate == NVB_DROPPED) continue;
        stats->further_records += o->records - o->reads;
        stats->omitted += reads - o->reads;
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
    for (size_t i = 0; i < offsetof(nvb_map_stats, seconds) / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)part)[i];
    for (int stage = 0; stage < NVB_STAGES; stage++) sum->seconds[stage] += part->seconds[stage];
}
