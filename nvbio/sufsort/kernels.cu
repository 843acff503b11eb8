#include "nvbio/sufsort/sample_kernels.h"
#include "nvbio/sufsort/spelling_kernels.h"
#include "nvbio/sufsort/sufsort_kernels.h"
