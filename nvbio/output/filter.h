/* Filters that keep or drop a template as one, by its primary records. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/template.h"
#include "nvbio/parallel/groups.h"

/* From the start of a contig. */
typedef struct {
    uint64_t begin, end;
    uint32_t contig;
} nvb_region;

typedef struct {
    uint32_t min_mapq;
    bool wants_proper_pairs;
    const nvb_region *excluded; /* In order, and apart. */
    uint64_t excluded_count;
} nvb_filters;

typedef struct {
    nvb_record_context context;
    nvb_filters filters;
    const nvb_record *records;
    nvb_outcome *outcomes;
    uint32_t *keeps;
} nvb_fate_args;

NVB_HD bool nvb_is_excluded(const nvb_fate_args *args, const nvb_record *record) {
    if (!record) return false;
    const nvb_region *regions = args->filters.excluded;
    const uint64_t begin = nvb_offset_of(&args->context.genome, record);
    uint64_t low = 0, high = args->filters.excluded_count;
    while (low < high) { /* Finds the first region that ends after the record begins. */
        const uint64_t middle = low + (high - low) / 2;
        const nvb_region *r = &regions[middle];
        if (r->contig < record->contig || (r->contig == record->contig && r->end <= begin))
            low = middle + 1;
        else
            high = middle;
    }
    return low < args->filters.excluded_count && regions[low].contig == record->contig &&
           regions[low].begin < begin + record->core.span;
}

/* An unaligned read has a MAPQ of 0, whether or not it has a record. */
NVB_HD nvb_fate nvb_fate_of(const nvb_fate_args *args, const nvb_record *first) {
    const nvb_primaries both = nvb_primaries_from(first);
    const bool is_pair = first->pairing != NVB_UNPAIRED;
    const uint32_t mate_mapq = !is_pair ? first->mapq : both.second ? both.second->mapq : 0;
    if (nvb_is_excluded(args, both.first) || nvb_is_excluded(args, both.second))
        return NVB_EXCLUDED;
    if (args->filters.wants_proper_pairs && is_pair && first->pairing != NVB_CONCORDANT)
        return NVB_NOT_PROPER;
    return NVB_MIN(first->mapq, mate_mapq) < args->filters.min_mapq ? NVB_LOW_MAPQ : NVB_KEPT;
}

/* Of a kept template, secondary alignments in an excluded region go too. */
NVB_HD void nvb_filter_template(const nvb_fate_args *args, uint64_t first) {
    const nvb_read_batch *reads = &args->context.reads;
    if (!nvb_starts_template(reads, args->records, first)) return;
    nvb_outcome *outcome = &args->outcomes[nvb_template_of(reads, &args->records[first])];
    outcome->fate = (uint8_t)nvb_fate_of(args, &args->records[first]);
    for (uint64_t r = first; r < first + outcome->records; r++) {
        const nvb_record *record = &args->records[r];
        const nvb_record *mate = record->pairing == NVB_CONCORDANT ? record + record->mate : NULL;
        const bool goes = outcome->fate != NVB_KEPT ||
                          (!nvb_is_primary(record) &&
                           (nvb_is_excluded(args, record) || nvb_is_excluded(args, mate)));
        args->keeps[r] = !goes;
        outcome->filtered += goes;
    }
}
NVB_KERNEL(nvb_filter_template, nvb_fate_args)

#ifndef __CUDACC__
/* Returns a view of the batch, with its own outcomes, in scratch memory. */
static inline nvb_alignment_batch nvb_filter_batch(nvb_stream *stream,
                                                   const nvb_record_context *context,
                                                   const nvb_alignment_batch *all,
                                                   nvb_filters filters) {
    if (!filters.min_mapq && !filters.wants_proper_pairs && !filters.excluded_count) return *all;
    const nvb_fate_args args = {*context, filters, all->d_records,
                                NVB_SCRATCH(stream, nvb_outcome, all->templates),
                                NVB_SCRATCH(stream, uint32_t, all->count)};
    nvb_copy(stream, args.outcomes, all->d_outcomes, all->templates * sizeof(nvb_outcome));
    nvb_filter_template_each(stream, &args, all->count);
    const nvb_groups kept = nvb_expand(stream, args.keeps, all->count);
    return (nvb_alignment_batch){all->templates, kept.total, args.outcomes, all->d_records,
                                 .d_kept = kept.owners};
}
#endif
