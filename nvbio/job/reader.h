/* Cuts a run's input into input batches, one for each batch. It takes no locks: callers take turns
 * at nvb_reader_first, and in the same order at nvb_reader_second. */
#pragma once
#include "nvbio/base/error.h"
#include "nvbio/mapper/inserts.h"
#include "nvbio/reads/read_file.h"

/* Set the first group, and leave the rest zero. */
typedef struct {
    const nvb_read_source *sources;
    size_t source_count;
    nvb_read_options options;
    uint64_t batch_reads;
    nvb_input_options inputs[2]; /* For a source's one file, and for each of two. */
    bool gauges;                 /* Whether input batches are to say how far they reach. */

    nvb_read_file *files[2]; /* Of the next input batch's source. */
    size_t next_source;
    uint64_t templates;
    uint64_t second_mate_bytes; /* A recent mean; shared between the turns, so atomic. */

    /* For gauging: the sources' bytes, those of ended sources, and those that were skipped. */
    uint64_t total_bytes, ended_bytes, skipped_bytes;
} nvb_reader;

/* What the start of a source has shown. */
typedef struct {
    nvb_kit kit;
    nvb_inserts inserts;
} nvb_learned;

/* Set the stream, leave the rest zero, and reuse it. */
typedef struct {
    nvb_stream *stream;
    const nvb_read_source *source;
    nvb_learned learned;    /* Of the source, for whoever has looked ahead to set. */
    uint64_t max_templates; /* The caller may set it, to less than the reader would take. */
    nvb_read_file *files[2];
    nvb_read_chunk chunks[2];
    uint64_t first_number;
    uint64_t matched; /* Templates of the first chunk whose mates came before the second chunk. */
    nvb_scratch_level before_second;
    bool is_skipped, ends_files;
    bool closes_files; /* Because they end, or enough has been read. */
    bool wants_second;
    double reach; /* About what share of the run is done after it; 0 if that is not known. */
} nvb_input_batch;

static inline bool nvb_reader_has_ended(const nvb_reader *reader) {
    return reader->next_source == reader->source_count;
}

NVB_NODISCARD nvb_status nvb_reader_first(nvb_reader *reader, nvb_input_batch *input,
                                          nvb_error *err);

/* Reads second mates in place of the last ones. If they are long it takes more than one call: until
 * the input batch no longer wants_second. */
NVB_NODISCARD nvb_status nvb_reader_second(nvb_reader *reader, nvb_input_batch *input,
                                           nvb_error *err);

void nvb_reader_close(nvb_reader *reader);

/* What there is to map now: single reads, and pairs. */
void nvb_input_batch_templates(const nvb_input_batch *input, nvb_templates by_mates[2]);

static inline const nvb_read_chunk *nvb_input_batch_chunk(const nvb_input_batch *input, int mate) {
    return &input->chunks[input->source->paths[1] ? mate : 0];
}

NVB_NODISCARD nvb_status nvb_input_batch_fetch(nvb_input_batch *input, nvb_error *err);

/* Says that the mates of template `index` among `pairs` have different names. */
NVB_NODISCARD nvb_status nvb_input_batch_name_pair(nvb_input_batch *input,
                                                   const nvb_templates *pairs, uint64_t index,
                                                   nvb_error *warning, nvb_error *err);

/* Gives, once, what its files have to warn of. */
void nvb_input_batch_warn(nvb_input_batch *input, const nvb_listener *listener);

/* Releases its scratch memory, and any files that no later input batch needs. */
void nvb_input_batch_finish(nvb_input_batch *input);
void nvb_input_batch_free(nvb_input_batch *input);
