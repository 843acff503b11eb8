/* Finds FASTQ records on a device, all at once. It takes only *regular* ones: four lines, valid,
 * with no blanks beyond a CR. nvb_parse takes anything else, and gives the same records. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/device/kernel.h"
#include "nvbio/parallel/groups.h"
#include "nvbio/reads/read_source.h"

typedef struct {
    const nvb_fastq_record *d_records; /* In scratch memory. */
    uint64_t count;                    /* 0 if one of them is irregular. */
    uint64_t bytes;                    /* That they cover. */
} nvb_regular_records;

NVB_BEGIN_DECLS
/* Takes up to `max` whole records from the start of a text of under 4 GB, in whole groups. A
 * read of over `max_bases` is irregular. */
nvb_regular_records nvb_find_regular_records(nvb_stream *stream, const char *d_text, uint64_t size,
                                             uint64_t max, uint32_t group, uint32_t max_bases);
NVB_END_DECLS

enum { NVB_TEXT_SEGMENT = 64 };

typedef struct {
    uint64_t irregular, bytes;
} nvb_regular_result;

typedef struct {
    const char *text;
    uint64_t size, count;
    uint32_t max_bases;
    uint32_t sharer_bits; /* 2 to this power of items check the bytes of each record. */
    uint64_t *newlines;   /* A bit for each byte of a segment. */
    uint32_t *newline_counts;
    const uint64_t *lines_before;
    uint32_t *line_ends;
    nvb_fastq_record *records;
    nvb_regular_result *result;
} nvb_regular_args;

NVB_HD void nvb_mark_newlines(const nvb_regular_args *args, uint64_t segment) {
    const uint64_t start = segment * NVB_TEXT_SEGMENT;
    const uint32_t size = (uint32_t)NVB_MIN(args->size - start, NVB_TEXT_SEGMENT);
    uint64_t marks = 0;
    NVB_UNROLL_EVERYWHERE
    for (uint32_t at = 0; at < NVB_TEXT_SEGMENT; at += NVB_LINE_BYTES) {
        if (at >= size) break;
        uint64_t line[NVB_LINE_WORDS], found = 0;
        const uint32_t early = nvb_load_line(args->text + start, size, at, line);
        NVB_VECTORISE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            line[w] = nvb_bytes_within(line[w], '\n', '\n');
        NVB_UNROLL_EVERYWHERE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            found |= line[w] * UINT64_C(0x0002040810204081) >> 56 << 8 * w;
        marks |= found >> early << at;
    }
    args->newlines[segment] = marks;
    args->newline_counts[segment] = nvb_popcount64(marks);
}
NVB_KERNEL(nvb_mark_newlines, nvb_regular_args)

NVB_HD void nvb_list_line_ends(const nvb_regular_args *args, uint64_t segment) {
    uint64_t line = args->lines_before[segment];
    for (uint64_t marks = args->newlines[segment]; marks && line < 4 * args->count;
         marks &= marks - 1)
        args->line_ends[line++] = (uint32_t)(segment * NVB_TEXT_SEGMENT) + nvb_lowest_bit(marks);
}
NVB_KERNEL(nvb_list_line_ends, nvb_regular_args)

NVB_HD uint32_t nvb_line_length(const char *text, uint32_t start, uint32_t end) {
    return end - start - (end > start && text[end - 1] == '\r');
}

NVB_HD void nvb_check_record(const nvb_regular_args *args, uint64_t r) {
    const char *text = args->text;
    const uint32_t *ends = &args->line_ends[4 * r], start = r ? ends[-1] + 1 : 0;
    const uint32_t full_name_bytes = ends[0] - start, plus_bytes = ends[2] - ends[1];
    const nvb_fastq_record record = {start + 1,
                                     nvb_line_length(text, start, ends[0]) - 1,
                                     ends[0] + 1,
                                     ends[2] + 1,
                                     nvb_line_length(text, ends[0] + 1, ends[1]),
                                     false,
                                     0};
    const bool is_regular = text[start] == '@' && text[ends[1] + 1] == '+' &&
                            NVB_MAX(full_name_bytes, plus_bytes) <= NVB_MAX_NAME_BYTES &&
                            record.length <= args->max_bases &&
                            record.length == nvb_line_length(text, record.qualities, ends[3]);
    args->records[r] = record;
    if (!is_regular) args->records[r].length = 0;
    if (!is_regular) nvb_atomic_or(&args->result->irregular, 1);
    if (r + 1 == args->count) args->result->bytes = ends[3] + 1;
}
NVB_KERNEL(nvb_check_record, nvb_regular_args)

/* With a thread to a record, a GPU would lose each from its cache before it had read it all. */
NVB_HD void nvb_check_bytes(const nvb_regular_args *args, uint64_t item) {
    const nvb_fastq_record *record = &args->records[item >> args->sharer_bits];
    uint64_t faults = 0;
    for (uint32_t at = NVB_LINE_BYTES * (uint32_t)(item & nvb_low_mask(args->sharer_bits));
         at < record->length; at += NVB_LINE_BYTES << args->sharer_bits) {
        uint64_t sequence[NVB_LINE_WORDS], qualities[NVB_LINE_WORDS];
        nvb_load_line(args->text + record->sequence, record->length, at, sequence);
        nvb_load_line(args->text + record->qualities, record->length, at, qualities);
        uint64_t invalid[NVB_LINE_WORDS];
        NVB_VECTORISE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            invalid[w] =
                NVB_HIGH_BITS & ~((nvb_bytes_within(sequence[w] | 0x20 * NVB_EACH_BYTE, 'a', 'z') |
                                   nvb_bytes_within(sequence[w], '.', '.')) &
                                  nvb_bytes_within(qualities[w], '!', '~'));
        NVB_UNROLL_EVERYWHERE
        for (uint32_t w = 0; w < NVB_LINE_WORDS; w++)
            faults |= invalid[w] & nvb_low_mask(8 * (NVB_MAX(record->length, 8 * w) - 8 * w));
    }
    if (faults) nvb_atomic_or(&args->result->irregular, 1);
}
NVB_KERNEL(nvb_check_bytes, nvb_regular_args)
