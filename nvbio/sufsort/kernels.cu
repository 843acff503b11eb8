#include "nvbio/sufsort/encoding_kernels.h"
#include "nvbio/sufsort/sample_kernels.h"
#include "nvbio/sufsort/sufsort_kernels.h"
