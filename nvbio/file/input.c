#include "nvbio/file/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/codec/bgzf.h"
#include "nvbio/codec/inflate_round.h"
#include "nvbio/file/read_ahead.h"

enum { USUAL_READ = 256 << 10, RAW_BYTES = 1 << 20, MAX_PER_CALL = 1 << 30 };

struct nvb_input {
    int descriptor;
    nvb_input_options options;
    nvb_read_ahead *ahead;
    off_t start; /* Of a regular file. */

    bool has_begun; /* A rewind clears this and all below. */
    uint64_t delivered;
    size_t head_size, head_taken;
    uint8_t head[NVB_CONTAINER_BYTES]; /* The start of the text, read early to check it. */
    const nvb_codec *codec;            /* NULL for plain text. */
    nvb_inflater *inflater; /* It takes the unpacker's place, and its thread has all below. */
    void *unpacker;
    nvb_unpack_result last_step;
    nvb_flow flow; /* Its input is what is left in `raw`, packed or not. */
    size_t tail_size;
    uint8_t raw[RAW_BYTES];
    uint8_t tail[NVB_BGZF_MAX_BLOCK_BYTES]; /* The last raw bytes that were read. */
};

enum { PIECE_BYTES = 512 << 10, PIECES_PER_THREAD = 2 };

typedef struct {
    int descriptor;
    char *to;
    off_t start;
    size_t bytes;
    uint64_t *failures;
} file_range;

static void read_pieces(const void *context, uint64_t begin, uint64_t end) {
    const file_range *range = context;
    const size_t at = begin * PIECE_BYTES, bytes = NVB_MIN(end * PIECE_BYTES, range->bytes) - at;
    if (pread(range->descriptor, range->to + at, bytes, range->start + (off_t)at) != (ssize_t)bytes)
        nvb_atomic_add(range->failures, 1);
}

/* As read(), on several threads. Returns 0, having taken nothing, if the read is small, the file is
 * not a regular one, or anything fails: a plain read() then does it, or finds the cause. */
static size_t read_in_parallel(int descriptor, void *to, size_t bytes, unsigned threads) {
    threads = (unsigned)NVB_MIN(threads, bytes / PIECE_BYTES / PIECES_PER_THREAD);
    struct stat info;
    if (threads < 2 || fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) return 0;
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    if (start < 0 || start >= info.st_size) return 0;

    uint64_t failures = 0;
    const file_range range = {descriptor, to, start, NVB_MIN(bytes, (size_t)(info.st_size - start)),
                              &failures};
    nvb_parallel_for(threads, nvb_divide_up(range.bytes, PIECE_BYTES), read_pieces, &range);
    return failures || lseek(descriptor, (off_t)range.bytes, SEEK_CUR) < 0 ? 0 : range.bytes;
}

/* As read(2) would on a blocking descriptor with no signals. */
static ssize_t read_waiting(const nvb_input *input, void *to, size_t capacity) {
    if (input->ahead) return nvb_read_ahead_take(input->ahead, to, capacity);
    ssize_t got =
        (ssize_t)read_in_parallel(input->descriptor, to, capacity, input->options.threads);
    if (got > 0) return got;
    while ((got = read(input->descriptor, to, capacity)) < 0 && (errno == EAGAIN || errno == EINTR))
        poll(&(struct pollfd){input->descriptor, POLLIN, 0}, 1, -1);
    return got;
}

static nvb_status read_some(const nvb_input *input, void *to, size_t capacity, size_t *got,
                            nvb_error *err) {
    const ssize_t result = read_waiting(input, to, capacity);
    *got = (size_t)NVB_MAX(result, 0);
    return result < 0 ? nvb_fail(err, NVB_ERR_IO, "%s", strerror(errno)) : NVB_OK;
}

static size_t take_buffered(nvb_flow *flow, void *to, size_t capacity) {
    const size_t size = NVB_MIN(capacity, flow->in_size);
    memcpy(to, flow->in, size);
    flow->in += size;
    flow->in_size -= size;
    return size;
}

static void keep_tail(nvb_input *input, const uint8_t *bytes, size_t size) {
    const size_t added = NVB_MIN(size, sizeof input->tail);
    const size_t kept = NVB_MIN(input->tail_size, sizeof input->tail - added);
    memmove(input->tail, input->tail + input->tail_size - kept, kept);
    memcpy(input->tail + kept, bytes + size - added, added);
    input->tail_size = kept + added;
}

/* Buffers at least `wanted` raw bytes, unless the file ends first. */
static nvb_status buffer_raw(nvb_input *input, size_t wanted, nvb_error *err) {
    nvb_flow *flow = &input->flow;
    for (size_t got = 1; flow->in_size < wanted && got > 0; flow->in_size += got) {
        if (flow->in != input->raw) flow->in = memmove(input->raw, flow->in, flow->in_size);
        const size_t room = NVB_MAX(wanted, USUAL_READ) - flow->in_size;
        NVB_TRY(read_some(input, flow->in + flow->in_size, room, &got, err));
        keep_tail(input, flow->in + flow->in_size, got);
    }
    return NVB_OK;
}

bool nvb_input_stat(const char *path, struct stat *info) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, info) : stat(path, info)) == 0;
}

bool nvb_input_may_be_gzip(const char *path) {
    struct stat info;
    if (strcmp(path, "-") == 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return true;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return true;
    uint8_t magic[NVB_MAGIC_BYTES];
    const ssize_t got = read(descriptor, magic, sizeof magic);
    close(descriptor);
    return got < 0 || nvb_codec_of(magic, (size_t)got) == nvb_gzip_codec();
}

/* Sets errno on failure. */
static bool open_descriptor(nvb_input *input, const char *path, bool reads_ahead) {
    const bool is_standard = strcmp(path, "-") == 0;
    struct stat info;
    if (!nvb_input_stat(path, &info)) return false;
    reads_ahead &= !S_ISREG(info.st_mode);
    input->descriptor =
        is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | (reads_ahead ? O_NONBLOCK : 0));
    if (input->descriptor < 0 || !reads_ahead) return input->descriptor >= 0;
    input->ahead = nvb_read_ahead_start(input->descriptor);
    return input->ahead != NULL;
}

static void reset(nvb_input *input) {
    nvb_inflater_stop(input->inflater);
    if (input->unpacker && input->codec->release) input->codec->release(input->unpacker);
    free(input->unpacker);
    memset(&input->has_begun, 0, offsetof(nvb_input, raw) - offsetof(nvb_input, has_begun));
    input->flow.in = input->raw;
    input->last_step = NVB_UNPACK_ENDED;
}

nvb_status nvb_input_open(const char *path, nvb_input_options options, nvb_input **out,
                          nvb_error *err) {
    *out = NULL;
    nvb_input *input = calloc(1, sizeof *input);
    if (!input) return nvb_out_of_memory(err);
    reset(input);
    input->descriptor = -1;
    input->options = options;
    nvb_status status = open_descriptor(input, path, options.reads_ahead)
                            ? NVB_OK
                            : nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    if (status == NVB_OK && input->ahead && options.rewinding_folder)
        status = nvb_read_ahead_record(input->ahead, options.rewinding_folder, err);
    input->start = lseek(input->descriptor, 0, SEEK_CUR);
    return NVB_HAND_OVER(status, input, out, nvb_input_close);
}

void nvb_input_close(nvb_input *input) {
    if (!input) return;
    if (input->ahead) nvb_read_ahead_end(input->ahead);
    reset(input);
    nvb_read_ahead_stop(input->ahead);
    if (input->descriptor >= 0) close(input->descriptor);
    free(input);
}

nvb_status nvb_input_rewind(nvb_input *input, nvb_error *err) {
    reset(input);
    input->options.rewinding_folder = NULL;
    if (input->ahead) return nvb_read_ahead_replay(input->ahead, err);
    if (lseek(input->descriptor, input->start, SEEK_SET) >= 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s", strerror(errno));
}

static ssize_t feed_inflater(void *context, void *to, size_t capacity, bool waits) {
    nvb_input *input = context;
    if (input->flow.in_size) return (ssize_t)take_buffered(&input->flow, to, capacity);
    if (!waits && input->ahead && !nvb_read_ahead_is_ready(input->ahead)) return errno = EAGAIN, -1;
    const ssize_t got = read_waiting(input, to, capacity);
    if (got > 0) keep_tail(input, to, (size_t)got);
    return got;
}

/* A thread in a plain read of a pipe could not be stopped, nor any that waits for a pipe that must
 * go on after a rewind. */
static nvb_status start_inflater(nvb_input *input, nvb_error *err) {
    const nvb_inflater_options *options = &input->options.inflater;
    struct stat info;
    if (!options->memory || fstat(input->descriptor, &info) != 0 ||
        !((input->ahead && !input->options.rewinding_folder) || S_ISREG(info.st_mode)))
        return NVB_OK;
    if (!options->min_span) NVB_TRY(buffer_raw(input, RAW_BYTES, err));
    if (options->min_span ||
        (input->flow.in_size == RAW_BYTES && nvb_has_spans(input->raw, RAW_BYTES)))
        input->inflater = nvb_inflater_start(*options, false, feed_inflater, input);
    return NVB_OK;
}

static void start_uploader(nvb_input *input) {
    enum { LARGE = 256 << 20 };
    const nvb_inflater_options *options = &input->options.inflater;
    struct stat info;
    if (input->options.uploads && options->memory && fstat(input->descriptor, &info) == 0 &&
        S_ISREG(info.st_mode) && (options->min_span || info.st_size >= LARGE))
        input->inflater = nvb_inflater_start(*options, true, feed_inflater, input);
}

static nvb_status start_decoding(nvb_input *input, nvb_error *err) {
    NVB_TRY(buffer_raw(input, NVB_MAGIC_BYTES, err));
    const nvb_codec *codec = nvb_codec_of(input->flow.in, input->flow.in_size);
    if (codec && !codec->step)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "the file is packed as %s: unpack it, or use gzip, bzip2, zstd or lz4",
                        codec->name);
    if (codec && !(input->unpacker = calloc(1, codec->state_bytes))) return nvb_out_of_memory(err);
    input->codec = codec;
    if (!codec) start_uploader(input);
    return codec == nvb_gzip_codec() ? start_inflater(input, err) : NVB_OK;
}

/* Changes nothing at the end of the file. Zeros between streams are tape padding. */
static nvb_status find_stream(nvb_input *input, nvb_error *err) {
    nvb_flow *flow = &input->flow;
    for (;; flow->in++, flow->in_size--) {
        NVB_TRY(buffer_raw(input, NVB_MAGIC_BYTES, err));
        if (flow->in_size == 0) return NVB_OK;
        if (flow->in[0] != 0) break;
    }
    input->last_step = nvb_codec_may_begin(input->codec, flow->in, flow->in_size)
                           ? NVB_UNPACK_GOES_ON
                           : NVB_UNPACK_OTHER_BYTES;
    return NVB_OK;
}

static nvb_status unpack_some(nvb_input *input, uint8_t *to, size_t capacity, size_t *got,
                              nvb_error *err) {
    nvb_flow *flow = &input->flow;
    flow->out = to;
    flow->out_size = capacity;
    while (*got == 0) {
        if (input->last_step == NVB_UNPACK_ENDED) NVB_TRY(find_stream(input, err));
        if (input->last_step == NVB_UNPACK_ENDED) break;
        if (input->last_step != NVB_UNPACK_GOES_ON)
            return nvb_codec_fail(input->codec, input->last_step, err);

        NVB_TRY(buffer_raw(input, 1, err));
        const bool is_starved = flow->in_size == 0;
        input->last_step = input->codec->step(input->unpacker, flow);
        *got = capacity - flow->out_size;
        if (input->last_step == NVB_UNPACK_GOES_ON && is_starved && *got == 0)
            input->last_step = NVB_UNPACK_CUT_SHORT;
    }
    return NVB_OK;
}

static nvb_status deliver(nvb_input *input, void *to, size_t capacity, size_t *got,
                          nvb_error *err) {
    *got = 0;
    capacity = NVB_MIN(capacity, MAX_PER_CALL);
    if (input->inflater) return nvb_inflater_read(input->inflater, NULL, to, capacity, got, err);
    if (input->codec) return unpack_some(input, to, capacity, got, err);
    *got = take_buffered(&input->flow, to, capacity);
    return *got ? NVB_OK : read_some(input, to, capacity, got, err);
}

/* A fault after the first byte is left for later, when it shows again. */
static nvb_status begin(nvb_input *input, nvb_error *err) {
    NVB_TRY(start_decoding(input, err));
    input->has_begun = true;
    for (size_t got = 1; got > 0 && input->head_size < sizeof input->head;
         input->head_size += got) {
        const nvb_status status = deliver(input, input->head + input->head_size,
                                          sizeof input->head - input->head_size, &got, err);
        if (status != NVB_OK && input->head_size == 0) return status;
    }
    return nvb_refuse_container(input->codec, input->head, input->head_size, err);
}

nvb_status nvb_input_read(nvb_input *input, void *to, size_t capacity, size_t *got,
                          nvb_error *err) {
    *got = 0;
    if (!input->has_begun) NVB_TRY(begin(input, err));
    *got = NVB_MIN(capacity, input->head_size - input->head_taken);
    memcpy(to, input->head + input->head_taken, *got);
    input->head_taken += *got;
    if (*got == 0) NVB_TRY(deliver(input, to, capacity, got, err));
    input->delivered += *got;
    return NVB_OK;
}

bool nvb_input_is_on_device(const nvb_input *input) {
    return input->inflater && input->head_taken == input->head_size;
}

nvb_status nvb_input_read_on(nvb_input *input, nvb_stream *stream, void *d_to, size_t capacity,
                             size_t *got, nvb_error *err) {
    NVB_TRY(nvb_inflater_read(input->inflater, stream, d_to, capacity, got, err));
    input->delivered += *got;
    return NVB_OK;
}

void nvb_input_warning(const nvb_input *input, const char *path, nvb_error *warning) {
    *warning->message = '\0';
    if (input->codec && nvb_bgzf_lacks_end_marker(input->tail, input->tail_size))
        nvb_explain(warning, "%s: the BGZF data has no end marker, so it may be cut short", path);
}

uint64_t nvb_input_offset(const nvb_input *input, uint64_t unused) {
    const off_t end = lseek(input->descriptor, 0, SEEK_CUR);
    if (end < 0 || input->delivered <= unused) return 0;
    if (input->inflater)
        return (uint64_t)((double)(input->delivered - unused) *
                          nvb_inflater_ratio(input->inflater));
    if (end < (off_t)input->flow.in_size) return 0;
    const uint64_t taken = (uint64_t)end - input->flow.in_size;
    return (uint64_t)((double)taken * (1 - (double)unused / (double)input->delivered));
}
