#pragma once
#include <htslib/sam.h>

#include "nvbio/file/pending_file.h"
#include "nvbio/output/writer.h"

/* Gives the absolute path beside which the FASTA file's .fai lies: that of a link, or else of its
 * target. If neither has one, it is made beside `given`. */
NVB_NODISCARD nvb_status nvb_index_reference(const char *given, char path[PATH_MAX],
                                             nvb_error *err);

/* Fails unless the FASTA file has each of the header's contigs with the bases that setup->index
 * has, and gives each its M5 checksum. */
NVB_NODISCARD nvb_status nvb_check_reference(const char *path, const nvb_writer_setup *setup,
                                             sam_hdr_t *header, nvb_error *err);
