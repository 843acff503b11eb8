/* nvLighter: corrects sequencing errors in reads. */
#include "programs/progress.h"

static const char USAGE[] =
    "example: nvLighter -g 4.6M reads_1.fq.gz reads_2.fq.gz\n"
    "usage: nvLighter -g BASES [OPTION...] FILE...\n"
    "Corrects substitutions in reads that cover a genome evenly, 15 times or more. Every read\n"
    "keeps its place, so files of mates stay in step.\n";

static nvb_status run(nvb_job *job, nvb_error *err) {
    if (nvb_job_get(job, "help")) return fputs(USAGE, stdout), print_text(job, "help", err);
    if (nvb_job_get(job, "version")) return print_version("nvLighter", ""), NVB_OK;
    const nvb_status status = run_with_progress(job, "nvLighter", "M reads", err);
    if (status != NVB_OK || nvb_job_get(job, "quiet")) return status;
    fprintf(stderr,
            "nvLighter: corrected %.0f bases in %.0f of %.0f reads, on %s; %.0f reads are left in "
            "doubt\n",
            nvb_job_statistic(job, "corrected_bases"), nvb_job_statistic(job, "corrected_reads"),
            nvb_job_statistic(job, "reads"), nvb_job_text(job, "devices", NULL),
            nvb_job_statistic(job, "doubtful_reads"));
    return NVB_OK;
}

int main(int argc, char **argv) {
    return run_program("nvLighter", NVB_JOB_CORRECT, argc, argv, run);
}
