#include "nvbio/reads/fastq_regular.h"
#include "nvbio/reads/trim_kernels.h"
