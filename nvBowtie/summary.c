#include "nvBowtie/summary.h"

#include <inttypes.h>
#include <stdio.h>

double percent(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_share(int indent, uint64_t part, uint64_t whole, const char *words) {
    fprintf(stderr, "%*s%" PRIu64 " (%.2f%%) %s\n", indent, "", part, percent(part, whole), words);
}

static void print_times(int indent, const nvb_times times, const char *how) {
    static const char *const often[] = {"0 times", "exactly 1 time", ">1 times"};
    for (int i = 0; i < 3; i++) {
        char words[64];
        snprintf(words, sizeof words, "aligned %s%s", how, often[i]);
        print_share(indent, times[i], nvb_sum_of(times), words);
    }
}

static void print_pairs(const nvb_map_stats *stats, const nvb_pair_rules *rules) {
    const uint64_t apart = stats->concordant[0], neither = apart - stats->discordant;
    print_times(4, stats->concordant, "concordantly ");
    if (!rules->no_discordant) {
        fprintf(stderr, "    ----\n    %" PRIu64 " pairs aligned concordantly 0 times; of these:\n",
                apart);
        print_share(6, stats->discordant, apart, "aligned discordantly 1 time");
    }
    if (!rules->no_mixed) {
        fprintf(stderr,
                "    ----\n"
                "    %" PRIu64 " pairs aligned 0 times concordantly or discordantly; of these:\n"
                "      %" PRIu64 " mates make up the pairs; of these:\n",
                neither, 2 * neither);
        print_times(8, stats->mates, "");
    }
}

void print_summary(const nvb_map_stats *stats, const nvb_pair_rules *rules) {
    const uint64_t pairs = nvb_sum_of(stats->concordant), unpaired = nvb_sum_of(stats->unpaired);
    const uint64_t total = pairs + unpaired;
    fprintf(stderr, "%" PRIu64 " reads%s\n", total, total ? "; of these:" : "");
    if (pairs) {
        print_share(2, pairs, total, "were paired; of these:");
        print_pairs(stats, rules);
    }
    if (unpaired) {
        print_share(2, unpaired, total, "were unpaired; of these:");
        print_times(4, stats->unpaired, "");
    }
    fprintf(stderr, "%.2f%% overall alignment rate\n",
            percent(nvb_aligned_reads_in(stats), nvb_reads_in(stats)));
}

static void print_clock(const char *label, double seconds) {
    const long whole = (long)seconds;
    fprintf(stderr, "%s: %02ld:%02ld:%02ld\n", label, whole / 3600, whole / 60 % 60, whole % 60);
}

/* The reference is loaded with the forward index, and the mirror index not at all. */
void print_loading_times(run_times times) {
    print_clock("Time loading reference", 0);
    print_clock("Time loading forward index", times.loading);
    print_clock("Time loading mirror index", 0);
    print_clock("Multiseed full-index search", times.aligning + times.finishing);
}

void print_total_times(run_times times) {
    print_clock("Time searching", total_seconds(times));
    print_clock("Overall time", total_seconds(times));
}

void print_stages(const nvb_map_stats *stats, const char *device, int server, run_times times) {
    char loading[64] = "load the index";
    if (server) snprintf(loading, sizeof loading, "attach to the index of nvFM-server %d", server);
    fprintf(stderr, "On %s: %.3f s to start and %s, %.3f s to align\n", device, times.loading,
            loading, times.aligning + times.finishing);
    fputs("Seconds, over all threads:", stderr);
    for (int stage = 0; stage < NVB_STAGES; stage++)
        fprintf(stderr, " %s %.3f", NVB_STAGE_NAMES[stage], stats->seconds[stage]);
    const double reads = (double)NVB_MAX(nvb_reads_in(stats), 1);
    const struct {
        const char *name;
        uint64_t count;
    } work[] = {{"seeds", stats->seeds},
                {"hits", stats->hits},
                {"candidates", stats->candidates},
                {"bands", stats->bands},
                {"scored-cells", stats->scored_cells},
                {"traces", stats->traces},
                {"traced-cells", stats->traced_cells},
                {"anchors", stats->anchors},
                {"tiles", stats->tiles},
                {"second-rounds", stats->second_rounds}};
    fputs("\nWork per read:", stderr);
    for (size_t i = 0; i < NVB_COUNT_OF(work); i++)
        fprintf(stderr, " %s %.2f", work[i].name, (double)work[i].count / reads);
    fprintf(stderr, "\nBatches: %" PRIu64 ", in %" PRIu64 " passes\n", stats->batches,
            stats->passes);
}
