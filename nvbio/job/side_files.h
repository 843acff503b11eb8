/* Files that get the reads themselves, picked by how they aligned. */
#pragma once
#include "nvbio/codec/compress.h"
#include "nvbio/job/reader.h"
#include "nvbio/mapper/alignment_batch.h"

typedef enum {
    NVB_SIDE_UNALIGNED, /* These two take single reads. */
    NVB_SIDE_ALIGNED,
    NVB_SIDE_NOT_CONCORDANT, /* The rest take mates, in a file each. */
    NVB_SIDE_CONCORDANT,
    NVB_SIDE_UNALIGNED_MATES,
    NVB_SIDE_UNALIGNED_PAIRS, /* Neither mate aligned, even by itself. */
    NVB_SIDE_KINDS
} nvb_side_kind;

typedef struct {
    const char *path; /* As the user gave it; NULL if the kind is not wanted. */
    nvb_compression compression;
} nvb_side_request;

static inline int nvb_side_mates(int kind) { return kind < NVB_SIDE_NOT_CONCORDANT ? 1 : 2; }

/* The name that Bowtie 2 would give the file, for the caller to free; NULL without memory. */
char *nvb_side_path(const char *given, nvb_side_kind kind, int mate);

typedef struct nvb_side_files nvb_side_files;

/* Opens the files of all NVB_SIDE_KINDS requests. Up to `threads` compress each thread's reads.
 * Reads that `are_trimmed` by --trim are written so, as FASTQ. */
NVB_NODISCARD nvb_status nvb_side_files_open(const nvb_side_request *requests, unsigned threads,
                                             bool are_trimmed, nvb_side_files **out,
                                             nvb_error *err);

/* One thread's reads on their way out, latest first. Start from all zeros. */
typedef struct {
    nvb_bytes *pieces[NVB_SIDE_KINDS][2];
} nvb_side_load;

/* Adds a mapped part of an input batch to the load. Threads may call it at once. */
NVB_NODISCARD nvb_status nvb_side_files_pack(const nvb_side_files *files, nvb_input_batch *input,
                                             const nvb_templates *part, const nvb_outcome *outcomes,
                                             nvb_side_load *load, nvb_error *err);

/* Empties the load into the files. One thread at a time, in the output's order. */
NVB_NODISCARD nvb_status nvb_side_files_send(nvb_side_files *files, nvb_side_load *load,
                                             nvb_error *err);
void nvb_side_load_free(nvb_side_load *load);

/* Finishes the files, and only then gives them their names. */
NVB_NODISCARD nvb_status nvb_side_files_publish(nvb_side_files *files, nvb_error *err);
void nvb_side_files_free(nvb_side_files *files); /* Accepts NULL. */
