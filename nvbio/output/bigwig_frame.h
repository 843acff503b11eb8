/* All of a bigWig file but its sections: the header, the contigs, the summary and the indexes.
 * libBigWig writes them. Failures leave their cause in errno, or 0 there. */
#pragma once
#include "nvbio/index/load.h"
#include "nvbio/output/bigwig_sections.h"

#define NOCURL /* Or its header would need curl's. */
#include <bigWig.h>

enum { NVB_ZOOM_LEVELS = 10 };

/* Sums up a range of a contig. */
typedef struct {
    uint32_t contig, begin, end;
    uint64_t bases;
    double min, max, sum, sum_of_squares;
} nvb_depth_summary;

typedef struct {
    nvb_bigwig_sections sections;
    uint32_t shift; /* A record covers a bin of 2^shift bases. */
    nvb_depth_summary latest;
} nvb_zoom_level;

/* Begins an empty file, at whose end the data's sections are to go. Release *out with
 * nvb_frame_free, even on failure. */
bool nvb_frame_open(int descriptor, const nvb_index *index, bigWigFile_t **out);
void nvb_frame_free(bigWigFile_t *frame); /* Accepts NULL. */

/* Follows the data with its index, and with each level's sections and index. */
bool nvb_frame_finish(bigWigFile_t *frame, const nvb_bigwig_sections *data,
                      const nvb_zoom_level *levels, uint16_t level_count, nvb_depth_summary all);
