#include "nvbio/strings/genome_kernels.h"
#include "nvbio/strings/string_set_kernels.h"
