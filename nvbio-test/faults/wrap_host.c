/* Wraps what takes memory, threads or descriptors on the host, and the steps of a CPU's stream. */
#include <bzlib.h>
#include <errno.h>
#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/faidx.h>
#include <htslib/hfile.h>
#include <htslib/sam.h>
#include <lz4frame.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zstd.h>

#include "nvbio-test/faults/injector.h"
#include "nvbio/base/error.h"
#include "nvbio/device/kernel.h"
#include "nvbio/output/bigwig_frame.h"

#include <bwCommon.h> /* It needs the types from bigWig.h. */

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* Begins a wrapper, whose type the compiler checks against the function's. */
#define WRAP(name, type)                                                                           \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    type __wrap_##name

static int cause_of(fault_kind kind) {
    return kind == FAULT_THREAD ? EAGAIN : kind == FAULT_DESCRIPTOR ? EMFILE : ENOMEM;
}

#define FAILS(kind, name) (fault_strikes(kind, #name) && (errno = cause_of(kind)))

#define WRAP_CALL(name, kind, type, failure, parameters, arguments)                                \
    WRAP(name, type) parameters { return FAILS(kind, name) ? failure : __real_##name arguments; }

/* For a function whose result goes to free(). */
#define WRAP_ALLOCATOR(name, type, parameters, arguments)                                          \
    WRAP(name, type) parameters {                                                                  \
        type memory = FAILS(FAULT_MEMORY, name) ? NULL : __real_##name arguments;                  \
        FAULT_HOLD(memory, name);                                                                  \
        return memory;                                                                             \
    }

/* A block is dropped before it goes, as another thread may get its address at once. */
#define WRAP_REALLOCATOR(name, parameters, arguments)                                              \
    WRAP(name, void *) parameters {                                                                \
        if (FAILS(FAULT_MEMORY, name)) return NULL;                                                \
        fault_drop((uintptr_t)old);                                                                \
        void *memory = __real_##name arguments;                                                    \
        FAULT_HOLD(memory, name);                                                                  \
        return memory;                                                                             \
    }

/* What these libraries hand out is left to LeakSanitizer. */
#define WRAP_MAKER(name, type, parameters, arguments)                                              \
    WRAP_CALL(name, FAULT_MEMORY, type, NULL, parameters, arguments)

/* clang-format off */
WRAP_ALLOCATOR(malloc, void *, (size_t size), (size))
WRAP_ALLOCATOR(calloc, void *, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, void *, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, char *, (const char *text), (text))
WRAP_ALLOCATOR(strndup, char *, (const char *text, size_t max), (text, max))
WRAP_ALLOCATOR(faidx_fetch_seq64, char *,
               (const faidx_t *fasta, const char *name, hts_pos_t from, hts_pos_t to, hts_pos_t *n),
               (fasta, name, from, to, n))
WRAP_REALLOCATOR(realloc, (void *old, size_t size), (old, size))
WRAP_REALLOCATOR(reallocarray, (void *old, size_t count, size_t size), (old, count, size))

WRAP_MAKER(open_memstream, FILE *, (char **text, size_t *size), (text, size))
WRAP_MAKER(bam_init1, bam1_t *, (void), ())
WRAP_MAKER(bam_hdr_read, sam_hdr_t *, (BGZF *file), (file))
WRAP_MAKER(sam_hdr_parse, sam_hdr_t *, (size_t size, const char *text), (size, text))
WRAP_MAKER(hdopen, hFILE *, (int descriptor, const char *mode), (descriptor, mode))
WRAP_MAKER(hts_hopen, htsFile *, (hFILE *f, const char *name, const char *mode), (f, name, mode))
WRAP_MAKER(bgzf_hopen, BGZF *, (hFILE *file, const char *mode), (file, mode))
WRAP_MAKER(hts_idx_init, hts_idx_t *, (int n, int format, uint64_t offset, int shift, int levels),
           (n, format, offset, shift, levels))
WRAP_MAKER(hts_md5_init, hts_md5_context *, (void), ())
WRAP_MAKER(fai_load, faidx_t *, (const char *path), (path))
WRAP_MAKER(fai_load3, faidx_t *, (const char *path, const char *fai, const char *gzi, int flags),
           (path, fai, gzi, flags))
WRAP_MAKER(ZSTD_createCCtx, ZSTD_CCtx *, (void), ())
WRAP_MAKER(ZSTD_createDCtx, ZSTD_DCtx *, (void), ())
WRAP_CALL(LZ4F_createDecompressionContext, FAULT_MEMORY, size_t, (size_t)-1,
          (LZ4F_dctx **out, unsigned version), (out, version))
WRAP_CALL(BZ2_bzDecompressInit, FAULT_MEMORY, int, BZ_MEM_ERROR,
          (bz_stream *stream, int verbosity, int small), (stream, verbosity, small))
WRAP_CALL(BZ2_bzBuffToBuffCompress, FAULT_MEMORY, int, BZ_MEM_ERROR,
          (char *to, unsigned *room, char *from, unsigned size, int level, int verbosity, int work),
          (to, room, from, size, level, verbosity, work))
WRAP_CALL(bgzf_compress, FAULT_MEMORY, int, -1,
          (void *to, size_t *room, const void *from, size_t size, int level),
          (to, room, from, size, level))

WRAP_CALL(fopen, FAULT_DESCRIPTOR, FILE *, NULL, (const char *path, const char *mode), (path, mode))
WRAP_CALL(dup, FAULT_DESCRIPTOR, int, -1, (int descriptor), (descriptor))
WRAP_CALL(eventfd, FAULT_DESCRIPTOR, int, -1, (unsigned count, int flags), (count, flags))
WRAP_CALL(socket, FAULT_DESCRIPTOR, int, -1, (int family, int type, int how), (family, type, how))
WRAP_CALL(mkostemp, FAULT_DESCRIPTOR, int, -1, (char *pattern, int flags), (pattern, flags))
WRAP_CALL(memfd_create, FAULT_MEMORY, int, -1, (const char *name, unsigned how), (name, how))
/* clang-format on */

WRAP(open, int)(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return FAILS(FAULT_DESCRIPTOR, open) ? -1 : __real_open(path, flags, mode);
}

WRAP(posix_memalign, int)(void **out, size_t alignment, size_t size) {
    if (FAILS(FAULT_MEMORY, posix_memalign)) return ENOMEM;
    const int cause = __real_posix_memalign(out, alignment, size);
    if (!cause) FAULT_HOLD(*out, posix_memalign);
    return cause;
}

WRAP(asprintf, int)(char **out, const char *format, ...) {
    *out = (char *)""; /* After a failure it is undefined, and may not be freed. */
    if (FAILS(FAULT_MEMORY, asprintf)) return -1;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(out, format, arguments);
    va_end(arguments);
    if (length >= 0) FAULT_HOLD(*out, asprintf);
    return length;
}

WRAP(free, void)(void *memory) {
    fault_drop((uintptr_t)memory);
    __real_free(memory);
}

/* libBigWig frees the leaves of an index that it is given. */
static void drop_leaf(const bwRTreeNode_t *n) {
    const void *parts[] = {n,          n->chrIdxStart, n->baseStart, n->chrIdxEnd,
                           n->baseEnd, n->dataOffset,  n->x.size};
    for (size_t i = 0; i < NVB_COUNT_OF(parts); i++) fault_drop((uintptr_t)parts[i]);
}

WRAP(bwDestroyIndexNode, void)(bwRTreeNode_t *node) {
    if (node) drop_leaf(node);
    __real_bwDestroyIndexNode(node);
}

WRAP(bwFinalize, int)(bigWigFile_t *file) {
    for (const bwLL *link = file->writeBuffer->firstIndexNode; link; link = link->next) {
        drop_leaf(link->node);
        fault_drop((uintptr_t)link);
    }
    return __real_bwFinalize(file);
}

WRAP(mmap, void *)(void *at, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (FAILS(FAULT_MEMORY, mmap)) return MAP_FAILED;
    void *memory = __real_mmap(at, size, protection, flags, descriptor, offset);
    if (memory != MAP_FAILED && !(flags & MAP_FIXED)) FAULT_HOLD(memory, mmap);
    return memory;
}

WRAP(munmap, int)(void *memory, size_t size) {
    fault_drop((uintptr_t)memory);
    return __real_munmap(memory, size);
}

WRAP(nvb_task_start, int)(nvb_task *task, void (*work)(void *), void *context) {
    if (fault_strikes(FAULT_THREAD, "nvb_task_start")) return EAGAIN;
    const int cause = __real_nvb_task_start(task, work, context);
    if (!cause) FAULT_HOLD(&task->next, nvb_task_start); /* Its own address may be a block's. */
    return cause;
}

WRAP(nvb_task_wait, void)(nvb_task *task) {
    fault_drop((uintptr_t)&task->next);
    __real_nvb_task_wait(task);
}

/* A device's memory, where it is asked for: scratch mostly comes from a block that is there. */
#define WRAP_ROOM(name, type, parameters, arguments)                                               \
    WRAP(name, type) parameters {                                                                  \
        if (nvb_stream_ok(stream) && fault_strikes(FAULT_DEVICE_MEMORY, #name))                    \
            nvb_stream_fail(stream, NVB_ERR_MEMORY, "the device is out of memory");                \
        return __real_##name arguments;                                                            \
    }

/* The CPU fails wherever a GPU can, so that the code above them is tested without one. */
#define WRAP_STEP(name, type, parameters, call)                                                    \
    WRAP(name, type) parameters {                                                                  \
        if (!nvb_stream_on_gpu(stream) && nvb_stream_ok(stream) &&                                 \
            fault_strikes(FAULT_DEVICE, #name))                                                    \
            nvb_stream_fail(stream, NVB_ERR_DEVICE, "the device failed");                          \
        call;                                                                                      \
    }

/* clang-format off */
WRAP_ROOM(nvb_scratch, void *, (nvb_stream *stream, size_t bytes), (stream, bytes))
WRAP_ROOM(nvb_stream_alloc, void *, (nvb_stream *stream, size_t bytes, nvb_buffer *out),
          (stream, bytes, out))
WRAP_ROOM(nvb_upload, const void *,
          (nvb_stream *stream, const void *from, size_t bytes, nvb_buffer *out),
          (stream, from, bytes, out))
WRAP_CALL(nvb_buffer_stage, FAULT_MEMORY, nvb_status, nvb_out_of_memory(err),
          (nvb_device *device, size_t bytes, size_t keep, nvb_buffer *buffer, nvb_error *err),
          (device, bytes, keep, buffer, err))

WRAP_STEP(nvb_dispatch, void,
          (nvb_stream *stream, nvb_range_fn *loop, nvb_launch_fn *launch, const void *args,
           uint64_t count),
          __real_nvb_dispatch(stream, loop, launch, args, count))
WRAP_STEP(nvb_copy, void, (nvb_stream *stream, void *to, const void *from, size_t bytes),
          __real_nvb_copy(stream, to, from, bytes))
WRAP_STEP(nvb_fetch, void, (nvb_stream *stream, void *to, const void *d_from, size_t bytes),
          __real_nvb_fetch(stream, to, d_from, bytes))
WRAP_STEP(nvb_fill, void, (nvb_stream *stream, void *d_to, uint8_t value, size_t bytes),
          __real_nvb_fill(stream, d_to, value, bytes))
WRAP_STEP(nvb_share, const void *, (nvb_stream *stream, const void *from, size_t bytes),
          from = __real_nvb_share(stream, from, bytes); return nvb_stream_ok(stream) ? from : NULL)
WRAP_STEP(nvb_stream_wait, void, (nvb_stream *stream), __real_nvb_stream_wait(stream))
WRAP_STEP(nvb_stream_finish, nvb_status, (nvb_stream *stream, nvb_error *err),
          return __real_nvb_stream_finish(stream, err))
/* clang-format on */

/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
