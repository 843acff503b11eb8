#include "nvbio/io/fastq.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/io/fastq_parse.h"
#include "nvbio/io/fastq_regular.h"
#include "nvbio/io/input.h"

enum { SMALL_READ = 64 << 10, LARGEST_GUESS = 1 << 30 };

struct nvb_fastq {
    const char *path;
    nvb_input *input;
    bool is_drained;
    nvb_status input_status; /* A failure waits until the records before it have been taken. */
    nvb_error input_error;
    uint64_t records;
    double record_bytes; /* The mean in the last chunk. */
    char *unparsed;      /* Read beyond the last chunk. */
    size_t unparsed_bytes;
};

/* A chunk in the making. */
typedef struct {
    nvb_fastq *fastq;
    nvb_stream *stream;
    nvb_fastq_request request;
    nvb_fastq_chunk *chunk;
    size_t size, parsed;
} filling;

void nvb_fastq_chunk_free(nvb_fastq_chunk *chunk) {
    nvb_buffer_free(&chunk->staged_text);
    nvb_buffer_free(&chunk->staged_records);
}

nvb_status nvb_fastq_open(const char *path, unsigned threads, nvb_fastq **out, nvb_error *err) {
    *out = NULL;
    nvb_fastq *fastq = calloc(1, sizeof *fastq);
    if (!fastq) return nvb_out_of_memory(err);
    fastq->path = path;
    fastq->record_bytes = NVB_USUAL_RECORD_BYTES;
    const nvb_input_options options = {threads, .reads_ahead = true};
    const nvb_status status = nvb_input_open(path, options, &fastq->input, err);
    if (status != NVB_OK) {
        nvb_fastq_close(fastq);
        return status;
    }
    *out = fastq;
    return NVB_OK;
}

void nvb_fastq_close(nvb_fastq *fastq) {
    if (!fastq) return;
    nvb_input_close(fastq->input);
    free(fastq->unparsed);
    free(fastq);
}

uint64_t nvb_fastq_records_read(const nvb_fastq *fastq) { return fastq->records; }

static nvb_status reserve(const filling *f, size_t bytes, size_t keep, nvb_error *err) {
    if (bytes > UINT32_MAX)
        return nvb_fail(err, NVB_ERR_FORMAT, "a batch of reads is larger than the limit of 4 GB");
    return nvb_buffer_stage(nvb_stream_device(f->stream), bytes, keep, &f->chunk->staged_text, err);
}

/* Stops early if the input ends or fails. */
static nvb_status read_up_to(filling *f, size_t size, nvb_error *err) {
    nvb_fastq *fastq = f->fastq;
    NVB_TRY(reserve(f, size, f->size, err));
    for (size_t got = 0; f->size < size && !fastq->is_drained && fastq->input_status == NVB_OK;
         f->size += got) {
        fastq->input_status =
            nvb_input_read(fastq->input, (char *)f->chunk->staged_text.data + f->size,
                           size - f->size, &got, &fastq->input_error);
        fastq->is_drained = fastq->input_status == NVB_OK && got == 0;
    }
    return NVB_OK;
}

/* Returns whether the text held what was asked for, and was regular. */
static bool parse_on_device(filling *f) {
    nvb_fastq_chunk *chunk = f->chunk;
    const nvb_scratch_level mark = nvb_scratch_mark(f->stream);
    chunk->d_text = nvb_share(f->stream, chunk->staged_text.data, f->size);
    const nvb_regular_records found =
        nvb_find_regular_records(f->stream, chunk->d_text, f->size, f->request.records);
    if (found.count == 0 || (f->request.is_exact && found.count < f->request.records)) {
        nvb_scratch_release(f->stream, mark);
        return false;
    }
    chunk->d_records = found.d_records;
    chunk->count = found.count;
    chunk->is_last = f->fastq->is_drained && found.bytes == f->size;
    f->parsed = found.bytes;
    return true;
}

static nvb_status parse_on_host(filling *f, size_t enough_bytes, nvb_error *err) {
    nvb_fastq *fastq = f->fastq;
    nvb_fastq_chunk *chunk = f->chunk;
    NVB_TRY(nvb_buffer_stage(nvb_stream_device(f->stream),
                             f->request.records * sizeof(nvb_fastq_record), 0,
                             &chunk->staged_records, err));
    nvb_fastq_record *records = chunk->staged_records.data;
    while (chunk->count < f->request.records && !chunk->is_last &&
           (f->request.is_exact || f->parsed < enough_bytes || chunk->count == 0)) {
        const nvb_parsed parsed =
            nvb_fastq_parse(chunk->staged_text.data, f->size, fastq->is_drained, &f->parsed,
                            &records[chunk->count], err);
        if (parsed == NVB_PARSED_FAULT) return NVB_ERR_FORMAT;
        if (parsed == NVB_PARSED_RECORD)
            chunk->count++;
        else if (fastq->input_status != NVB_OK)
            return nvb_fail(err, fastq->input_status, "%s", fastq->input_error.message);
        else if (fastq->is_drained)
            chunk->is_last = true;
        else
            NVB_TRY(read_up_to(f, f->size + SMALL_READ, err));
    }
    chunk->d_text = nvb_share(f->stream, chunk->staged_text.data, f->parsed);
    chunk->d_records = nvb_share(f->stream, records, chunk->count * sizeof *records);
    return NVB_OK;
}

static nvb_status keep_unparsed(const filling *f, nvb_error *err) {
    nvb_fastq *fastq = f->fastq;
    char *kept = realloc(fastq->unparsed, f->size - f->parsed + 1);
    if (!kept) return nvb_out_of_memory(err);
    fastq->unparsed_bytes = f->size - f->parsed;
    fastq->unparsed =
        memcpy(kept, (const char *)f->chunk->staged_text.data + f->parsed, fastq->unparsed_bytes);
    return NVB_OK;
}

static nvb_status fill_chunk(filling *f, nvb_error *err) {
    nvb_fastq *fastq = f->fastq;
    /* A little over the likely size: too little costs a second parse, too much only a copy. */
    const double likely = 1.01 * fastq->record_bytes * (double)f->request.records + 4096;
    const size_t usual = NVB_USUAL_RECORD_BYTES * f->request.records;
    const size_t wanted =
        (size_t)NVB_MIN(likely, f->request.is_exact ? LARGEST_GUESS : (double)usual);
    f->size = fastq->unparsed_bytes;
    NVB_TRY(reserve(f, NVB_MAX(f->size, wanted), 0, err));
    if (f->size) memcpy(f->chunk->staged_text.data, fastq->unparsed, f->size);
    NVB_TRY(read_up_to(f, wanted, err));

    if (!parse_on_device(f)) NVB_TRY(parse_on_host(f, wanted, err));
    if (f->chunk->count) fastq->record_bytes = (double)f->parsed / (double)f->chunk->count;
    NVB_TRY(keep_unparsed(f, err));
    return nvb_stream_ok(f->stream) ? NVB_OK : nvb_stream_finish(f->stream, err);
}

nvb_status nvb_fastq_read(nvb_fastq *fastq, nvb_stream *stream, nvb_fastq_request request,
                          nvb_fastq_chunk *chunk, nvb_error *err) {
    nvb_error cause;
    filling f = {.fastq = fastq, .stream = stream, .request = request, .chunk = chunk};
    chunk->count = 0;
    chunk->is_last = false;
    const nvb_status status = fill_chunk(&f, &cause);
    fastq->records += chunk->count;
    if (status == NVB_OK) return NVB_OK;
    return nvb_fail(err, status, "%s: record %" PRIu64 ": %s", fastq->path, fastq->records + 1,
                    cause.message);
}
