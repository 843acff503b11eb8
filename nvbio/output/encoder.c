#include "nvbio/output/encoder.h"

#include <errno.h>
#include <htslib/bgzf.h>
#include <inttypes.h>

#include "nvbio/base/error.h"
#include "nvbio/output/bam_bytes.h"
#include "nvbio/output/bam_index.h"
#include "nvbio/output/cram.h"

enum { DEFAULT_BAM_LEVEL = 1 };

struct nvb_encoder {
    nvb_output_format format;
    int level;
    bool converts_lines;
    sam_hdr_t *header;
    unsigned threads_per_batch;
    nvb_pending_file *file, *index_file;
    nvb_descriptor_path index_draft;
    const char *index_suffix;
    bool has_csi;
    nvb_cram *cram;
    hts_idx_t *index;
    uint64_t records, size;
    const nvb_listener *listener;
};

static bool is_bgzf(const nvb_encoder *e) {
    return e->format == NVB_OUTPUT_BAM || e->format == NVB_OUTPUT_FRAGMENTS;
}

/* Returns the bytes written, as nvb_write_all does. */
static size_t put(nvb_encoder *e, const void *bytes, size_t size) {
    e->size += size;
    return nvb_write_all(nvb_pending_descriptor(e->file), bytes, size);
}

static nvb_status put_header(nvb_encoder *e, const void *bytes, size_t size, nvb_error *err) {
    if (put(e, bytes, size) == size) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot write the header: %s", nvb_pending_name(e->file),
                    strerror(errno));
}

static nvb_status start_sam(nvb_encoder *e, const nvb_writer_setup *setup, nvb_error *err) {
    const char *text = setup->hides_header ? "" : setup->header, *rest = text;
    if (setup->hides_contigs && strstr(text, "\n@SQ\t")) {
        rest = strstr(text, "\n@SQ\t") + 1;
        NVB_TRY(put_header(e, text, (size_t)(rest - text), err));
        while (strncmp(rest, "@SQ\t", 4) == 0) rest = strchr(rest, '\n') + 1;
    }
    return put_header(e, rest, strlen(rest), err);
}

static nvb_status start_bam(nvb_encoder *e, nvb_device *device, sam_hdr_t *header, nvb_error *err) {
    kstring_t plain = KS_INITIALIZE;
    nvb_stream *stream = NULL;
    nvb_blocks blocks = {0};
    nvb_status status = nvb_bam_append_header(header, &plain)
                            ? nvb_stream_create(device, 1, &stream, err)
                            : nvb_out_of_memory(err);
    const int level = e->level == NVB_DEVICE_LEVEL ? DEFAULT_BAM_LEVEL : e->level;
    if (status == NVB_OK)
        status = nvb_blocks_make(stream, level, 1, plain.s, plain.l, false, &blocks, err);
    if (status == NVB_OK) status = put_header(e, blocks.bytes.data, blocks.size, err);
    if (status == NVB_OK && e->index_file &&
        !(e->index = nvb_bam_index_create(header, e->has_csi, e->size)))
        status = nvb_out_of_memory(err);
    nvb_blocks_free(&blocks);
    nvb_stream_free(stream);
    ks_free(&plain);
    return status;
}

static nvb_status open_index(nvb_encoder *e, nvb_error *err) {
    e->index_suffix = e->format == NVB_OUTPUT_CRAM  ? ".crai"
                      : e->has_csi                  ? ".csi"
                      : e->format == NVB_OUTPUT_BAM ? ".bai"
                                                    : ".tbi";
    char *path = NULL;
    if (asprintf(&path, "%s%s", nvb_pending_name(e->file), e->index_suffix) < 0)
        return nvb_out_of_memory(err);
    const nvb_status status = nvb_pending_open(path, &e->index_file, err);
    free(path);
    return status == NVB_OK ? nvb_pending_draft(e->index_file, &e->index_draft, err) : status;
}

nvb_status nvb_encoder_open(const nvb_output_options *options, const nvb_writer_setup *setup,
                            sam_hdr_t *header, nvb_encoder **out, nvb_error *err) {
    nvb_encoder *e = *out = calloc(1, sizeof *e);
    if (!e) return nvb_out_of_memory(err);
    e->format = options->format;
    e->listener = setup->listener;
    e->header = header;
    e->has_csi = nvb_needs_csi(header) || (options->wants_csi && e->format == NVB_OUTPUT_BAM);
    e->converts_lines = setup->style.appends_comments;
    e->level = options->compression < 0 ? DEFAULT_BAM_LEVEL : options->compression;
    if (e->level == DEFAULT_BAM_LEVEL && setup->deflates_on_device) e->level = NVB_DEVICE_LEVEL;
    /* A GPU's batches are too few to keep the cores busy one to each. */
    e->threads_per_batch = nvb_device_is_card(setup->device) ? setup->threads : 1;
    NVB_TRY(nvb_pending_open(options->path, &e->file, err));
    if (e->format == NVB_OUTPUT_SAM) return start_sam(e, setup, err);
    if (options->sorts && nvb_pending_target(e->file)) NVB_TRY(open_index(e, err));
    if (e->format == NVB_OUTPUT_FRAGMENTS)
        return !e->index_file || (e->index = nvb_tabix_create(header)) ? NVB_OK
                                                                       : nvb_out_of_memory(err);
    if (e->format == NVB_OUTPUT_BAM) return start_bam(e, setup->device, header, err);
    return nvb_cram_open(options, setup, e->file, e->index_file ? e->index_draft.text : NULL,
                         &e->cram, err);
}

void nvb_encoder_free(nvb_encoder *e) {
    if (!e) return;
    nvb_cram_free(e->cram);
    hts_idx_destroy(e->index);
    nvb_pending_free(e->index_file);
    nvb_pending_free(e->file);
    free(e);
}

const nvb_pending_file *nvb_encoder_file(const nvb_encoder *e) { return e->file; }

nvb_format_request nvb_encoder_request(const nvb_encoder *e) {
    const bool deflates = e->format == NVB_OUTPUT_BAM && e->level == NVB_DEVICE_LEVEL;
    return (nvb_format_request){.stays_on_device = deflates && !e->converts_lines,
                                .wants_entries = e->index != NULL};
}

nvb_status nvb_encoder_foresee(nvb_encoder *e, uint64_t bases, const char *folder, nvb_error *err) {
    return e->cram ? nvb_cram_foresee(e->cram, bases, folder, err) : NVB_OK;
}

void nvb_encoded_free(nvb_encoded *encoded) {
    ks_free(&encoded->converted);
    nvb_blocks_free(&encoded->blocks);
}

static nvb_status convert(const nvb_encoder *e, nvb_records *records, kstring_t *to,
                          nvb_error *err) {
    nvb_error cause;
    const nvb_status status =
        nvb_bam_from_lines(records->bytes, records->size, e->header, to, &cause);
    if (status != NVB_OK)
        return nvb_fail(err, status, "%s: %s", nvb_pending_name(e->file), cause.message);
    *records = (nvb_records){to->s, to->l, records->count, NVB_BAM_RECORDS, NULL, records->entries};
    for (size_t i = 0, at = 0; records->entries && i < records->count;
         at += records->entries[i++].bytes)
        records->entries[i].bytes = (uint32_t)nvb_record_size(records, at);
    return NVB_OK;
}

nvb_status nvb_encode(const nvb_encoder *e, nvb_stream *stream, nvb_records records,
                      nvb_encoded *encoded, nvb_error *err) {
    if (e->format != NVB_OUTPUT_SAM && records.form == NVB_SAM_LINES)
        NVB_TRY(convert(e, &records, &encoded->converted, err));
    encoded->records = records;
    if (!is_bgzf(e)) return NVB_OK;
    return nvb_blocks_make(stream, e->level, e->threads_per_batch, records.bytes, records.size,
                           records.d_sizes != NULL, &encoded->blocks, err);
}

/* Returns 0 or the cause of failure, and then counts the lines that were written whole. */
static int write_lines(nvb_encoder *e, nvb_records lines) {
    const size_t done = put(e, lines.bytes, lines.size);
    if (done == lines.size) return 0;
    for (size_t i = 0; i < done; i++) e->records += lines.bytes[i] == '\n';
    return errno;
}

static int write_bytes(nvb_encoder *e, const void *bytes, size_t size) {
    return put(e, bytes, size) == size ? 0 : errno;
}

nvb_status nvb_encoder_write(nvb_encoder *e, nvb_encoded *encoded, nvb_error *err) {
    NVB_TRY(nvb_check_cancelled(e->listener, err));
    encoded->offset = e->size;
    const int cause = e->cram ? nvb_cram_write(e->cram, encoded->records)
                      : e->format == NVB_OUTPUT_SAM
                          ? write_lines(e, encoded->records)
                          : write_bytes(e, encoded->blocks.bytes.data, encoded->blocks.size);
    if (cause)
        return nvb_fail(err, NVB_ERR_IO, "%s: cannot write record %" PRIu64 ": %s",
                        nvb_pending_name(e->file), e->records + 1, strerror(cause));
    e->records += encoded->records.count;
    return NVB_OK;
}

static nvb_status fail_on_index(const nvb_encoder *e, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", nvb_pending_name(e->index_file),
                    strerror(errno ? errno : EINVAL));
}

nvb_status nvb_encoder_index(nvb_encoder *e, const nvb_encoded *encoded, nvb_error *err) {
    errno = 0;
    for (uint64_t i = 0;
         e->index && e->format == NVB_OUTPUT_FRAGMENTS && i < encoded->records.count; i++)
        if (!nvb_tabix_number(e->index, e->header, &encoded->records.entries[i]))
            return fail_on_index(e, err);
    if (!e->index ||
        nvb_bam_index_add(e->index, encoded->records, &encoded->blocks, encoded->offset))
        return NVB_OK;
    return fail_on_index(e, err);
}

/* The marker is an empty block. */
static int end_bgzf(nvb_encoder *e) {
    char marker[BGZF_MAX_BLOCK_SIZE];
    size_t size = sizeof marker;
    return bgzf_compress(marker, &size, "", 0, -1) == 0 ? write_bytes(e, marker, size) : ENOMEM;
}

nvb_status nvb_encoder_finish(nvb_encoder *e, nvb_error *err) {
    const uint64_t end_of_records = e->size << 16;
    const int cause = e->cram ? nvb_cram_finish(e->cram) : is_bgzf(e) ? end_bgzf(e) : 0;
    if (cause)
        return nvb_fail(err, NVB_ERR_IO, "%s: cannot finish writing after record %" PRIu64 ": %s",
                        nvb_pending_name(e->file), e->records, strerror(cause));
    errno = 0;
    if (e->index &&
        (hts_idx_finish(e->index, end_of_records) != 0 ||
         hts_idx_save_as(e->index, "", e->index_draft.text, hts_idx_fmt(e->index)) != 0))
        return fail_on_index(e, err);
    if (e->format != NVB_OUTPUT_SAM) NVB_TRY(nvb_remove_old_indexes(e->file, e->index_suffix, err));
    return nvb_pending_publish((nvb_pending_file *[]){e->file, e->index_file}, 2, err);
}
