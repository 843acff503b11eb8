#include "nvbio/fmindex/expand_kernels.h"
