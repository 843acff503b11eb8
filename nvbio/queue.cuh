/* The work queues of nvbio/queue.h for a caller's own type, on a GPU or on the CPU as the stream
 * has it. Compile with nvcc, as C++17 or later. The type is copied to the GPU, and looks like
 * this:
 *
 *     struct work {
 *         struct unit { ... };
 *         __host__ __device__ void load(uint64_t number, uint64_t slot, unit &fresh) const;
 *         __host__ __device__ bool step(uint64_t slot, unit &current) const;
 *         __host__ __device__ void move(uint64_t from_slot, uint64_t to_slot) const; // Optional.
 *     };
 *
 * They are as nvb_queue_work's callbacks. Only some of a warp's threads call them, so they may not
 * synchronise a warp or a block. */
#pragma once
#include <cuda_runtime.h>
#include <type_traits>

#include "nvbio/queue.h"

/* Every warp-level call below is made by all 32 lanes, and no block waits for another. */
namespace nvb_queue_detail {

constexpr uint32_t WARP = NVB_QUEUE_WARP, BLOCK = NVB_QUEUE_BLOCK, ALL_LANES = ~0U;

template <typename Work, typename = void> constexpr bool has_mover = false;
template <typename Work> constexpr bool has_mover<Work, std::void_t<decltype(&Work::move)>> = true;

inline __device__ uint64_t thread_number() { return uint64_t{blockIdx.x} * BLOCK + threadIdx.x; }

inline __device__ uint64_t add(uint64_t *counter, uint64_t amount) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(counter), amount);
}

inline __device__ uint32_t lanes_before(uint32_t lanes) {
    return __popc(lanes & ((1U << threadIdx.x % WARP) - 1));
}

template <typename Work> __device__ auto &unit_at(const nvb_queue_launch &at, uint64_t i) {
    return *reinterpret_cast<typename Work::unit *>(static_cast<char *>(at.d_units) +
                                                    i * at.unit_stride);
}

/* In place, persistent warps and persistent threads. `busy` and `is_dry` are alike in all lanes. */
template <typename Work>
__global__ void __launch_bounds__(BLOCK) run_warps(const Work work, const nvb_queue_launch at) {
    const uint32_t lane = threadIdx.x % WARP;
    const uint64_t slot = thread_number();
    const uint32_t usable = __ballot_sync(ALL_LANES, slot < at.slots);
    typename Work::unit unit;
    uint64_t fixed = slot - lane, steps = 0, turns = 0;
    uint32_t busy = 0;
    for (bool is_dry = !usable, has_unit = false;;) {
        if (!is_dry && (!busy || 100U * __popc(busy) < at.refill_percent * __popc(usable))) {
            const uint32_t idle = usable & ~busy;
            uint64_t first = fixed;
            fixed += at.slots;
            if (at.d_claimed && lane == 0) first = add(at.d_claimed, __popc(idle));
            first = __shfl_sync(ALL_LANES, first, 0);
            is_dry = first + __popc(idle) >= at.units;
            const uint64_t number = first + lanes_before(idle);
            if ((idle >> lane & 1) && number < at.units) {
                work.load(number, slot, unit);
                has_unit = true;
            }
            busy = __ballot_sync(ALL_LANES, has_unit);
        }
        if (!busy) break;
        steps += __popc(busy);
        turns++;
        has_unit = has_unit && work.step(slot, unit);
        busy = __ballot_sync(ALL_LANES, has_unit);
    }
    if (lane == 0 && turns) add(at.d_steps, steps), add(at.d_turns, turns);
}

/* Ordered. Survivors pass to their new threads through the block's part of `d_units`. */
template <typename Work>
__global__ void __launch_bounds__(BLOCK) run_blocks(const Work work, const nvb_queue_launch at) {
    __shared__ uint64_t first;
    __shared__ uint32_t kept[BLOCK / WARP];
    const uint32_t me = threadIdx.x;
    const uint64_t base = thread_number() - me, width = NVB_MIN(at.slots - base, BLOCK);
    uint64_t held = 0, range = 0, steps = 0, turns = 0;
    for (;;) {
        if (me == 0) first = add(at.d_claimed, width - held);
        __syncthreads();
        const uint64_t left = first < at.units ? at.units - first : 0;
        const uint64_t count = NVB_MIN(held + left, width), slot = range + base + me;
        if (count == 0) break;
        steps += count;
        turns += (count + WARP - 1) / WARP;

        typename Work::unit unit;
        if (me < held)
            unit = unit_at<Work>(at, base + me);
        else if (me < count)
            work.load(first + me - held, slot, unit);
        const bool goes_on = me < count && work.step(slot, unit);
        const uint32_t survivors = __ballot_sync(ALL_LANES, goes_on);
        if (me % WARP == 0) kept[me / WARP] = __popc(survivors);
        __syncthreads();

        uint64_t place = base + lanes_before(survivors);
        held = 0;
        for (uint32_t warp = 0; warp < BLOCK / WARP; warp++) {
            if (warp == me / WARP) place += held;
            held += kept[warp];
        }
        range = at.slots - range;
        if (!goes_on) continue;
        unit_at<Work>(at, place) = unit;
        if constexpr (has_mover<Work>) work.move(slot, range + place);
    }
    if (me == 0 && turns) add(at.d_steps, steps), add(at.d_turns, turns);
}

/* Multi-pass: the library loops, and packs the survivors. */
template <typename Work>
__global__ void __launch_bounds__(BLOCK) run_pass(const Work work, const nvb_queue_launch at) {
    const uint64_t i = thread_number(), slot = at.first_slot + i;
    if (i >= at.slots) return;
    if (at.phase == NVB_QUEUE_LOAD)
        work.load(at.first_unit + i, slot, unit_at<Work>(at, i));
    else if (at.phase == NVB_QUEUE_STEP)
        at.d_goes_on[i] = work.step(slot, unit_at<Work>(at, i)) ? 1 : 0;
    else if constexpr (has_mover<Work>)
        work.move(at.first_old_slot + at.d_old_slots[i], slot);
}

template <typename Work> struct callbacks {
    using unit = typename Work::unit;
    static const Work &of(void *work) { return *static_cast<const Work *>(work); }

    static void load(void *work, uint64_t number, uint64_t slot, void *fresh) {
        of(work).load(number, slot, *static_cast<unit *>(fresh));
    }

    static bool step(void *work, uint64_t slot, void *current) {
        return of(work).step(slot, *static_cast<unit *>(current));
    }

    static void move(void *work, uint64_t from_slot, uint64_t to_slot) {
        of(work).move(from_slot, to_slot);
    }

    /* The caller's CUDA runtime may be another copy than the library's; they share the context. */
    static const char *launch(void *work, const nvb_queue_launch *at) {
        void (*kernel)(Work, nvb_queue_launch) = run_pass<Work>;
        if (at->phase == NVB_QUEUE_RUN_WARPS) kernel = run_warps<Work>;
        if (at->phase == NVB_QUEUE_RUN_BLOCKS) kernel = run_blocks<Work>;
        const auto blocks = static_cast<unsigned>((at->slots + BLOCK - 1) / BLOCK);
        void *arguments[] = {work, const_cast<nvb_queue_launch *>(at)};
        cudaError_t result = cudaSetDevice(at->card);
        if (result == cudaSuccess)
            result = cudaLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, BLOCK,
                                      arguments, 0, static_cast<cudaStream_t>(at->cuda_stream));
        if (result == cudaSuccess) return nullptr;
        cudaGetLastError(); /* Or the next launch would be blamed for it. */
        return cudaGetErrorString(result);
    }
};

} // namespace nvb_queue_detail

/* As nvb_queue_run, for `units` units. */
template <typename Work>
NVB_NODISCARD nvb_status nvb_queue_run_units(nvb_stream *stream, const Work &work, uint64_t units,
                                             const nvb_queue_options *options,
                                             nvb_queue_stats *stats, nvb_error *err) {
    using unit = typename Work::unit;
    using calls = nvb_queue_detail::callbacks<Work>;
    static_assert(std::is_trivially_copyable_v<Work> && std::is_trivially_copyable_v<unit>,
                  "the work and its units are copied as bytes");
    static_assert(alignof(unit) <= 256, "units are aligned to at most 256 bytes");
    nvb_queue_work plain = {units,        sizeof(unit), const_cast<Work *>(&work),
                            calls::load,  calls::step,  nullptr,
                            calls::launch};
    if constexpr (nvb_queue_detail::has_mover<Work>) plain.move = calls::move;
    return nvb_queue_run(stream, &plain, options, stats, err);
}
