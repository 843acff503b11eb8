/* Files that get the reads themselves, picked by how they aligned. */
#pragma once
#include "nvbio/base.h"

typedef enum {
    NVB_SIDE_UNALIGNED, /* These two take single reads. */
    NVB_SIDE_ALIGNED,
    NVB_SIDE_NOT_CONCORDANT, /* The rest take mates, in a file each. */
    NVB_SIDE_CONCORDANT,
    NVB_SIDE_UNALIGNED_MATES,
    NVB_SIDE_UNALIGNED_PAIRS, /* Neither mate aligned, even by itself. */
    NVB_SIDE_KINDS
} nvb_side_kind;

typedef enum { NVB_PLAIN, NVB_GZIP, NVB_BZIP2, NVB_LZ4, NVB_ZSTD } nvb_compression;

typedef struct {
    const char *path; /* As the user gave it; NULL if the kind is not wanted. */
    nvb_compression compression;
} nvb_side_request;
