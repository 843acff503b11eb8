/* The kinds of compressed file, each behind its library's streaming decoder. */
#pragma once
#include "nvbio/base.h"

/* How a step of any decompressor went. */
typedef enum {
    NVB_UNPACK_GOES_ON,
    NVB_UNPACK_ENDED, /* And the checksums hold. */
    NVB_UNPACK_CUT_SHORT,
    NVB_UNPACK_DAMAGED,
    NVB_UNPACK_WRONG_CHECKSUM,
    NVB_UNPACK_OTHER_BYTES,
    NVB_UNPACK_NO_MEMORY,
} nvb_unpack_result;

/* As many bytes as it takes to know any kind of compression, and a tar archive. */
enum { NVB_MAGIC_BYTES = 8, NVB_CONTAINER_BYTES = 265 };

/* A step moves both pointers on. Neither size may pass 2^31. */
typedef struct {
    uint8_t *in, *out;
    size_t in_size, out_size;
} nvb_flow;

typedef struct {
    const char *name, *magic;
    bool has_skippable_frames;
    /* All NULL for a kind that we can only name. The state starts as zeros. */
    size_t state_bytes;
    nvb_unpack_result (*step)(void *state, nvb_flow *flow); /* One stream after another. */
    void (*release)(void *state);
} nvb_codec;

const nvb_codec *nvb_gzip_codec(void);

/* The kind of a file that begins with these bytes, or NULL if it is plain. */
const nvb_codec *nvb_codec_of(const uint8_t *bytes, size_t size);

/* Whether one of its streams could begin with these bytes, however few. */
bool nvb_codec_may_begin(const nvb_codec *codec, const uint8_t *bytes, size_t size);

/* Fails if what `outer` unpacked, or a plain file if that is NULL, is not yet the text itself. */
NVB_NODISCARD nvb_status nvb_refuse_container(const nvb_codec *outer, const uint8_t *bytes,
                                              size_t size, nvb_error *err);

/* Explains a result that is a fault. */
NVB_NODISCARD nvb_status nvb_codec_fail(const nvb_codec *codec, nvb_unpack_result fault,
                                        nvb_error *err);
