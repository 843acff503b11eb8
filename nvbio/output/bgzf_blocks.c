#include "nvbio/output/bgzf_blocks.h"

#include <htslib/bgzf.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/codec/bgzf.h"

_Static_assert(NVB_BGZF_BLOCK_BYTES == BGZF_BLOCK_SIZE, "the kernel cuts where htslib does");

typedef struct {
    const char *bytes;
    size_t size;
    bool is_on_device;
    int level;
    nvb_blocks *blocks;
} task;

/* With some to spare, since the next batch may need more and pinning is slow. */
static nvb_status make_room(nvb_stream *stream, nvb_blocks *blocks, size_t more, nvb_error *err) {
    const size_t needed = blocks->size + more;
    if (needed <= blocks->bytes.bytes) return NVB_OK;
    return nvb_buffer_stage(nvb_stream_device(stream), needed + needed / 8, blocks->size,
                            &blocks->bytes, err);
}

/* Leaves each block in a slot of its own, and its size, or 0 on failure, in `offsets`. */
static void compress_into_slots(const void *context, uint64_t begin, uint64_t end) {
    const task *t = context;
    for (uint64_t block = begin; block < end; block++) {
        const size_t at = block * BGZF_BLOCK_SIZE;
        size_t size = BGZF_MAX_BLOCK_SIZE;
        const int result =
            bgzf_compress((char *)t->blocks->bytes.data + block * size, &size, t->bytes + at,
                          NVB_MIN(t->size - at, BGZF_BLOCK_SIZE), t->level);
        t->blocks->offsets[block] = result == 0 ? size : 0;
    }
}

static nvb_status make_on_host(nvb_stream *stream, const task *t, unsigned threads,
                               nvb_error *err) {
    nvb_blocks *blocks = t->blocks;
    NVB_TRY(make_room(stream, blocks, blocks->count * BGZF_MAX_BLOCK_SIZE, err));
    nvb_parallel_for(threads, blocks->count, compress_into_slots, t);
    char *bytes = blocks->bytes.data;
    for (uint64_t block = 0; block < blocks->count; block++) {
        const size_t size = blocks->offsets[block];
        if (size == 0) return nvb_out_of_memory(err);
        memmove(bytes + blocks->size, bytes + block * BGZF_MAX_BLOCK_SIZE, size);
        blocks->offsets[block] = blocks->size;
        blocks->size += size;
    }
    return NVB_OK;
}

static nvb_status append_from_device(nvb_stream *stream, const task *t, uint64_t first,
                                     uint64_t count, nvb_error *err) {
    nvb_blocks *blocks = t->blocks;
    const size_t at = first * BGZF_BLOCK_SIZE;
    const size_t size = NVB_MIN(t->size - at, count * BGZF_BLOCK_SIZE);
    const nvb_bgzf_blocks made = nvb_bgzf_compress(
        stream, t->is_on_device ? t->bytes + at : nvb_share(stream, t->bytes + at, size), size);
    NVB_TRY(nvb_stream_finish(stream, err));
    NVB_TRY(make_room(stream, blocks, made.size, err));
    nvb_copy(stream, blocks->offsets + first, made.d_offsets, made.blocks * sizeof(uint64_t));
    nvb_copy(stream, (char *)blocks->bytes.data + blocks->size, made.d_bytes, made.size);
    NVB_TRY(nvb_stream_finish(stream, err));
    for (uint64_t i = 0; i < made.blocks; i++) blocks->offsets[first + i] += blocks->size;
    blocks->size += made.size;
    return NVB_OK;
}

/* What does not fit in the stream's scratch memory is halved. */
static nvb_status make_on_device(nvb_stream *stream, const task *t, nvb_error *err) {
    for (uint64_t done = 0, step = t->blocks->count; done < t->blocks->count;) {
        const nvb_scratch_level mark = nvb_scratch_mark(stream);
        const nvb_status status = append_from_device(stream, t, done, step, err);
        nvb_scratch_release(stream, mark);
        if (status == NVB_OK)
            done += step;
        else if (status != NVB_ERR_MEMORY || (step /= 2) == 0)
            return status;
    }
    return NVB_OK;
}

nvb_status nvb_blocks_make(nvb_stream *stream, int level, unsigned threads, const char *bytes,
                           size_t size, bool is_on_device, nvb_blocks *blocks, nvb_error *err) {
    const bool on_device = level == NVB_DEVICE_LEVEL;
    blocks->count = nvb_divide_up(size, BGZF_BLOCK_SIZE);
    blocks->size = 0;
    free(blocks->offsets);
    if (!(blocks->offsets = calloc(blocks->count + 1, sizeof *blocks->offsets)))
        return nvb_out_of_memory(err);
    const task t = {bytes, size, is_on_device, level, blocks};
    NVB_TRY(on_device ? make_on_device(stream, &t, err) : make_on_host(stream, &t, threads, err));
    blocks->offsets[blocks->count] = blocks->size;
    return NVB_OK;
}

void nvb_blocks_free(nvb_blocks *blocks) {
    nvb_buffer_free(&blocks->bytes);
    free(blocks->offsets);
    *blocks = (nvb_blocks){0};
}
