#include "nvbio/output/sorted.h"

#include <inttypes.h>

#include "nvbio/base/threads.h"
#include "nvbio/output/unpack.h"
#include "nvbio/parallel/call.h"
#include "nvbio/stages.h"

/* A GPU needs large slices, and a few in flight so that the file never waits. Less memory goes to
 * fewer threads. */
enum { GPU_THREADS = 4, GPU_THREAD_MEMORY = 1536 << 20, MIN_GPU_THREAD_MEMORY = 64 << 20 };
enum { CORE_MEMORY = 64 << 20, MIN_CORE_MEMORY = 12 << 20 };
enum { MIN_RECORD_BYTES = 4 << 20 }; /* Enough for any one record. */

enum { ENCODE, WRITE, INDEX };

typedef struct {
    const nvb_sorted_output *output;
    nvb_merger merger;
    uint64_t scratch, record_bytes; /* For each thread. */
    uint64_t written;
} pipeline;

typedef struct {
    nvb_stream *stream;
    nvb_slice slice;
    nvb_formatted formatted;
    nvb_encoded encoded;
} worker;

static nvb_status claim(void *context, void *item, bool *has_ended, nvb_error *err) {
    pipeline *p = context;
    worker *w = item;
    if (!w->stream) {
        NVB_TRY(nvb_stream_open(p->output->device, 1, NVB_STREAM_SLEEPS, &w->stream, err));
        nvb_scratch_limit(w->stream, p->scratch);
    }
    *has_ended = !nvb_claim_slice(&p->merger, w->stream, &w->slice);
    return nvb_stream_ok(w->stream) ? NVB_OK : nvb_stream_finish(w->stream, err);
}

static nvb_status write_out(void *context, void *item, nvb_error *err) {
    pipeline *p = context;
    worker *w = item;
    NVB_TRY(nvb_encoder_write(p->output->encoder, &w->encoded, err));
    p->written += w->encoded.records.count;
    return nvb_tell_progress(p->output->listener, "sorting", p->written, p->output->records, err);
}

static nvb_status add_to_index(void *context, void *item, nvb_error *err) {
    return nvb_encoder_index(((pipeline *)context)->output->encoder, &((worker *)item)->encoded,
                             err);
}

/* Between unpacking and formatting, records are fields in their final order, each with the number
 * of its template. That is the place to flag or drop them. */
static nvb_status encode_part(const pipeline *p, worker *w, nvb_record_list part, nvb_error *err) {
    const nvb_sorted_output *o = p->output;
    const nvb_scratch_level mark = nvb_scratch_mark(w->stream);
    nvb_record_context context = o->context;
    const nvb_alignment_batch batch = {
        .count = part.count,
        .d_records =
            nvb_unpack_records(w->stream, part.d_records, part.count, &o->model, &context)};
    nvb_format_request request = nvb_encoder_request(o->encoder);
    request.room = p->record_bytes;
    nvb_format_batch(w->stream, &context, &batch, request, &w->formatted);
    NVB_TRY(nvb_end_call(w->stream, mark, err));
    return nvb_encode(o->encoder, w->stream, w->formatted.records, &w->encoded, err);
}

/* A slice that does not fit goes in parts, and all but the last are written here. */
static nvb_status encode(void *context, void *item, nvb_error *err) {
    pipeline *p = context;
    worker *w = item;
    nvb_scratch_release(w->stream, (nvb_scratch_level){0});
    nvb_record_list part = nvb_load_slice(&p->merger, w->stream, &w->slice);
    NVB_TRY(nvb_stream_finish(w->stream, err));
    for (uint64_t left = part.count;;) {
        const nvb_status status = encode_part(p, w, part, err);
        if (status == NVB_ERR_MEMORY && part.count > 1) {
            part.count /= 2;
            nvb_scratch_trim(w->stream);
            continue;
        }
        if (status != NVB_OK || (left -= part.count) == 0) return status;
        NVB_TRY(nvb_enter_stage(w, WRITE));
        NVB_TRY(write_out(p, w, err));
        NVB_TRY(nvb_enter_stage(w, INDEX));
        NVB_TRY(add_to_index(p, w, err));
        part.d_records += part.count;
        part.count = NVB_MIN(part.count, left);
    }
}

static void release(void *context, void *item) {
    (void)context;
    worker *w = item;
    nvb_stream_free(w->stream);
    nvb_slice_free(&w->slice);
    nvb_formatted_free(&w->formatted);
    nvb_encoded_free(&w->encoded);
}

/* A quarter of a thread's memory is for the records that it has formatted. */
nvb_status nvb_write_sorted(const nvb_sorted_output *o, nvb_error *err) {
    static const nvb_host_stage stages[] = {
        [ENCODE] = {encode, false}, [WRITE] = {write_out, true}, [INDEX] = {add_to_index, true}};
    const bool on_gpu = nvb_device_is_card(o->device);
    const uint64_t least = on_gpu ? MIN_GPU_THREAD_MEMORY : MIN_CORE_MEMORY;
    const uint64_t all =
        NVB_MIN(nvb_device_unspent(o->device), NVB_MAX(o->host_memory << on_gpu, least));
    const unsigned threads =
        (unsigned)NVB_MAX(NVB_MIN(on_gpu ? GPU_THREADS : o->threads, all / least), 1);
    const uint64_t memory = NVB_MIN(all / threads, on_gpu ? GPU_THREAD_MEMORY : CORE_MEMORY);
    pipeline p = {o, .scratch = all / threads / 4 * 3,
                  .record_bytes = NVB_MAX(memory / 8, MIN_RECORD_BYTES)};
    NVB_TRY(
        nvb_sorter_merger(o->sorter, NVB_MIN(memory, o->host_memory), o->listener, &p.merger, err));
    nvb_debug("merging %zu runs on %u threads, with %" PRIu64 "M each", p.merger.count, threads,
              memory >> 20);
    const nvb_host_pipeline host = {
        sizeof host, &p, threads, sizeof(worker), claim, stages, NVB_COUNT_OF(stages), release};
    const nvb_status status = nvb_run_stages(&host, err);
    nvb_merger_free(&p.merger);
    return status;
}
