/* Stage: merges new alignments into each read's alignments, and keeps the distinct ones. */
#pragma once
#include "nvbio/mapper/score.h"

typedef struct {
    nvb_pass pass;
    nvb_candidates candidates;
    nvb_scored scored;
    uint32_t *room;
    const uint64_t *room_offsets;
    uint64_t
        *keys; /* Each is an alignment's order key, tagged with its number among the sources. */
    nvb_read_alignment *alignments;
} nvb_collect_args;

/* What a read's alignments come from, numbered in this order. */
typedef struct {
    const nvb_read_alignment *old, *traced;
    const nvb_candidate *candidates;
    const uint32_t *ungapped;
    uint32_t past_old, past_traced, count;
    uint32_t length;
} nvb_alignment_sources;

NVB_HD nvb_alignment_sources nvb_sources_of(const nvb_collect_args *args, uint64_t slot) {
    const nvb_read *read = nvb_slot_read(&args->pass, slot);
    const uint64_t *traced = &args->scored.offsets[slot], first = args->candidates.offsets[slot];
    const uint64_t max = UINT64_C(1) << NVB_TAG_BITS; /* Only -a can find more. */
    const uint32_t past_traced =
        (uint32_t)NVB_MIN(read->alignment_count + (traced[1] - traced[0]), max);
    const nvb_alignment_sources sources = {
        read->alignments,
        args->scored.traced + traced[0],
        args->candidates.all + first,
        args->scored.ungapped + first,
        read->alignment_count,
        past_traced,
        (uint32_t)NVB_MIN((uint64_t)past_traced + args->scored.ungapped_counts[slot], max),
        read->length};
    return sources;
}

NVB_HD bool nvb_source_is_valid(const nvb_alignment_sources *s, uint32_t i) {
    if (i < s->past_traced) return i < s->past_old || s->traced[i - s->past_old].is_valid;
    return i < s->count;
}

NVB_HD nvb_read_alignment nvb_source_alignment(const nvb_alignment_sources *s, uint32_t i) {
    if (i < s->past_traced) return *(i < s->past_old ? &s->old[i] : &s->traced[i - s->past_old]);
    const nvb_candidate *c = &s->candidates[s->ungapped[i - s->past_traced]];
    const nvb_alignment core = {
        c->diagonal + c->begin,        NULL, (uint32_t)(c->end - c->begin), c->score, 1, c->begin,
        (uint16_t)(s->length - c->end)};
    const nvb_read_alignment alignment = {core,  c->diagonal, 0,    c->contig, (uint8_t)c->strand,
                                          false, true,        false};
    return alignment;
}

/* A read with nothing new keeps the list that it has. */
NVB_HD void nvb_size_alignments(const nvb_collect_args *args, uint64_t slot) {
    const nvb_alignment_sources sources = nvb_sources_of(args, slot);
    uint32_t fresh = sources.count - sources.past_traced;
    for (uint32_t i = sources.past_old; i < sources.past_traced; i++)
        fresh += nvb_source_is_valid(&sources, i);
    args->room[slot] = fresh ? fresh + sources.past_old : 0;
}
NVB_KERNEL(nvb_size_alignments, nvb_collect_args)

NVB_HD uint32_t nvb_listed_count(const nvb_collect_args *args, uint64_t slot) {
    return args->room[slot];
}

NVB_HD void nvb_list_alignments(const nvb_collect_args *args, uint64_t slot) {
    if (args->room[slot] == 0) return;
    const nvb_alignment_sources sources = nvb_sources_of(args, slot);
    uint64_t *keys = args->keys + args->room_offsets[slot];
    uint32_t listed = 0;
    NVB_WARP_ROUNDS(i, sources.count) {
        const bool is_valid = nvb_source_is_valid(&sources, i);
        const uint32_t at = nvb_warp_compact(is_valid, &listed);
        if (!is_valid) continue;
        const nvb_read_alignment alignment = nvb_source_alignment(&sources, i);
        keys[at] = nvb_tag_key(nvb_alignment_key(&alignment), i);
    }
}
NVB_LIST_KERNEL(nvb_list_alignments, nvb_collect_args, nvb_listed_count)

enum { NVB_VARIANT_REACH = 32 };

/* Two alignments are one alignment if they share a diagonal. So are neighbours if the worse would
 * gain by joining the better through a gap; the shifts of a tandem repeat would not, and stay
 * apart. */
NVB_HD bool nvb_are_variants(const nvb_scoring *scoring, const nvb_read_alignment *left,
                             const nvb_read_alignment *right) {
    const uint64_t high = left->low_diagonal + left->diagonal_range;
    const uint32_t apart = (uint32_t)(NVB_MAX(right->low_diagonal, high) - high);
    const int32_t lead = left->core.score - right->core.score;
    return left->contig == right->contig && apart <= NVB_VARIANT_REACH &&
           (apart == 0 || NVB_MAX(lead, -lead) > nvb_cheapest_gap(scoring, apart));
}

NVB_HD bool nvb_left_prevails(const nvb_read_alignment *left, const nvb_read_alignment *right) {
    const int32_t lead = left->core.score - right->core.score;
    return lead > 0 || (lead == 0 && left->is_traced >= right->is_traced);
}

/* Whether a better variant exists, kept or not. No alignment spans more than `widest` diagonals. */
NVB_HD bool nvb_is_redundant(const nvb_scoring *scoring, const nvb_alignment_sources *sources,
                             const uint64_t *keys, uint32_t count, uint32_t i,
                             const nvb_read_alignment *alignment, uint32_t widest) {
    const uint64_t key = nvb_alignment_key(alignment);
    for (uint32_t j = i; j-- > 0 && nvb_untagged(keys[j]) + widest + NVB_VARIANT_REACH >= key;) {
        const nvb_read_alignment left = nvb_source_alignment(sources, nvb_tag_of(keys[j]));
        if (nvb_left_prevails(&left, alignment) && nvb_are_variants(scoring, &left, alignment))
            return true;
    }
    const uint64_t last = key + alignment->diagonal_range + NVB_VARIANT_REACH;
    for (uint32_t j = i + 1; j < count && nvb_untagged(keys[j]) <= last; j++) {
        const nvb_read_alignment right = nvb_source_alignment(sources, nvb_tag_of(keys[j]));
        if (!nvb_left_prevails(alignment, &right) && nvb_are_variants(scoring, alignment, &right))
            return true;
    }
    return false;
}

NVB_HD void nvb_keep_distinct(const nvb_collect_args *args, uint64_t slot) {
    const uint32_t count = args->room[slot];
    if (count == 0) return;
    const nvb_alignment_sources sources = nvb_sources_of(args, slot);
    const uint64_t *keys = args->keys + args->room_offsets[slot];
    nvb_read_alignment *alignments = args->alignments + args->room_offsets[slot];
    uint32_t widest = 0, kept = 0;
    NVB_WARP_FOR(i, sources.past_traced) {
        const uint32_t range = nvb_source_alignment(&sources, i).diagonal_range;
        widest = NVB_MAX(widest, range);
    }
    widest = nvb_warp_max(widest);
    NVB_WARP_ROUNDS(i, count) {
        const nvb_read_alignment alignment =
            nvb_source_alignment(&sources, nvb_tag_of(keys[NVB_MIN(i, count - 1)]));
        const bool stays =
            i < count && !nvb_is_redundant(&args->pass.batch.problem.scoring, &sources, keys, count,
                                           i, &alignment, widest);
        const uint32_t at = nvb_warp_compact(stays, &kept);
        if (stays) alignments[at] = alignment;
    }
    nvb_warp_sync();
    if (nvb_warp_lane() > 0) return;
    nvb_read *read = nvb_slot_read(&args->pass, slot);
    read->alignments = alignments;
    read->alignment_count = kept;
}
NVB_LIST_KERNEL(nvb_keep_distinct, nvb_collect_args, nvb_listed_count)

#ifndef __CUDACC__
/* Returns a number for each slot, which is 0 if its read has nothing new. */
static inline const uint32_t *nvb_collect(nvb_worker *worker, const nvb_pass *pass,
                                          const nvb_candidates *candidates,
                                          const nvb_scored *scored) {
    nvb_start_lap(worker, NVB_STAGE_COLLECT);
    nvb_stream *stream = worker->stream;
    nvb_collect_args args = {.pass = *pass,
                             .candidates = *candidates,
                             .scored = *scored,
                             .room = NVB_SCRATCH(stream, uint32_t, pass->slot_count)};
    nvb_size_alignments_each(stream, &args, pass->slot_count);
    const nvb_groups room = nvb_scan(stream, args.room, pass->slot_count);
    args.room_offsets = room.offsets;
    args.alignments = NVB_SCRATCH(stream, nvb_read_alignment, room.total);
    args.keys = NVB_SCRATCH(stream, uint64_t, room.total);
    nvb_list_alignments_each(stream, &args, pass->slot_count);
    nvb_sort_groups(stream, args.keys, room.offsets, pass->slot_count);
    nvb_keep_distinct_each(stream, &args, pass->slot_count);
    return args.room;
}
#endif
