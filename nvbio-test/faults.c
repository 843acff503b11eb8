#include "nvbio-test/faults.h"

#include <dirent.h>
#include <errno.h>
#include <htslib/hts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "nvbio-test/faults/injector.h"
#include "nvbio-test/fixtures.h"
#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"

enum { BUDGET = 47 << 20 }; /* Mapping then takes two threads, on a GPU too. */

static void release_stream(void *stream) { nvb_stream_free(stream); }

trial *make_trial(test_run *t) {
    trial *run = TEST_ARRAY(t, trial, 1);
    *run = (trial){.t = t, .folder = test_path(t, "out")};
    CHECK(t, mkdir(run->folder, 0700) == 0);
    nvb_device *device = test_open_device(t, test_device_number(t), BUDGET);
    CHECK_OK(t, nvb_stream_create(device, 1, &run->stream, test_error(t)));
    test_defer(t, release_stream, run->stream);
    return run;
}

void note_bytes(trial *run, const void *bytes, size_t size) {
    run->digest = nvb_mix(run->digest + crc32_z(1, bytes, size));
}

void note_array(trial *run, const void *d_bytes, size_t size) {
    fault_pause();
    char *bytes = malloc(size + 1);
    if (bytes && nvb_stream_copy(run->stream, bytes, d_bytes, size, NULL) == NVB_OK)
        note_bytes(run, bytes, size);
    free(bytes);
    fault_resume();
}

void note_lists(trial *run, nvb_lists *lists) {
    note_array(run, lists->offsets.data, (lists->count + 1) * sizeof(uint64_t));
    note_array(run, lists->items.data, lists->items.bytes);
    nvb_lists_free(lists);
}

typedef struct {
    nvb_status status;
    nvb_error error;
    fault_report report;
    uint64_t digest, files, side_files, unspent;
    int descriptors;
    bool on_gpu, keeps_scratch, stream_is_spoilt;
} ending;

static uint64_t take_index(const char *path) {
    hts_idx_t *index = hts_idx_load2(path, path);
    uint64_t mapped = 0, unmapped = 0;
    if (index) hts_idx_get_stat(index, 0, &mapped, &unmapped);
    const uint64_t sum =
        index ? nvb_mix(mapped << 32 | unmapped) + hts_idx_get_n_no_coor(index) : 1;
    hts_idx_destroy(index);
    unlink(path);
    return sum;
}

/* Short memory may move the ends of blocks. So gzip and BAM count unzipped, and an index by what it
 * says of the records. */
static uint64_t take_file(const char *path) {
    static char bytes[1 << 16];
    if (strstr(path, ".bam.bai")) return take_index(path);
    uint64_t sum = crc32_z(1, (const Bytef *)path, strlen(path));
    gzFile file = gzopen(path, "rb");
    for (int size; (size = gzread(file, bytes, sizeof bytes)) > 0;)
        sum = crc32_z(sum, (const Bytef *)bytes, (size_t)size);
    const bool is_whole = gzclose(file) == Z_OK;
    unlink(path);
    return nvb_mix(sum + is_whole);
}

static bool is_dot(const char *name) { return name[strspn(name, ".")] == '\0'; }

/* Removes the files, and adds them to the digests. */
static void take_files(const trial *run, ending *e) {
    DIR *folder = opendir(run->folder);
    CHECK(run->t, folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (is_dot(entry->d_name)) continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", run->folder, entry->d_name);
        *(strstr(entry->d_name, "side") ? &e->side_files : &e->files) += take_file(path);
    }
    closedir(folder);
}

/* Not on a GPU, whose driver opens its own as it likes. */
static int count_descriptors(const trial *run) {
    if (nvb_stream_on_gpu(run->stream)) return 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(run->t, folder);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static ending attempt(trial *run, trial_work *work, fault_plan plan) {
    static fault_history history; /* Shared, so that no test repeats another's failures. */
    ending e = {.on_gpu = nvb_stream_on_gpu(run->stream)};
    run->digest = 0;
    fault_start(plan, &history, &e.report);
    e.status = work(run, &e.error);
    fault_mute();
    e.keeps_scratch = nvb_scratch_mark(run->stream).block != NULL;
    e.stream_is_spoilt = nvb_stream_finish(run->stream, NULL) != NVB_OK;
    nvb_scratch_release(run->stream, (nvb_scratch_level){0});
    nvb_scratch_trim(run->stream);
    fault_stop();
    take_files(run, &e);
    e.digest = run->digest;
    e.unspent = nvb_device_unspent(nvb_stream_device(run->stream));
    e.descriptors = count_descriptors(run);
    return e;
}

static bool names_the_cause(const ending *e) {
    const char *message = e->error.message;
    switch (e->report.kind) {
    case FAULT_MEMORY:
    case FAULT_DEVICE_MEMORY: return strstr(message, "memory");
    case FAULT_THREAD: return strstr(message, "thread");
    case FAULT_DESCRIPTOR: return strstr(message, strerror(EMFILE));
    case FAULT_DEVICE: /* A GPU's allocator does not tell why it failed. */
        return e->status == NVB_ERR_DEVICE || (e->on_gpu && strstr(message, "memory"));
    }
    return false;
}

/* NULL if there is none. */
static const char *flaw_of(const ending *e, const ending *clean) {
    if (*e->report.leak) return e->report.leak;
    if (e->unspent != clean->unspent) return "the device's budget is not given back";
    if (e->descriptors != clean->descriptors) return "a descriptor is left open";
    if (e->keeps_scratch) return "scratch memory is not released";
    if (e->stream_is_spoilt && !e->report.lasts) return "the stream's next call would fail";
    const bool has_side_files = e->side_files == clean->side_files;
    const bool is_right = e->digest == clean->digest && e->files == clean->files && has_side_files;
    if (e->status == NVB_OK) return is_right ? NULL : "the result is wrong";
    if (e->files || (e->side_files && !has_side_files)) return "files are left";
    if (strchr(e->error.message, '\n')) return "the message has several lines";
    return names_the_cause(e) ? NULL : "the message hides the cause";
}

void check_faults(trial *run, trial_work *work, const void *data) {
    /* A GPU is slow to allocate. What it shares with the CPU has had its turns there. */
    const fault_plan plan =
        fault_choose_plan((fault_plan){FAULT_ANY, 2, nvb_stream_on_gpu(run->stream) ? 1 : 2});
    run->data = data;
    nvb_scratch_trim(run->stream);
    ending clean = attempt(run, work, (fault_plan){0}), e;
    CHECK_THAT(run->t, clean.status == NVB_OK, "%s", clean.error.message);
    unsigned runs = 0, flaws = 0;
    nvb_error first;
    do {
        e = attempt(run, work, plan);
        runs++;
        const char *flaw = flaw_of(&e, &clean);
        if (!flaw) continue;
        nvb_error line;
        nvb_explain(&line, "%s ('%.400s') after %s", flaw, e.error.message,
                    e.report.kind ? e.report.failure : "no failure");
        if (flaws++ == 0)
            first = line;
        else
            fprintf(stderr, "%s\n", line.message);
        clean.unspent = e.unspent; /* Or every later run would be blamed. */
        clean.descriptors = e.descriptors;
    } while (e.report.kind);
    CHECK_THAT(run->t, flaws == 0, "%u of %u runs went wrong: %s", flaws, runs, first.message);
    CHECK_THAT(run->t, e.report.calls > 0, "the work makes no call that is wrapped");
}
