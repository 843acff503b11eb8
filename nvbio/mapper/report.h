/* Stage: turns each template's choice into SAM records, and spells them. */
#pragma once
#include "nvbio/io/alignment_writer.h"
#include "nvbio/mapper/batch.h"
#include "nvbio/mapper/mapq.h"

/* How a template fared. */
typedef struct {
    uint32_t records;
    uint8_t pairing;
    uint8_t times[2]; /* 0, 1 or 2 for more: of each read, or in the first, of a concordant pair. */
    bool aligns[2];   /* Even if --no-mixed withholds it. */
    bool names_differ;
} nvb_outcome;

/* What became of some templates. Start from all zeros and reuse it; then free its buffer. */
typedef struct {
    uint64_t templates;
    nvb_records records;
    const nvb_outcome *outcomes;
    nvb_buffer staging; /* Holds both. */
} nvb_mapped;

typedef struct {
    uint64_t templates, first_number;
    const char *d_read_group;
    uint32_t read_group_length;
} nvb_report_request;

NVB_BEGIN_DECLS
/* Fills `mapped` and counts the outcomes, unless the stream fails. Waits for the stream. */
void nvb_report_batch(nvb_worker *worker, const nvb_batch *batch, const nvb_report_request *request,
                      nvb_mapped *mapped);
NVB_END_DECLS

typedef struct {
    nvb_batch batch;
    nvb_sam_context sam;
    uint64_t first_number;
    nvb_sam_record *records;
    nvb_outcome *outcomes;
    uint32_t *sizes;
    const uint64_t *offsets;
    char *text;
} nvb_report_args;

NVB_HD nvb_locus nvb_locus_of(const nvb_genome_view *genome, const nvb_place *place) {
    const nvb_locus locus = {place ? &genome->contigs[place->contig] : NULL,
                             place ? place->alignment.begin : 0};
    return locus;
}

/* The outer span with clips added back, positive for the mate that starts first. */
NVB_HD int64_t nvb_fragment_length(const nvb_place *own, const nvb_place *other, uint32_t mate) {
    if (own->contig != other->contig) return 0;
    const nvb_alignment *a = &own->alignment, *b = &other->alignment;
    const uint64_t a_begin = a->begin - a->clip_left, b_begin = b->begin - b->clip_left;
    const uint64_t end =
        NVB_MAX(nvb_alignment_end(a) + a->clip_right, nvb_alignment_end(b) + b->clip_right);
    const int64_t length = (int64_t)(end - NVB_MIN(a_begin, b_begin));
    const bool leads = a_begin != b_begin             ? a_begin < b_begin
                       : own->strand != other->strand ? own->strand == NVB_FORWARD
                                                      : (mate == 0) == (own->strand == NVB_FORWARD);
    return leads ? length : -length;
}

NVB_HD nvb_pairing nvb_pairing_of(const nvb_batch *batch, const nvb_read *reads,
                                  const nvb_choice *choice) {
    if (batch->mates == 1) return NVB_UNPAIRED;
    if (choice->is_concordant) return NVB_CONCORDANT;
    const bool each_once = reads[0].place_count == 1 && reads[1].place_count == 1;
    return each_once && !batch->plan.pairs.no_discordant ? NVB_DISCORDANT : NVB_MATES_APART;
}

/* The mates of a concordant or discordant pair share one MAPQ. */
NVB_HD uint8_t nvb_mapq_of(const nvb_batch *batch, const nvb_read *reads, const nvb_choice *choice,
                           uint32_t mate, bool is_together) {
    const bool local = batch->problem.scoring.local;
    if (!is_together)
        return nvb_mapq(choice->best[mate]->alignment.score, choice->second_score[mate],
                        reads[mate].least_score, reads[mate].perfect_score, local);
    return nvb_mapq(choice->best[0]->alignment.score + choice->best[1]->alignment.score,
                    choice->second_pair_score, reads[0].least_score + reads[1].least_score,
                    reads[0].perfect_score + reads[1].perfect_score, local);
}

NVB_HD uint16_t nvb_flags_of(const nvb_place *own, const nvb_place *other, uint32_t mate,
                             nvb_pairing pairing) {
    uint32_t flags = !own ? NVB_SAM_UNMAPPED : own->strand ? NVB_SAM_REVERSE : 0;
    if (pairing == NVB_UNPAIRED) return (uint16_t)flags;
    flags |= NVB_SAM_PAIRED | (mate ? NVB_SAM_SECOND : NVB_SAM_FIRST);
    flags |= !other ? NVB_SAM_MATE_UNMAPPED : other->strand ? NVB_SAM_MATE_REVERSE : 0;
    return (uint16_t)(flags | (pairing == NVB_CONCORDANT ? NVB_SAM_PROPER : 0));
}

NVB_HD bool nvb_same_name(const nvb_read *a, const nvb_read *b) {
    uint64_t differences = a->name_length ^ b->name_length;
    for (uint32_t at = 0; at < a->name_length && !differences; at += 8) {
        const uint32_t count = NVB_MIN(a->name_length - at, 8);
        differences = nvb_load_bytes(a->name + at, count) ^ nvb_load_bytes(b->name + at, count);
    }
    return !differences;
}

NVB_HD void nvb_describe_read(const nvb_report_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const uint32_t mate = (uint32_t)r & (batch->mates - 1);
    const uint64_t index = r >> (batch->mates - 1);
    const nvb_read *reads = &batch->reads[r - mate];
    const nvb_choice *choice = &batch->choices[index];
    const nvb_pairing pairing = nvb_pairing_of(batch, reads, choice);
    const bool is_together = pairing == NVB_CONCORDANT || pairing == NVB_DISCORDANT;
    const bool is_withheld = pairing == NVB_MATES_APART && batch->plan.pairs.no_mixed;
    const nvb_place *own = is_withheld ? NULL : choice->best[mate];
    const nvb_place *other = is_withheld ? NULL : choice->best[!mate];

    nvb_sam_record record;
    record.name = reads[mate].name;
    record.name_length = reads[mate].name_length;
    record.number = args->first_number + index;
    record.string = 2 * (uint32_t)r + (own ? own->strand : 0);
    record.alignment = own ? &own->alignment : NULL;
    record.locus = nvb_locus_of(&batch->problem.genome, own ? own : other);
    record.mate_locus =
        nvb_locus_of(&batch->problem.genome, other || pairing == NVB_UNPAIRED ? other : own);
    record.fragment_length = is_together ? nvb_fragment_length(own, other, mate) : 0;
    record.second_score = pairing == NVB_MATES_APART ? NVB_NO_SCORE : choice->second_score[mate];
    record.mate_score = is_together ? other->alignment.score : NVB_NO_SCORE;
    record.flags = nvb_flags_of(own, other, mate, pairing);
    record.mapq = own ? nvb_mapq_of(batch, reads, choice, mate, is_together) : 0;
    record.pairing = (uint8_t)pairing;
    record.filter = reads[mate].filter;

    /* When only mate 2 aligns, it comes first. */
    const uint64_t line = (mate ? own && !other : other && !own) ? r ^ 1 : r;
    const bool omits = batch->plan.omit_unaligned;
    args->records[line] = record;
    args->sizes[line] = omits && !own ? 0 : (uint32_t)nvb_spell_sam(&args->sam, &record, NULL);

    nvb_outcome *outcome = &args->outcomes[index];
    const int32_t second =
        pairing == NVB_CONCORDANT ? choice->second_pair_score : choice->second_score[mate];
    outcome->times[mate] = !own ? 0 : second == NVB_NO_SCORE ? 1 : 2;
    outcome->aligns[mate] = choice->best[mate] != NULL;
    if (mate > 0) return;
    outcome->names_differ = batch->mates == 2 && !nvb_same_name(&reads[0], &reads[1]);
    outcome->pairing = (uint8_t)pairing;
    outcome->records = (uint32_t)(omits ? (own != NULL) + (other != NULL) : (int)batch->mates);
}
NVB_KERNEL(nvb_describe_read, nvb_report_args)

NVB_HD void nvb_spell_line(const nvb_report_args *args, uint64_t line) {
    if (args->sizes[line])
        nvb_spell_sam(&args->sam, &args->records[line], args->text + args->offsets[line]);
}
NVB_KERNEL(nvb_spell_line, nvb_report_args)
