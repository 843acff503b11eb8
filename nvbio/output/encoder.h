/* Makes a SAM, BAM, CRAM or fragments file, and its index, of records that are already in their
 * order. */
#pragma once
#include "nvbio/file/pending_file.h"
#include "nvbio/output/bam_index.h"

typedef struct nvb_encoder nvb_encoder;

/* options->format must be settled. Writes the header. Release *out with nvb_encoder_free, even on
 * failure; `header` must last until then. */
NVB_NODISCARD nvb_status nvb_encoder_open(const nvb_output_options *options,
                                          const nvb_writer_setup *setup, sam_hdr_t *header,
                                          nvb_encoder **out, nvb_error *err);
void nvb_encoder_free(nvb_encoder *encoder); /* Accepts NULL. Removes what was not finished. */

const nvb_pending_file *nvb_encoder_file(const nvb_encoder *encoder);

/* How it wants its records, but for the room. */
nvb_format_request nvb_encoder_request(const nvb_encoder *encoder);

/* Before sorted records: how many bases they have, and where temporary files may go. */
NVB_NODISCARD nvb_status nvb_encoder_foresee(nvb_encoder *encoder, uint64_t bases,
                                             const char *folder, nvb_error *err);

/* One thread's records on their way to the file. Start from all zeros, and reuse it. */
struct nvb_encoded {
    nvb_records records;
    kstring_t converted;
    nvb_blocks blocks;
    uint64_t offset; /* In the file. */
};

void nvb_encoded_free(nvb_encoded *encoded);

/* Threads may call it at once. The records must stay until they are written. SAM lines serve for
 * any format. */
NVB_NODISCARD nvb_status nvb_encode(const nvb_encoder *encoder, nvb_stream *stream,
                                    nvb_records records, nvb_encoded *encoded, nvb_error *err);

/* Each of these takes one batch at a time, in order. Only a sorted output needs the second. */
NVB_NODISCARD nvb_status nvb_encoder_write(nvb_encoder *encoder, nvb_encoded *encoded,
                                           nvb_error *err);
NVB_NODISCARD nvb_status nvb_encoder_index(nvb_encoder *encoder, const nvb_encoded *encoded,
                                           nvb_error *err);

/* Ends the files and gives them their names. */
NVB_NODISCARD nvb_status nvb_encoder_finish(nvb_encoder *encoder, nvb_error *err);
