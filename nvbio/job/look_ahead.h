/* Learns from the start of an input, before any of it is aligned. */
#pragma once
#include "nvbio/job/reader.h"

/* Whether the mapper needs anything learned of this source. */
bool nvb_looks_ahead(const nvb_map_options *map, const nvb_read_source *source,
                     const nvb_read_options *options);

/* Opens the reader's next source, reads its start with the input batch, and leaves it rewound. What
 * was read of a pipe is kept in `folder`. */
NVB_NODISCARD nvb_status nvb_look_ahead(nvb_reader *reader, nvb_input_batch *input,
                                        const nvb_mapper *mapper, const char *folder,
                                        nvb_learned *learned, nvb_error *err);
