/* What a run prints on standard error. */
#pragma once
#include "nvbio/mapper/options.h"
#include "nvbio/mapper/stats.h"

/* In Bowtie 2's exact words and indents, which other tools parse. */
void print_summary(const nvb_map_stats *stats, const nvb_pair_rules *rules);

void print_stages(const nvb_map_stats *stats);
