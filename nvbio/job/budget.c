#include "nvbio/job/budget.h"

#include "nvbio/base/memory.h"

#define MIB (UINT64_C(1) << 20)

/* More would not be faster. A run of the sort is a fifth of its working memory. */
#define MAX_INFLATING (3200 * MIB)
#define MAX_UPLOADING (256 * MIB)
#define MAX_SORTING (1280 * MIB)
#define MAX_HOST_BATCHES (2048 * MIB)

uint64_t nvb_gpu_memory_to_hold(const nvb_settings *s, uint64_t reads) {
    /* For a single read with full-range qualities. */
    enum { PACKED_BYTES = 160, SIGNATURE_BYTES = 32, TRACK_BYTES = 32 };
    const nvb_track_options *tracks = &s->output.tracks;
    const uint64_t each = s->output.sorts * PACKED_BYTES + s->marks_duplicates * SIGNATURE_BYTES +
                          ((tracks->coverage != NULL) + (tracks->fragments != NULL)) * TRACK_BYTES;
    return reads || !each ? reads * each : UINT64_MAX;
}

static bool may_have_gzip(const nvb_pipeline_options *pipeline) {
    for (size_t i = 0; i < 2 * pipeline->source_count; i++) {
        const nvb_read_source *source = &pipeline->sources[i / 2];
        if (source->format != NVB_LITERAL && source->format != NVB_BAM && source->paths[i % 2] &&
            nvb_input_may_be_gzip(source->paths[i % 2]))
            return true;
    }
    return false;
}

/* Sorted runs get what the GPU has beyond the others' needs, and most of the host's memory. Returns
 * how much of that. */
static uint64_t divide_gpu(const nvb_settings *s, nvb_device *gpu, uint64_t host,
                           nvb_pipeline_options *pipeline, nvb_sort_memory *sort) {
    const uint64_t all = nvb_device_unspent(gpu);
    const uint64_t ahead = may_have_gzip(pipeline) ? NVB_MIN(all / 4, MAX_INFLATING)
                                                   : NVB_MIN(all / 16, MAX_UPLOADING);
    pipeline->inflater = (nvb_inflater_options){gpu, ahead, 1, 0};
    pipeline->reserved = pipeline->inflater.memory;
    if (!nvb_needs_sorter(&s->output)) return 0;
    sort->working = NVB_MIN(all / 8, MAX_SORTING);
    sort->on_device = all - NVB_MIN(all, NVB_MAX_BESIDE_SORT);
    pipeline->reserved += sort->on_device;
    const uint64_t others = NVB_MAX(host / 16, MAX_HOST_BATCHES)
                            << (s->output.format == NVB_OUTPUT_CRAM);
    return sort->on_host = host - NVB_MIN(host / 2, others);
}

/* ISA-L inflates as fast as a hundred cores align, so only the sort needs a share: half. */
static uint64_t divide_cpu(const nvb_settings *s, uint64_t host, nvb_sort_memory *sort) {
    if (!nvb_needs_sorter(&s->output)) return 0;
    sort->working = NVB_MIN(host / 8, MAX_SORTING / 4);
    sort->on_device = host / 2 - sort->working;
    return host / 2;
}

void nvb_divide_memory(const nvb_settings *s, nvb_device *device, nvb_pipeline_options *pipeline,
                       nvb_writer_setup *writer) {
    const bool on_gpu = nvb_device_is_card(device);
    const uint64_t available = nvb_available_memory();
    const uint64_t allowed = on_gpu ? s->device.memory : nvb_device_unspent(device) + 1;
    const uint64_t host = allowed ? NVB_MIN(allowed, available) : available;
    nvb_sort_memory *sort = &writer->sort_memory;
    const uint64_t left =
        host - (on_gpu ? divide_gpu(s, device, host, pipeline, sort) : divide_cpu(s, host, sort));
    writer->cram_memory = s->output.format == NVB_OUTPUT_CRAM ? left / 2 + 1 : 0;
    pipeline->memory = NVB_MAX(left, writer->cram_memory + 1) - writer->cram_memory;
    sort->finishing = pipeline->memory;
    /* An inflater pins an eighteenth of what it takes of the GPU. */
    pipeline->inflater.memory = NVB_MIN(pipeline->inflater.memory, 4 * pipeline->memory);
}
