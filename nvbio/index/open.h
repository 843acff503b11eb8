/* An index for a name that the user gave: the prefix of index files, or else a FASTA file. */
#pragma once
#include "nvbio/index/load.h"

typedef struct {
    uint64_t expected_reads; /* Few reads do not repay expanding the index; 0 if unknown. */
    unsigned threads;        /* These two are for building, as in nvb_build_options. */
    uint64_t memory;
} nvb_open_options;

/* A FASTA file is indexed in memory, on the stream's device. Release *out with nvb_index_free. */
NVB_NODISCARD nvb_status nvb_index_open(const char *name, const nvb_open_options *options,
                                        nvb_stream *stream, nvb_index **out, nvb_error *err);
