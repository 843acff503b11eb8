/* What a run prints on standard error. */
#pragma once
#include "nvbio/mapper/options.h"
#include "nvbio/mapper/stats.h"

double percent(uint64_t part, uint64_t whole); /* 0 of nothing. */

/* In Bowtie 2's exact words and indents, which other tools parse. */
void print_summary(const nvb_map_stats *stats, const nvb_pair_rules *rules);

typedef struct {
    double loading, aligning, finishing; /* Seconds. Finishing includes the sort. */
} run_times;

static inline double total_seconds(run_times times) {
    return times.loading + times.aligning + times.finishing;
}

/* `server` is the process whose index was used, or 0. */
void print_stages(const nvb_map_stats *stats, const char *device, int server, run_times times);

/* Bowtie 2's -t: the lines before its summary, and those after. */
void print_loading_times(run_times times);
void print_total_times(run_times times);
