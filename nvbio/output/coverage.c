/* Adds up the sorted depth steps into runs of equal depth. */
#include "nvbio/output/bigwig.h"
#include "nvbio/output/tracks.h"
#include "nvbio/output/tracks_kernels.h"

typedef struct {
    const nvb_track_source *source;
    nvb_bigwig *file;
    const nvb_contig *contigs;
    uint64_t bin_bases;
    double scale;
    uint64_t spans, all_spans; /* The second is 0 unless a first pass has counted them. */

    uint32_t contig;
    uint64_t position, depth;
    uint64_t bin, bin_sum; /* Where the latest bin starts in the contig, and its depths so far. */
} adding;

static nvb_status fetch_steps(void *context, nvb_slice_worker *w, nvb_item_list items,
                              nvb_error *err) {
    const nvb_track_args args = {items, .removed = ((const adding *)context)->source->d_removed};
    if (args.removed) nvb_drop_step_each(w->stream, &args, items.count);
    return nvb_fetch_results(w, items.d_keys, items.count, sizeof *items.d_keys, err);
}

static nvb_status count_spans(void *context, nvb_slice_worker *w, nvb_error *err) {
    (void)err;
    const uint64_t *keys = w->results.data;
    for (uint64_t i = 0; i < w->result_count; i++) ((adding *)context)->all_spans += keys[i] & 1;
    return NVB_OK;
}

/* A contig's last bin may be short. */
static void close_bin(adding *a) {
    if (a->bin_sum == 0) return;
    const nvb_contig *contig = &a->contigs[a->contig];
    const uint64_t end = NVB_MIN(a->bin + a->bin_bases, contig->end - contig->begin);
    nvb_bigwig_add(a->file, a->contig, a->bin, end,
                   a->scale * (double)a->bin_sum / (double)(end - a->bin));
    a->bin_sum = 0;
}

/* Adds the depth that has held since the last step. */
static void add_stretch(adding *a, uint64_t until) {
    if (a->position >= a->contigs[a->contig].end) close_bin(a);
    while (a->position >= a->contigs[a->contig].end) a->contig++;
    const uint64_t start = a->contigs[a->contig].begin, end = until - start;
    uint64_t at = a->position - start;
    if (a->bin_bases == 1) {
        nvb_bigwig_add(a->file, a->contig, at, end, a->scale * (double)a->depth);
        return;
    }
    for (uint64_t next; at < end; at = next) {
        if (a->bin_sum == 0 || at >= a->bin + a->bin_bases) {
            close_bin(a);
            a->bin = at - at % a->bin_bases;
        }
        next = NVB_MIN(end, a->bin + a->bin_bases);
        a->bin_sum += a->depth * (next - at);
    }
}

/* Beside the records, their progress is the one to show. */
static nvb_status tell_progress(const adding *a, nvb_error *err) {
    const nvb_slicing *slicing = a->source->slicing;
    if (slicing->overlaps_tracks) return NVB_OK;
    return nvb_tell_progress(slicing->listener, "coverage", a->spans, a->all_spans, err);
}

static nvb_status add_steps(void *context, nvb_slice_worker *w, nvb_error *err) {
    adding *a = context;
    const uint64_t *keys = w->results.data;
    for (uint64_t i = 0; i < w->result_count; i++) {
        if (keys[i] == 0) continue;
        const uint64_t position = nvb_position_of_key(keys[i]);
        if (a->depth && position > a->position) add_stretch(a, position);
        a->position = position;
        a->depth += 2 * (keys[i] & 1) - 1;
        a->spans += keys[i] & 1;
    }
    NVB_TRY(nvb_bigwig_check(a->file, err));
    return tell_progress(a, err);
}

static nvb_status write_runs(adding *a, bool is_per_million, nvb_error *err) {
    const nvb_slicing *slicing = a->source->slicing;
    nvb_slice_work work = {NVB_DEPTH_STEPS, false, a, fetch_steps, count_spans, NULL};
    NVB_TRY(tell_progress(a, err));
    if (is_per_million) {
        NVB_TRY(nvb_run_slices(slicing, &work, err));
        a->scale = 1e6 / (double)NVB_MAX(a->all_spans, 1);
    }
    work.use = add_steps;
    NVB_TRY(nvb_run_slices(slicing, &work, err));
    close_bin(a);
    return nvb_bigwig_finish(a->file, err);
}

nvb_status nvb_write_coverage(const nvb_track_source *source, const nvb_track_options *options,
                              const char *folder, const nvb_pending_file *file, nvb_error *err) {
    const nvb_index *index = source->index;
    const size_t bytes = index->contig_count * sizeof(nvb_contig);
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(source->slicing->device, 1, &stream, err));
    nvb_contig *contigs = nvb_host_alloc(stream, bytes);
    if (contigs) nvb_fetch(stream, contigs, index->genome.view.contigs, bytes);
    adding a = {source, NULL, contigs, NVB_MAX(options->bin_bases, 1),
                .scale = options->scale > 0 ? options->scale : 1};
    nvb_status status = nvb_stream_finish(stream, err);
    const nvb_bigwig_options writing = {folder, a.bin_bases, source->cores};
    if (status == NVB_OK) status = nvb_bigwig_open(index, writing, file, &a.file, err);
    if (status == NVB_OK) status = write_runs(&a, options->scale == NVB_PER_MILLION, err);
    nvb_bigwig_free(a.file);
    nvb_stream_free(stream);
    free(contigs);
    return status;
}
