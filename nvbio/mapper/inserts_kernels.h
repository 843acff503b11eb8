#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/mapper/alignment_batch.h"

typedef struct {
    uint16_t length; /* 0 if the pair is of no use. */
    uint16_t orientation;
} nvb_insert;

typedef struct {
    const nvb_record *records;
    nvb_insert *inserts; /* By pair. */
} nvb_insert_args;

NVB_HD void nvb_measure_insert(const nvb_insert_args *args, uint64_t r) {
    enum { MIN_MAPQ = 20, LONGEST = 20000 };
    const nvb_record *first = &args->records[r], *second = first + first->mate;
    if (!nvb_is_primary(first) || !(first->flags & NVB_SAM_FIRST)) return;
    const int64_t length = NVB_MAX(first->fragment_length, -first->fragment_length);
    const bool is_sure = NVB_MIN(first->mapq, second->mapq) >= MIN_MAPQ && length <= LONGEST;
    const nvb_insert insert = {(uint16_t)(is_sure ? length : 0),
                               (uint16_t)nvb_orientation_of(first, second)};
    args->inserts[first->read / 2] = insert;
}
NVB_KERNEL(nvb_measure_insert, nvb_insert_args)
