/* The mapper's steps once more, for lists so short that each gets one thread. */
#define NVB_FOR_SHORT_LISTS
#include "nvbio/mapper/collect.h"
#include "nvbio/mapper/gather.h"
#include "nvbio/mapper/pair.h"
#include "nvbio/mapper/parts.h"
#include "nvbio/mapper/rescue.h"
#include "nvbio/mapper/score.h"
