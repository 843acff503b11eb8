/* Builds Bowtie 2's index files (docs/index-format.md), the same bytes on every device. */
#pragma once
#include "nvbio/device/device.h"
#include "nvbio/index/bt2.h"
#include "nvbio/index/fasta.h"

enum { NVB_SPARSEST_SAMPLES = 31, NVB_LONGEST_PREFIX = 16, NVB_LARGEST_BWT_BLOCK = 16 };

typedef struct {
    bool large;             /* Write .bt2l files even for a reference that would fit .bt2. */
    uint32_t sample_shift;  /* One row in 2^sample_shift is sampled. */
    uint32_t prefix_length; /* Bases that the prefix table covers. */
    uint32_t block_shift;   /* A block of the BWT has 2^block_shift bytes; 0 for the usual. */
    bool skip_bwt;          /* Leave out .1, .2, .rev.1 and .rev.2. */
    bool skip_text;         /* Leave out .3 and .4. */
    bool reverse_images;    /* Have nvb_index_build_images make .rev.1 and .rev.2 too. */
    unsigned threads;       /* 0 for every usable core. */
    /* Bytes of host memory, the reference's included; 0 for what is free. A GPU's memory is
     * bounded by its nvb_device. Too little of either is refused before any work is done. */
    uint64_t memory;
    const nvb_listener *listener;
} nvb_build_options;

/* What bowtie2-build does by default. */
nvb_build_options nvb_build_defaults(void);

/* Whether the index of this reference is a .bt2l one. */
bool nvb_index_is_large(const nvb_reference *reference, const nvb_build_options *options);

/* Writes PREFIX.1.bt2 and the rest. On failure, files that had those names are as they were. */
NVB_NODISCARD nvb_status nvb_index_build(const nvb_reference *reference,
                                         const nvb_build_options *options, nvb_device *device,
                                         const char *prefix, nvb_error *err);

/* Builds only what the aligner reads, and with no files: images[NVB_BT2_1], [NVB_BT2_2] and
 * [NVB_BT2_4]. The others, and all on failure, are zeros. Release each with nvb_bt2_unmap. */
NVB_NODISCARD nvb_status nvb_index_build_images(const nvb_reference *reference,
                                                const nvb_build_options *options,
                                                nvb_device *device,
                                                nvb_bt2_image images[NVB_BT2_FILES],
                                                nvb_error *err);
