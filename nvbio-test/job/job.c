/* The job API: options by name, listeners, cancellation and statistics. */
#include "nvbio/job.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "nvbio-test/mapper/mapping.h"

enum { READS = 3000, LENGTH = 60 };

static void release_job(void *job) { nvb_job_free(job); }

static void set(test_run *t, nvb_job *job, const char *name, const char *value) {
    CHECK_OK(t, nvb_job_set(job, name, value, test_error(t)));
}

static nvb_job *new_job(test_run *t, nvb_job_kind kind) {
    nvb_job *job = NULL;
    CHECK_OK(t, nvb_job_create(kind, &job, test_error(t)));
    test_defer(t, release_job, job);
    set(t, job, "index", test_path(t, "index"));
    if (kind != NVB_JOB_INSPECT)
        set(t, job, "device",
            nvb_stream_on_gpu(test_stream(t)) ? test_format(t, "%d", test_device_number(t))
                                              : "cpu");
    return job;
}

static nvb_job *new_build(test_run *t, const char *contig) {
    const char *fasta = test_format(t, ">c0\n%s\n", contig);
    nvb_job *job = new_job(t, NVB_JOB_INDEX);
    set(t, job, "reference", test_write_file(t, "ref.fa", fasta, strlen(fasta)));
    set(t, job, "-t", "4");
    return job;
}

/* Every third read is noise. */
static nvb_job *new_alignment(test_run *t, const char *contig) {
    text_buffer fastq = {0};
    for (size_t i = 0; i < READS; i++)
        append_read(t, &fastq, "r",
                    i % 3 ? cut_sequence(t, contig + i % 900, LENGTH, i % 2)
                          : test_random_text(t, "ACGT", LENGTH),
                    NULL);
    nvb_job *job = new_job(t, NVB_JOB_ALIGN);
    set(t, job, "-U", save_text(t, "reads.fq", &fastq));
    set(t, job, "--output", test_path(t, "out.sam"));
    return job;
}

typedef struct {
    nvb_job *job;
    const char *cancels_in; /* A stage, or NULL. */
    uint64_t done;
    nvb_error warning;
} heard;

static void hear_warning(void *context, const char *message) {
    nvb_explain(&((heard *)context)->warning, "%s", message);
}

static void hear_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)total;
    heard *h = context;
    h->done = done;
    if (h->cancels_in && strcmp(stage, h->cancels_in) == 0 &&
        (done > 0 || strcmp(stage, "aligning") != 0))
        nvb_job_cancel(h->job);
}

static void builds_verifies_inspects_and_aligns(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 1000);
    nvb_job *build = new_build(t, contig), *inspect = new_job(t, NVB_JOB_INSPECT);
    CHECK_OK(t, nvb_job_run(build, test_error(t)));
    CHECK_EQUAL(t, nvb_job_statistic(build, "bases"), 1000);
    set(t, build, "verify", NULL);
    CHECK_OK(t, nvb_job_run(build, test_error(t)));
    CHECK(t, isnan(nvb_job_statistic(build, "bases")));
    set(t, inspect, "across", "0");
    set(t, inspect, "o", test_path(t, "back.fa"));
    CHECK_OK(t, nvb_job_run(inspect, test_error(t)));
    CHECK_TEXT(t, test_read_file(t, test_path(t, "back.fa"), NULL),
               test_format(t, ">c0\n%s\n", contig));

    heard h = {.job = new_alignment(t, contig)};
    nvb_job_listen(h.job, hear_warning, hear_progress, &h);
    set(t, h.job, "rg", "SM:x");
    set(t, h.job, "no-unal", "1");
    CHECK_OK(t, nvb_job_run(h.job, test_error(t)));
    CHECK_EQUAL(t, h.done, READS);
    CHECK(t, strstr(h.warning.message, "--rg without --rg-id"));
    CHECK_EQUAL(t, nvb_job_statistic(h.job, "single_reads.unaligned"), READS / 3);
    CHECK_TEXT(t, nvb_job_statistic_name(h.job, 2), "reads");
    CHECK_TEXT(t, nvb_job_text(h.job, "devices", NULL),
               nvb_device_name(nvb_stream_device(test_stream(t))));
    const char *sam = test_read_file(t, test_path(t, "out.sam"), NULL);
    CHECK(t, strstr(sam, "--rg SM:x --no-unal 1\"\n") && !strstr(sam, "\nr\t4\t"));
    set(t, h.job, "no-unal", "0");
    CHECK_OK(t, nvb_job_run(h.job, test_error(t)));
    CHECK(t, strstr(test_read_file(t, test_path(t, "out.sam"), NULL), "\nr\t4\t"));

    test_write_file(t, "index.2.bt2", "", 0);
    CHECK_REFUSED(t, nvb_job_run(build, test_error(t)), "index.2.bt2");
}

static void a_bad_option_changes_nothing(test_run *t) {
    nvb_job *job = new_job(t, NVB_JOB_ALIGN);
    nvb_error *err = test_error(t);
    set(t, job, "X", "700");
    CHECK_REFUSED(t, nvb_job_set(job, "maxins", "many", err), "maxins: 'many' is not a whole");
    CHECK_REFUSED(t, nvb_job_set(job, "maxin", "5", err), "the nearest is 'maxins'");
    CHECK_REFUSED(t, nvb_job_set(job, "", "5", err), "unknown option");
    CHECK_REFUSED(t, nvb_job_set(job, "maxins", NULL, err), "needs a value");
    CHECK_REFUSED(t, nvb_job_set(job, "local", "2", err), "takes 0 or 1");
    const char *bad = "minins 9\nk none\n", *good = "maxins 5\nminins 3\n";
    CHECK_REFUSED(t, nvb_job_set(job, "config", test_write_file(t, "bad", bad, strlen(bad)), err),
                  "line 2");
    CHECK(t, !nvb_job_get(job, "minins") && !nvb_job_get(job, "local"));
    set(t, job, "config", test_write_file(t, "good", good, strlen(good)));
    CHECK_TEXT(t, nvb_job_get(job, "--maxins"), "700");
    CHECK_TEXT(t, nvb_job_get(job, "I"), "3");
    CHECK_REFUSED(t, nvb_job_run(job, err), "no reads");
    CHECK(t, !nvb_job_text(job, "weather", err) &&
                 strstr(nvb_job_text(job, "help", err), "--maxins N"));
}

static void hear_sorting(void *context, const char *stage, uint64_t done, uint64_t total) {
    heard *h = context;
    if (strcmp(stage, "sorting") == 0 && done > h->done && total == READS) h->done = done;
}

static void progress_covers_the_sort(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 1000);
    CHECK_OK(t, nvb_job_run(new_build(t, contig), test_error(t)));
    heard h = {.job = new_alignment(t, contig)};
    set(t, h.job, "sort", NULL);
    nvb_job_listen(h.job, NULL, hear_sorting, &h);
    CHECK_OK(t, nvb_job_run(h.job, test_error(t)));
    CHECK_EQUAL(t, h.done, READS);
}

static void check_cancelled(test_run *t, nvb_job *job, const char *stage, const char *output) {
    heard h = {job, .cancels_in = stage};
    nvb_job_listen(job, NULL, hear_progress, &h);
    CHECK_EQUAL(t, nvb_job_run(job, NULL), NVB_ERR_CANCELLED);
    CHECK(t, access(test_path(t, output), F_OK) != 0);
    CHECK(t, access(test_path(t, test_format(t, "%s.partial", output)), F_OK) != 0);
}

static void cancelling_leaves_no_file(test_run *t) {
    const char *contig = test_random_text(t, "ACGT", 1000);
    check_cancelled(t, new_build(t, contig), "reading the reference", "index.1.bt2");
    check_cancelled(t, new_build(t, contig), "sorting the reversed text", "index.1.bt2");
    CHECK_OK(t, nvb_job_run(new_build(t, contig), test_error(t)));
    static const char *const stages[] = {"loading", "aligning", "sorting"};
    for (size_t i = 0; i < NVB_COUNT_OF(stages); i++) {
        nvb_job *job = new_alignment(t, contig);
        set(t, job, "sort", NULL);
        check_cancelled(t, job, stages[i], "out.sam");
    }
    check_cancelled(t, new_job(t, NVB_JOB_SERVE), "serving", "out.sam");
}

static const test_case CASES[] = {
    {"builds, verifies, inspects and aligns", builds_verifies_inspects_and_aligns, BOTH_BACK_ENDS},
    {"a bad option changes nothing", a_bad_option_changes_nothing, HOST_ONLY},
    {"progress covers the sort", progress_covers_the_sort, BOTH_BACK_ENDS},
    {"cancelling leaves no file", cancelling_leaves_no_file, BOTH_BACK_ENDS},
};
TEST_SUITE(job_suite, "job", CASES);
