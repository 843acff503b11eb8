/* nvFM-server: keeps an index loaded, for nvBowtie to share. */
#include <signal.h>

#include "programs/program.h"

static const char USAGE[] =
    "example: nvFM-server genome & nvBowtie -x genome -U reads.fq.gz -S out.bam\n"
    "usage: nvFM-server [OPTION...] PREFIX [NAME]\n"
    "       nvFM-server --list\n"
    "Keeps an index in host memory and on GPUs until it is stopped. Your nvBowtie jobs on this\n"
    "machine share it when their -x is that index, or NAME.\n";

static void warn(void *job, const char *message) {
    (void)job;
    fprintf(stderr, "nvFM-server: warning: %s\n", message);
}

/* Nothing needs clearing up: clients hold what they use, and Linux frees the rest. */
static void stop(int signal_number) {
    (void)signal_number;
    _exit(EXIT_SUCCESS);
}

static void announce(void *job, const char *stage, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    if (strcmp(stage, "serving") != 0) return;
    const char *name = nvb_job_get(job, "name");
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    printf("Serving %s%s%s\n", nvb_job_text(job, "index", NULL), name ? " as " : "",
           name ? name : "");
    fflush(stdout);
}

static nvb_status run(nvb_job *job, nvb_error *err) {
    if (nvb_job_get(job, "help")) return fputs(USAGE, stdout), print_text(job, "help", err);
    if (nvb_job_get(job, "version")) return print_version("nvFM-server", ""), NVB_OK;
    nvb_job_listen(job, warn, announce, job);
    return nvb_job_get(job, "list") ? print_text(job, "servers", err) : nvb_job_run(job, err);
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    return run_program("nvFM-server", NVB_JOB_SERVE, argc, argv, run);
}
