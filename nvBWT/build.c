#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvBWT/jobs.h"
#include "nvBWT/progress.h"
#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/job/destinations.h"
#include "programs/program.h"

static nvb_status spare_sources(const char *prefix, const char *const *paths, size_t count,
                                nvb_error *err) {
    nvb_destinations outputs = {0};
    nvb_status status = nvb_destinations_add_index(&outputs, prefix, err);
    for (size_t i = 0; i < count && status == NVB_OK; i++)
        status = nvb_destinations_spare(&outputs, paths[i], err);
    nvb_destinations_free(&outputs);
    return status;
}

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
    nvb_status status = spare_sources(o->prefix, sources, o->fasta.literal ? 0 : count, err);
    if (status == NVB_OK) status = nvb_fasta_read(sources, count, &settings, reference, err);
    free(sources);
    return status;
}

typedef struct {
    const options *options;
    nvb_build_options settings;
    pthread_t reader;
    bool is_reading;
    nvb_fasta reference;
    nvb_status read_status;
    nvb_error read_error;
} building;

static void *run_reader(void *context) {
    building *b = context;
    b->read_status =
        read_reference(b->options, b->settings.progress, &b->reference, &b->read_error);
    return NULL;
}

static void await_reader(building *b) {
    if (b->is_reading) pthread_join(b->reader, NULL);
    b->is_reading = false;
}

/* A bad reference is no fault of the device's, so it is reported apart. */
static nvb_status build_on(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    building *b = context;
    await_reader(b);
    if (b->read_status != NVB_OK) return NVB_OK;
    return nvb_index_build(&b->reference, &b->settings, device, b->options->prefix, err);
}

static void report(const building *b, const nvb_device *device, double seconds) {
    const options *o = b->options;
    const nvb_fasta *reference = &b->reference;
    const bool large = nvb_index_is_large(reference, &b->settings);
    nvb_error warning;
    nvb_fasta_warning(reference, &warning);
    if (*warning.message) warn(warning.message);
    char small[NVB_BT2_PATH_BYTES];
    if (large && nvb_bt2_path(o->prefix, NVB_BT2_1, false, small, NULL) == NVB_OK &&
        access(small, F_OK) == 0) {
        nvb_explain(&warning, "aligners will take the older %s before the new index", small);
        warn(warning.message);
    }
    if (o->quiet) return;
    fprintf(stands_in_for_bowtie2() ? stdout : stderr,
            "nvBWT: wrote %s.*.bt2%s: %" PRIu64 " bases in %" PRIu64 " contig%s, in %.1f s on %s\n",
            o->prefix, large ? "l" : "", reference->text.length, reference->contigs,
            reference->contigs == 1 ? "" : "s", seconds, nvb_device_name(device));
}

/* A GPU takes most of a second to start, and does so while the reference is read. */
nvb_status build_index(const options *o, nvb_error *err) {
    progress_line line;
    building b = {.options = o, .settings = o->build, .is_reading = true};
    b.settings.progress = progress_start(&line, o->quiet || stands_in_for_bowtie2());
    nvb_pending_remove_on_signals();
    if (pthread_create(&b.reader, NULL, run_reader, &b) != 0) return nvb_out_of_memory(err);
    nvb_device_set set;
    nvb_status status = nvb_devices_open(&o->device, (nvb_preparation){build_on, &b}, &set, err);
    await_reader(&b);
    if (b.read_status != NVB_OK) status = nvb_fail(err, b.read_status, "%s", b.read_error.message);
    progress_clear(&line);
    if (status == NVB_OK) report(&b, set.devices[0], nvb_seconds() - line.start);
    nvb_devices_close(&set);
    nvb_fasta_free(&b.reference);
    return status;
}
