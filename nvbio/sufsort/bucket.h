#pragma once
#include "nvbio/sufsort/order.h"

/* Sorts fewer than 2^32 suffixes on this thread. `spare` has room for as many. */
void nvb_sort_bucket(const nvb_suffix_order *order, nvb_suffix *suffixes, nvb_suffix *spare,
                     uint64_t count);
