/* A reference and its FM-index, ready on a device. */
#pragma once
#include "nvbio/fmindex.h"
#include "nvbio/fmindex/fmindex.h"
#include "nvbio/fmindex/joins.h"

struct nvb_index {
    nvb_fm_index fm;
    nvb_genome genome;
    /* These two are all zeros unless they were asked for. The reversed text has only its ranks. */
    nvb_fm_index reverse;
    nvb_joins joins;
    /* On the host, for headers. A contig's end is its length, and its name stops at whitespace. */
    nvb_contig *contigs;
    char *names;
    uint64_t contig_count;
    nvb_error warning; /* Empty, or what indexing a FASTA file had to say. */
};
