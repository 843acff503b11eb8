/* The public ways to an index. */
#include "nvbio/base/error.h"
#include "nvbio/base/options.h"
#include "nvbio/device/backend.h"
#include "nvbio/io/index_open.h"

nvb_status nvb_index_from_files(nvb_stream *stream, const char *name,
                                const nvb_index_options *options, nvb_index **out, nvb_error *err) {
    *out = NULL;
    nvb_index_options taken = NVB_INDEX_DEFAULTS;
    NVB_TRY(nvb_take_options(&taken, options, err));
    const nvb_open_options opening = {.expected_reads = taken.expected_patterns,
                                      .threads = stream->threads};
    return nvb_index_open(name, &opening, stream, out, err);
}

uint64_t nvb_index_contig_count(const nvb_index *index) { return index->contig_count; }

nvb_contig_info nvb_index_contig(const nvb_index *index, uint64_t contig) {
    if (contig >= index->contig_count) return (nvb_contig_info){0};
    const nvb_contig *c = &index->contigs[contig];
    return (nvb_contig_info){index->names + c->name, c->name_length, c->end};
}
