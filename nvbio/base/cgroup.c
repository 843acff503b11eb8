#include "nvbio/base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"

/* Reads "max", "LIMIT" or "QUOTA PERIOD". */
static uint64_t read_limit(const char *group, const char *name) {
    char path[PATH_MAX + 64], text[64], *rest = NULL;
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
    FILE *file = fopen(path, "r");
    if (!file) return UINT64_MAX;
    const uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, &rest, 10) : 0;
    fclose(file);
    if (limit == 0) return UINT64_MAX;
    const uint64_t period = strtoull(rest, NULL, 10);
    return period ? nvb_divide_up(limit, period) : limit;
}

static uint64_t tightest_limit(const char *name) {
    char line[PATH_MAX], group[PATH_MAX] = "";
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups) return UINT64_MAX;
    while (fgets(line, sizeof line, groups))
        if (strncmp(line, "0::", 3) == 0)
            snprintf(group, sizeof group, "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
    fclose(groups);

    uint64_t tightest = read_limit(group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        const uint64_t limit = read_limit(group, name);
        tightest = NVB_MIN(tightest, limit);
    }
    return tightest;
}

uint64_t nvb_cgroup_cores(void) { return tightest_limit("cpu.max"); }
uint64_t nvb_cgroup_memory(void) { return tightest_limit("memory.max"); }
