/* Writes an index's prefix table and overflow table as the rows of the suffix array go by. */
#pragma once
#include "nvbio/index/build.h"
#include "nvbio/index/build_kernels.h"
#include "nvbio/index/writer.h"

enum { NVB_PREFIXES_AT_ONCE = 1 << 16 };

typedef struct {
    nvb_section section;
    uint32_t length;
    uint64_t next, first_row; /* The first prefix not yet found, and where the one before starts. */

    /* Suffixes shorter than a prefix, by the prefix they have when padded with Ts, rising. */
    uint64_t shorts[NVB_LONGEST_PREFIX];
    uint32_t short_count, shorts_passed, shorts_placed;

    uint64_t overflow[2 * NVB_LONGEST_PREFIX];
    uint32_t overflow_count;
    uint64_t found[NVB_PREFIXES_AT_ONCE];
} nvb_prefix_writer;

/* `writer` must be all zeros but for its section. `text` is on the host, and is not reversed. */
void nvb_prefixes_start(nvb_prefix_writer *writer, uint32_t length, nvb_dna_view text,
                        bool reverse);

/* Takes the rows in order. After the last, both tables are in the section. */
void nvb_prefixes_add(nvb_prefix_writer *writer, nvb_stream *stream, nvb_row_piece piece);
