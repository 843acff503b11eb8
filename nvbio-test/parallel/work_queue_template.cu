#include "nvbio-test/parallel/work_queue.h"
#include "nvbio/queue.cuh"

namespace {

template <uint32_t WORDS> struct climber {
    struct unit {
        uint32_t words[WORDS];
    };
    tree_climb climb;

    __host__ __device__ void load(uint64_t number, uint64_t slot, unit &fresh) const {
        tree_load(&climb, number, slot, fresh.words, WORDS);
    }
    __host__ __device__ bool step(uint64_t slot, unit &current) const {
        return tree_rise(&climb, slot, current.words, WORDS);
    }
};

struct moving_climber : climber<TREE_MOVER_WORDS> {
    __host__ __device__ void move(uint64_t from_slot, uint64_t to_slot) const {
        tree_move(&climb, from_slot, to_slot);
    }
};

} // namespace

extern "C" nvb_status climb_by_template(nvb_stream *stream, const tree_climb *climb,
                                        const nvb_queue_options *options, nvb_queue_stats *stats,
                                        nvb_error *err) {
    const auto run = [&](auto work) {
        return nvb_queue_run_units(stream, work, climb->leaves, options, stats, err);
    };
    if (climb->has_mover) return run(moving_climber{{*climb}});
    switch (climb->words) {
    case 1: return run(climber<1>{*climb});
    case 4: return run(climber<4>{*climb});
    case 16: return run(climber<16>{*climb});
    case 64: return run(climber<64>{*climb});
    default: return run(climber<256>{*climb});
    }
}
