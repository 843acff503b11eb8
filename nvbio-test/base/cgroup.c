/* Control groups, as trees of files like those that Slurm, Docker and systemd make. */
#include <string.h>
#include <sys/stat.h>

#include "nvbio-test/test.h"
#include "nvbio/base/cgroup.h"

static void put(test_run *t, const char *name, const char *text) {
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        mkdir(test_path(t, test_format(t, "%.*s", (int)(slash - name), name)), 0700);
    test_write_file(t, name, text, strlen(text));
}

static void reads_version_1(test_run *t) {
    const char *root = test_path(t, "");
    put(t, "proc/self/cgroup",
        "5:cpuset:/other\n4:memory:/job/step\n2:cpuacct,cpu:/docker/a\n0::/\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), UINT64_MAX);
    put(t, "sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put(t, "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n");
    put(t, "sys/fs/cgroup/memory/job/memory.usage_in_bytes", "5000\n");
    put(t, "sys/fs/cgroup/memory/job/memory.stat",
        "inactive_file 1\ntotal_shmem 700\ntotal_inactive_file 300\ntotal_active_file 20\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), 4320);

    put(t, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put(t, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK_EQUAL(t, nvb_cgroup_cores(root), UINT64_MAX);
    put(t, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "250000\n");
    CHECK_EQUAL(t, nvb_cgroup_cores(root), 3);
}

static void reads_version_2(test_run *t) {
    const char *root = test_path(t, "");
    put(t, "proc/self/cgroup", "0::/user/job\n");
    put(t, "sys/fs/cgroup/user/job/memory.max", "max\n");
    put(t, "sys/fs/cgroup/user/job/memory.current", "1000\n");
    put(t, "sys/fs/cgroup/user/job/cpu.max", "max 100000\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), UINT64_MAX);
    CHECK_EQUAL(t, nvb_cgroup_cores(root), UINT64_MAX);
    put(t, "sys/fs/cgroup/user/job/memory.high", "7000\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), 6000);
    put(t, "sys/fs/cgroup/user/memory.max", "9000\n");
    put(t, "sys/fs/cgroup/user/memory.current", "8000\n");
    put(t, "sys/fs/cgroup/user/memory.stat", "anon 5000\ninactive_file 2000\nactive_file 100\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), 3100);
    put(t, "sys/fs/cgroup/user/job/memory.current", "7001\n");
    CHECK_EQUAL(t, nvb_cgroup_free_memory(root), 0);
    put(t, "sys/fs/cgroup/user/cpu.max", "400000 100000\n");
    CHECK_EQUAL(t, nvb_cgroup_cores(root), 4);
}

static const test_case CASES[] = {
    {"reads control groups of version 1", reads_version_1, HOST_ONLY},
    {"reads control groups of version 2", reads_version_2, HOST_ONLY},
};
TEST_SUITE(limits_suite, "device", CASES);
