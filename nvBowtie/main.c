/* nvBowtie: aligns reads to an index, on a GPU or on the CPU. */
#include <signal.h>

#include "nvBowtie/nvBowtie.h"

static void print_findings(nvb_job *job) {
    const char *findings = nvb_job_text(job, "findings", NULL);
    if (findings) fputs(findings, stderr);
}

static nvb_status align(nvb_job *job, nvb_error *err) {
    const bool is_quiet = nvb_job_get(job, "quiet"), is_timed = nvb_job_get(job, "time");
    const bool times_as_bowtie2 = is_timed && stands_in_for_bowtie2();
    /* Bowtie 2's lines need no time for each stage, which would slow the run. */
    nvb_status status = times_as_bowtie2 ? nvb_job_set(job, "time", "0", err) : NVB_OK;
    show_messages(job, !is_quiet && !getenv("NVBIO_LOG") && isatty(STDERR_FILENO));
    if (status == NVB_OK) status = nvb_job_run(job, err);
    stop_progress();
    if (status != NVB_OK) return status;
    if (times_as_bowtie2) print_loading_times(job);
    if (!is_quiet) print_summary(job);
    if (!is_quiet) fputs(nvb_job_text(job, "inserts", NULL), stderr);
    if (!is_quiet && isatty(STDERR_FILENO)) print_findings(job);
    if (is_timed) times_as_bowtie2 ? print_total_times(job) : print_stages(job);
    return NVB_OK;
}

static nvb_status run(nvb_job *job, nvb_error *err) {
    const char *name = program_invocation_short_name;
    if (nvb_job_get(job, "help")) {
        printf("example: %s -x genome -1 reads_1.fq.gz -2 reads_2.fq.gz --sort -S out.bam\n"
               "usage: %s -x PREFIX (-U READS | -1 MATES -2 MATES) [-S OUTPUT] [OPTION...]\n"
               "Aligns reads to an index from nvBWT or bowtie2-build, on a GPU or on the CPU.\n",
               name, name);
        return print_text(job, "help", err);
    }
    if (nvb_job_get(job, "version")) return print_version("nvBowtie", "bowtie2-align-s"), NVB_OK;
    return nvb_job_get(job, "list-devices") ? print_text(job, "available-devices", err)
                                            : align(job, err);
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN); /* A closed pipe is then a failed write like any other. */
    return run_program("nvBowtie", NVB_JOB_ALIGN, argc, argv, run);
}
