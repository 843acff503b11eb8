#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/items.h"
#include "nvbio/output/signature.h"

/* What one read or pair can have. */
enum { NVB_MAX_SIGNATURE_FIELDS = 6, NVB_STEP_FIELDS = 2, NVB_FRAGMENT_FIELDS = 3 };

typedef struct {
    nvb_record_context context;
    const nvb_record *records;
    const nvb_outcome *outcomes;
    nvb_item_request request;
    uint64_t *totals; /* Of items, and above them of fields. */
    uint64_t *fields;
    uint32_t *sizes;
} nvb_items_args;

typedef struct {
    uint64_t begin, end;
} nvb_span;

/* Requires `second` to be NULL or its concordant mate. */
NVB_HD nvb_span nvb_outer_span(const nvb_record *first, const nvb_record *second) {
    const nvb_alignment *a = &first->core, *b = second ? &second->core : a;
    const nvb_span span = {NVB_MIN(a->begin, b->begin),
                           NVB_MAX(nvb_alignment_end(a), nvb_alignment_end(b))};
    return span;
}

NVB_HD uint32_t nvb_make_steps(const nvb_items_args *args, const nvb_record *first,
                               const nvb_record *second, uint64_t *to) {
    const nvb_contig *contig = &args->context.genome.contigs[first->contig];
    const uint64_t length = second ? 0 : args->request.extension;
    nvb_span span = nvb_outer_span(first, second);
    if (length && first->flags & NVB_SAM_REVERSE)
        span.begin = span.end - NVB_MIN(length, span.end - contig->begin);
    else if (length)
        span.end = NVB_MIN(span.begin + length, contig->end);
    to[0] = nvb_item_head(NVB_DEPTH_STEPS, 2 * span.begin + 1, 2 * NVB_STEP_FIELDS);
    to[NVB_STEP_FIELDS] = nvb_item_head(NVB_DEPTH_STEPS, 2 * span.end, 2 * NVB_STEP_FIELDS);
    to[NVB_TRACK_NUMBER] = to[NVB_STEP_FIELDS + NVB_TRACK_NUMBER] =
        nvb_template_number(&args->context.reads, first->read);
    return 2 * NVB_STEP_FIELDS;
}

/* Tn5 cuts the two strands nine bases apart, and the shift moves an end to the middle of them. */
NVB_HD uint32_t nvb_make_fragment(const nvb_items_args *args, const nvb_record *first,
                                  const nvb_record *second, uint64_t *to) {
    const bool is_reverse = first->flags & NVB_SAM_REVERSE;
    nvb_span span = nvb_outer_span(first, second);
    if (args->request.shifts && (second || !is_reverse)) span.begin += 4;
    if (args->request.shifts && (second || is_reverse)) span.end -= 5;
    if (span.begin >= span.end) return 0;
    to[0] = nvb_item_head(NVB_FRAGMENTS, 2 * span.begin, 2 * NVB_FRAGMENT_FIELDS);
    to[NVB_TRACK_NUMBER] = nvb_template_number(&args->context.reads, first->read);
    to[NVB_FRAGMENT_SPAN] = first->contig | (span.end - span.begin) << 32;
    return NVB_FRAGMENT_FIELDS;
}

NVB_HD uint32_t nvb_make_tracks(const nvb_items_args *args, nvb_primaries both, uint64_t *to) {
    const uint32_t pairing = both.first->pairing;
    const nvb_record *mate = pairing == NVB_CONCORDANT ? both.second : NULL;
    uint32_t count = 0;
    if (args->request.depth_steps) count += nvb_make_steps(args, both.first, mate, to);
    if (args->request.depth_steps && both.second && !mate)
        count += nvb_make_steps(args, both.second, NULL, to + count);
    if (args->request.fragments && (mate || pairing == NVB_UNPAIRED))
        count += nvb_make_fragment(args, both.first, mate, to + count);
    return count;
}

NVB_HD uint32_t nvb_fields_in_head(uint64_t head) {
    return (head & nvb_low_mask(NVB_SIZE_BITS)) / 2;
}

NVB_HD void nvb_make_items(const nvb_items_args *args, uint64_t r) {
    const nvb_read_batch *reads = &args->context.reads;
    const nvb_primaries both = nvb_primaries_from(&args->records[r]);
    if (!nvb_starts_template(reads, args->records, r) || !both.first) return;
    uint64_t fields[NVB_MAX_SIGNATURE_FIELDS + 4 * NVB_STEP_FIELDS];
    uint32_t count = args->request.signatures ? nvb_make_signatures(reads, both, fields) : 0;
    if (args->outcomes[nvb_template_of(reads, both.first)].fate == NVB_KEPT)
        count += nvb_make_tracks(args, both, fields + count);

    uint32_t items = 0;
    for (uint32_t at = 0; at < count; at += nvb_fields_in_head(fields[at])) items++;
    const uint64_t before = nvb_atomic_add(args->totals, items | (uint64_t)count << 32);
    uint32_t *size = args->sizes + (uint32_t)before;
    for (uint32_t at = 0; at < count; at += nvb_fields_in_head(fields[at]))
        *size++ = 8 * nvb_fields_in_head(fields[at]);
    for (uint32_t at = 0; at < count; at++) args->fields[(before >> 32) + at] = fields[at];
}
NVB_KERNEL(nvb_make_items, nvb_items_args)
