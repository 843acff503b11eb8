/* Maps batches of reads to SAM. A read's records depend on the read, the options and the reference
 * alone: not on the device, the threads, the batch or the memory. */
#pragma once
#include "nvbio/index/load.h"
#include "nvbio/mapper/pack.h"
#include "nvbio/mapper/report.h"

/* The index must outlive the mapper. */
NVB_NODISCARD nvb_status nvb_mapper_create(const nvb_index *index, const nvb_map_options *options,
                                           nvb_stream *stream, nvb_mapper **out, nvb_error *err);
nvb_device *nvb_mapper_device(const nvb_mapper *mapper);

/* How many times smaller than usual a batch should be, for the work that its options ask. */
uint32_t nvb_mapper_weight(const nvb_mapper *mapper);

/* From then on the mapper keeps a tally (tally.h) of all that it maps. Both take a stream of its
 * device, and neither may be called while it maps. */
NVB_NODISCARD nvb_status nvb_mapper_start_histograms(nvb_mapper *mapper, nvb_stream *stream,
                                                     nvb_error *err);
NVB_NODISCARD nvb_status nvb_mapper_add_histograms(const nvb_mapper *mapper, nvb_stream *stream,
                                                   uint64_t *sum, nvb_error *err);

/* Maps as many of the first templates as fit in memory at once, and at least one. `mapped` says
 * how many. */
NVB_NODISCARD nvb_status nvb_mapper_map(const nvb_mapper *mapper, nvb_worker *worker,
                                        const nvb_templates *templates, nvb_mapped *mapped,
                                        nvb_error *err);
