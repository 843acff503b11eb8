/* Learns the orientation and the range of an input's fragments from its first pairs. */
#pragma once
#include "nvbio/mapper/mapper.h"

/* The first NVB_INSERT_SAMPLES usable pairs among this many count, if there are at least the last.
 */
enum { NVB_INSERT_SAMPLES = 2000, NVB_PAIRS_FOR_INSERTS = 100000, NVB_MIN_INSERT_SAMPLES = 25 };

/* Start from all zeros. */
typedef struct {
    uint32_t pairs, usable;
    uint32_t counts[3]; /* By orientation. */
    uint16_t lengths[3][NVB_INSERT_SAMPLES];
} nvb_insert_sample;

static inline bool nvb_has_enough_inserts(const nvb_insert_sample *sample) {
    return sample->usable == NVB_INSERT_SAMPLES || sample->pairs == NVB_PAIRS_FOR_INSERTS;
}

/* Aligns the mates of these pairs each by itself, until there are enough. */
NVB_NODISCARD nvb_status nvb_sample_inserts(const nvb_mapper *mapper, nvb_stream *stream,
                                            nvb_templates pairs, nvb_insert_sample *sample,
                                            nvb_error *err);

/* All zeros say that nothing is known. */
typedef struct {
    uint32_t pairs;   /* That were looked at. */
    uint32_t samples; /* Of the commonest orientation; 0 if they were too few. */
    nvb_orientation orientation;
    uint32_t shortest, median, longest;
} nvb_inserts;

/* Sorts the sample. From too few pairs it gives the mapper's own orientation and range. */
nvb_inserts nvb_learn_inserts(const nvb_mapper *mapper, nvb_insert_sample *sample);

/* A view of the mapper that pairs by what was learned. It must not be freed. */
nvb_mapper nvb_mapper_for(const nvb_mapper *mapper, const nvb_inserts *inserts);
