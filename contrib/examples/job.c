/* job FASTA PREFIX READS OUTPUT: builds an index, and aligns reads to it in local mode. */
#include <nvbio/job.h>
#include <stdio.h>

static void warn(void *context, const char *message) {
    (void)context;
    fprintf(stderr, "warning: %s\n", message);
}

int main(int argc, char **argv) {
    nvb_job *build = NULL, *align = NULL;
    nvb_error err = {"usage: job FASTA PREFIX READS OUTPUT"};
    bool failed = argc != 5 || nvb_job_create(NVB_JOB_INDEX, &build, &err) ||
                  nvb_job_set(build, "reference", argv[1], &err) ||
                  nvb_job_set(build, "index", argv[2], &err) || nvb_job_run(build, &err) ||
                  nvb_job_create(NVB_JOB_ALIGN, &align, &err);
    if (!failed) {
        nvb_job_listen(align, warn, NULL, NULL);
        failed = nvb_job_set(align, "-x", argv[2], &err) ||
                 nvb_job_set(align, "-U", argv[3], &err) ||
                 nvb_job_set(align, "-S", argv[4], &err) ||
                 nvb_job_set(align, "--local", NULL, &err) || nvb_job_run(align, &err);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("%.0f of %.0f reads aligned\n", nvb_job_statistic(align, "aligned_reads"),
               nvb_job_statistic(align, "reads"));
    nvb_job_free(align);
    nvb_job_free(build);
    return failed;
}
