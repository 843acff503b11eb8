#include "nvbio/job/read_passes.h"

#include <stdlib.h>

#include "nvbio/stages.h"

enum { GPU_THREADS = 4, GPU_BATCH_READS = 64 << 10, HOST_BATCH_READS = 4 << 10 };
enum {
    BYTES_PER_READ = 8 * NVB_USUAL_RECORD_BYTES,
    MIN_THREAD_MEMORY = 16 << 20,
    MAX_INFLATING = 1 << 30
};

typedef struct {
    nvb_read_passes *all;
    const char *stage;
    nvb_pass_fn *work, *keep;
    nvb_reader reader;
    unsigned started;
    uint64_t reads;
} pass;

static nvb_status read_batch(void *context, void *item, bool *has_ended, nvb_error *err) {
    pass *p = context;
    nvb_pass_batch **own = item;
    if ((*has_ended = nvb_reader_has_ended(&p->reader))) return NVB_OK;
    if (!*own) *own = &p->all->batches[p->started++];
    nvb_input_batch *input = &(*own)->input;
    if (!input->stream)
        NVB_TRY(nvb_stream_open(p->all->device, 1, NVB_STREAM_SLEEPS, &input->stream, err));
    NVB_TRY(nvb_reader_first(&p->reader, input, err));
    nvb_templates by_mates[2];
    nvb_input_batch_templates(input, by_mates);
    (*own)->reads = by_mates[0];
    return NVB_OK;
}

static nvb_status work_on(void *context, void *item, nvb_error *err) {
    const pass *p = context;
    nvb_pass_batch *b = *(nvb_pass_batch **)item;
    if (p->work) NVB_TRY(p->work(p->all->context, b, err));
    return nvb_stream_finish(b->input.stream, err);
}

static nvb_status finish(void *context, void *item, nvb_error *err) {
    pass *p = context;
    nvb_pass_batch *b = *(nvb_pass_batch **)item;
    const nvb_listener *listener = &p->all->job->listener;
    if (p->keep) NVB_TRY(p->keep(p->all->context, b, err));
    nvb_input_batch_warn(&b->input, p->all->reads ? NULL : listener);
    p->reads += b->reads.count;
    const double total = b->input.reach > 0 ? (double)p->reads / b->input.reach : 0;
    nvb_input_batch_finish(&b->input);
    return nvb_tell_progress(listener, p->stage, p->reads, (uint64_t)NVB_MIN(total, 1e18), err);
}

static void release(void *context, void *item) {
    (void)context;
    nvb_pass_batch *b = *(nvb_pass_batch **)item;
    if (b) nvb_input_batch_finish(&b->input);
}

nvb_status nvb_pass_over_reads(nvb_read_passes *all, const char *stage, nvb_pass_fn *work,
                               nvb_pass_fn *keep, nvb_error *err) {
    static const nvb_host_stage stages[] = {{work_on, false}, {finish, true}};
    const nvb_settings *s = &all->job->settings;
    const bool on_gpu = nvb_device_is_card(all->device);
    if (!all->batches) {
        all->memory = nvb_device_unspent(all->device);
        all->threads = (unsigned)NVB_MIN(on_gpu ? GPU_THREADS : s->threads,
                                         1 + all->memory / MIN_THREAD_MEMORY);
        if (!(all->batches = calloc(all->threads, sizeof *all->batches)))
            return nvb_out_of_memory(err);
    }
    pass p = {all, stage, work, keep,
              .reader = {all->files->sources,
                         all->files->source_count,
                         s->reading,
                         NVB_MIN(on_gpu ? GPU_BATCH_READS : HOST_BATCH_READS,
                                 1 + all->memory / all->threads / BYTES_PER_READ),
                         {{.threads = on_gpu ? s->threads : 1}},
                         .gauges = all->job->listener.progress != NULL}};
    p.reader.options.keeps_empty = true;
    if (on_gpu)
        p.reader.inputs->inflater =
            (nvb_inflater_options){all->device, NVB_MIN(all->memory / 4, MAX_INFLATING), 1, 0};
    const nvb_host_pipeline pipeline = {sizeof pipeline,          &p,         all->threads,
                                        sizeof(nvb_pass_batch *), read_batch, stages,
                                        NVB_COUNT_OF(stages),     release};
    const nvb_status status = nvb_run_stages(&pipeline, err);
    nvb_reader_close(&p.reader);
    NVB_TRY(status);
    if (all->reads && all->reads != p.reads)
        return nvb_fail(err, NVB_ERR_IO, "an input changed while it was being read");
    all->reads = p.reads;
    return NVB_OK;
}

void nvb_read_passes_free(nvb_read_passes *all) {
    for (unsigned i = 0; all->batches && i < all->threads; i++) {
        nvb_pass_batch *b = &all->batches[i];
        nvb_stream_free(b->input.stream);
        nvb_input_batch_free(&b->input);
        nvb_buffer_free(&b->text);
        nvb_blocks_free(&b->blocks);
    }
    free(all->batches);
    all->batches = NULL;
}
