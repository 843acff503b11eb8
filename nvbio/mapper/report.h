/* Stage report: lists each template's records in an alignment batch. */
#pragma once
#include "nvbio/mapper/result.h"

typedef struct {
    nvb_batch batch;
    nvb_extras extras;
    nvb_outcome *outcomes;
    uint32_t *record_counts; /* These two are NULL if each read has one record. */
    nvb_groups by_template;
    nvb_record *records;
    uint32_t *cigar_counts, *cigars;
    const uint64_t *cigar_offsets;
} nvb_report_args;

NVB_HD void nvb_judge_template(const nvb_report_args *args, uint64_t index) {
    const nvb_batch *batch = &args->batch;
    const nvb_result v = nvb_result_of(batch, &args->extras, index);
    const nvb_read_info *info = &batch->info[v.first_read];
    nvb_outcome outcome;
    memset(&outcome, 0, sizeof outcome);
    outcome.group = info->group;
    outcome.pairing = (uint8_t)v.pairing;
    outcome.fate = info->is_dropped ? NVB_DROPPED : NVB_KEPT;
    outcome.names_differ = batch->mates == 2 && v.reads[0].name_hash != v.reads[1].name_hash;
    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (mate == batch->mates) break;
        const uint32_t reported = v.reported[mate];
        outcome.times[mate] = reported ? 1 + nvb_is_repeated(batch, &v, mate) : 0;
        outcome.aligns[mate] = v.choice->best[mate] != NULL;
        outcome.lengths[mate] = info[mate].kept;
        const bool has_record = reported || !(batch->plan.omits_unaligned || info->is_dropped);
        outcome.reads += has_record;
        outcome.records += reported ? reported : has_record;
    }
    args->outcomes[index] = outcome;
    if (args->record_counts) args->record_counts[index] = outcome.records;
}
NVB_KERNEL(nvb_judge_template, nvb_report_args)

/* Under -k, concordant pairs follow one another. Otherwise each read's alignments do, and unaligned
 * reads come last. */
NVB_HD void nvb_list_record(const nvb_report_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const nvb_groups *groups = &args->by_template;
    const uint64_t index = args->record_counts ? groups->owners[r] : r >> (batch->mates - 1);
    const nvb_result v = nvb_result_of(batch, &args->extras, index);
    const uint32_t at =
        (uint32_t)(r - (args->record_counts ? groups->offsets[index] : v.first_read));
    const uint32_t leader = !v.reported[0] && v.reported[1],
                   leading = NVB_MAX(nvb_reported(&v, leader), 1);
    const bool alternates = v.pairing == NVB_CONCORDANT && !v.parts;
    const uint32_t mate = alternates ? at % 2 : at < leading ? leader : !leader;
    const uint32_t nth = alternates ? at / 2 : at < leading ? at : at - leading;
    const uint32_t mate_at = alternates ? at ^ 1 : at < leading ? leading : 0;

    nvb_record record = nvb_record_of(batch, &args->extras.secondaries, &v, mate, nth);
    record.mate = nvb_reported(&v, !mate) ? (int32_t)(mate_at - at) : 0;
    args->records[r] = record;
    args->cigar_counts[r] = record.core.cigar ? record.core.cigar_count : 0;
}
NVB_KERNEL(nvb_list_record, nvb_report_args)

/* Until now a CIGAR has lain in scratch memory. */
NVB_HD void nvb_keep_cigar(const nvb_report_args *args, uint64_t r) {
    const uint32_t count = args->cigar_counts[r];
    if (count == 0) return;
    uint32_t *kept = args->cigars + args->cigar_offsets[r];
    for (uint32_t i = 0; i < count; i++) kept[i] = args->records[r].core.cigar[i];
    args->records[r].core.cigar = kept;
}
NVB_KERNEL(nvb_keep_cigar, nvb_report_args)

#ifndef __CUDACC__
static inline void nvb_report(nvb_stream *stream, const nvb_batch *batch, uint64_t templates,
                              nvb_alignment_batch *out) {
    uint64_t count = templates * batch->mates;
    nvb_report_args args = {.batch = *batch};
    if (batch->plan.max_reported > 1)
        args.extras.secondaries = nvb_list_secondaries(stream, batch, count);
    if (batch->plan.calls_variants) {
        const nvb_parts_args dividing = {*batch, NVB_SCRATCH(stream, nvb_parts, count)};
        nvb_divide_read_each(stream, &dividing, count);
        args.extras.parts = dividing.parts;
    }
    if (batch->plan.max_reported > 1 || batch->plan.calls_variants || batch->plan.omits_unaligned ||
        batch->plan.drops_reads)
        args.record_counts = NVB_SCRATCH(stream, uint32_t, templates);
    args.outcomes = nvb_reserve(stream, templates * sizeof *args.outcomes, &out->outcomes);
    nvb_judge_template_each(stream, &args, templates);
    if (args.record_counts) {
        args.by_template = nvb_expand(stream, args.record_counts, templates);
        count = args.by_template.total;
    }
    args.records = nvb_reserve(stream, count * sizeof *args.records, &out->records);
    args.cigar_counts = NVB_SCRATCH(stream, uint32_t, count);
    nvb_list_record_each(stream, &args, count);
    const nvb_groups cigars = nvb_scan(stream, args.cigar_counts, count);
    args.cigar_offsets = cigars.offsets;
    args.cigars = nvb_reserve(stream, cigars.total * sizeof *args.cigars, &out->cigars);
    nvb_keep_cigar_each(stream, &args, count);
    *out = (nvb_alignment_batch){templates, count,         args.outcomes, args.records,
                                 NULL,      out->outcomes, out->records,  out->cigars};
}
#endif
