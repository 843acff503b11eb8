/* CRAM through htslib, which is given descriptors and absolute paths only: it would take some names
 * for URLs. */
#pragma once
#include <htslib/sam.h>

#include "nvbio/file/pending_file.h"
#include "nvbio/output/writer.h"

typedef struct nvb_cram nvb_cram;

/* Writes the header. The path `index` may be NULL, and must last. Release *out with nvb_cram_free,
 * even on failure. */
NVB_NODISCARD nvb_status nvb_cram_open(const nvb_output_options *options,
                                       const nvb_writer_setup *setup, const nvb_pending_file *file,
                                       const char *index, nvb_cram **out, nvb_error *err);

/* Says that sorted records with so many bases will come. With no reference given, the index's is
 * embedded if they are enough to repay it, by way of a copy in `folder`. */
NVB_NODISCARD nvb_status nvb_cram_foresee(nvb_cram *cram, uint64_t bases, const char *folder,
                                          nvb_error *err);

/* These return 0, or the cause of failure as errno would give it. The records are BAM's. */
int nvb_cram_write(nvb_cram *cram, nvb_records records);
int nvb_cram_finish(nvb_cram *cram);

/* Unless it was finished, the output gets no end marker. Accepts NULL. */
void nvb_cram_free(nvb_cram *cram);

/* Gives the absolute path beside which the FASTA file's .fai lies: that of a link, or else of its
 * target. If neither has one, it is made beside `given`. */
NVB_NODISCARD nvb_status nvb_index_reference(const char *given, char path[PATH_MAX],
                                             nvb_error *err);

/* Fails unless the FASTA file has each of the header's contigs with the bases that setup->index
 * has, and gives each its M5 checksum. */
NVB_NODISCARD nvb_status nvb_check_reference(const char *path, const nvb_writer_setup *setup,
                                             sam_hdr_t *header, nvb_error *err);

/* An index's genome as a temporary file with a .fai, the only form in which htslib takes one. */
typedef struct {
    nvb_pending_file *bases, *fai;
} nvb_genome_copy;

/* The bases' name is an absolute path. Call nvb_genome_copy_free afterwards, even on failure. */
NVB_NODISCARD nvb_status nvb_genome_copy_make(const nvb_index *index, nvb_device *device,
                                              const char *folder, nvb_genome_copy *copy,
                                              nvb_error *err);
void nvb_genome_copy_free(nvb_genome_copy *copy); /* Accepts all zeros. */
