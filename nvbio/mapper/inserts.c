#include "nvbio/mapper/inserts.h"

#include <stdlib.h>

#include "nvbio/mapper/inserts_kernels.h"

enum { PAIRS_AT_ONCE = 2 * NVB_INSERT_SAMPLES };

typedef struct {
    nvb_stream *stream;
    nvb_insert_sample *sample;
} sampler;

static void add_batch(void *context, const nvb_read_batch *reads, const nvb_alignment_batch *all) {
    const sampler *s = context;
    nvb_insert inserts[PAIRS_AT_ONCE];
    const nvb_insert_args args = {all->d_records,
                                  NVB_SCRATCH(s->stream, nvb_insert, reads->templates)};
    nvb_measure_insert_each(s->stream, &args, all->count);
    nvb_fetch(s->stream, inserts, args.inserts, reads->templates * sizeof *inserts);
    nvb_insert_sample *sample = s->sample;
    for (const nvb_insert *i = inserts; i < inserts + reads->templates; i++) {
        if (!nvb_stream_ok(s->stream) || nvb_has_enough_inserts(sample)) break;
        sample->pairs++;
        sample->usable += i->length > 0;
        if (i->length)
            sample->lengths[i->orientation][sample->counts[i->orientation]++] = i->length;
    }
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
        part.count = NVB_MIN(part.count, PAIRS_AT_ONCE);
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
