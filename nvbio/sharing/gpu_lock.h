/* How the nvbio processes on one card keep out of each other's memory. A newcomer waits at the
 * card's *gate*, which admits one at a time, and takes only what the others have not been
 * *promised*. All of it is record locks, so a process that dies leaves nothing behind. */
#pragma once
#include "nvbio/base.h"

typedef struct {
    int descriptor; /* 0 for none: the process then neither waits nor sees others. */
    int64_t card, slot;
} nvb_tenancy;

typedef struct {
    unsigned waiting, running; /* Those with no promise yet, and the rest. */
    uint64_t promised;
} nvb_peers;

nvb_tenancy nvb_tenancy_begin(uint64_t card_key);
void nvb_tenancy_end(nvb_tenancy *tenancy);

bool nvb_tenancy_try_gate(const nvb_tenancy *tenancy);

/* A card that is left full stays so until this job ends, or fewer are running than now. */
void nvb_tenancy_leave_gate(const nvb_tenancy *tenancy, bool is_full);
bool nvb_tenancy_is_full(const nvb_tenancy *tenancy);

/* Says how much more memory this process may yet take. */
void nvb_tenancy_promise(const nvb_tenancy *tenancy, uint64_t bytes);

nvb_peers nvb_tenancy_peers(const nvb_tenancy *tenancy);
