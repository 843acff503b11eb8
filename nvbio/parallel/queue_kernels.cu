#include "nvbio/parallel/multipass_kernels.h"
