#include "nvbio/output/sort_run.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/file/pending_file.h"
#include "nvbio/output/sort_kernels.h"
#include "nvbio/parallel/groups.h"

#define FILE_FAULT "the sort's temporary file in %s: %s"

nvb_status nvb_run_store_open(const char *folder, nvb_run_store *store, nvb_error *err) {
    *store = (nvb_run_store){.folder = strdup(folder), .descriptor = -1};
    return store->folder ? nvb_open_unnamed(folder, &store->descriptor, err)
                         : nvb_out_of_memory(err);
}

void nvb_run_store_close(nvb_run_store *store) {
    if (store->folder && store->descriptor >= 0) close(store->descriptor);
    free(store->folder);
    nvb_buffer_free(&store->staging);
}

nvb_item_list nvb_sort_packed(nvb_stream *stream, uint32_t *d_words, const uint32_t *d_sizes,
                              uint64_t count) {
    nvb_run_args args = {NVB_SCRATCH(stream, uint64_t, count),
                         NVB_SCRATCH(stream, const uint32_t *, count), count, .words = d_words};
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    args.offsets = nvb_scan(stream, d_sizes, count).offsets;
    nvb_list_packed_each(stream, &args, count);
    nvb_scratch_release(stream, mark);
    nvb_sort_keys(stream, args.keys, (uint64_t *)args.records, count, NVB_KEY_BITS);
    return (nvb_item_list){args.keys, args.records, count};
}

/* Another program may have taken what the device had free, so a refusal is no failure. */
static void find_memory(nvb_run_store *store, nvb_stream *stream, uint64_t bytes,
                        nvb_sort_run *run) {
    if (bytes <= store->device_room &&
        nvb_buffer_alloc(nvb_stream_device(stream), bytes, &run->on_device, NULL) == NVB_OK)
        store->device_room -= bytes;
    else if (bytes <= store->host_room && (run->on_host = nvb_aligned_alloc(bytes)))
        store->host_room -= bytes;
}

static void add_segments(nvb_stream *stream, nvb_run_args *args, uint64_t bytes,
                         nvb_sort_run *run) {
    const uint64_t count = nvb_divide_up(bytes, NVB_SEGMENT_BYTES) + NVB_ITEM_KINDS - 1;
    nvb_segment *all = reallocarray(run->segments, run->segment_count + count, sizeof *all);
    if (!all) {
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
        return;
    }
    run->segments = all;
    nvb_segment *added = all + run->segment_count;
    args->segments = NVB_SCRATCH(stream, nvb_segment, count);
    nvb_describe_segment_each(stream, args, count);
    nvb_stream_wait(stream); /* The driver would spin, before a copy to ordinary memory. */
    nvb_fetch(stream, added, args->segments, count * sizeof *added);
    for (const nvb_segment *s = added; s < added + count; s++)
        if (s->count) all[run->segment_count++] = *s;
}

static uint32_t crc_of(const char *bytes, const nvb_segment *segment) {
    return crc32_gzip_refl(0, (const unsigned char *)bytes, segment->bytes);
}

static void write_segments(nvb_run_store *store, nvb_stream *stream, const char *bytes,
                           nvb_segment *first, const nvb_segment *end) {
    size_t size = 0;
    for (nvb_segment *s = first; s < end; size += s++->bytes) {
        s->crc = crc_of(bytes + size, s);
        s->offset = store->file_size + size;
    }
    store->file_size += size;
    if (nvb_write_all(store->descriptor, bytes, size) != size)
        nvb_stream_fail(stream, NVB_ERR_IO, FILE_FAULT, store->folder, strerror(errno));
}

/* A few segments at a time, so that little memory is pinned. */
static void move_off_device(nvb_run_store *store, nvb_stream *stream, const char *d_bytes,
                            nvb_sort_run *run, size_t begin) {
    enum { SEGMENTS = 128 };
    for (size_t end; begin < run->segment_count; begin = end) {
        end = NVB_MIN(begin + SEGMENTS, run->segment_count);
        nvb_segment *first = &run->segments[begin], *last = &run->segments[end - 1];
        const size_t size = last->offset + last->bytes - first->offset;
        const char *bytes = d_bytes + first->offset;
        if (nvb_stream_on_gpu(stream)) {
            nvb_fetch(stream, nvb_stream_stage(stream, size, &store->staging), bytes, size);
            bytes = store->staging.data;
        }
        if (!nvb_stream_ok(stream)) return;
        if (run->on_host)
            memcpy(run->on_host + first->offset, bytes, size);
        else
            write_segments(store, stream, bytes, first, last + 1);
    }
}

void nvb_store_records(nvb_run_store *store, nvb_stream *stream, nvb_item_list records,
                       bool is_whole, nvb_sort_run *run) {
    nvb_run_args args = {records.d_keys, records.d_items, records.count,
                         .sizes = NVB_SCRATCH(stream, uint32_t, records.count)};
    nvb_size_packed_each(stream, &args, records.count);
    const nvb_groups layout = nvb_scan(stream, args.sizes, records.count);
    if (layout.total == 0) return;
    if (is_whole) find_memory(store, stream, layout.total + NVB_ITEM_SLACK, run);
    args.offsets = layout.offsets;
    args.words = run->on_device.data ? run->on_device.data : nvb_scratch(stream, layout.total);
    if (run->on_device.data) nvb_fill(stream, args.words + layout.total / 4, 0, NVB_ITEM_SLACK);
    nvb_move_packed_each(stream, &args, records.count);
    const size_t before = run->segment_count;
    add_segments(stream, &args, layout.total, run);
    if (!run->on_device.data) move_off_device(store, stream, (const char *)args.words, run, before);
}

void nvb_read_segments(const nvb_run_store *store, nvb_stream *stream, const nvb_sort_run *run,
                       size_t begin, size_t end, char *to) {
    const nvb_segment *first = &run->segments[begin], *last = &run->segments[end - 1];
    const size_t size = last->offset + last->bytes - first->offset;
    if (run->on_host) {
        memcpy(to, run->on_host + first->offset, size);
        return;
    }
    const ssize_t got = pread(store->descriptor, to, size, (off_t)first->offset);
    bool is_intact = got == (ssize_t)size; /* Kernels trust these bytes. */
    for (const nvb_segment *s = first; s <= last && is_intact; to += s++->bytes)
        is_intact = crc_of(to, s) == s->crc;
    if (!is_intact)
        nvb_stream_fail(stream, NVB_ERR_IO, FILE_FAULT, store->folder,
                        got < 0 ? strerror(errno) : "it is not what was written");
}

void nvb_sort_run_free(const nvb_run_store *store, nvb_sort_run *run) {
    if (run->segment_count && !run->on_host && !run->on_device.data) {
        const nvb_segment *first = run->segments, *last = first + run->segment_count - 1;
        fallocate(store->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)first->offset, (off_t)(last->offset + last->bytes - first->offset));
    }
    nvb_buffer_free(&run->on_device);
    free(run->on_host);
    free(run->segments);
    *run = (nvb_sort_run){0};
}
