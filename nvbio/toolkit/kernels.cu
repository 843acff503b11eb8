#include "nvbio/toolkit/bloom_kernels.h"
#include "nvbio/toolkit/qgram_filter_kernels.h"
#include "nvbio/toolkit/sum_tree_kernels.h"
#include "nvbio/toolkit/wavelet_kernels.h"
