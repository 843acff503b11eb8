/* Makes an index on a device from Bowtie 2's files. */
#pragma once
#include "nvbio/base/error.h"
#include "nvbio/device/stream.h"
#include "nvbio/fmindex/fmindex.h"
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

typedef struct {
    nvb_fm_density density;
    unsigned threads; /* The rest is for building, as in nvb_build_options. */
    uint64_t memory;
    const nvb_listener *listener;
} nvb_open_options;

/* `name` is the prefix of index files, or else a FASTA file, which is indexed in memory. */
NVB_NODISCARD nvb_status nvb_index_open(const char *name, const nvb_open_options *options,
                                        nvb_stream *stream, nvb_index **out, nvb_error *err);

/* The text from one direction's BWT and samples. Start from all zeros, and always free it. */
typedef struct {
    nvb_fm_index fm;
    nvb_buffer text; /* Packed, with unused bits zero. */
    nvb_fm_result result;
} nvb_recovery;

/* Fails if `samples` does not fit the header, or the stream fails. Other damage is the result. */
NVB_NODISCARD nvb_status nvb_recover_text(nvb_stream *stream, const nvb_bt2_header *header,
                                          const nvb_bt2_image *samples, nvb_recovery *out,
                                          nvb_error *err);
void nvb_recovery_free(nvb_recovery *recovery);

/* Proves that an index's six files are whole and agree: each BWT is walked from end to end, must
 * give the text in .4, and must meet every sample and prefix where the files say. None of the
 * builder's sorting is involved. Damage is NVB_ERR_FORMAT, and the message begins with the file. */
NVB_NODISCARD nvb_status nvb_index_verify(const char *prefix, bool large, nvb_stream *stream,
                                          nvb_error *err);
