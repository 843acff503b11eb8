/* Compresses text in pieces, which end to end make a valid file. */
#pragma once
#include "nvbio/base.h"

typedef enum { NVB_PLAIN, NVB_GZIP, NVB_BZIP2, NVB_LZ4, NVB_ZSTD, NVB_ZLIB } nvb_compression;

/* Bytes, and a link for lists of them. Release it with free(). */
typedef struct nvb_bytes {
    struct nvb_bytes *next;
    size_t size;
    char bytes[];
} nvb_bytes;

nvb_bytes *nvb_bytes_alloc(size_t size); /* NULL if memory has run out. */

/* Takes a piece of under 2 GB, and returns one whole member or frame in its place. Returns NULL if
 * memory has run out, and for NULL. */
nvb_bytes *nvb_compress(nvb_bytes *text, nvb_compression compression);
