#include "nvbio/queue/multipass_kernels.h"
