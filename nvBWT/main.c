/* nvBWT: builds, inspects and verifies Bowtie 2 indexes. */
#include "programs/progress.h"

static const char USAGE[] =
    "example: nvBWT genome.fa.gz genome\n"
    "usage: nvBWT [OPTION...] ref.fa[.gz][,more.fa] PREFIX\n"
    "       nvBWT --inspect [OPTION...] PREFIX\n"
    "       nvBWT --verify [OPTION...] PREFIX\n"
    "Builds a Bowtie 2 index, shows what one holds, or proves that one is whole.\n";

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
    const double start = seconds_now();
    const nvb_status status = run_with_progress(job, "nvBWT", "Mbp", err);
    if (status == NVB_OK && !nvb_job_get(job, "quiet")) sum_up(job, seconds_now() - start);
    return status;
}

/* bowtie2-build and bowtie2-inspect give -a, -o and -s different meanings. */
int main(int argc, char **argv) {
    bool inspects = is_bowtie2_inspect();
    for (int i = 1; i < argc; i++) inspects |= strcmp(argv[i], "--inspect") == 0;
    return run_program("nvBWT", inspects ? NVB_JOB_INSPECT : NVB_JOB_INDEX, argc, argv, run);
}
