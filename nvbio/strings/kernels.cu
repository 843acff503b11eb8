#include "nvbio/strings/convert_kernels.h"
#include "nvbio/strings/genome_kernels.h"
#include "nvbio/strings/infix_kernels.h"
#include "nvbio/strings/string_set_kernels.h"
