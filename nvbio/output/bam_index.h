/* The index of a sorted BAM file or of a fragments file, made as its blocks are written. htslib
 * holds it and saves it. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/file/pending_file.h"
#include "nvbio/output/bgzf_blocks.h"
#include "nvbio/output/writer.h"

/* Whether a contig is too long for a .bai. */
bool nvb_needs_csi(const sam_hdr_t *header);

/* `offset` is where the first record's block starts in the file. NULL if memory runs out. */
hts_idx_t *nvb_bam_index_create(const sam_hdr_t *header, bool is_csi, uint64_t offset);

/* The same for tabix. It lists only the contigs that it meets, so pass each entry through the
 * second function, in order. That returns false if memory runs out. */
hts_idx_t *nvb_tabix_create(const sam_hdr_t *header);
bool nvb_tabix_number(hts_idx_t *index, const sam_hdr_t *header, nvb_index_entry *entry);

/* In the file's order. The blocks were made of the records, and start at `offset`. */
bool nvb_bam_index_add(hts_idx_t *index, nvb_records records, const nvb_blocks *blocks,
                       uint64_t offset);

enum { NVB_INDEX_NAMES = 6, NVB_INDEX_NAME_BYTES = PATH_MAX + sizeof ".crai" };

/* One of the names under which readers look for a file's index. Not every kind fits every path. */
bool nvb_name_index(const char *path, int kind, char name[NVB_INDEX_NAME_BYTES]);

/* Removes what readers would take for the index of a BAM or CRAM file that is about to be replaced,
 * but for the one with the suffix `replaced`, which may be NULL. */
NVB_NODISCARD nvb_status nvb_remove_old_indexes(const nvb_pending_file *file, const char *replaced,
                                                nvb_error *err);
