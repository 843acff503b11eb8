/* Maps a read batch to an alignment batch. A read's records depend on the read, the options and the
 * reference alone: not on the device, the threads, the batch or the memory. */
#pragma once
#include "nvbio/fmindex/index.h"
#include "nvbio/mapper/batch.h"

/* Immutable, so threads may share it. */
struct nvb_mapper {
    nvb_map_options options;
    const nvb_index *index;
    nvb_device *device;
    nvb_batch blank; /* All that does not depend on the reads. */
    nvb_buffer by_length;
};

/* The index must outlive the mapper. */
NVB_NODISCARD nvb_status nvb_mapper_create(const nvb_index *index, const nvb_map_options *options,
                                           nvb_stream *stream, nvb_mapper **out, nvb_error *err);

/* How many times smaller than usual a batch should be, for the work that its options ask. */
uint32_t nvb_mapper_weight(const nvb_mapper *mapper);

/* Replaces what `out` holds. Failure is the stream's. */
void nvb_map_batch(const nvb_mapper *mapper, nvb_worker *worker, const nvb_read_batch *reads,
                   nvb_alignment_batch *out);

/* The step after mapping. Its failure is the stream's, and its scratch memory is released. */
typedef void nvb_batch_fn(void *context, const nvb_read_batch *reads,
                          const nvb_alignment_batch *alignments);

/* Packs and maps as many of the first templates of `part` as fit in memory, and at least one, and
 * calls `next`. If any of that runs out of memory, all of it is done again with half as many. */
NVB_NODISCARD nvb_status nvb_map_some(const nvb_mapper *mapper, nvb_worker *worker,
                                      nvb_templates part, nvb_alignment_batch *out,
                                      nvb_batch_fn *next, void *context, nvb_error *err);
