#include "nvbio/output/format_kernels.h"
#include "nvbio/output/histograms.h"
#include "nvbio/output/table_kernels.h"
