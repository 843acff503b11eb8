/* Compresses text in pieces, which end to end make a valid file. */
#pragma once
#include "nvbio/base.h"

typedef enum { NVB_PLAIN, NVB_GZIP, NVB_BZIP2, NVB_LZ4, NVB_ZSTD } nvb_compression;

/* Bytes, and a link for lists of them. Release it with free(). */
typedef struct nvb_piece {
    struct nvb_piece *next;
    size_t size;
    char bytes[];
} nvb_piece;

nvb_piece *nvb_piece_alloc(size_t size); /* NULL if memory has run out. */

/* Takes a piece of under 2 GB, and returns one whole member or frame in its place. Returns NULL if
 * memory has run out, and for NULL. */
nvb_piece *nvb_compress(nvb_piece *text, nvb_compression compression);
