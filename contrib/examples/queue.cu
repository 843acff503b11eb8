/* A user's own kernel on each kind of work queue: how many steps of the Collatz map bring each
 * number up to 100,000 down to 1? It runs on a GPU if there is one, else on the CPU. */
#include <algorithm>
#include <cstdio>
#include <vector>

#include <nvbio/queue.cuh>

struct collatz {
    struct unit {
        uint64_t value;
        uint32_t start, steps;
    };
    uint32_t *d_steps;

    __host__ __device__ void load(uint64_t number, uint64_t /*slot*/, unit &fresh) const {
        fresh = {number + 1, static_cast<uint32_t>(number + 1), 0};
    }

    __host__ __device__ bool step(uint64_t /*slot*/, unit &walk) const {
        if (walk.value == 1) {
            d_steps[walk.start - 1] = walk.steps;
            return false;
        }
        walk.value = walk.value % 2 ? 3 * walk.value + 1 : walk.value / 2;
        walk.steps++;
        return true;
    }
};

static nvb_status run_kind(nvb_stream *stream, nvb_queue_kind kind, nvb_error *err) {
    const char *names[] = {"in place", "persistent warps", "persistent threads", "ordered",
                           "multi-pass"};
    std::vector<uint32_t> steps(100000);
    const size_t bytes = steps.size() * sizeof steps[0];
    nvb_queue_options options = NVB_QUEUE_DEFAULTS;
    options.kind = kind;
    options.capacity = 16384;
    nvb_queue_stats stats;

    nvb_buffer results;
    nvb_status status = nvb_buffer_alloc(nvb_stream_device(stream), bytes, &results, err);
    const collatz work = {static_cast<uint32_t *>(results.data)};
    if (!status) status = nvb_queue_run_units(stream, work, steps.size(), &options, &stats, err);
    if (!status) status = nvb_stream_copy(stream, steps.data(), results.data, bytes, err);
    nvb_buffer_free(&results);
    if (status) return status;

    const auto longest = std::max_element(steps.begin(), steps.end());
    printf("%-18s  %td takes longest, %u steps  (utilisation %.0f%%)\n", names[kind],
           longest - steps.begin() + 1, *longest, 100 * stats.utilisation);
    return NVB_OK;
}

int main() {
    nvb_device *device = nullptr;
    nvb_stream *stream = nullptr;
    nvb_error err;
    nvb_status status = nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err);
    if (!status) status = nvb_stream_create(device, 0, &stream, &err);
    for (int kind = 0; !status && kind <= NVB_QUEUE_MULTI_PASS; kind++)
        status = run_kind(stream, static_cast<nvb_queue_kind>(kind), &err);
    if (status) fprintf(stderr, "%s\n", err.message);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return status != NVB_OK;
}
