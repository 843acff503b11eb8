#include "nvbio/codec/inflate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/codec/inflate_round.h"

/* One is read while another is made. Plain ones are small, since as much must be pinned. */
enum { TEXTS = 2, PLAIN_TEXTS = 8, MAX_PLAIN_BYTES = 16 << 20 };

typedef struct {
    nvb_buffer buffer;
    size_t size;
    double ratio;
} text;

struct nvb_inflater {
    nvb_device *own_device;
    nvb_backlog backlog; /* Texts that have yet to be read to their end. */
    text texts[PLAIN_TEXTS];
    size_t text_count;

    /* The thread's, until it ends the backlog. */
    nvb_gzip_source *source;
    void *context;
    nvb_stream *stream;
    nvb_inflate_rounds *rounds; /* NULL for plain text. */
    nvb_buffer input;
    size_t first, held;
    bool has_all_input;
    int source_error;
    nvb_status status;
    nvb_error error;

    /* The reader's. */
    nvb_stream *host_reader;
    size_t texts_read, bytes_read;
    double ratio;
};

/* A pipe is waited for only while there is nothing to do, as its writer may be waiting for us to
 * drain another. What arrives during one round makes the next. */
static void top_up(nvb_inflater *z, size_t wanted, bool waits) {
    uint8_t *input = z->input.data;
    if (z->held >= wanted) return;
    memmove(input, input + z->first, z->held);
    for (z->first = 0; z->held < wanted && !z->has_all_input; waits = false) {
        const ssize_t got = z->source(z->context, input + z->held, wanted - z->held, waits);
        if (got < 0 && errno == EAGAIN) return;
        if (got < 0) z->source_error = errno;
        z->has_all_input = got <= 0;
        z->held += (size_t)NVB_MAX(got, 0);
    }
}

static nvb_status inflate_all(nvb_inflater *z, nvb_error *err) {
    nvb_round_result round = {.needs_input = true};
    for (uint64_t made = 0, taken = 0, texts = 0; nvb_backlog_await_room(&z->backlog, TEXTS);) {
        const size_t wanted = nvb_round_wants(z->rounds);
        top_up(z, wanted, round.needs_input);
        const size_t size = NVB_MIN(z->held, wanted);
        const bool has_more = size < z->held || !z->has_all_input;
        text *t = &z->texts[texts % TEXTS];
        round =
            nvb_inflate_round(z->rounds, (uint8_t *)z->input.data + z->first, size, t->buffer.data);
        NVB_TRY(nvb_stream_finish(z->stream, err));
        if (round.needs_input && has_more) round.result = NVB_UNPACK_GOES_ON;
        round.needs_input &= size == z->held;
        z->first += round.taken;
        z->held -= round.taken;
        taken += round.taken;
        if ((t->size = round.made)) {
            t->ratio = (double)taken / (double)(made += round.made);
            texts++;
            nvb_backlog_change(&z->backlog, 1);
        }
        if (round.result == NVB_UNPACK_GOES_ON) continue;
        if (round.needs_input && z->source_error)
            return nvb_fail(err, NVB_ERR_IO, "%s", strerror(z->source_error));
        if (round.result == NVB_UNPACK_ENDED) break;
        return nvb_codec_fail(nvb_gzip_codec(), round.result, err);
    }
    return NVB_OK;
}

/* One half of the input is filled while the other is copied. */
static nvb_status upload_all(nvb_inflater *z, nvb_error *err) {
    const size_t half = z->texts->buffer.bytes;
    char *input = z->input.data;
    ssize_t got = z->source(z->context, input, half, true);
    int cause = errno;
    for (size_t texts = 0; got > 0 && nvb_backlog_await_room(&z->backlog, PLAIN_TEXTS); texts++) {
        text *t = &z->texts[texts % PLAIN_TEXTS];
        t->size = (size_t)got;
        t->ratio = 1;
        nvb_copy(z->stream, t->buffer.data, input + texts % 2 * half, t->size);
        got = z->source(z->context, input + (texts + 1) % 2 * half, half, true);
        cause = errno;
        NVB_TRY(nvb_stream_finish(z->stream, err));
        nvb_backlog_change(&z->backlog, 1);
    }
    return got < 0 ? nvb_fail(err, NVB_ERR_IO, "%s", strerror(cause)) : NVB_OK;
}

static void work(void *context) {
    nvb_inflater *z = context;
    z->status = (z->rounds ? inflate_all : upload_all)(z, &z->error);
    nvb_backlog_end(&z->backlog, 0);
}

/* The next file's inflater may need it while batches still hold this file open. */
static void release_memory(nvb_inflater *z) {
    nvb_task_wait(&z->backlog.task);
    nvb_rounds_free(z->rounds);
    z->rounds = NULL;
    nvb_buffer_free(&z->input);
    for (size_t i = 0; i < z->text_count; i++) nvb_buffer_free(&z->texts[i].buffer);
}

static bool prepare(nvb_inflater *z, nvb_inflater_options o, bool is_plain) {
    if (!o.device && nvb_device_open(NVB_DEVICE_CPU, o.memory, &z->own_device, NULL) != NVB_OK)
        return false;
    nvb_device *device = o.device ? o.device : z->own_device;
    if (nvb_stream_open(device, o.threads, NVB_STREAM_URGENT, &z->stream, NULL) != NVB_OK ||
        nvb_stream_open(device, 1, NVB_STREAM_SLEEPS, &z->host_reader, NULL) != NVB_OK)
        return false;
    const uint64_t memory = NVB_MIN(o.memory, nvb_device_unspent(device));
    const size_t plain = NVB_MIN(memory / PLAIN_TEXTS, o.min_span ? o.min_span : MAX_PLAIN_BYTES);
    const nvb_round_size size = is_plain ? (nvb_round_size){.input = 2 * plain, .text = plain}
                                         : nvb_size_rounds(z->stream, memory, TEXTS, o.min_span);
    if (size.text == 0) return false;
    z->text_count = is_plain ? PLAIN_TEXTS : TEXTS;
    if (!is_plain) z->rounds = nvb_rounds_create(z->stream, size);
    nvb_stream_stage(z->stream, size.input, &z->input);
    for (size_t i = 0; i < z->text_count; i++)
        nvb_stream_alloc(z->stream, size.text, &z->texts[i].buffer);
    if (nvb_stream_finish(z->stream, NULL) != NVB_OK) return false;
    nvb_debug("%s %s, %zuK of text at a time", is_plain ? "uploading to" : "inflating on",
              nvb_device_name(device), size.text >> 10);
    return true;
}

nvb_inflater *nvb_inflater_start(nvb_inflater_options options, bool is_plain,
                                 nvb_gzip_source *source, void *context) {
    nvb_inflater *z = calloc(1, sizeof *z);
    if (!z) return NULL;
    z->source = source;
    z->context = context;
    if (prepare(z, options, is_plain) && nvb_task_start(&z->backlog.task, work, z) == 0) return z;
    nvb_inflater_stop(z);
    return NULL;
}

void nvb_inflater_stop(nvb_inflater *z) {
    if (!z) return;
    nvb_backlog_end(&z->backlog, 0);
    release_memory(z);
    nvb_stream_free(z->stream);
    nvb_stream_free(z->host_reader);
    nvb_device_close(z->own_device);
    free(z);
}

nvb_status nvb_inflater_read(nvb_inflater *z, nvb_stream *stream, void *to, size_t capacity,
                             size_t *got, nvb_error *err) {
    *got = 0;
    if (nvb_backlog_await_items(&z->backlog) == 0) {
        release_memory(z);
        return z->status == NVB_OK ? NVB_OK : nvb_fail(err, z->status, "%s", z->error.message);
    }
    const text *t = &z->texts[z->texts_read % z->text_count];
    const size_t size = NVB_MIN(capacity, t->size - z->bytes_read);
    const bool ends_text = z->bytes_read + size == t->size;
    nvb_copy(stream ? stream : z->host_reader, to, (const char *)t->buffer.data + z->bytes_read,
             size);
    if (!stream) NVB_TRY(nvb_stream_finish(z->host_reader, err));
    if (stream && ends_text) nvb_stream_wait(stream);
    *got = size;
    z->ratio = t->ratio;
    z->bytes_read = ends_text ? 0 : z->bytes_read + size;
    z->texts_read += ends_text;
    if (ends_text) nvb_backlog_change(&z->backlog, -1);
    return NVB_OK;
}

double nvb_inflater_ratio(const nvb_inflater *z) { return z->ratio; }
