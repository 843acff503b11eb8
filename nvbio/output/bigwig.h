/* Writes a bigWig file. libBigWig alone would deflate and zoom a million intervals a second, so it
 * is given sections and zoom levels that are made here. */
#pragma once
#include "nvbio/file/pending_file.h"
#include "nvbio/index/load.h"

typedef struct nvb_bigwig nvb_bigwig;

typedef struct {
    const char *folder;
    uint64_t bin_bases;
    unsigned threads;
} nvb_bigwig_options;

/* It works in temporary files in the folder, and copies them to `file` at the finish. Release *out
 * with nvb_bigwig_free, even on failure. */
NVB_NODISCARD nvb_status nvb_bigwig_open(const nvb_index *index, nvb_bigwig_options options,
                                         const nvb_pending_file *file, nvb_bigwig **out,
                                         nvb_error *err);
void nvb_bigwig_free(nvb_bigwig *bigwig); /* Accepts NULL. */

/* In order. Neighbours of equal value become one. The next two report a failure. */
void nvb_bigwig_add(nvb_bigwig *bigwig, uint32_t contig, uint64_t begin, uint64_t end,
                    double value);
NVB_NODISCARD nvb_status nvb_bigwig_check(const nvb_bigwig *bigwig, nvb_error *err);
NVB_NODISCARD nvb_status nvb_bigwig_finish(nvb_bigwig *bigwig, nvb_error *err);
