#include "nvbio/output/sorted.h"

#include "nvbio/output/duplicates_kernels.h"
#include "nvbio/output/unpack.h"
#include "nvbio/parallel/call.h"

typedef struct {
    const nvb_slicing *slicing;
    const nvb_sorted_output *output;
    nvb_slice_work work;
    uint64_t done;
} writing;

static nvb_status write_out(void *context, nvb_slice_worker *w, nvb_error *err) {
    writing *p = context;
    NVB_TRY(nvb_encoder_write(p->output->encoder, &w->encoded, err));
    p->done += w->result_count;
    return nvb_tell_progress(p->slicing->listener, "sorting", p->done, p->output->records, err);
}

static nvb_status add_to_index(void *context, nvb_slice_worker *w, nvb_error *err) {
    return nvb_encoder_index(((writing *)context)->output->encoder, &w->encoded, err);
}

/* Duplicates are counted last, since a part that runs out of memory comes again. */
static nvb_status encode_part(const writing *p, nvb_slice_worker *w, nvb_item_list part,
                              nvb_error *err) {
    const nvb_sorted_output *o = p->output;
    nvb_stream *stream = w->stream;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_record_context context = o->context;
    nvb_flag_args args = {nvb_unpack_records(stream, part.d_items, part.count, &o->model, &context),
                          .marks = o->d_duplicates};
    nvb_alignment_batch batch = {.count = part.count, .d_records = args.records};
    uint64_t duplicates = 0;
    if (args.marks) {
        args.numbers = context.reads.numbers;
        args.keeps = NVB_SCRATCH(stream, uint32_t, part.count);
        args.reads = NVB_ZEROED(stream, uint64_t, 1);
        nvb_flag_duplicate_each(stream, &args, part.count);
        nvb_fetch(stream, &duplicates, args.reads, sizeof duplicates);
    }
    if (o->removes_duplicates) {
        const nvb_groups kept = nvb_expand(stream, args.keeps, part.count);
        batch.count = kept.total;
        batch.d_kept = kept.owners;
    }
    nvb_format_request request = nvb_encoder_request(o->encoder);
    request.room = p->slicing->record_bytes;
    nvb_format_batch(stream, &context, &batch, request, &w->formatted);
    NVB_TRY(nvb_end_call(stream, mark, err));
    NVB_TRY(nvb_encode(o->encoder, stream, w->formatted.records, &w->encoded, err));
    if (duplicates) nvb_atomic_add(o->duplicate_reads, duplicates);
    w->result_count = part.count;
    return NVB_OK;
}

/* A slice that does not fit goes in parts, and all but the last are written here. */
static nvb_status encode(void *context, nvb_slice_worker *w, nvb_item_list part, nvb_error *err) {
    const writing *p = context;
    for (uint64_t left = part.count;;) {
        const nvb_status status = encode_part(p, w, part, err);
        if (status == NVB_ERR_MEMORY && part.count > 1) {
            part.count /= 2;
            nvb_scratch_trim(w->stream);
            continue;
        }
        if (status != NVB_OK || (left -= part.count) == 0) return status;
        NVB_TRY(nvb_use_early(&p->work, w, err));
        part.d_items += part.count;
        part.count = NVB_MIN(part.count, left);
    }
}

nvb_status nvb_write_sorted(const nvb_slicing *slicing, const nvb_sorted_output *output,
                            nvb_error *err) {
    writing p = {slicing, output, .work = {NVB_PACKED, false, &p, encode, write_out, add_to_index}};
    return nvb_run_slices(slicing, &p.work, err);
}
