#include "nvbio/strings/convert_kernels.h"
#include "nvbio/strings/genome_kernels.h"
#include "nvbio/strings/infix_kernels.h"
#include "nvbio/strings/strands_kernels.h"
