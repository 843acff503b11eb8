/* Limits that a container or a batch scheduler puts on this process, with control groups of either
 * version. Each is the tightest among the process's group and its ancestors, or UINT64_MAX for
 * none. `root` stands before /proc and /sys, and is empty except in tests. */
#pragma once
#include "nvbio/base.h"

uint64_t nvb_cgroup_cores(const char *root);

/* What is left under the limit. Cached files do not count as used, since the kernel drops them. */
uint64_t nvb_cgroup_free_memory(const char *root);

/* The number on the line that starts with `key`, in one of the kernel's files. */
uint64_t nvb_read_keyed(const char *folder, const char *name, const char *key, uint64_t otherwise);
