#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvBWT/jobs.h"
#include "nvBWT/progress.h"
#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/timer.h"
#include "nvbio/io/pending_file.h"
#include "programs/program.h"

static nvb_status read_reference(const options *o, nvb_progress progress, nvb_fasta *reference,
                                 nvb_error *err) {
    const char **sources = calloc(strlen(o->reference) + 1, sizeof *sources);
    if (!sources) return nvb_out_of_memory(err);
    size_t count = 0;
    for (char *list = o->reference, *source; (source = strsep(&list, ","));)
        if (*source) sources[count++] = source;

    nvb_fasta_options settings = o->fasta;
    settings.progress = progress;
    settings.threads = o->build.threads;
    settings.memory = nvb_available_memory();
    if (o->build.memory) settings.memory = NVB_MIN(settings.memory, o->build.memory);
    const nvb_status status = nvb_fasta_read(sources, count, &settings, reference, err);
    free(sources);
    return status;
}

typedef struct {
    const options *options;
    nvb_device *device;
    nvb_status status;
    nvb_error error;
} opening;

static void *run_opening(void *context) {
    opening *task = context;
    task->status = nvb_device_open_requested(task->options->device, &task->device, &task->error);
    return NULL;
}

/* A card takes most of a second to start, and does so while the reference is read. */
static nvb_status read_and_open(const options *o, nvb_progress progress, nvb_fasta *reference,
                                nvb_device **device, nvb_error *err) {
    opening task = {.options = o};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_opening, &task) != 0) return nvb_out_of_memory(err);
    const nvb_status status = read_reference(o, progress, reference, err);
    pthread_join(thread, NULL);
    *device = task.device;
    if (status != NVB_OK || task.status == NVB_OK) return status;
    *err = task.error;
    return task.status;
}

static void warn(const char *prefix, const nvb_fasta *reference, bool large) {
    nvb_error warning;
    nvb_fasta_warning(reference, &warning);
    if (*warning.message) fprintf(stderr, "nvBWT: warning: %s\n", warning.message);
    char small[NVB_BT2_PATH_BYTES];
    if (large && nvb_bt2_path(prefix, NVB_BT2_1, false, small, NULL) == NVB_OK &&
        access(small, F_OK) == 0)
        fprintf(stderr, "nvBWT: warning: aligners will take the older %s before the new index\n",
                small);
}

nvb_status build_index(const options *o, nvb_error *err) {
    progress_line line;
    nvb_build_options settings = o->build;
    settings.progress = progress_start(&line, o->quiet || stands_in_for_bowtie2());
    nvb_fasta reference = {0};
    nvb_device *device = NULL;
    nvb_status status = read_and_open(o, settings.progress, &reference, &device, err);
    const bool large = nvb_index_is_large(&reference, &settings);
    nvb_pending_remove_on_signals();
    if (status == NVB_OK) status = nvb_index_build(&reference, &settings, device, o->prefix, err);
    progress_clear(&line);
    if (status == NVB_OK) warn(o->prefix, &reference, large);
    if (status == NVB_OK && !o->quiet)
        fprintf(
            stands_in_for_bowtie2() ? stdout : stderr,
            "nvBWT: wrote %s.*.bt2%s: %" PRIu64 " bases in %" PRIu64 " contig%s, in %.1f s on %s\n",
            o->prefix, large ? "l" : "", reference.text.length, reference.contigs,
            reference.contigs == 1 ? "" : "s", nvb_seconds() - line.start, nvb_device_name(device));
    nvb_device_close(device);
    nvb_fasta_free(&reference);
    return status;
}
