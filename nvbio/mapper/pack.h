/* Stage: from FASTQ records to packed reads, each with its name, limits and filter. */
#pragma once
#include "nvbio/mapper/batch.h"
#include "nvbio/reads/read_source.h"

/* Templates on the device: record i * stride of each mate's text. */
typedef struct {
    const char *text[2];
    const nvb_fastq_record *records[2];
    uint32_t mates, stride;
    uint64_t count;
    uint64_t first_number; /* Templates before these in the run. */
} nvb_templates;

static inline void nvb_drop_templates(nvb_templates *templates, uint64_t count) {
    templates->count -= count;
    templates->first_number += count;
    for (uint32_t mate = 0; mate < templates->mates; mate++)
        templates->records[mate] += count * templates->stride;
}

NVB_BEGIN_DECLS
/* Sets the batch's mates, strings, reads and choices. Requires at least one template. */
void nvb_pack_reads(nvb_worker *worker, const nvb_templates *templates, nvb_batch *batch);
NVB_END_DECLS

typedef struct {
    nvb_batch batch;
    nvb_templates templates;
    nvb_text_span *spans;
} nvb_pack_read_args;

NVB_HD bool nvb_ends_in_mate_number(const char *name, uint32_t length, char separator) {
    return length >= 2 && name[length - 2] == separator && name[length - 1] >= '1' &&
           name[length - 1] <= '3';
}

/* Takes the full name's first `length` bytes, less a mate's number. */
NVB_HD uint32_t nvb_name_length(const char *full_name, uint32_t length, bool is_paired) {
    if (is_paired && nvb_ends_in_mate_number(full_name, length, '/')) length -= 2;
    return NVB_MIN(length, (uint32_t)NVB_SAM_MAX_NAME);
}

NVB_HD uint64_t nvb_hash_name(uint64_t seed, const char *name, uint32_t length) {
    uint64_t hash = nvb_mix(seed);
    for (uint32_t at = 0; at < length; at += 8)
        hash = nvb_mix(hash + nvb_load_bytes(name + at, NVB_MIN(length - at, 8)));
    return hash;
}

NVB_HD void nvb_read_name(const nvb_batch *batch, const char *full_name, uint32_t length,
                          nvb_read *read) {
    while (length > 0 && (uint8_t)full_name[length - 1] <= ' ') length--;
    uint32_t word = 0;
    while (word < length && (uint8_t)full_name[word] > ' ') word++;
    word = nvb_name_length(full_name, word, batch->mates == 2);
    read->full_name = full_name;
    read->full_name_length = (uint16_t)length;
    read->name_length = (uint16_t)(batch->plan.style.keeps_full_names
                                       ? nvb_name_length(full_name, length, batch->mates == 2)
                                       : word);
    const uint64_t seed = batch->plan.random_seed;
    read->hash = nvb_hash_name(seed, full_name, word);
    const bool numbers_mate = nvb_ends_in_mate_number(full_name, word, '.') ||
                              nvb_ends_in_mate_number(full_name, word, '_');
    read->name_hash =
        (uint32_t)(numbers_mate ? nvb_hash_name(seed, full_name, word - 2) : read->hash);
}

NVB_HD void nvb_find_read(const nvb_pack_read_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    const nvb_trimming *trim = &batch->plan.trimming;
    const uint64_t index = r >> (batch->mates - 1);
    const uint32_t mate = (uint32_t)r & (batch->mates - 1);
    const nvb_fastq_record record = args->templates.records[mate][index * args->templates.stride];
    const char *text = args->templates.text[mate];

    uint32_t skipped = NVB_MIN(trim->left, record.length), length = record.length - skipped;
    length -= NVB_MIN(trim->right, length);
    const uint32_t excess = trim->longest && length > trim->longest ? length - trim->longest : 0;
    length -= excess;
    if (trim->shortens_at_left) skipped += excess;
    const nvb_text_span span = {text + record.sequence + skipped, text + record.qualities + skipped,
                                length};
    args->spans[r] = span;

    nvb_read *read = &batch->reads[r];
    nvb_read_name(batch, text + record.full_name, record.full_name_length, read);
    if (batch->plan.draws_by_number)
        read->hash = nvb_mix(read->hash + args->templates.first_number + index);
    read->length = length;
    read->filter = record.failed_qc && batch->plan.heeds_qc ? NVB_FAILED_QC : NVB_PASSED;
}
NVB_KERNEL(nvb_find_read, nvb_pack_read_args)

/* --nofw and --norc speak of the fragment, on which a mate may lie reversed. */
NVB_HD uint8_t nvb_allowed_strands(const nvb_map_plan *plan, uint32_t mates, uint32_t mate) {
    const nvb_orientation orientation = plan->pairs.orientation;
    const bool is_flipped = mates == 2 && orientation != NVB_FORWARD_FORWARD &&
                            (mate == 1) == (orientation == NVB_FORWARD_REVERSE);
    return (uint8_t)(!plan->no_forward << is_flipped | !plan->no_reverse << !is_flipped);
}

NVB_HD void nvb_assess_read(const nvb_pack_read_args *args, uint64_t r) {
    const nvb_batch *batch = &args->batch;
    nvb_read *read = &batch->reads[r];
    const nvb_string string = nvb_string_at(&batch->problem.strings, 2 * r);
    uint64_t hash = read->hash;
    uint32_t unknown = 0;
    for (uint32_t w = 0; w < nvb_divide_up(read->length, NVB_BASES_PER_WORD); w++) {
        hash = nvb_mix(hash + (string.bases[w] & ~(3 * string.unknown[w])));
        unknown += nvb_popcount64(string.unknown[w]);
    }
    const nvb_length_rules rules = batch->plan.by_length[read->length];
    read->hash = hash;
    read->alignments = NULL;
    read->alignment_count = 0;
    read->max_unknown = rules.max_unknown;
    read->min_score = rules.min_score;
    read->perfect_score = (int32_t)read->length * batch->problem.scoring.match;
    read->filter = read->length < 2                        ? NVB_TOO_SHORT
                   : unknown > rules.max_unknown           ? NVB_TOO_MANY_NS
                   : read->perfect_score < read->min_score ? NVB_SCORE_OUT_OF_REACH
                                                           : (nvb_filter)read->filter;
    read->strands = read->filter == NVB_PASSED
                        ? nvb_allowed_strands(&batch->plan, batch->mates, r & (batch->mates - 1))
                        : 0;
}
NVB_KERNEL(nvb_assess_read, nvb_pack_read_args)
