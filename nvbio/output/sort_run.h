/* Sorted runs of items. They are held on the device while they fit, then in the host's
 * memory, and then in one temporary file, which has no name and so cannot be left behind. */
#pragma once
#include "nvbio/output/packed.h"

enum { NVB_SEGMENT_BYTES = 32 << 10 };

/* A stretch of a run, of about that size and of one kind. These stay on the host, so that any range
 * of keys can be found without reading the run. */
typedef struct {
    uint64_t first_key, last_key, offset;
    uint32_t bytes, count, bases;
    uint32_t crc; /* If it is in the file. */
} nvb_segment;

/* Start from all zeros. A run with neither kind of memory is in the file. */
typedef struct {
    nvb_segment *segments;
    size_t segment_count;
    nvb_buffer on_device;
    char *on_host;
} nvb_sort_run;

typedef struct {
    uint64_t device_room, host_room; /* What is left of each. */
    char *folder;
    int descriptor;
    uint64_t file_size;
    nvb_buffer staging;
} nvb_run_store;

/* Tries the folder at once. Call nvb_run_store_close afterwards, even on failure. */
NVB_NODISCARD nvb_status nvb_run_store_open(const char *folder, nvb_run_store *store,
                                            nvb_error *err);
void nvb_run_store_close(nvb_run_store *store); /* Accepts all zeros. */

/* Lists and sorts records that lie end to end. Ties keep their order. */
nvb_item_list nvb_sort_packed(nvb_stream *stream, uint32_t *d_words, const uint32_t *d_sizes,
                              uint64_t count);

/* Copies records into an empty run, or to the end of the latest one in the file. `is_whole` lets it
 * stay in memory. One thread at a time; failure is the stream's. */
void nvb_store_records(nvb_run_store *store, nvb_stream *stream, nvb_item_list records,
                       bool is_whole, nvb_sort_run *run);

/* Copies neighbouring segments of a run that is not on the device. Threads may call it at once. */
void nvb_read_segments(const nvb_run_store *store, nvb_stream *stream, const nvb_sort_run *run,
                       size_t begin, size_t end, char *to);

/* Gives its space in the file back too, where the file system can. */
void nvb_sort_run_free(const nvb_run_store *store, nvb_sort_run *run);
