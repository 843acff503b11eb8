/* A *packed record* has all that it takes to format a record, in about a quarter of BAM's bytes and
 * with no pointers. It is an item of the sort:
 *
 *   two words   its head, whose key is in the order of `samtools sort`
 *   bits        its fields and its mate's, its name, its differences from the genome, its qualities
 *   words       its CIGAR if that has gaps, its mate's if the MC tag is wanted, and any SA tag */
#pragma once
#include "nvbio/output/cigar.h"
#include "nvbio/output/item.h"
#include "nvbio/output/packed_strings.h"

NVB_HD uint32_t nvb_packed_bases(const uint32_t *packed) { return packed[2] & UINT16_MAX; }
NVB_HD uint32_t nvb_packed_name_bytes(const uint32_t *packed) { return packed[2] >> 16; }

/* The start of one name of the run. A name is packed less what it shares with this. */
enum { NVB_MODEL_NAME_BYTES = 63 };
typedef struct {
    char bytes[NVB_MODEL_NAME_BYTES];
    uint8_t length;
} nvb_model_name;

NVB_HD void nvb_pack_fields(nvb_bit_writer *w, const nvb_record *record, uint32_t length) {
    const nvb_alignment *a = &record->core;
    nvb_write_bits(
        w, record->flags | record->pairing << 12 | record->filter << 14 | record->mapq << 17, 25);
    nvb_write_signed(w, record->fragment_length);
    if (!nvb_is_aligned(record)) return;
    nvb_write_number(w, record->contig);
    nvb_write_number(w, a->clip_left);
    nvb_write_number(w, a->clip_right);
    nvb_write_number(w, a->cigar ? a->cigar_count : 0);
    nvb_write_signed(w, (int64_t)a->span + a->clip_left + a->clip_right - length);
    nvb_write_signed(w, a->score);
    nvb_write_bits(w, record->second_score != NVB_NO_SCORE, 1);
    if (record->second_score != NVB_NO_SCORE) nvb_write_signed(w, record->second_score);
    nvb_write_signed(w, (int64_t)record->reported - 1);
}

/* Its CIGAR ends at `end`. */
NVB_HD nvb_record nvb_unpack_fields(nvb_bit_reader *r, uint64_t position, uint32_t length,
                                    const uint32_t *end) {
    nvb_record record;
    memset(&record, 0, sizeof record);
    nvb_alignment *a = &record.core;
    record.flags = (uint16_t)nvb_take_bits(r, 12);
    record.pairing = (uint8_t)nvb_take_bits(r, 2);
    record.filter = (uint8_t)nvb_take_bits(r, 3);
    record.mapq = (uint8_t)nvb_take_bits(r, 8);
    record.fragment_length = nvb_take_signed(r);
    record.second_score = NVB_NO_SCORE;
    if (!nvb_is_aligned(&record)) return record;
    a->begin = position;
    record.contig = (uint32_t)nvb_take_number(r);
    a->clip_left = (uint16_t)nvb_take_number(r);
    a->clip_right = (uint16_t)nvb_take_number(r);
    const uint32_t ops = (uint32_t)nvb_take_number(r);
    a->cigar = ops ? end - ops : NULL;
    a->cigar_count = NVB_MAX(ops, 1);
    a->span = (uint32_t)(nvb_take_signed(r) + length - a->clip_left - a->clip_right);
    a->score = (int32_t)nvb_take_signed(r);
    if (nvb_take_bits(r, 1)) record.second_score = (int32_t)nvb_take_signed(r);
    record.reported = (uint32_t)(nvb_take_signed(r) + 1);
    return record;
}

/* The mate's CIGAR is kept as it is shown, since = and X could not be found without its bases. */
NVB_HD uint32_t nvb_pack_mate_cigar(const nvb_record_context *context, const nvb_record *record,
                                    uint32_t *to) {
    nvb_text_sink sink = nvb_sink_at((char *)to);
    if (record->mate && context->style.tags >> NVB_TAG_MC & 1)
        nvb_put_cigar(&sink, context, record + record->mate, true);
    nvb_sink_finish(&sink);
    return (uint32_t)sink.length / 4;
}

/* Returns its words: one for its length, and then its text. */
NVB_HD uint32_t nvb_pack_other_parts(const nvb_record_context *context, const nvb_record *record,
                                     uint32_t *to) {
    if (!record->parts_before && !record->parts_after) return 0;
    nvb_text_sink sink = nvb_sink_at(to ? (char *)(to + 1) : NULL);
    nvb_put_other_parts(&sink, context, record);
    if (to) *to = (uint32_t)sink.length;
    nvb_put_bytes(&sink, 0, 4 - sink.length % 4);
    nvb_sink_finish(&sink);
    return 1 + (uint32_t)sink.length / 4;
}

NVB_HD void nvb_pack_mate(nvb_bit_writer *w, const nvb_record *record, uint64_t position) {
    const nvb_record *mate = record + record->mate;
    nvb_write_bits(w, record->mate != 0, 1);
    if (!record->mate) return;
    nvb_write_signed(w, (int64_t)mate->contig - record->contig);
    nvb_write_signed(w, (int64_t)(mate->core.begin - position));
    nvb_write_signed(w, mate->core.score);
    nvb_write_bits(w, mate->mapq, 8);
}

/* Returns whether there is one. It gets only what its partner's record shows. */
NVB_HD bool nvb_unpack_mate(nvb_bit_reader *r, const nvb_record *record, uint64_t position,
                            nvb_record *mate) {
    if (!nvb_take_bits(r, 1)) return false;
    mate->contig = (uint32_t)(record->contig + nvb_take_signed(r));
    mate->core.begin = position + (uint64_t)nvb_take_signed(r);
    mate->core.score = (int32_t)nvb_take_signed(r);
    mate->mapq = (uint8_t)nvb_take_bits(r, 8);
    return true;
}

/* Returns its size in words, which must be known as `words` to write it. With `to` NULL it only
 * measures. */
NVB_HD uint32_t nvb_pack_record(const nvb_record_context *context, const nvb_model_name *model,
                                const nvb_record *record, uint32_t words, uint32_t *to) {
    const nvb_record *locus = nvb_own_locus(record);
    const uint64_t position = locus ? locus->core.begin : NVB_UNPLACED;
    const uint64_t head =
        nvb_item_head(NVB_PACKED, 2 * position + !!(record->flags & NVB_SAM_REVERSE), words);
    const nvb_string string = nvb_string_of(context, record);
    const nvb_read_info info = context->reads.info[record->read];
    const uint32_t name_bytes = context->style.keeps_full_names || context->style.appends_comments
                                    ? info.full_name_length
                                    : info.name_length;
    const uint32_t mate_ops = nvb_pack_mate_cigar(context, record, NULL);
    const uint32_t part_words = nvb_pack_other_parts(context, record, NULL);
    uint32_t shared = 0;
    while (shared < NVB_MIN(name_bytes, model->length) &&
           info.full_name[shared] == model->bytes[shared])
        shared++;

    nvb_bit_writer w = {to, 0, 0};
    nvb_write_bits(&w, (uint32_t)head, 32);
    nvb_write_bits(&w, (uint32_t)(head >> 32), 32);
    nvb_write_bits(&w, string.length | name_bytes << 16, 32);
    nvb_write_bits(&w, part_words > 0, 1);
    if (part_words) nvb_write_number(&w, part_words);
    nvb_write_number(&w, mate_ops);
    nvb_pack_fields(&w, record, string.length);
    nvb_pack_mate(&w, record, position);
    nvb_write_number(&w, nvb_template_number(&context->reads, record->read));
    nvb_write_number(&w, nvb_mate_quality_sum(context, record));
    nvb_write_number(&w, info.group);
    nvb_write_number(&w, name_bytes - info.name_length);
    nvb_write_bits(&w, shared, 6);
    nvb_pack_text(&w, info.full_name + shared, name_bytes - shared);
    nvb_pack_text(&w, string.qualities, string.length);
    nvb_pack_bases(&w, &context->genome, &record->core, &string);
    nvb_write_bits(&w, 0, -w.at % 32);
    for (uint32_t i = 0; record->core.cigar && i < record->core.cigar_count; i++)
        nvb_write_bits(&w, record->core.cigar[i], 32);
    if (to && mate_ops) nvb_pack_mate_cigar(context, record, to + w.at / 32);
    if (to && part_words) nvb_pack_other_parts(context, record, to + w.at / 32 + mate_ops);
    return w.at / 32 + mate_ops + part_words;
}
