#include "nvbio/gzip/bgzf_kernels.h"
