#include "nvBowtie/nvBowtie.h"

/* Counts of reads by how often they aligned: never, once, or more. */
typedef struct {
    double counts[3], all;
} outcomes;

static outcomes outcomes_of(const nvb_job *job, const char *never, const char *once,
                            const char *more) {
    outcomes o = {
        {nvb_job_statistic(job, never), nvb_job_statistic(job, once), nvb_job_statistic(job, more)},
        0};
    o.all = o.counts[0] + o.counts[1] + o.counts[2];
    return o;
}

static double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

static void print_share(int indent, double part, double whole, const char *words) {
    fprintf(stderr, "%*s%.0f (%.2f%%) %s\n", indent, "", part, percent(part, whole), words);
}

static void print_outcomes(int indent, outcomes o, const char *how) {
    static const char *const often[] = {"0 times", "exactly 1 time", ">1 times"};
    for (int i = 0; i < 3; i++) {
        char words[64];
        snprintf(words, sizeof words, "aligned %s%s", how, often[i]);
        print_share(indent, o.counts[i], o.all, words);
    }
}

static void print_pairs(const nvb_job *job, outcomes pairs, double discordant) {
    const double neither = pairs.counts[0], whole = pairs.counts[0] += discordant;
    pairs.all += discordant;
    print_outcomes(4, pairs, "concordantly ");
    if (!nvb_job_get(job, "no-discordant")) {
        fprintf(stderr, "    ----\n    %.0f pairs aligned concordantly 0 times; of these:\n",
                whole);
        print_share(6, discordant, whole, "aligned discordantly 1 time");
    }
    if (!nvb_job_get(job, "no-mixed")) {
        fprintf(stderr,
                "    ----\n"
                "    %.0f pairs aligned 0 times concordantly or discordantly; of these:\n"
                "      %.0f mates make up the pairs; of these:\n",
                neither, 2 * neither);
        print_outcomes(
            8,
            outcomes_of(job, "other_mates.unaligned", "other_mates.once", "other_mates.repeatedly"),
            "");
    }
}

void print_summary(const nvb_job *job) {
    const outcomes singles =
        outcomes_of(job, "single_reads.unaligned", "single_reads.once", "single_reads.repeatedly");
    const outcomes pairs =
        outcomes_of(job, "pairs.neither", "pairs.concordant_once", "pairs.concordant_repeatedly");
    const double discordant = nvb_job_statistic(job, "pairs.discordant");
    const double paired = pairs.all + discordant, total = paired + singles.all;
    fprintf(stderr, "%.0f reads%s\n", total, total > 0 ? "; of these:" : "");
    if (paired > 0) {
        print_share(2, paired, total, "were paired; of these:");
        print_pairs(job, pairs, discordant);
    }
    if (singles.all > 0) {
        print_share(2, singles.all, total, "were unpaired; of these:");
        print_outcomes(4, singles, "");
    }
    fprintf(stderr, "%.2f%% overall alignment rate\n",
            percent(nvb_job_statistic(job, "aligned_reads"), nvb_job_statistic(job, "reads")));
}

static double loading(const nvb_job *job) { return nvb_job_statistic(job, "seconds.loading"); }

static double searching(const nvb_job *job) {
    return nvb_job_statistic(job, "seconds.aligning") + nvb_job_statistic(job, "seconds.finishing");
}

static void print_clock(const char *label, double seconds) {
    const long whole = (long)seconds;
    fprintf(stderr, "%s: %02ld:%02ld:%02ld\n", label, whole / 3600, whole / 60 % 60, whole % 60);
}

/* The reference is loaded with the forward index, and the mirror index not at all. */
void print_loading_times(const nvb_job *job) {
    print_clock("Time loading reference", 0);
    print_clock("Time loading forward index", loading(job));
    print_clock("Time loading mirror index", 0);
    print_clock("Multiseed full-index search", searching(job));
}

void print_total_times(const nvb_job *job) {
    print_clock("Time searching", loading(job) + searching(job));
    print_clock("Overall time", loading(job) + searching(job));
}

static void print_group(const nvb_job *job, const char *group, int decimals, double divisor) {
    const char *name = NULL;
    for (size_t i = 0; (name = nvb_job_statistic_name(job, i)); i++)
        if (strncmp(name, group, strlen(group)) == 0)
            fprintf(stderr, " %s %.*f", name + strlen(group), decimals,
                    nvb_job_statistic(job, name) / divisor);
}

void print_stages(nvb_job *job) {
    const double server = nvb_job_statistic(job, "server");
    char start[64] = "load the index";
    if (server > 0)
        snprintf(start, sizeof start, "attach to the index of nvFM-server %.0f", server);
    fprintf(stderr, "On %s: %.3f s to start and %s, %.3f s to align\n",
            nvb_job_text(job, "devices", NULL), loading(job), start, searching(job));
    fputs("Seconds, over all threads:", stderr);
    print_group(job, "stage_seconds.", 3, 1);
    fputs("\nWork per read:", stderr);
    print_group(job, "work.", 2, NVB_MAX(nvb_job_statistic(job, "reads"), 1));
    fprintf(stderr, "\nBatches: %.0f, in %.0f passes\n", nvb_job_statistic(job, "batches"),
            nvb_job_statistic(job, "passes"));
}
