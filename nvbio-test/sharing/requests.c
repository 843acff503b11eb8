/* How programs come by their devices. Pretend GPUs stand in for CUDA's, and threads for jobs. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvbio-test/test.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/sharing/request.h"

#define GIB (INT64_C(1) << 30)
enum { GPUS = 2, CONTEXT_BYTES = 500 << 20 };

static struct {
    atomic_int_fast64_t free_bytes[GPUS];
    atomic_int starts[GPUS], warnings, overdrafts;
    bool is_broken[GPUS], has_old_driver;
    int count;
} machine;

static nvb_status count_gpus(int *count, bool *is_present, nvb_error *err) {
    *count = machine.has_old_driver ? 0 : machine.count;
    if (is_present) *is_present = machine.count > 0;
    return *count ? NVB_OK : nvb_fail(err, NVB_ERR_DEVICE, "no GPU");
}

static nvb_status identify(nvb_device *gpu, nvb_error *err) {
    (void)err;
    snprintf(gpu->name, sizeof gpu->name, "pretend GPU %d", gpu->which);
    gpu->key = (uint64_t)getpid() * GPUS + (uint64_t)(GPUS - 1 - gpu->which);
    return NVB_OK;
}

static bool withdraw(int gpu, int64_t bytes) {
    if (atomic_fetch_sub(&machine.free_bytes[gpu], bytes) >= bytes) return true;
    machine.free_bytes[gpu] += bytes;
    machine.overdrafts++;
    return false;
}

static nvb_status start(nvb_device *gpu, nvb_error *err) {
    if (machine.is_broken[gpu->which]) return nvb_fail(err, NVB_ERR_DEVICE, "it is broken");
    if (*gpu->details) return NVB_OK;
    usleep(20000);
    gpu->ran_short = !withdraw(gpu->which, CONTEXT_BYTES);
    if (gpu->ran_short) return nvb_fail(err, NVB_ERR_DEVICE, "it is full");
    machine.starts[gpu->which]++;
    snprintf(gpu->details, sizeof gpu->details, "started");
    return NVB_OK;
}

static nvb_status measure(const nvb_device *gpu, uint64_t *bytes, nvb_error *err) {
    (void)err;
    const int64_t unused = machine.free_bytes[gpu->which];
    *bytes = (uint64_t)NVB_MAX(unused - NVB_GPU_RESERVE, 0);
    return NVB_OK;
}

static void *allocate(const nvb_device *gpu, size_t bytes, bool staging) {
    (void)staging;
    size_t *size = withdraw(gpu->which, (int64_t)bytes) ? malloc(sizeof *size) : NULL;
    if (size) *size = bytes;
    return size;
}

static void release(const nvb_device *gpu, void *memory, bool staging) {
    (void)staging;
    machine.free_bytes[gpu->which] += (int64_t) * (size_t *)memory;
    free(memory);
}

static const nvb_backend PRETEND = {count_gpus, identify,          start,
                                    measure,    .alloc = allocate, .release = release};

static void reset_machine(int count, int64_t bytes) {
    memset(&machine, 0, sizeof machine);
    machine.count = count;
    for (int gpu = 0; gpu < GPUS; gpu++) machine.free_bytes[gpu] = bytes;
}

static void count_warning(void *count, const char *message) {
    *(atomic_int *)count += *message != '\0';
}
static const nvb_listener LISTENER = {count_warning, .context = &machine.warnings};

/* Like an aligner, it takes three quarters of its budget for an index of 4 to 19 GiB. */
typedef struct {
    nvb_device_request request;
    nvb_device_set set;
    nvb_buffer indexes[NVB_MAX_DEVICES];
    nvb_error error;
} job;

static nvb_status load(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    if (!nvb_device_is_card(device)) return NVB_OK;
    const int64_t share = (int64_t)nvb_device_unspent(device) / 4 * 3;
    const size_t bytes = (size_t)NVB_MIN(NVB_MAX(share, 4 * GIB), 19 * GIB);
    NVB_TRY(nvb_device_check_room(device, bytes, err));
    return nvb_buffer_alloc(device, bytes, &((job *)context)->indexes[nth], err);
}

static nvb_status begin_job(job *j, const char *devices) {
    j->request.gpus = &PRETEND;
    j->request.listener = &LISTENER;
    NVB_TRY(nvb_device_parse(devices, NVB_MAX_DEVICES, &j->request, &j->error));
    return nvb_devices_open(&j->request, (nvb_preparation){load, j}, &j->set, &j->error);
}

static void end_job(void *context) {
    job *j = context;
    for (unsigned nth = 0; nth < j->set.count; nth++) nvb_buffer_free(&j->indexes[nth]);
    for (unsigned nth = 0; nth < j->set.count; nth++) {
        nvb_device *device = j->set.devices[nth];
        if (*device->details) machine.free_bytes[device->which] += CONTEXT_BYTES;
        *device->details = '\0';
    }
    nvb_devices_close(&j->set);
}

static job *new_job(test_run *t) {
    job *j = TEST_ARRAY(t, job, 1);
    test_defer(t, end_job, j);
    return j;
}

static int device_for(test_run *t, job *j, const char *devices) {
    CHECK_THAT(t, begin_job(j, devices) == NVB_OK, "%s", j->error.message);
    return j->set.devices[0]->which;
}

static void check_refused(test_run *t, job *j, const char *devices, const char *words) {
    CHECK(t, begin_job(j, devices) != NVB_OK);
    CHECK_THAT(t, strstr(j->error.message, words), "no '%s' in '%s'", words, j->error.message);
    end_job(j);
}

static void auto_passes_over_what_it_cannot_use(test_run *t) {
    static const struct {
        int count, broken, gib, device, warnings;
        bool has_old_driver;
    } cases[] = {{0, 0, 8, NVB_DEVICE_CPU, 0, false},
                 {1, 0, 8, NVB_DEVICE_CPU, 1, true},
                 {2, 0, 8, 0, 0, false},
                 {2, 1, 8, 1, 1, false},
                 {2, 2, 8, NVB_DEVICE_CPU, 2, false},
                 {1, 0, 3, NVB_DEVICE_CPU, 1, false}};
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) {
        reset_machine(cases[i].count, cases[i].gib * GIB);
        machine.has_old_driver = cases[i].has_old_driver;
        for (int gpu = 0; gpu < cases[i].broken; gpu++) machine.is_broken[gpu] = true;
        job *j = new_job(t);
        CHECK_EQUAL(t, device_for(t, j, "auto"), cases[i].device);
        CHECK_EQUAL(t, machine.warnings, cases[i].warnings);
        end_job(j);
    }
}

static void a_named_gpu_fails_with_a_remedy(test_run *t) {
    reset_machine(2, 3 * GIB);
    machine.is_broken[1] = true;
    check_refused(t, new_job(t), "0", "stop other programs on GPU 0");
    check_refused(t, new_job(t), "1", "broken");
    check_refused(t, new_job(t), "0,2", "name one from 0 to 1");
    machine.free_bytes[0] = 80 * GIB;
    check_refused(t, new_job(t), "all", "broken");
    job *j = new_job(t);
    j->request.gpu_memory = 2 * GIB;
    check_refused(t, j, "auto", "raise --gpu-memory");
    CHECK_EQUAL(t, machine.warnings, 0);
}

static void only_the_named_gpus_are_started(test_run *t) {
    reset_machine(2, 24 * GIB);
    job *j = new_job(t);
    CHECK_EQUAL(t, device_for(t, j, "1,1"), 1);
    CHECK(t, j->set.count == 2 && j->indexes[0].data && j->indexes[1].data);
    CHECK(t, machine.starts[0] == 0 && machine.starts[1] == 1);
    end_job(j);
    machine.free_bytes[1] = 8 * GIB;
    CHECK_EQUAL(t, device_for(t, j, "all"), 0);
    CHECK_EQUAL(t, j->set.devices[1]->which, 1);
    CHECK(t, j->indexes[0].bytes > 2 * j->indexes[1].bytes);
}

typedef struct {
    const char *devices[2];
    atomic_int begun, finished;
} crowd;

/* Its batches come late, and take all that it was promised. */
static void run_job(void *context) {
    crowd *c = context;
    job j = {0};
    nvb_buffer batches = {0};
    if (begin_job(&j, c->devices[c->begun++ % 2]) == NVB_OK) {
        usleep(60000);
        nvb_device *gpu = j.set.devices[0];
        c->finished += nvb_buffer_alloc(gpu, nvb_device_unspent(gpu), &batches, NULL) == NVB_OK;
    }
    nvb_buffer_free(&batches);
    end_job(&j);
}

static void jobs_that_start_together_all_finish(test_run *t) {
    static const int sizes[] = {6, 11, 24, 80};
    for (size_t i = 0; i < NVB_COUNT_OF(sizes); i++) {
        reset_machine(2, sizes[i] * GIB);
        crowd c = {.devices = {i % 2 ? "0,1" : "0", i % 2 ? "1,0" : "auto"}};
        nvb_run_threads(4, run_job, &c);
        CHECK_EQUAL(t, c.finished, 4);
        CHECK_EQUAL(t, machine.overdrafts, 0);
    }
}

static void a_job_claims_what_it_is_to_hold(test_run *t) {
    const uint64_t holds[] = {0, 10 * GIB, 100 * GIB, UINT64_MAX}, gib[] = {28, 26, 60, 30};
    for (size_t i = 0; i < NVB_COUNT_OF(holds); i++) {
        reset_machine(2, 80 * GIB);
        job j = {.request.to_hold = holds[i]};
        const nvb_status status = begin_job(&j, "0,1");
        const uint64_t first = nvb_device_unspent(j.set.devices[0]) / GIB,
                       second = nvb_device_unspent(j.set.devices[1]) / GIB;
        end_job(&j);
        CHECK_EQUAL(t, status, NVB_OK);
        CHECK_EQUAL(t, first, gib[i]);
        CHECK_EQUAL(t, second, 28);
    }
}

static void a_latecomer_runs_beside_or_gives_up(test_run *t) {
    for (int gib = 6; gib <= 80; gib += 74) {
        reset_machine(1, gib * GIB);
        job *first = new_job(t), *second = new_job(t);
        second->request.patience = 0.05;
        CHECK_EQUAL(t, device_for(t, first, "0"), 0);
        CHECK_EQUAL(t, device_for(t, second, "auto"), gib == 80 ? 0 : NVB_DEVICE_CPU);
        CHECK_EQUAL(t, machine.warnings, gib != 80);
        end_job(first);
        end_job(second);
    }
}

static void a_full_gpu_opens_when_any_job_ends(test_run *t) {
    reset_machine(1, 32 * GIB);
    job *large = new_job(t), *small = new_job(t), *late = new_job(t);
    late->request.patience = 0.05;
    CHECK_EQUAL(t, device_for(t, large, "0"), 0);
    CHECK_EQUAL(t, device_for(t, small, "0"), 0);
    CHECK_EQUAL(t, device_for(t, late, "auto"), NVB_DEVICE_CPU);
    CHECK_EQUAL(t, machine.starts[0], 2);
    end_job(late);
    end_job(large);
    CHECK_EQUAL(t, device_for(t, late, "auto"), 0);
}

static void a_broken_gpu_is_not_waited_for(test_run *t) {
    reset_machine(1, 80 * GIB);
    CHECK_EQUAL(t, device_for(t, new_job(t), "0"), 0);
    machine.is_broken[0] = true;
    check_refused(t, new_job(t), "0", "broken");
}

static void shared_memory_outlasts_its_maker(test_run *t) {
    enum { WORDS = 700000 };
    nvb_stream *stream = test_stream(t);
    nvb_device *here = nvb_stream_device(stream), *maker = NULL;
    uint32_t *words = TEST_ARRAY(t, uint32_t, WORDS);
    for (size_t i = 0; i < WORDS; i++) words[i] = (uint32_t)test_random(t, UINT32_MAX);
    nvb_buffer made, borrowed;
    CHECK_OK(t, nvb_device_open(here->which, 0, &maker, test_error(t)));
    CHECK_OK(t, nvb_device_share(maker, test_error(t)));
    CHECK_OK(t, nvb_buffer_alloc(maker, sizeof *words * WORDS, &made, test_error(t)));
    CHECK_OK(t, nvb_stream_copy(stream, made.data, words, made.bytes, test_error(t)));
    CHECK_OK(t, nvb_buffer_borrow(here, made.descriptor, made.bytes, &borrowed, test_error(t)));
    nvb_buffer_free(&made);
    CHECK_EQUAL(t, maker->spent, 0);
    nvb_device_close(maker);
    CHECK(t, memcmp(test_fetch(t, borrowed.data, borrowed.bytes), words, borrowed.bytes) == 0);
    nvb_buffer_free(&borrowed);
    if (nvb_stream_on_gpu(stream)) return; /* compute-sanitizer would call the refusal an error. */
    CHECK_REFUSED(t, nvb_buffer_borrow(here, -1, 1, &borrowed, test_error(t)), "refuses to map");
}

static const test_case CASES[] = {
    {"auto passes over what it cannot use", auto_passes_over_what_it_cannot_use, HOST_ONLY},
    {"a named GPU fails with a remedy", a_named_gpu_fails_with_a_remedy, HOST_ONLY},
    {"only the named GPUs are started", only_the_named_gpus_are_started, HOST_ONLY},
    {"jobs that start together all finish", jobs_that_start_together_all_finish, HOST_ONLY},
    {"a job claims what it is to hold", a_job_claims_what_it_is_to_hold, HOST_ONLY},
    {"a latecomer runs beside, or gives up", a_latecomer_runs_beside_or_gives_up, HOST_ONLY},
    {"a full GPU opens when any job ends", a_full_gpu_opens_when_any_job_ends, HOST_ONLY},
    {"a broken GPU is not waited for", a_broken_gpu_is_not_waited_for, HOST_ONLY},
    {"shared memory outlasts its maker", shared_memory_outlasts_its_maker, BOTH_BACK_ENDS},
};
TEST_SUITE(device_request_suite, "device", CASES);
