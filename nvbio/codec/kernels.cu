#include "nvbio/codec/bgzf_kernels.h"
