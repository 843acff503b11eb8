#include "nvbio-test/small_parts_kernels.h"
