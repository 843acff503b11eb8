/* Limits that a container or a batch scheduler puts on this process (control groups, version 2).
 * Each is the tightest among the process's group and its ancestors, or UINT64_MAX for none. */
#pragma once
#include "nvbio/base.h"

uint64_t nvb_cgroup_cores(void);
uint64_t nvb_cgroup_memory(void);
