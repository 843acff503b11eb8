#include "nvbio/toolkit/bloom_kernels.h"
#include "nvbio/toolkit/qgram_filter_kernels.h"
