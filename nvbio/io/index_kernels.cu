#include "nvbio/io/index_build_kernels.h"
#include "nvbio/io/index_verify_kernels.h"
