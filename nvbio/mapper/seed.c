#include "nvbio/mapper/seed.h"

nvb_seeding nvb_find_seeds(nvb_worker *worker, const nvb_pass *pass) {
    nvb_stream *stream = worker->stream;
    nvb_seed_args args = {.pass = *pass, .counts = NVB_SCRATCH(stream, uint32_t, pass->slot_count)};
    nvb_seeding *seeding = &args.seeding;
    nvb_count_seeds_each(stream, &args, pass->slot_count);
    seeding->by_slot = nvb_expand(stream, args.counts, pass->slot_count);
    seeding->seeds = NVB_SCRATCH(stream, nvb_seed, seeding->by_slot.total);
    seeding->quotas = NVB_SCRATCH(stream, uint32_t, seeding->by_slot.total);
    nvb_search_seeds_each(stream, &args, nvb_prefetch_batches(stream, seeding->by_slot.total));
    nvb_share_hits_each(stream, &args, pass->slot_count);
    worker->stats->seeds += seeding->by_slot.total;
    nvb_end_lap(worker, NVB_STAGE_SEED);
    return *seeding;
}
