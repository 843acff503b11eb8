#include "nvbio/base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/cgroup.h"
#include "nvbio/base/error.h"

static uint64_t left_under(int resource, const char *key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
    const uint64_t used = nvb_read_keyed("/proc/self", "status", key, 0) << 10;
    return limit.rlim_cur - NVB_MIN(used, limit.rlim_cur);
}

uint64_t nvb_free_address_space(void) {
    const uint64_t all = left_under(RLIMIT_AS, "VmSize:"),
                   data = left_under(RLIMIT_DATA, "VmData:");
    return NVB_MIN(all, data);
}

uint64_t nvb_available_memory(void) {
    enum { IO_BUFFERS = 256 << 20, SHARE_FOR_STACKS = 16, LARGEST_SHARE_LEFT = 4 };
    const uint64_t unused = nvb_read_keyed("/proc", "meminfo", "MemAvailable:", UINT64_MAX) << 10;
    const uint64_t in_group = nvb_cgroup_free_memory(""), addresses = nvb_free_address_space();
    const uint64_t bytes = NVB_MIN(unused, NVB_MIN(in_group, addresses));
    return bytes - NVB_MIN(bytes / LARGEST_SHARE_LEFT, IO_BUFFERS + bytes / SHARE_FOR_STACKS);
}

nvb_status nvb_check_room(const char *kind, uint64_t needed, uint64_t limit, nvb_error *err) {
    if (needed <= limit) return NVB_OK;
    return nvb_fail(err, NVB_ERR_MEMORY,
                    "too little %s: this job needs %" PRIu64 "M, and may use %" PRIu64 "M", kind,
                    nvb_divide_up(needed, 1 << 20), limit >> 20);
}

void *nvb_aligned_alloc(size_t bytes) {
    enum { PAGE = 4096 };
    const bool large = bytes >= NVB_HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory,
                       large           ? NVB_HUGE_PAGE
                       : bytes >= PAGE ? PAGE
                                       : 256,
                       bytes ? bytes : 1) != 0)
        return NULL;
    if (large) madvise(memory, bytes, MADV_HUGEPAGE); /* Only a hint, so it may fail. */
    return memory;
}

bool nvb_parse_size(const char *text, uint64_t *bytes) {
    static const char units[] = "KMGT";
    char *end = NULL;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        end++;
    }
    const bool ends_well = *end == '\0' || !strcasecmp(end, "B") || !strcasecmp(end, "iB");
    if (!isdigit((unsigned char)text[0]) || !ends_well || size < 1 || size > 1e18) return false;
    *bytes = (uint64_t)size;
    return true;
}
