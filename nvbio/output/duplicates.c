#include "nvbio/output/duplicates.h"

#include "nvbio/output/duplicates_kernels.h"
#include "nvbio/output/slices.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/parallel/sort.h"

nvb_status nvb_duplicates_init(nvb_duplicates *d, const nvb_read_groups *groups,
                               uint32_t optical_distance, nvb_error *err) {
    *d = (nvb_duplicates){groups, optical_distance,
                          .libraries = calloc(groups->count + 1U, sizeof *d->libraries)};
    return d->libraries ? NVB_OK : nvb_out_of_memory(err);
}

void nvb_duplicates_free(nvb_duplicates *d) {
    free(d->libraries);
    free(d->by_size);
}

void nvb_duplicates_examine(nvb_duplicates *d, const nvb_outcome *outcomes, uint64_t count) {
    for (const nvb_outcome *o = outcomes, *end = o + count; o < end;) {
        const uint16_t group = o->group;
        nvb_library_counts own = {0};
        for (; o < end && o->group == group; o++) {
            const uint32_t aligned = (o->times[0] > 0) + (o->times[1] > 0);
            own.singles += aligned == 1;
            own.pairs += aligned == 2;
            own.secondary += o->records - o->reads;
            own.unaligned += o->reads - aligned;
        }
        nvb_library_counts *sum =
            &d->libraries[group ? d->groups->items[group - 1]->library_number : 0];
        nvb_atomic_add(&sum->singles, own.singles);
        nvb_atomic_add(&sum->pairs, own.pairs);
        nvb_atomic_add(&sum->secondary, own.secondary);
        nvb_atomic_add(&sum->unaligned, own.unaligned);
    }
}

typedef struct {
    nvb_duplicates *duplicates;
    nvb_duplicate_args args; /* What all slices share. */
} finding;

/* Leaves the signatures that share their end, set by set. */
static void sort_into_sets(nvb_stream *stream, nvb_item_list items, nvb_duplicate_args *args) {
    static const uint32_t bits[] = {
        [NVB_BY_CLUSTER] = 64, [NVB_BY_OTHER_END] = NVB_FLIP_SHIFT, [NVB_BY_END] = NVB_KEY_BITS};
    args->keys = items.d_keys;
    args->count = items.count;
    args->flags = NVB_SCRATCH(stream, uint32_t, items.count);
    nvb_flag_shared_end_each(stream, args, items.count);
    const nvb_groups chosen = nvb_expand(stream, args->flags, items.count);
    args->count = chosen.total;
    args->starts = chosen.owners;
    args->chosen_from = items.d_items;
    args->signatures = NVB_SCRATCH(stream, const uint32_t *, args->count);
    for (args->order = 0; args->order < NVB_SIGNATURE_ORDERS; args->order++) {
        nvb_key_signature_each(stream, args, args->count);
        nvb_sort_keys(stream, args->keys, (uint64_t *)args->signatures, args->count,
                      bits[args->order]);
    }
    nvb_flag_set_start_each(stream, args, args->count);
    const nvb_groups sets = nvb_expand(stream, args->flags, args->count);
    args->starts = sets.owners;
    args->sets_before = sets.offsets;
    args->set_count = sets.total;
}

static nvb_status mark_slice(void *context, nvb_slice_worker *w, nvb_item_list items,
                             nvb_error *err) {
    nvb_stream *stream = w->stream;
    nvb_duplicate_args args = ((const finding *)context)->args;
    sort_into_sets(stream, items, &args);
    args.sets = NVB_ZEROED(stream, nvb_set_state, args.set_count);
    args.parents = NVB_ZEROED(stream, uint64_t, args.count);
    args.results = NVB_SCRATCH(stream, nvb_set_result, args.set_count);
    nvb_offer_rank_each(stream, &args, args.count);
    nvb_offer_order_each(stream, &args, args.count);
    nvb_mark_duplicate_each(stream, &args, args.count);
    nvb_sum_up_set_each(stream, &args, args.set_count);
    return nvb_fetch_results(w, args.results, args.set_count, sizeof *args.results, err);
}

static nvb_status count_set(nvb_duplicates *d, size_t size, size_t optical, nvb_error *err) {
    if (size >= d->sizes) {
        nvb_set_counts *more = reallocarray(d->by_size, size + 1, sizeof *more);
        if (!more) return nvb_out_of_memory(err);
        memset(more + d->sizes, 0, (size + 1 - d->sizes) * sizeof *more);
        d->by_size = more;
        d->sizes = size + 1;
    }
    d->by_size[size].all++;
    d->by_size[size - optical].other++;
    d->by_size[optical + 1].optical += optical > 0;
    return NVB_OK;
}

static nvb_status count_slice(void *context, nvb_slice_worker *w, nvb_error *err) {
    nvb_duplicates *d = ((finding *)context)->duplicates;
    const nvb_set_result *sets = w->results.data;
    for (uint64_t i = 0; i < w->result_count; i++) {
        const nvb_set_result set = sets[i];
        if (set.duplicates == 0) continue;
        nvb_library_counts *library = &d->libraries[set.library];
        *(set.has_pairs ? &library->duplicate_pairs : &library->duplicate_singles) +=
            set.duplicates;
        library->optical_pairs += set.optical;
        if (set.has_pairs) NVB_TRY(count_set(d, set.duplicates + (size_t)1, set.optical, err));
    }
    return NVB_OK;
}

nvb_status nvb_find_duplicates(nvb_duplicates *d, const nvb_slicing *slicing,
                               const nvb_group_entry *d_groups, uint64_t *d_marks, nvb_error *err) {
    finding f = {d, {d_groups, d->optical_distance, .marks = d_marks}};
    return nvb_run_slices(
        slicing, &(nvb_slice_work){NVB_SIGNATURES, true, &f, mark_slice, count_slice, NULL}, err);
}
