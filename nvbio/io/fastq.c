#include "nvbio/io/fastq.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/io/fastq_parse.h"
#include "nvbio/io/input.h"

enum { READ_BYTES = 256 << 10 }; /* Parsed while it is still in the cache. */

struct nvb_fastq {
    const char *path;
    nvb_device *device;
    nvb_input *input;
    bool is_drained;
    uint64_t records;
    char *unparsed; /* Read beyond the last chunk. */
    size_t unparsed_bytes;
};

void nvb_fastq_chunk_free(nvb_fastq_chunk *chunk) {
    nvb_buffer_free(&chunk->text);
    nvb_buffer_free(&chunk->records);
}

nvb_status nvb_fastq_open(const char *path, nvb_device *device, nvb_fastq **out, nvb_error *err) {
    *out = NULL;
    nvb_fastq *fastq = calloc(1, sizeof *fastq);
    if (!fastq) return nvb_out_of_memory(err);
    fastq->path = path;
    fastq->device = device;
    const nvb_status status = nvb_input_open(path, &fastq->input, err);
    if (status == NVB_OK)
        *out = fastq;
    else
        nvb_fastq_close(fastq);
    return status;
}

void nvb_fastq_close(nvb_fastq *fastq) {
    if (!fastq) return;
    nvb_input_close(fastq->input);
    free(fastq->unparsed);
    free(fastq);
}

uint64_t nvb_fastq_records_read(const nvb_fastq *fastq) { return fastq->records; }

static nvb_status read_more(nvb_fastq *fastq, nvb_buffer *text, size_t *size, nvb_error *err) {
    if (*size > UINT32_MAX - READ_BYTES)
        return nvb_fail(err, NVB_ERR_FORMAT, "a batch of reads is larger than the limit of 4 GB");
    NVB_TRY(nvb_buffer_stage(fastq->device, *size + READ_BYTES, *size, text, err));
    size_t got = 0;
    NVB_TRY(nvb_input_read(fastq->input, (char *)text->data + *size, READ_BYTES, &got, err));
    *size += got;
    fastq->is_drained = got == 0;
    return NVB_OK;
}

static nvb_status keep_unparsed(nvb_fastq *fastq, const char *text, size_t size, nvb_error *err) {
    char *kept = realloc(fastq->unparsed, size + 1);
    if (!kept) return nvb_out_of_memory(err);
    fastq->unparsed = memcpy(kept, text, size);
    fastq->unparsed_bytes = size;
    return NVB_OK;
}

static nvb_status fill_chunk(nvb_fastq *fastq, uint64_t most_records, uint64_t enough_bytes,
                             nvb_fastq_chunk *chunk, nvb_error *err) {
    size_t size = fastq->unparsed_bytes, at = 0;
    NVB_TRY(nvb_buffer_stage(fastq->device, size + READ_BYTES, 0, &chunk->text, err));
    NVB_TRY(nvb_buffer_stage(fastq->device, most_records * sizeof(nvb_fastq_record), 0,
                             &chunk->records, err));
    if (size) memcpy(chunk->text.data, fastq->unparsed, size);
    nvb_fastq_record *records = chunk->records.data;
    while (chunk->count < most_records && (at < enough_bytes || chunk->count == 0)) {
        const nvb_parsed parsed = nvb_fastq_parse(chunk->text.data, size, fastq->is_drained, &at,
                                                  &records[chunk->count], err);
        if (parsed == NVB_PARSED_FAULT) return NVB_ERR_FORMAT;
        if (parsed == NVB_PARSED_RECORD) {
            chunk->count++;
            continue;
        }
        chunk->is_last = fastq->is_drained;
        if (chunk->is_last) break;
        NVB_TRY(read_more(fastq, &chunk->text, &size, err));
    }
    return keep_unparsed(fastq, (const char *)chunk->text.data + at, size - at, err);
}

nvb_status nvb_fastq_read(nvb_fastq *fastq, uint64_t most_records, uint64_t enough_bytes,
                          nvb_fastq_chunk *chunk, nvb_error *err) {
    nvb_error cause;
    chunk->count = 0;
    chunk->is_last = false;
    const nvb_status status = fill_chunk(fastq, most_records, enough_bytes, chunk, &cause);
    fastq->records += chunk->count;
    if (status == NVB_OK) return NVB_OK;
    return nvb_fail(err, status, "%s: record %" PRIu64 ": %s", fastq->path, fastq->records + 1,
                    cause.message);
}
