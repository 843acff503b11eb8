/* Makes an index on a device from Bowtie 2's files. */
#pragma once
#include "nvbio/fmindex/index.h"
#include "nvbio/index/bt2.h"
NVB_BEGIN_DECLS

/* Loads Bowtie 2's files onto the stream's device. `density` may be NULL, for what suits the memory
 * at hand. The caller releases *out with nvb_index_free. */
NVB_NODISCARD nvb_status nvb_index_load(const char *name, nvb_stream *stream,
                                        const nvb_fm_density *density, nvb_index **out,
                                        nvb_error *err);

/* The same from the bytes of the .1, .2 and .4 files, and of .rev.1 if `density` asks for it.
 * Without .4, the BWT gives the text. */
NVB_NODISCARD nvb_status nvb_index_from_images(const nvb_bt2_image images[NVB_BT2_FILES],
                                               bool large, nvb_stream *stream,
                                               const nvb_fm_density *density, nvb_index **out,
                                               nvb_error *err);

/* Fills the host's tables of `count` contigs from the index's genome. Failure is the stream's. */
void nvb_index_list_contigs(nvb_index *index, uint64_t count, nvb_stream *stream);

/* Describes one direction's files, as nvb_fm_expand takes them. */
NVB_NODISCARD nvb_status nvb_index_source(const nvb_bt2_header *h, const nvb_bt2_image *samples,
                                          nvb_fm_source *source, nvb_error *err);

NVB_END_DECLS
