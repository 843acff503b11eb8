/* The fragments file: a line for each distinct span, with how many fragments have it. */
#include "nvbio/output/tracks.h"
#include "nvbio/output/tracks_kernels.h"
#include "nvbio/parallel/groups.h"

typedef struct {
    const nvb_track_source *source;
    const char *barcode;
    nvb_encoder *encoder;
} writing;

static nvb_status encode(void *context, nvb_slice_worker *w, nvb_item_list items, nvb_error *err) {
    const writing *p = context;
    nvb_stream *stream = w->stream;
    const uint32_t barcode_length = (uint32_t)strlen(p->barcode);
    char *d_barcode = nvb_zeroed_scratch(stream, nvb_round_up(barcode_length, sizeof(uint64_t)));
    nvb_copy(stream, d_barcode, p->barcode, barcode_length);
    nvb_track_args args = {items,
                           p->source->d_removed,
                           NVB_SCRATCH(stream, uint64_t, items.count),
                           p->source->index->genome.view,
                           d_barcode,
                           barcode_length,
                           .flags = NVB_SCRATCH(stream, uint32_t, items.count)};
    nvb_key_fragment_each(stream, &args, items.count);
    nvb_sort_keys(stream, args.keys, (uint64_t *)items.d_items, items.count, 64);
    nvb_flag_line_each(stream, &args, items.count);
    const nvb_groups lines = nvb_expand(stream, args.flags, items.count);

    args.starts = lines.owners;
    args.sizes = NVB_SCRATCH(stream, uint32_t, lines.total);
    args.entries = NVB_SCRATCH(stream, nvb_index_entry, lines.total);
    nvb_format_fragment_each(stream, &args, lines.total);
    const nvb_groups text = nvb_scan(stream, args.sizes, lines.total);
    args.offsets = text.offsets;
    args.text = nvb_zeroed_scratch(stream, text.total + sizeof(uint64_t));
    nvb_format_fragment_each(stream, &args, lines.total);
    NVB_TRY(nvb_fetch_results(w, args.entries, lines.total, sizeof *args.entries, err));
    const nvb_records records = {args.text,          text.total, lines.total,
                                 NVB_FRAGMENT_LINES, args.sizes, w->results.data};
    return nvb_encode(p->encoder, stream, records, &w->encoded, err);
}

static nvb_status write_out(void *context, nvb_slice_worker *w, nvb_error *err) {
    return nvb_encoder_write(((writing *)context)->encoder, &w->encoded, err);
}

static nvb_status add_to_index(void *context, nvb_slice_worker *w, nvb_error *err) {
    return nvb_encoder_index(((writing *)context)->encoder, &w->encoded, err);
}

nvb_status nvb_write_fragments(const nvb_track_source *source, const char *barcode,
                               nvb_encoder *encoder, nvb_error *err) {
    writing p = {source, barcode, encoder};
    return nvb_run_slices(
        source->slicing,
        &(nvb_slice_work){NVB_FRAGMENTS, true, &p, encode, write_out, add_to_index}, err);
}
