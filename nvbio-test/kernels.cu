#include "nvbio-test/align/banded_kernels.h"
#include "nvbio-test/fmindex/search_kernels.h"
#include "nvbio-test/strings/naive_genome_kernels.h"
#include "nvbio-test/strings/string_set_kernels.h"
