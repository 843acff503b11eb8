/* nvSetBWT: writes the Burrows-Wheeler transform of a set of reads. */
#include "programs/progress.h"

static const char USAGE[] =
    "example: nvSetBWT --both reads_1.fq.gz reads_2.fq.gz -o reads.bwt\n"
    "usage: nvSetBWT [OPTION...] FILE...\n"
    "Writes the Burrows-Wheeler transform of a set of reads, as one line of A, C, G, T, N and $.\n";

static nvb_status run(nvb_job *job, nvb_error *err) {
    if (nvb_job_get(job, "help")) return fputs(USAGE, stdout), print_text(job, "help", err);
    if (nvb_job_get(job, "version")) return print_version("nvSetBWT", ""), NVB_OK;
    const nvb_status status = run_with_progress(job, "nvSetBWT", "M reads", err);
    if (status != NVB_OK || nvb_job_get(job, "quiet")) return status;
    fprintf(stderr, "nvSetBWT: wrote the BWT of %.0f strings with %.0f bases, on %s\n",
            nvb_job_statistic(job, "strings"), nvb_job_statistic(job, "bases"),
            nvb_job_text(job, "devices", NULL));
    return NVB_OK;
}

int main(int argc, char **argv) {
    return run_program("nvSetBWT", NVB_JOB_SET_BWT, argc, argv, run);
}
