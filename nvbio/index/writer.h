/* Writes index files on a thread of its own, so that sorting need not wait for the disk. Failure
 * is the stream's. */
#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/file/pending_file.h"
#include "nvbio/index/bt2.h"

/* The files of an index that is being built. They bear other names until all are complete, so a
 * build that fails or is killed leaves the old index as it was. */
typedef struct {
    int descriptors[NVB_BT2_FILES]; /* -1 for a file that is not being built. */
    char paths[NVB_BT2_FILES][NVB_BT2_PATH_BYTES];
    nvb_pending_file *on_disk[NVB_BT2_FILES]; /* .1, which readers look for, is the first. */
} nvb_index_files;

/* `wanted` has bit f set for each nvb_bt2_file f. With a NULL prefix the files are in memory.
 * Call nvb_index_files_close afterwards, even on failure. */
NVB_NODISCARD nvb_status nvb_index_files_create(const char *prefix, bool large, unsigned wanted,
                                                nvb_index_files *files, nvb_error *err);

/* Removes the files unless they were published. */
void nvb_index_files_close(nvb_index_files *files);

typedef struct nvb_index_writer nvb_index_writer;

enum { NVB_WRITER_MIN_MEMORY = 2 << 20 };

/* Up to `memory` bytes wait to be written. Returns NULL on failure. */
nvb_index_writer *nvb_index_writer_start(nvb_stream *stream, const nvb_index_files *files,
                                         uint64_t memory);

/* Waits until everything is written, and releases the writer. */
void nvb_index_writer_finish(nvb_index_writer *writer);

/* A part of a file, written from start to end. Set the first four members and zero the rest. */
typedef struct {
    nvb_index_writer *writer;
    nvb_bt2_file file;
    uint32_t word_bytes;
    uint64_t offset;
    size_t pending_bytes;
    uint8_t pending[32 << 10];
} nvb_section;

/* These two gather small values: end with nvb_section_flush, or with either call after it. */
void nvb_section_integer(nvb_section *section, uint64_t value, uint32_t bytes);
void nvb_section_word(nvb_section *section, uint64_t value);
void nvb_section_flush(nvb_section *section);

/* Copies bytes from the stream's device. */
void nvb_section_copy(nvb_section *section, const void *d_from, size_t bytes);

/* Writes host bytes that stay as they are until the writer has finished. */
void nvb_section_lend(nvb_section *section, const void *from, size_t bytes);
