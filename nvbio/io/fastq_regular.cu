#include "nvbio/io/fastq_regular.h"
