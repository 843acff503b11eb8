/* Counts what a run's primary records say, on the device that made them. */
#pragma once
#include "nvbio/device/block.h"
#include "nvbio/output/record.h"

/* Those by cycle come in twos: for single reads and first mates, and for second mates. A cycle
 * counts from 0 in the read as it was sequenced, before any trimming. */
typedef enum {
    NVB_BY_MAPQ,
    NVB_BY_EDIT_DISTANCE,
    NVB_BY_FRAGMENT, /* Concordant pairs. */
    NVB_MISMATCHES_BY_CYCLE,
    /* Stretches of aligned bases, by their first cycle and by the one after their last. */
    NVB_STARTS_BY_CYCLE = NVB_MISMATCHES_BY_CYCLE + 2,
    NVB_ENDS_BY_CYCLE = NVB_STARTS_BY_CYCLE + 2,
    NVB_BY_CONTIG = NVB_ENDS_BY_CYCLE + 2,
    NVB_HISTOGRAMS
} nvb_histogram;

/* The histograms lie end to end. The last has a bin for each contig. The others have this
 * many, and their last bin takes all that is larger. */
enum { NVB_HISTOGRAM_BINS = NVB_MAX_READ_BASES + 1 };

NVB_HD uint64_t nvb_bin_index(uint32_t kind, uint64_t bin) {
    return (uint64_t)kind * NVB_HISTOGRAM_BINS + bin;
}

NVB_HD uint64_t nvb_bin_count(uint64_t contigs) { return nvb_bin_index(NVB_BY_CONTIG, contigs); }

typedef struct {
    nvb_record_context context;
    const nvb_record *records;
    uint64_t record_count;
    uint64_t *histograms; /* Shared by all of the device's streams. */
} nvb_histogram_args;

/* Nearly all reads fall into a few low bins. A block counts those by itself, and adds them to the
 * histograms once for its whole share. */
enum { NVB_BLOCK_RECORDS = 1024, NVB_BLOCK_BINS = 512 };
typedef struct {
    uint32_t counts[NVB_HISTOGRAMS * NVB_BLOCK_BINS];
} nvb_block_histograms;

NVB_HD void nvb_count_in(const nvb_histogram_args *args, nvb_block_histograms *own, uint32_t kind,
                         uint64_t bin) {
    if (kind != NVB_BY_CONTIG) bin = NVB_MIN(bin, (uint64_t)NVB_HISTOGRAM_BINS - 1);
    if (bin < NVB_BLOCK_BINS)
        nvb_local_count(&own->counts[kind * NVB_BLOCK_BINS + bin]);
    else
        nvb_atomic_add(&args->histograms[nvb_bin_index(kind, bin)], 1);
}

/* Returns the edit distance. */
NVB_HD uint32_t nvb_count_cycles(const nvb_histogram_args *args, nvb_block_histograms *own,
                                 const nvb_record *record) {
    const nvb_alignment *a = &record->core;
    const nvb_genome_view *genome = &args->context.genome;
    const nvb_string string = nvb_string_of(&args->context, record);
    const bool known = nvb_genome_is_known(genome, a->begin, nvb_alignment_end(a));
    const uint32_t mate = (record->flags & NVB_SAM_SECOND) != 0;
    const uint32_t first = args->context.reads.info[record->read].trimmed,
                   end = first + string.length;
    uint64_t position = a->begin;
    uint32_t row = a->clip_left, distance = 0;
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t op = nvb_cigar_op_at(a, e), length = nvb_edit_length(op);
        const uint32_t operation = nvb_edit_operation(op);
        const uint32_t columns = operation == NVB_EDIT_MATCH ? length : 0;
        for (uint32_t at = 0; at < columns; at += NVB_BASES_PER_WORD) {
            uint64_t marks =
                nvb_compare_columns(genome, &string, row + at, position + at, columns - at, known)
                    .mismatches;
            for (; marks; marks &= marks - 1, distance++) {
                const uint32_t base = row + at + nvb_lowest_bit(marks) / 2;
                nvb_count_in(args, own, NVB_MISMATCHES_BY_CYCLE + mate,
                             string.reversed ? end - 1 - base : first + base);
            }
        }
        if (columns) {
            const uint32_t start = string.reversed ? end - row - columns : first + row;
            nvb_count_in(args, own, NVB_STARTS_BY_CYCLE + mate, start);
            nvb_count_in(args, own, NVB_ENDS_BY_CYCLE + mate, start + columns);
        }
        distance += length - columns;
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
    return distance;
}

NVB_HD void nvb_count_record(const nvb_histogram_args *args, nvb_block_histograms *own,
                             const nvb_record *record) {
    if (!nvb_is_aligned(record) || !nvb_is_primary(record)) return;
    const int64_t fragment = record->fragment_length;
    nvb_count_in(args, own, NVB_BY_MAPQ, record->mapq);
    nvb_count_in(args, own, NVB_BY_EDIT_DISTANCE, nvb_count_cycles(args, own, record));
    nvb_count_in(args, own, NVB_BY_CONTIG, record->contig);
    if (record->pairing == NVB_CONCORDANT && record->flags & NVB_SAM_FIRST)
        nvb_count_in(args, own, NVB_BY_FRAGMENT, (uint64_t)NVB_MAX(fragment, -fragment));
}

NVB_HD void nvb_count_records(const nvb_histogram_args *args, uint64_t share) {
    NVB_BLOCK_LOCAL(nvb_block_histograms, own);
    const uint32_t bins = NVB_COUNT_OF(own->counts);
    const uint64_t end = NVB_MIN((share + 1) * NVB_BLOCK_RECORDS, args->record_count);
    for (uint32_t i = nvb_block_thread(); i < bins; i += NVB_BLOCK_SIZE) own->counts[i] = 0;
    nvb_block_sync();
    for (uint64_t r = share * NVB_BLOCK_RECORDS + nvb_block_thread(); r < end; r += NVB_BLOCK_SIZE)
        nvb_count_record(args, own, &args->records[r]);
    nvb_block_sync();
    for (uint32_t i = nvb_block_thread(); i < bins; i += NVB_BLOCK_SIZE)
        if (own->counts[i])
            nvb_atomic_add(&args->histograms[nvb_bin_index(i / NVB_BLOCK_BINS, i % NVB_BLOCK_BINS)],
                           own->counts[i]);
    nvb_block_sync();
}
NVB_BLOCK_KERNEL(nvb_count_records, nvb_histogram_args)
