#include "nvbio/index/build_kernels.h"
#include "nvbio/index/verify_kernels.h"
