#pragma once
#include "nvbio/base.h"

/* As read(), on several threads. Returns 0, having taken nothing, if the read is small, the file is
 * not a regular one, or anything fails: a plain read() then does it, or finds the cause. */
size_t nvb_parallel_read(int descriptor, void *to, size_t bytes, unsigned threads);
