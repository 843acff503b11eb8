/* Turns records into the columns of an nvb_table. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/mapper.h"
#include "nvbio/output/cigar.h"

enum {
    NVB_COLUMN_READ,
    NVB_COLUMN_FLAGS,
    NVB_COLUMN_CONTIG,
    NVB_COLUMN_POSITION,
    NVB_COLUMN_MAPQ,
    NVB_COLUMN_MATE_CONTIG,
    NVB_COLUMN_MATE_POSITION,
    NVB_COLUMN_FRAGMENT_LENGTH,
    NVB_COLUMN_AS,
    NVB_COLUMN_XS,
    NVB_COLUMN_YS,
    NVB_COLUMN_NM,
    NVB_COLUMN_CIGAR_OFFSETS,
    NVB_COLUMN_MD_OFFSETS,
    NVB_COLUMNS
};
enum { NVB_LIST_CIGAR, NVB_LIST_MD, NVB_TABLE_LISTS };

typedef struct {
    nvb_record_context context;
    const nvb_record *records;
    uint64_t count;
    bool has_md;
    int64_t *columns;                 /* End to end. */
    uint32_t *sizes[NVB_TABLE_LISTS]; /* These three count bytes. */
    const uint64_t *offsets[NVB_TABLE_LISTS];
    uint64_t earlier[NVB_TABLE_LISTS];
    char *lists[NVB_TABLE_LISTS];
} nvb_table_args;

/* With no addresses it only measures. */
NVB_HD void nvb_put_lists(const nvb_table_args *args, uint64_t r, char *cigar_to, char *md_to) {
    const nvb_record *record = &args->records[r];
    const nvb_genome_view *genome = &args->context.genome;
    const nvb_string string = nvb_string_of(&args->context, record);
    nvb_text_sink cigar = nvb_sink_at(cigar_to), md = nvb_sink_at(md_to);
    if (nvb_is_aligned(record)) nvb_put_cigar(&cigar, &args->context, record, true);
    if (nvb_is_aligned(record) && args->has_md)
        nvb_put_md(&md, genome, &string, &record->core, false);
    nvb_sink_finish(&cigar);
    nvb_sink_finish(&md);
    args->sizes[NVB_LIST_CIGAR][r] = (uint32_t)cigar.length;
    args->sizes[NVB_LIST_MD][r] = (uint32_t)md.length;
}

NVB_HD void nvb_measure_row(const nvb_table_args *args, uint64_t r) {
    nvb_put_lists(args, r, NULL, NULL);
}
NVB_KERNEL(nvb_measure_row, nvb_table_args)

NVB_HD int64_t nvb_score_or_absent(int32_t score) {
    return score == NVB_NO_SCORE ? NVB_ABSENT : score;
}

NVB_HD void nvb_write_row(const nvb_table_args *args, uint64_t r) {
    const nvb_record *record = &args->records[r];
    const nvb_record *own = nvb_own_locus(record), *mate = nvb_mate_locus(record);
    const nvb_genome_view *genome = &args->context.genome;
    const nvb_read_batch *reads = &args->context.reads;
    const uint64_t cigar = args->offsets[NVB_LIST_CIGAR][r], md = args->offsets[NVB_LIST_MD][r];
    nvb_put_lists(args, r, args->lists[NVB_LIST_CIGAR] + cigar, args->lists[NVB_LIST_MD] + md);
    int64_t distance = NVB_ABSENT;
    if (nvb_is_aligned(record)) {
        const nvb_string string = nvb_string_of(&args->context, record);
        const nvb_alignment_counts counts = nvb_count_alignment(genome, &string, &record->core);
        distance = counts.mismatches + counts.gap_bases;
    }
    const int64_t row[NVB_COLUMNS] = {
        (int64_t)(reads->first_number * reads->mates + record->read),
        record->flags,
        own ? own->contig : NVB_ABSENT,
        own ? (int64_t)nvb_offset_of(genome, own) : NVB_ABSENT,
        record->mapq,
        mate ? mate->contig : NVB_ABSENT,
        mate ? (int64_t)nvb_offset_of(genome, mate) : NVB_ABSENT,
        record->fragment_length,
        nvb_is_aligned(record) ? record->core.score : NVB_ABSENT,
        nvb_score_or_absent(record->second_score),
        nvb_score_or_absent(nvb_mate_score(record)),
        distance,
        (int64_t)((args->earlier[NVB_LIST_CIGAR] + cigar) / sizeof(uint32_t)),
        (int64_t)(args->earlier[NVB_LIST_MD] + md)};
    NVB_UNROLL
    for (uint32_t c = 0; c < NVB_COLUMNS; c++) args->columns[c * args->count + r] = row[c];
}
NVB_KERNEL(nvb_write_row, nvb_table_args)
