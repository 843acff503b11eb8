#include "nvbio/sharing/admission.h"

#include <inttypes.h>
#include <unistd.h>

#include "nvbio/base/error.h"

/* With less than the first for its batches, a job does better to wait. */
static const uint64_t MIN_FOR_BATCHES = UINT64_C(256) << 20, ENOUGH_FOR_BATCHES = UINT64_C(3) << 30;

static uint64_t less(uint64_t bytes, uint64_t taken) { return bytes - NVB_MIN(bytes, taken); }

/* Sleeps a moment, unless patience has run out. */
static nvb_status wait_for_others(nvb_admission *a, nvb_error *err) {
    const double moment = 0.02, in_silence = 5;
    NVB_TRY(nvb_check_cancelled(a->request->listener, err));
    if (a->waited < in_silence && a->waited + moment >= in_silence)
        nvb_warn(a->request->listener, "other nvbio jobs have taken %s: waiting for one to end",
                 a->gpu->name);
    if (a->waited >= a->patience)
        return nvb_fail(
            err, NVB_ERR_DEVICE,
            "other nvbio jobs have had %s for %.0f s: name it in --device to wait longer",
            a->gpu->name, a->patience);
    usleep((useconds_t)(moment * 1e6));
    a->waited += moment;
    return NVB_OK;
}

nvb_status nvb_admission_queue(nvb_admission *a, nvb_error *err) {
    nvb_gpu_lock_begin(a->gpu);
    while (!nvb_gpu_lock_try_gate(a->gpu) || nvb_gpu_lock_is_full(a->gpu))
        NVB_TRY(wait_for_others(a, err));
    return NVB_OK;
}

/* Promises are read first, so that one which is being kept counts twice rather than not at all. */
static nvb_status measure_room(nvb_admission *a, nvb_peers *peers, nvb_error *err) {
    nvb_device *gpu = a->gpu;
    gpu->ran_short = false;
    const nvb_status status = gpu->backend->start(gpu, err);
    *peers = nvb_gpu_lock_peers(gpu);
    uint64_t unused = 0;
    NVB_TRY(status);
    NVB_TRY(gpu->backend->measure(gpu, &unused, err));
    a->room = gpu->spent + less(unused, peers->promised);
    nvb_debug("%s, %s: %" PRIu64 "M free, %" PRIu64 "M of it promised to %u jobs; %u more wait",
              gpu->name, gpu->details, unused >> 20, peers->promised >> 20, peers->running,
              peers->waiting);
    return NVB_OK;
}

/* Runs the preparation in a budget that is `held_back` short of `budget`. */
static nvb_status try_within(const nvb_admission *a, uint64_t budget, uint64_t held_back,
                             nvb_preparation preparation, unsigned nth, nvb_error *err) {
    nvb_device *gpu = a->gpu;
    gpu->ran_short = false;
    nvb_device_set_budget(gpu, NVB_MAX(less(budget, held_back), gpu->spent),
                          a->request->gpu_memory);
    const nvb_status status = preparation.run(preparation.context, nth, gpu, err);
    if (status == NVB_OK) nvb_device_set_budget(gpu, budget, a->request->gpu_memory);
    return status;
}

/* Whether more of the GPU's memory would have helped, and the user would allow it. */
static bool wants_room(const nvb_admission *a, nvb_status status) {
    return status == NVB_ERR_MEMORY && a->gpu->ran_short && a->gpu->limit != a->request->gpu_memory;
}

/* An equal share lets jobs that start together run together. If too little, it takes all. */
static nvb_status try_shares(nvb_admission *a, nvb_preparation preparation, unsigned nth,
                             unsigned later, nvb_peers peers, nvb_error *err) {
    const uint64_t spent = a->gpu->spent, allowances = (uint64_t)peers.waiting * NVB_GPU_ALLOWANCE;
    const unsigned sharers = 1 + peers.waiting + later;
    if (sharers > 1) {
        const uint64_t share = less(a->room - spent, allowances) / sharers;
        const nvb_status status =
            try_within(a, spent + share, MIN_FOR_BATCHES, preparation, nth, err);
        if (!wants_room(a, status)) return status;
    }
    return try_within(a, a->room, peers.running ? MIN_FOR_BATCHES : 0, preparation, nth, err);
}

/* A lack of free memory is the GPU's fault, so that "auto" goes on to the CPU. */
static nvb_status advise(const nvb_admission *a, nvb_status status, nvb_error *err) {
    if (status != NVB_ERR_MEMORY || !a->gpu->ran_short) return status;
    const nvb_error cause = *err;
    if (!wants_room(a, status))
        return nvb_fail(err, status, "%s; raise --gpu-memory", cause.message);
    return nvb_fail(err, NVB_ERR_DEVICE, "%s; stop other programs on GPU %d", cause.message,
                    a->gpu->which);
}

nvb_status nvb_admission_prepare(nvb_admission *a, nvb_preparation preparation, unsigned nth,
                                 unsigned later, nvb_error *err) {
    enum { LAST_TRIES = 6, LAST_PAUSE = 500000 }; /* A job's memory outlasts its locks a little. */
    for (int last_tries = 0;;) {
        nvb_peers peers;
        nvb_status status = measure_room(a, &peers, err);
        if (status == NVB_OK) {
            status = try_shares(a, preparation, nth, later, peers, err);
            if (!wants_room(a, status)) return advise(a, status, err);
        }
        if (!a->gpu->ran_short) return status; /* Waiting would not mend it. */
        nvb_debug("%s", err->message);
        if (peers.running == 0 && (a->waited == 0 || last_tries++ == LAST_TRIES))
            return advise(a, status, err);
        if (peers.running == 0) usleep(LAST_PAUSE);
        while (peers.running && nvb_gpu_lock_peers(a->gpu).running >= peers.running)
            NVB_TRY(wait_for_others(a, err));
    }
}

void nvb_admission_settle(const nvb_admission *a, uint64_t to_hold) {
    nvb_device *gpu = a->gpu;
    const uint64_t half = less(a->room, gpu->spent) / 2;
    const uint64_t batches = NVB_MIN(NVB_MAX(half, ENOUGH_FOR_BATCHES),
                                     to_hold ? NVB_MAX_BESIDE_SORT : NVB_MAX_FOR_BATCHES);
    const uint64_t wanted = to_hold == UINT64_MAX ? NVB_MAX(batches, half) : batches + to_hold;
    nvb_device_set_budget(gpu, NVB_MIN(gpu->budget, gpu->spent + wanted), a->request->gpu_memory);
    nvb_gpu_lock_promise(gpu);
    /* The next process must start the GPU before it can see what is free. */
    nvb_gpu_lock_leave_gate(gpu, less(a->room, gpu->budget) < NVB_GPU_ALLOWANCE);
}
