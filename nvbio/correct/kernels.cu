#include "nvbio/correct/correct_kernels.h"
#include "nvbio/correct/spectrum_kernels.h"
