/* Takes everything from the sorter to the encoder. Only writing and indexing are ordered. */
#include "nvbio/output/encoder.h"

enum { THREAD_SCRATCH = 16 << 20, MAX_THREADS = 64 }; /* Less memory goes to fewer threads. */

typedef struct {
    nvb_encoder *encoder;
    nvb_device *device;
    uint64_t thread_scratch;
} destination;

typedef struct {
    nvb_stream *stream;
    nvb_buffer gathered;
    nvb_encoded encoded;
} worker;

static nvb_status encode_piece(void *context, void *own, nvb_piece piece, nvb_error *err) {
    const destination *d = context;
    worker *w = own;
    if (!w->stream) {
        NVB_TRY(nvb_stream_create(d->device, 1, &w->stream, err));
        nvb_scratch_limit(w->stream, d->thread_scratch);
    }
    if (piece.bytes > w->gathered.bytes)
        NVB_TRY(nvb_buffer_stage(d->device, piece.bytes + piece.bytes / 8, 0, &w->gathered, err));
    char *to = w->gathered.data;
    for (const nvb_sort_entry *e = piece.entries, *end = e + piece.count; e < end; e++) {
        nvb_prefetch_ahead(e, end);
        to = mempcpy(to, e->bytes, e->size);
    }
    const nvb_records records = {
        .bytes = w->gathered.data, .size = piece.bytes, .count = piece.count};
    return nvb_encode(d->encoder, w->stream, records, &w->encoded, err);
}

static nvb_status write_piece(void *context, void *own, nvb_error *err) {
    return nvb_encoder_write(((destination *)context)->encoder, &((worker *)own)->encoded, err);
}

static nvb_status index_piece(void *context, void *own, nvb_error *err) {
    return nvb_encoder_index(((destination *)context)->encoder, &((worker *)own)->encoded, err);
}

static void free_worker(void *own) {
    worker *w = own;
    nvb_stream_free(w->stream);
    nvb_buffer_free(&w->gathered);
    nvb_encoded_free(&w->encoded);
}

nvb_status nvb_write_sorted(nvb_sorter *sorter, nvb_encoder *encoder, nvb_device *device,
                            nvb_error *err) {
    const uint64_t unspent = nvb_device_unspent(device);
    const unsigned threads = (unsigned)NVB_MIN(NVB_MAX(unspent / THREAD_SCRATCH, 1), MAX_THREADS);
    destination d = {encoder, device, unspent / threads};
    const nvb_piece_sink sink = {
        &d, sizeof(worker), encode_piece, {write_piece, index_piece}, free_worker};
    return nvb_sorter_drain(sorter, &sink, threads, err);
}
