#pragma once
#include <htslib/sam.h>

#include "nvbio/io/alignment_writer.h"

/* Fails unless the FASTA file has each of the header's contigs with the bases that setup->index
 * has, and gives each its M5 checksum. Makes the file's .fai if there is none. */
NVB_NODISCARD nvb_status nvb_check_reference(const char *path, const nvb_writer_setup *setup,
                                             sam_hdr_t *header, nvb_error *err);
