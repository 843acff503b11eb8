#include "nvbio/mapper/inserts.h"

#include <stdlib.h>

#include "nvbio/parallel/call.h"

enum { MIN_MAPQ = 20, LONGEST_FRAGMENT = 20000 };

typedef struct {
    nvb_stream *stream;
    nvb_insert_sample *sample;
} sampler;

static void add_pair(nvb_insert_sample *sample, const nvb_record *first) {
    const nvb_record *second = first + first->mate;
    const uint64_t length = (uint64_t)llabs(first->fragment_length);
    if (NVB_MIN(first->mapq, second->mapq) < MIN_MAPQ || length == 0 || length > LONGEST_FRAGMENT)
        return;
    const nvb_orientation orientation = nvb_orientation_of(first, second);
    sample->lengths[orientation][sample->counts[orientation]++] = (uint16_t)length;
    sample->usable++;
}

static void add_batch(void *context, const nvb_read_batch *reads, const nvb_alignment_batch *all) {
    (void)reads;
    const sampler *s = context;
    nvb_record *records = nvb_host_alloc(s->stream, all->count * sizeof *records);
    if (records) nvb_fetch(s->stream, records, all->d_records, all->count * sizeof *records);
    for (uint64_t r = 0; records && r < all->count && nvb_stream_ok(s->stream); r++) {
        if (nvb_has_enough_inserts(s->sample)) break;
        if (!nvb_is_primary(&records[r]) || !(records[r].flags & NVB_SAM_FIRST)) continue;
        s->sample->pairs++;
        add_pair(s->sample, &records[r]);
    }
    free(records);
}

nvb_status nvb_sample_inserts(const nvb_mapper *mapper, nvb_stream *stream, nvb_templates pairs,
                              nvb_insert_sample *sample, nvb_error *err) {
    nvb_mapper apart = *mapper;
    nvb_map_plan *plan = &apart.blank.plan;
    plan->pairs = (nvb_pair_rules){0};
    plan->rounds = 1;
    plan->efforts[0].anchors = plan->efforts[0].secondary_anchors = 0;
    plan->apart_cost = 0;
    plan->omits_unaligned = apart.options.trimming.is_on = false; /* Adapters are clipped. */

    nvb_map_stats stats = {0};
    nvb_worker worker = {stream, .stats = &stats};
    nvb_alignment_batch alignments = {0};
    nvb_status status = NVB_OK;
    while (status == NVB_OK && pairs.count > 0 && !nvb_has_enough_inserts(sample)) {
        nvb_templates part = pairs;
        part.count = NVB_MIN(part.count, 2 * NVB_INSERT_SAMPLES);
        status = nvb_map_some(&apart, &worker, part, &alignments, add_batch,
                              &(sampler){stream, sample}, err);
        if (status == NVB_OK) nvb_drop_templates(&pairs, alignments.templates);
    }
    nvb_alignment_batch_free(&alignments);
    return status;
}

static int compare_lengths(const void *a, const void *b) {
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

nvb_inserts nvb_learn_inserts(const nvb_mapper *mapper, nvb_insert_sample *sample) {
    enum { MIN_MARGIN = 100 }; /* Amplicons have one length, which a gap changes. */
    nvb_orientation commonest = NVB_FORWARD_REVERSE;
    for (nvb_orientation o = NVB_REVERSE_FORWARD; o <= NVB_FORWARD_FORWARD; o++)
        if (sample->counts[o] > sample->counts[commonest]) commonest = o;
    const uint32_t count = sample->counts[commonest];
    const nvb_pair_rules *own = &mapper->blank.plan.pairs;
    if (count < NVB_MIN_INSERT_SAMPLES)
        return (nvb_inserts){sample->pairs, 0, own->orientation, own->shortest, 0, own->longest};

    uint16_t *lengths = sample->lengths[commonest];
    qsort(lengths, count, sizeof *lengths, compare_lengths);
    const uint32_t low = lengths[count / 4], high = lengths[3 * count / 4];
    const uint32_t margin = NVB_MAX(3 * (high - low), MIN_MARGIN);
    /* Mates that face each other may be as close as they like: every library has such. */
    const uint32_t shortest = commonest == NVB_FORWARD_REVERSE ? 0 : low - NVB_MIN(margin, low);
    return (nvb_inserts){sample->pairs,      count,        commonest, shortest,
                         lengths[count / 2], high + margin};
}

nvb_mapper nvb_mapper_for(const nvb_mapper *mapper, const nvb_inserts *inserts) {
    nvb_mapper view = *mapper;
    if (inserts->samples == 0) return view;
    view.blank.plan.pairs.orientation = inserts->orientation;
    view.blank.plan.pairs.shortest = inserts->shortest;
    view.blank.plan.pairs.longest = inserts->longest;
    return view;
}
