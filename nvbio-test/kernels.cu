#include "nvbio-test/alignment_kernels.h"
#include "nvbio-test/fm_index_kernels.h"
#include "nvbio-test/naive_genome_kernels.h"
#include "nvbio-test/string_set_kernels.h"
