#include "nvbio/codec/bgzf_kernels.h"
#include "nvbio/codec/inflate_decode.h"
#include "nvbio/codec/inflate_search.h"
#include "nvbio/codec/inflate_text.h"
