#include "nvbio/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/io/parallel_read.h"
#include "nvbio/io/read_ahead.h"

enum { RAW_BYTES = 256 << 10, MOST_PER_CALL = 1 << 30 };

static const char CUT_SHORT[] = "the gzip data is cut short";
static const char DAMAGED[] = "the gzip data is damaged";

struct nvb_input {
    int descriptor;
    unsigned threads;
    nvb_read_ahead *ahead;
    bool has_begun, gzipped, in_member;
    const char *fault;
    struct inflate_state inflater; /* Its next_in and avail_in track `raw`, gzipped or not. */
    uint8_t raw[RAW_BYTES];
};

static nvb_status read_some(const nvb_input *input, void *to, size_t capacity, size_t *got,
                            nvb_error *err) {
    ssize_t result = 0;
    while ((result = input->ahead ? nvb_read_ahead_take(input->ahead, to, capacity)
                                  : read(input->descriptor, to, capacity)) < 0)
        if (errno != EINTR) return nvb_fail(err, NVB_ERR_IO, "%s", strerror(errno));
    *got = (size_t)result;
    return NVB_OK;
}

/* Buffers at least `wanted` raw bytes, unless the file ends first. */
static nvb_status buffer_raw(nvb_input *input, size_t wanted, nvb_error *err) {
    struct inflate_state *z = &input->inflater;
    for (size_t got = 1; z->avail_in < wanted && got > 0; z->avail_in += (uint32_t)got) {
        z->next_in = memmove(input->raw, z->next_in, z->avail_in);
        NVB_TRY(read_some(input, input->raw + z->avail_in, RAW_BYTES - z->avail_in, &got, err));
    }
    return NVB_OK;
}

static bool at_gzip_magic(const struct inflate_state *z) {
    return z->avail_in >= 2 && z->next_in[0] == 0x1f && z->next_in[1] == 0x8b;
}

/* Sets errno on failure. */
static bool open_descriptor(nvb_input *input, const char *path, bool reads_ahead) {
    const bool is_standard = strcmp(path, "-") == 0;
    struct stat info;
    if ((is_standard ? fstat(STDIN_FILENO, &info) : stat(path, &info)) != 0) return false;
    reads_ahead &= !S_ISREG(info.st_mode);
    input->descriptor =
        is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | (reads_ahead ? O_NONBLOCK : 0));
    if (input->descriptor < 0 || !reads_ahead) return input->descriptor >= 0;
    input->ahead = nvb_read_ahead_start(input->descriptor);
    return input->ahead != NULL;
}

nvb_status nvb_input_open(const char *path, nvb_input_options options, nvb_input **out,
                          nvb_error *err) {
    *out = NULL;
    nvb_input *input = calloc(1, sizeof *input);
    if (!input) return nvb_out_of_memory(err);
    isal_inflate_init(&input->inflater);
    input->inflater.next_in = input->raw;
    input->descriptor = -1;
    input->threads = options.threads;
    if (!open_descriptor(input, path, options.reads_ahead)) {
        const int cause = errno;
        nvb_input_close(input);
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(cause));
    }
    *out = input;
    return NVB_OK;
}

void nvb_input_close(nvb_input *input) {
    if (!input) return;
    nvb_read_ahead_stop(input->ahead);
    if (input->descriptor >= 0) close(input->descriptor);
    free(input);
}

/* isal_inflate would do this itself, but misreads a header that arrives in pieces. */
static nvb_status skip_header(nvb_input *input, nvb_error *err) {
    struct inflate_state *z = &input->inflater;
    struct isal_gzip_header header;
    isal_gzip_header_init(&header);
    int result = ISAL_END_INPUT;
    while (result == ISAL_END_INPUT && z->avail_in > 0) {
        result = isal_read_gzip_header(z, &header);
        if (result == ISAL_END_INPUT) NVB_TRY(buffer_raw(input, 1, err));
    }
    if (result != ISAL_DECOMP_OK) input->fault = result == ISAL_END_INPUT ? CUT_SHORT : DAMAGED;
    return NVB_OK;
}

/* Leaves in_member false at the end of the file. Zeros between members are tape padding. */
static nvb_status start_member(nvb_input *input, nvb_error *err) {
    struct inflate_state *z = &input->inflater;
    for (;; z->next_in++, z->avail_in--) {
        NVB_TRY(buffer_raw(input, 1, err));
        if (z->avail_in == 0) return NVB_OK;
        if (z->next_in[0] != 0) break;
    }
    NVB_TRY(buffer_raw(input, 2, err));
    if (!at_gzip_magic(z) && (z->avail_in > 1 || z->next_in[0] != 0x1f)) {
        input->fault = "the gzip data is followed by other bytes";
        return NVB_OK;
    }
    isal_inflate_reset(z);
    z->crc_flag = ISAL_GZIP_NO_HDR_VER;
    input->in_member = true;
    return skip_header(input, err);
}

static nvb_status inflate_some(nvb_input *input, uint8_t *to, size_t capacity, size_t *got,
                               nvb_error *err) {
    struct inflate_state *z = &input->inflater;
    while (*got == 0) {
        if (!input->in_member && !input->fault) NVB_TRY(start_member(input, err));
        if (input->fault) return nvb_fail(err, NVB_ERR_FORMAT, "%s", input->fault);
        if (!input->in_member) break;

        NVB_TRY(buffer_raw(input, 1, err));
        const bool starved = z->avail_in == 0;
        z->next_out = to;
        z->avail_out = (uint32_t)capacity;
        const int result = isal_inflate(z);
        *got = capacity - z->avail_out;
        if (result == ISAL_INCORRECT_CHECKSUM)
            input->fault = "the gzip checksum is wrong";
        else if (result < 0)
            input->fault = DAMAGED;
        else if (z->block_state == ISAL_BLOCK_FINISH)
            input->in_member = false;
        else if (starved && *got == 0)
            input->fault = CUT_SHORT;
    }
    return NVB_OK;
}

nvb_status nvb_input_read(nvb_input *input, void *to, size_t capacity, size_t *got,
                          nvb_error *err) {
    struct inflate_state *z = &input->inflater;
    *got = 0;
    capacity = NVB_MIN(capacity, MOST_PER_CALL);
    if (!input->has_begun) {
        NVB_TRY(buffer_raw(input, 2, err));
        input->gzipped = at_gzip_magic(z);
        input->has_begun = true;
    }
    if (input->gzipped) return inflate_some(input, to, capacity, got, err);
    if (z->avail_in == 0) {
        *got = nvb_parallel_read(input->descriptor, to, capacity, input->threads);
        return *got ? NVB_OK : read_some(input, to, capacity, got, err);
    }
    *got = NVB_MIN(capacity, z->avail_in);
    memcpy(to, z->next_in, *got);
    z->next_in += *got;
    z->avail_in -= (uint32_t)*got;
    return NVB_OK;
}
