#include "nvbio/base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/cgroup.h"
#include "nvbio/base/error.h"

uint64_t nvb_available_memory(void) {
    static const char key[] = "MemAvailable:";
    uint64_t bytes = nvb_cgroup_memory();
    FILE *info = fopen("/proc/meminfo", "r");
    if (!info) return bytes;
    for (char line[256]; fgets(line, sizeof line, info);) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        const uint64_t unused = strtoull(line + strlen(key), NULL, 10) << 10;
        bytes = NVB_MIN(bytes, unused);
    }
    fclose(info);
    return bytes;
}

nvb_status nvb_check_room(const char *kind, uint64_t needed, uint64_t limit, nvb_error *err) {
    if (needed <= limit) return NVB_OK;
    return nvb_fail(err, NVB_ERR_MEMORY,
                    "too little %s: this index needs %" PRIu64 "M, and may use %" PRIu64 "M", kind,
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
