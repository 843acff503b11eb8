#include "nvbio/mapper/gather.h"

nvb_candidates nvb_gather(nvb_worker *worker, const nvb_pass *pass, const nvb_seeding *seeding) {
    nvb_stream *stream = worker->stream;
    const uint64_t slots = pass->slot_count;
    nvb_gather_args args = {.pass = *pass, .seeding = *seeding};

    args.hits_by_seed = nvb_expand(stream, seeding->quotas, seeding->by_slot.total);
    const uint64_t hits = args.hits_by_seed.total;
    args.hits = NVB_SCRATCH(stream, uint64_t, hits);
    args.hit_offsets = NVB_SCRATCH(stream, uint64_t, slots + 1);
    nvb_locate_hits_each(stream, &args, nvb_prefetch_batches(stream, hits));
    nvb_bound_hits_each(stream, &args, slots + 1);
    nvb_sort_groups(stream, args.hits, args.hit_offsets, slots);

    args.starts_diagonal = NVB_SCRATCH(stream, uint32_t, hits);
    nvb_flag_diagonal_each(stream, &args, hits);
    args.firsts = nvb_expand(stream, args.starts_diagonal, hits);
    const uint64_t total = args.firsts.total;
    args.candidate_offsets = NVB_SCRATCH(stream, uint64_t, slots + 1);
    args.candidates = (nvb_candidates){args.candidate_offsets, NVB_SCRATCH(stream, uint32_t, total),
                                       NVB_SCRATCH(stream, nvb_candidate, total), total};
    nvb_bound_candidates_each(stream, &args, slots + 1);
    nvb_check_diagonal_each(stream, &args, total);
    nvb_rank_candidate_each(stream, &args, total);

    worker->stats->hits += hits;
    worker->stats->candidates += total;
    nvb_end_lap(worker, NVB_STAGE_GATHER);
    return args.candidates;
}
