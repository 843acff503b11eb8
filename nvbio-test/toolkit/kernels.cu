#include "nvbio-test/toolkit/small_parts_kernels.h"
