#include "nvbio/base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"

#define NO_LIMIT UINT64_MAX

static FILE *open_in(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* A file's nth word. "max", -1 and a missing file are NO_LIMIT. */
static uint64_t read_number(const char *folder, const char *name, int nth) {
    FILE *file = open_in(folder, name);
    if (!file) return NO_LIMIT;
    char word[32] = "", *end = NULL;
    while (fscanf(file, "%31s", word) == 1 && nth-- > 0) continue;
    fclose(file);
    const uint64_t number = strtoull(word, &end, 10);
    return end > word ? number : NO_LIMIT;
}

uint64_t nvb_read_keyed(const char *folder, const char *name, const char *key, uint64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (!file) return otherwise;
    uint64_t number = otherwise;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0) number = strtoull(line + strlen(key), NULL, 10);
    fclose(file);
    return number;
}

/* Past memory.high a process is not killed, but all but stopped. */
static uint64_t free_memory_in(const char *folder, bool is_v1) {
    const uint64_t hard = read_number(folder, is_v1 ? "memory.limit_in_bytes" : "memory.max", 0);
    const uint64_t high = read_number(folder, "memory.high", 0), limit = NVB_MIN(hard, high);
    if (limit == NO_LIMIT) return limit;
    const uint64_t used =
        read_number(folder, is_v1 ? "memory.usage_in_bytes" : "memory.current", 0);
    const uint64_t cached =
        nvb_read_keyed(folder, "memory.stat", is_v1 ? "total_active_file " : "active_file ", 0) +
        nvb_read_keyed(folder, "memory.stat", is_v1 ? "total_inactive_file " : "inactive_file ", 0);
    const uint64_t held = used == NO_LIMIT ? 0 : used - NVB_MIN(cached, used);
    return limit - NVB_MIN(held, limit);
}

static uint64_t cores_in(const char *folder, bool is_v1) {
    const uint64_t quota = read_number(folder, is_v1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
    const uint64_t period = read_number(folder, is_v1 ? "cpu.cfs_period_us" : "cpu.max", !is_v1);
    return quota == NO_LIMIT || period - 1 >= NO_LIMIT - 1 ? NO_LIMIT
                                                           : nvb_divide_up(quota, period);
}

static bool lists(char *names, const char *wanted) {
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, wanted) == 0) return true;
    return false;
}

/* A line is NUMBER:CONTROLLERS:GROUP, with no controllers in version 2. A container may see its own
 * group at the top of the tree, where the walk ends. */
static uint64_t tightest(const char *root, const char *controller,
                         uint64_t (*limit_in)(const char *folder, bool is_v1)) {
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) return NO_LIMIT;
    uint64_t min = NO_LIMIT;
    for (char line[PATH_MAX], folder[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        const bool is_v1 = group && *controllers;
        if (!group || (is_v1 && !lists(controllers, controller))) continue;
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, is_v1 ? controller : "",
                     group);
            const uint64_t limit = limit_in(folder, is_v1);
            min = NVB_MIN(min, limit);
        }
    }
    fclose(groups);
    return min;
}

uint64_t nvb_cgroup_cores(const char *root) { return tightest(root, "cpu", cores_in); }

uint64_t nvb_cgroup_free_memory(const char *root) {
    return tightest(root, "memory", free_memory_in);
}
