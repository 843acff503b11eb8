#include "nvbio/qgram/bloom_kernels.h"
#include "nvbio/qgram/filter_kernels.h"
