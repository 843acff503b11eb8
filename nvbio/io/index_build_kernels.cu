#include "nvbio/io/index_build_kernels.h"
