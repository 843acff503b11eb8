#include "nvbio/index/build_kernels.h"
