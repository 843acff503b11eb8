/* A template's records taken together, as filters, duplicates and tracks see them. */
#pragma once
#include "nvbio/output/record.h"

NVB_HD uint32_t nvb_template_of(const nvb_read_batch *reads, const nvb_record *record) {
    return record->read >> (reads->mates - 1);
}

NVB_HD bool nvb_starts_template(const nvb_read_batch *reads, const nvb_record *records,
                                uint64_t r) {
    return r == 0 || nvb_template_of(reads, &records[r - 1]) != nvb_template_of(reads, &records[r]);
}

/* Its aligned primary records: none, the first alone, or both. */
typedef struct {
    const nvb_record *first, *second;
} nvb_primaries;

/* Unaligned reads come last, so the first record is one of them if there is any. */
NVB_HD nvb_primaries nvb_primaries_from(const nvb_record *first) {
    const nvb_primaries primaries = {nvb_is_aligned(first) ? first : NULL,
                                     first->mate ? first + first->mate : NULL};
    return primaries;
}

/* A bit for each template of the run, by its number. NULL stands for none. */
NVB_HD bool nvb_is_marked(const uint64_t *marks, uint64_t number) {
    return marks && marks[number / 64] >> number % 64 & 1;
}
