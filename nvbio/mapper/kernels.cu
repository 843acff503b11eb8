#define NVB_GPU_WARP_SIZE 8U /* Most reads have few candidates. */

#include "nvbio/mapper/collect.h"
#include "nvbio/mapper/gather.h"
#include "nvbio/mapper/long_gaps.h"
#include "nvbio/mapper/pack.h"
#include "nvbio/mapper/pair.h"
#include "nvbio/mapper/report.h"
#include "nvbio/mapper/rescue.h"
#include "nvbio/mapper/rounds.h"
#include "nvbio/mapper/score.h"
#include "nvbio/mapper/seed.h"
