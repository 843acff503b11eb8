/* Reads Bowtie 2's index files (docs/index-format.md) in place. Parsing checks every size and
 * table that later code would index by; it does not read the BWT or the samples. */
#pragma once
#include <string.h>

#include "nvbio/base.h"
NVB_BEGIN_DECLS

typedef enum {
    NVB_BT2_1,
    NVB_BT2_2,
    NVB_BT2_3,
    NVB_BT2_4,
    NVB_BT2_REV_1,
    NVB_BT2_REV_2,
    NVB_BT2_FILES
} nvb_bt2_file;

enum { NVB_BT2_PATH_BYTES = 4096 };

/* One file's bytes, mapped from disk or built in memory. */
typedef struct {
    char path[NVB_BT2_PATH_BYTES];
    const uint8_t *bytes;
    size_t size;
    bool is_file;
} nvb_bt2_image;

/* A .1 or .rev.1 file. The pointers are into its image, at unaligned words of `word_bytes`. */
typedef struct {
    const char *path;
    uint32_t word_bytes, block_bytes, sample_shift, prefix_length;
    int32_t flags;
    uint64_t length, contigs, runs, blocks, marker_row, smaller[5];
    const uint8_t *contig_lengths, *run_table, *bwt, *prefix_table, *overflow_table;
    const char *names; /* Each ends in a newline. */
} nvb_bt2_header;

static inline uint64_t nvb_bt2_word(const uint8_t *words, uint32_t word_bytes, uint64_t i) {
    uint64_t word = 0;
    if (word_bytes == 4)
        memcpy(&word, words + 4 * i, 4);
    else
        memcpy(&word, words + 8 * i, 8);
    return word;
}

/* Fails only if the path would be too long. */
NVB_NODISCARD nvb_status nvb_bt2_path(const char *prefix, nvb_bt2_file file, bool large,
                                      char path[NVB_BT2_PATH_BYTES], nvb_error *err);

/* The length of PREFIX in a path such as PREFIX.1.bt2, or 0 if it names no file of an index. */
size_t nvb_bt2_prefix_length(const char *path);

/* Finds an index as Bowtie 2 does: at `name`, then under $BOWTIE2_INDEXES; small before large. */
NVB_NODISCARD nvb_status nvb_bt2_find(const char *name, char prefix[NVB_BT2_PATH_BYTES],
                                      bool *large, nvb_error *err);

NVB_NODISCARD nvb_status nvb_bt2_map(const char *prefix, nvb_bt2_file file, bool large,
                                     nvb_bt2_image *image, nvb_error *err);
void nvb_bt2_unmap(nvb_bt2_image *image); /* Accepts an image of all zeros. */

/* Takes a file's pages out of this process's memory. They come back if they are read again. */
void nvb_bt2_set_aside(const nvb_bt2_image *image, unsigned threads);

/* Has Linux read what an aligner needs of an index into its cache, until another thread sets
 * `*stops`. It is only a hint, so it tells of no failure. */
void nvb_bt2_read_ahead(const char *name, const bool *stops);

NVB_NODISCARD nvb_status nvb_bt2_parse_header(const nvb_bt2_image *image, bool large,
                                              nvb_bt2_header *header, nvb_error *err);

bool nvb_bt2_is_reversed(const nvb_bt2_header *header);

/* Checks a .2 or .rev.2 file against its header, and points at its samples. */
NVB_NODISCARD nvb_status nvb_bt2_parse_samples(const nvb_bt2_image *image,
                                               const nvb_bt2_header *header,
                                               const uint8_t **samples, nvb_error *err);

NVB_END_DECLS
