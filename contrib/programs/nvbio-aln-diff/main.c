/* nvbio-aln-diff: compares two alignments of the same reads. */
#include "programs/progress.h"

static const char USAGE[] =
    "example: nvbio-aln-diff new.bam old.bam --report comparison.html\n"
    "usage: nvbio-aln-diff [OPTION...] A B\n"
    "Compares two SAM, BAM or CRAM files of the same reads and reference, each in any order.\n";

static nvb_status run(nvb_job *job, nvb_error *err) {
    if (nvb_job_get(job, "help")) return fputs(USAGE, stdout), print_text(job, "help", err);
    if (nvb_job_get(job, "version")) return print_version("nvbio-aln-diff", ""), NVB_OK;
    const nvb_status status = run_with_progress(job, "nvbio-aln-diff", "M records", err);
    if (status != NVB_OK || nvb_job_get(job, "quiet")) return status;
    const char *list = nvb_job_get(job, "differences"), *page = nvb_job_get(job, "report");
    const bool is_output_taken =
        (list && strcmp(list, "-") == 0) || (page && strcmp(page, "-") == 0);
    fputs(nvb_job_text(job, "summary", NULL), is_output_taken ? stderr : stdout);
    return NVB_OK;
}

int main(int argc, char **argv) {
    return run_program("nvbio-aln-diff", NVB_JOB_COMPARE, argc, argv, run);
}
