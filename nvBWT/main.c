/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include "programs/program.h"

static const char USAGE[] =
    "example: nvBWT genome.fa.gz genome\n"
    "usage: nvBWT [OPTION...] ref.fa[.gz][,more.fa] PREFIX\n"
    "       nvBWT --inspect [OPTION...] PREFIX\n"
    "       nvBWT --verify [OPTION...] PREFIX\n"
    "Builds a Bowtie 2 index, shows what one holds, or proves that one is whole.\n";

typedef struct {
    double start, last_shown;
    const char *stage;
} progress_line;

static void show(void *context, const char *stage, uint64_t done, uint64_t total) {
    const double pause = 0.1, now = seconds_now();
    progress_line *line = context;
    if (stage == line->stage && now - line->last_shown < pause) return;
    line->stage = stage;
    line->last_shown = now;
    if (total)
        draw_status("%s: %.0f%% (%.0f s)", stage, 100.0 * (double)done / (double)total,
                    now - line->start);
    else
        draw_status("%s: %.0f Mbp (%.0f s)", stage, (double)done / 1e6, now - line->start);
}

static void warn(void *line, const char *message) {
    if (((progress_line *)line)->stage) erase_status();
    fprintf(stderr, "nvBWT: warning: %s\n", message);
}

static nvb_status print_options(nvb_job_kind kind, nvb_error *err) {
    nvb_job *job = NULL;
    nvb_status status = nvb_job_create(kind, &job, err);
    if (status == NVB_OK) status = print_text(job, "help", err);
    nvb_job_free(job);
    return status;
}

static void sum_up(nvb_job *job, double seconds) {
    const char *prefix = nvb_job_text(job, "index", NULL),
               *size = nvb_job_statistic(job, "is_large") > 0 ? "l" : "";
    const double contigs = nvb_job_statistic(job, "contigs");
    if (nvb_job_get(job, "verify")) printf("%s.*.bt2%s: whole and consistent\n", prefix, size);
    if (contigs > 0)
        fprintf(stands_in_for_bowtie2() ? stdout : stderr,
                "nvBWT: wrote %s.*.bt2%s: %.0f bases in %.0f contig%s, in %.1f s on %s\n", prefix,
                size, nvb_job_statistic(job, "bases"), contigs, contigs == 1 ? "" : "s", seconds,
                nvb_job_text(job, "devices", NULL));
}

static bool is_bowtie2_inspect(void) {
    return strcmp(program_invocation_short_name, "bowtie2-inspect") == 0;
}

static nvb_status run(nvb_job *job, nvb_error *err) {
    if (nvb_job_get(job, "help")) {
        fputs(USAGE, stdout);
        const nvb_status status = print_options(NVB_JOB_INDEX, err);
        return status == NVB_OK ? print_options(NVB_JOB_INSPECT, err) : status;
    }
    if (nvb_job_get(job, "version"))
        return print_version("nvBWT",
                             is_bowtie2_inspect() ? "bowtie2-inspect-s" : "bowtie2-build-s"),
               NVB_OK;
    const bool is_quiet = nvb_job_get(job, "quiet");
    progress_line line = {.start = seconds_now()};
    nvb_job_listen(job, warn,
                   is_quiet || stands_in_for_bowtie2() || !isatty(STDERR_FILENO) ? NULL : show,
                   &line);
    const nvb_status status = nvb_job_run(job, err);
    if (line.stage) erase_status();
    if (status == NVB_OK && !is_quiet) sum_up(job, seconds_now() - line.start);
    return status;
}

/* bowtie2-build and bowtie2-inspect give -a, -o and -s different meanings. */
int main(int argc, char **argv) {
    bool inspects = is_bowtie2_inspect();
    for (int i = 1; i < argc; i++) inspects |= strcmp(argv[i], "--inspect") == 0;
    return run_program("nvBWT", inspects ? NVB_JOB_INSPECT : NVB_JOB_INDEX, argc, argv, run);
}
