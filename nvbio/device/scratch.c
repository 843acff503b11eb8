/* A stream's scratch memory: a stack of blocks, kept for reuse since allocating on a GPU stalls
 * every stream. */
#include <stdlib.h>

#include "nvbio/base/bits.h"
#include "nvbio/device/backend.h"

enum { ALIGNMENT = 256, HOST_BLOCK = 4 << 20, GPU_BLOCK = 256 << 20 };
enum { BLOCKS_PER_BUDGET = 128, BLOCKS_PER_LIMIT = 8 };

struct nvb_scratch_block {
    nvb_buffer memory;
    size_t used;
    uint64_t below; /* The bytes of the blocks under it. */
    nvb_scratch_block *next;
};

static void free_blocks(nvb_stream *stream, nvb_scratch_block **list) {
    while (*list) {
        nvb_scratch_block *block = *list;
        *list = block->next;
        stream->scratch_bytes -= block->memory.bytes;
        nvb_buffer_free(&block->memory);
        free(block);
    }
}

/* Unlinks the smallest spare block that holds `bytes`. */
static nvb_scratch_block *reuse_block(nvb_stream *stream, size_t bytes) {
    nvb_scratch_block **best = NULL;
    for (nvb_scratch_block **link = &stream->spare_blocks; *link; link = &(*link)->next) {
        const size_t size = (*link)->memory.bytes;
        if (size >= bytes && (!best || size < (*best)->memory.bytes)) best = link;
    }
    if (!best) return NULL;
    nvb_scratch_block *block = *best;
    *best = block->next;
    return block;
}

static bool has_room(nvb_stream *stream, size_t bytes) {
    if (bytes > nvb_scratch_room(stream))
        nvb_stream_fail(
            stream, NVB_ERR_MEMORY,
            "out of memory on %s: one thread needs more than its share of %.1fM; allow more",
            stream->device->name, (double)stream->scratch_limit / (1 << 20));
    return nvb_stream_ok(stream);
}

void *nvb_reserve(nvb_stream *stream, size_t bytes, nvb_buffer *buffer) {
    enum { SPARE_BYTES = 4 << 10 };
    if (!buffer->data || buffer->bytes < bytes || stream->guarded) {
        nvb_stream_wait(stream);
        nvb_buffer_free(buffer);
        if (bytes > nvb_scratch_room(stream)) nvb_scratch_trim(stream);
        if (has_room(stream, bytes))
            nvb_stream_alloc(stream, stream->guarded ? bytes : bytes + bytes / 4 + SPARE_BYTES,
                             buffer);
    }
    return nvb_stream_ok(stream) ? buffer->data : NULL;
}

static nvb_scratch_block *new_block(nvb_stream *stream, size_t bytes) {
    nvb_scratch_trim(stream); /* They are all too small, and would pile up over a long run. */
    if (!has_room(stream, bytes)) return NULL;
    const uint64_t room = nvb_scratch_room(stream);
    if (!stream->guarded) {
        const size_t usual = nvb_stream_on_gpu(stream) ? GPU_BLOCK : HOST_BLOCK;
        const size_t affordable = NVB_MIN(stream->device->budget / BLOCKS_PER_BUDGET,
                                          stream->scratch_limit / BLOCKS_PER_LIMIT);
        const size_t min = NVB_MIN(usual, affordable);
        const size_t roomy = NVB_MAX(min, bytes + bytes / 8); /* The next batch may need more. */
        if (roomy <= NVB_MIN(room, nvb_device_unspent(stream->device))) bytes = roomy;
    }
    nvb_scratch_block *block = nvb_host_alloc(stream, sizeof *block);
    if (block && nvb_stream_alloc(stream, bytes, &block->memory)) {
        stream->scratch_bytes += bytes;
        return block;
    }
    free(block);
    return NULL;
}

void *nvb_scratch(nvb_stream *stream, size_t bytes) {
    if (!nvb_stream_ok(stream)) return NULL;
    nvb_scratch_block *block = stream->blocks;
    if (!block || stream->guarded || block->used + bytes > block->memory.bytes) {
        block = stream->guarded ? NULL : reuse_block(stream, bytes);
        if (!block && !(block = new_block(stream, bytes))) return NULL;
        block->used = 0;
        block->next = stream->blocks;
        block->below = block->next ? block->next->below + block->next->memory.bytes : 0;
        stream->blocks = block;
        stream->was_nearly_full |= block->below + bytes > stream->scratch_limit / 3 * 2;
    }
    void *piece = (char *)block->memory.data + block->used;
    block->used += nvb_round_up(bytes, ALIGNMENT);
    return piece;
}

void *nvb_next_scratch(const nvb_stream *stream, size_t *room) {
    const nvb_scratch_block *block = stream->blocks;
    const bool has_some = block && !stream->guarded && block->used < block->memory.bytes;
    *room = has_some ? block->memory.bytes - block->used : 0;
    return has_some ? (char *)block->memory.data + block->used : NULL;
}

void *nvb_zeroed_scratch(nvb_stream *stream, size_t bytes) {
    void *d_memory = nvb_scratch(stream, bytes);
    nvb_fill(stream, d_memory, 0, bytes);
    return d_memory;
}

nvb_scratch_level nvb_scratch_mark(const nvb_stream *stream) {
    return (nvb_scratch_level){stream->blocks, stream->blocks ? stream->blocks->used : 0};
}

void nvb_scratch_release(nvb_stream *stream, nvb_scratch_level mark) {
    while (stream->blocks && stream->blocks != mark.block) {
        nvb_scratch_block *block = stream->blocks;
        stream->blocks = block->next;
        block->next = stream->spare_blocks;
        stream->spare_blocks = block;
    }
    if (stream->blocks) stream->blocks->used = mark.used;
}

void nvb_scratch_limit(nvb_stream *stream, uint64_t bytes) {
    stream->scratch_limit = NVB_MAX(bytes, stream->scratch_bytes);
}

uint64_t nvb_scratch_room(const nvb_stream *stream) {
    return stream->scratch_limit - stream->scratch_bytes;
}

bool nvb_scratch_was_nearly_full(nvb_stream *stream) {
    const bool was = stream->was_nearly_full;
    stream->was_nearly_full = false;
    return was;
}

void nvb_scratch_trim(nvb_stream *stream) {
    if (!stream->spare_blocks) return;
    nvb_stream_wait(stream);
    free_blocks(stream, &stream->spare_blocks);
}

void nvb_scratch_free(nvb_stream *stream) {
    free_blocks(stream, &stream->blocks);
    free_blocks(stream, &stream->spare_blocks);
}
