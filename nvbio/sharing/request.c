#include "nvbio/sharing/request.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/sharing/admission.h"

nvb_status nvb_device_parse(const char *text, unsigned max, nvb_device_request *request,
                            nvb_error *err) {
    const bool is_cpu = strcmp(text, "cpu") == 0, is_all = max > 1 && strcmp(text, "all") == 0;
    request->count = is_cpu || is_all;
    request->which[0] = is_cpu ? NVB_DEVICE_CPU : is_all ? NVB_DEVICE_ALL : NVB_DEVICE_AUTO;
    request->needs_gpu = strcmp(text, "gpu") == 0;
    if (is_cpu || is_all || request->needs_gpu || strcmp(text, "auto") == 0) return NVB_OK;
    for (const char *at = text; isdigit((unsigned char)*at);) {
        char *end = NULL;
        const long gpu = strtol(at, &end, 10);
        if (gpu > INT_MAX || (*end && (*end != ',' || max == 1))) break;
        if (request->count == max)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "the limit is %u GPUs", max);
        request->which[request->count++] = (int)gpu;
        if (!*end) return NVB_OK;
        at = end + 1;
    }
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not auto, cpu, gpu%s", text,
                    max > 1 ? ", all, or GPUs' numbers between commas" : " or a GPU's number");
}

typedef struct {
    nvb_admission admission;
    nvb_status status;
    nvb_error error;
} applicant;

typedef struct {
    const nvb_device_request *request;
    const nvb_backend *gpus;
    nvb_preparation preparation;
    nvb_device_set *set;
    applicant *applicants; /* One for each distinct GPU. */
    unsigned applicant_count;
} opening;

static nvb_status add_gpu(opening *o, int which, double patience, nvb_error *err) {
    nvb_device *gpu = NULL;
    for (unsigned i = 0; i < o->set->count; i++)
        if (o->set->devices[i]->which == which) gpu = o->set->devices[i];
    if (!gpu) {
        NVB_TRY(nvb_device_identify(o->gpus, which, &gpu, err));
        unsigned at = o->applicant_count++;
        for (; at > 0 && o->applicants[at - 1].admission.gpu->key > gpu->key; at--)
            o->applicants[at] = o->applicants[at - 1];
        o->applicants[at] =
            (applicant){.admission = {.request = o->request, .gpu = gpu, .patience = patience}};
    }
    o->set->devices[o->set->count++] = gpu;
    return NVB_OK;
}

static nvb_status prepare_gpu(const opening *o, nvb_admission *admission, nvb_error *err) {
    unsigned later = 0;
    for (unsigned nth = 0; nth < o->set->count; nth++)
        later += o->set->devices[nth] == admission->gpu;
    for (unsigned nth = 0; nth < o->set->count; nth++)
        if (o->set->devices[nth] == admission->gpu)
            NVB_TRY(nvb_admission_prepare(admission, o->preparation, nth, --later, err));
    nvb_admission_settle(admission,
                         admission->gpu == o->set->devices[0] ? admission->request->to_hold : 0);
    return NVB_OK;
}

static void prepare_gpus(const void *context, uint64_t begin, uint64_t end) {
    const opening *o = context;
    for (applicant *a = o->applicants + begin; a < o->applicants + end; a++)
        a->status = prepare_gpu(o, &a->admission, &a->error);
}

/* Fails with NVB_ERR_DEVICE if the fault is a GPU's. */
static nvb_status open_gpus(opening *o, const int *which, unsigned count, double patience,
                            nvb_error *err) {
    o->applicant_count = 0;
    for (unsigned i = 0; i < count; i++) NVB_TRY(add_gpu(o, which[i], patience, err));
    for (unsigned i = 0; i < o->applicant_count; i++)
        NVB_TRY(nvb_admission_queue(&o->applicants[i].admission, err));
    nvb_parallel_for(o->applicant_count, o->applicant_count, prepare_gpus, o);
    for (const applicant *a = o->applicants; a < o->applicants + o->applicant_count; a++)
        if (a->status != NVB_OK) return nvb_fail(err, a->status, "%s", a->error.message);
    return NVB_OK;
}

static nvb_status open_all(opening *o, nvb_error *err) {
    int count = 0, which[NVB_MAX_DEVICES] = {0};
    NVB_TRY(o->gpus->count(&count, NULL, err));
    if (count > NVB_MAX_DEVICES)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "there are %d GPUs: name up to %d of them", count,
                        NVB_MAX_DEVICES);
    for (int i = 0; i < count; i++) which[i] = i;
    return open_gpus(o, which, (unsigned)count, INFINITY, err);
}

static nvb_status open_cpu(const opening *o, nvb_error *err) {
    nvb_device **cpu = &o->set->devices[0];
    NVB_TRY(nvb_device_open(NVB_DEVICE_CPU, o->request->memory, cpu, err));
    o->set->count = 1;
    nvb_error cause;
    const nvb_status status = o->preparation.run(o->preparation.context, 0, *cpu, &cause);
    if (status == NVB_OK) return NVB_OK;
    const char *remedy = status != NVB_ERR_MEMORY || !(*cpu)->ran_short ? ""
                         : (*cpu)->limit == o->request->memory
                             ? "; raise --memory"
                             : "; free some, or ask the scheduler for more";
    return nvb_fail(err, status, "%s%s", cause.message, remedy);
}

static void pass_over(const opening *o, const nvb_error *cause, const char *instead) {
    nvb_warn(o->request->listener, "%s. Using %s instead.", cause->message, instead);
}

/* Patience has a limit, since the job with the GPU may itself be waiting for this one's output. */
static nvb_status open_first_usable(opening *o, nvb_error *err) {
    const double patience = o->request->patience > 0 ? o->request->patience : 300;
    int count = 0;
    bool is_present = false;
    nvb_error cause;
    if (o->gpus->count(&count, &is_present, &cause) != NVB_OK) {
        if (o->request->needs_gpu) return nvb_fail(err, NVB_ERR_DEVICE, "%s", cause.message);
        nvb_debug("%s", cause.message);
        if (is_present) pass_over(o, &cause, "the CPU");
    }
    for (int which = 0; which < count; which++) {
        const bool is_last_hope = o->request->needs_gpu && which + 1 == count;
        const nvb_status status =
            open_gpus(o, &which, 1, is_last_hope ? INFINITY : patience, &cause);
        if (status == NVB_OK) return NVB_OK;
        if (status != NVB_ERR_DEVICE || is_last_hope)
            return nvb_fail(err, status, "%s", cause.message);
        nvb_devices_close(o->set);
        pass_over(o, &cause, which + 1 < count ? "the next GPU" : "the CPU");
    }
    return open_cpu(o, err);
}

nvb_status nvb_devices_open(const nvb_device_request *request, nvb_preparation preparation,
                            nvb_device_set *set, nvb_error *err) {
    applicant applicants[NVB_MAX_DEVICES];
    opening o = {request,     request->gpus ? request->gpus : nvb_cuda_backend(),
                 preparation, set,
                 applicants,  0};
    set->count = 0;
    if (request->count == 0) return open_first_usable(&o, err);
    if (request->which[0] == NVB_DEVICE_CPU) return open_cpu(&o, err);
    if (request->which[0] == NVB_DEVICE_ALL) return open_all(&o, err);
    return open_gpus(&o, request->which, request->count, INFINITY, err);
}

void nvb_devices_close(nvb_device_set *set) {
    while (set->count > 0) {
        nvb_device *device = set->devices[--set->count];
        for (unsigned i = 0; i < set->count; i++)
            if (set->devices[i] == device) device = NULL;
        if (device) nvb_gpu_lock_end(device);
        nvb_device_close(device);
    }
}
