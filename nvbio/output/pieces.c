#include "nvbio/output/pieces.h"

#include "nvbio/base/error.h"
#include "nvbio/stages.h"

typedef struct {
    const nvb_piece_source *source;
    const nvb_piece_sink *sink;
    size_t sink_offset; /* In an item, which is a piece and then what its thread owns of each. */
} relay;

static void *source_part(void *item) { return (nvb_piece *)item + 1; }
static void *sink_part(const relay *r, void *item) { return (char *)item + r->sink_offset; }

static nvb_status claim(void *context, void *item, bool *has_ended, nvb_error *err) {
    (void)err;
    const relay *r = context;
    *has_ended = !r->source->claim(r->source->context, source_part(item), item);
    return NVB_OK;
}

static nvb_status prepare(void *context, void *item, nvb_error *err) {
    const relay *r = context;
    if (r->source->load) NVB_TRY(r->source->load(r->source->context, source_part(item), item, err));
    return r->sink->prepare(r->sink->context, sink_part(r, item), *(nvb_piece *)item, err);
}

static nvb_status write_out(void *context, void *item, nvb_error *err) {
    const relay *r = context;
    return r->sink->in_order[0](r->sink->context, sink_part(r, item), err);
}

static nvb_status follow_up(void *context, void *item, nvb_error *err) {
    const relay *r = context;
    return r->sink->in_order[1](r->sink->context, sink_part(r, item), err);
}

static void release(void *context, void *item) {
    const relay *r = context;
    if (r->source->release) r->source->release(source_part(item));
    r->sink->release(sink_part(r, item));
}

nvb_status nvb_pass_pieces(const nvb_piece_source *source, const nvb_piece_sink *sink,
                           unsigned threads, nvb_error *err) {
    static const nvb_host_stage stages[] = {{prepare, false}, {write_out, true}, {follow_up, true}};
    relay r = {source, sink,
               nvb_round_up(sizeof(nvb_piece) + source->own_bytes, sizeof(max_align_t))};
    const nvb_host_pipeline pipeline = {
        sizeof pipeline,           &r,     threads, r.sink_offset + sink->own_bytes, claim, stages,
        sink->in_order[1] ? 3 : 2, release};
    return nvb_run_stages(&pipeline, err);
}
