#include "nvbio/reads/fastq_regular.h"
