#include "nvbio/output/sorter.h"

#include <malloc.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/output/spill.h"

/* A quarter of the memory is for pieces on their way. A thread holds one several times over: as
 * loaded with its neighbours, as gathered, and as compressed. */
enum { WORKING_SHARE = 4, COPIES_OF_A_PIECE = 6, USUAL_PIECE = 1 << 20 };
enum { MIN_PIECE = 3 * NVB_SEGMENT_BYTES, MAX_PIECE = NVB_MAX_MERGED_RUNS * NVB_SEGMENT_BYTES };

struct nvb_sorter {
    unsigned threads;
    nvb_piece_plan shape;
    uint64_t room, held;
    nvb_sort_run *held_runs;
    size_t held_run_count, records;
    nvb_sort_entry *entries, *spare;
    const nvb_sort_entry *unclaimed, *end;
    nvb_spill spill;
    nvb_spilled_run *runs;
    size_t run_count;
};

nvb_status nvb_sorter_create(const char *folder, uint64_t memory, unsigned threads,
                             nvb_sorter **out, nvb_error *err) {
    nvb_sorter *s = *out = calloc(1, sizeof *s);
    if (!s) return nvb_out_of_memory(err);
    const uint64_t all_pieces = memory / WORKING_SHARE / COPIES_OF_A_PIECE;
    s->threads = threads;
    s->shape.threads = (unsigned)NVB_MIN(threads, all_pieces / USUAL_PIECE + 1);
    s->shape.piece_bytes = NVB_MIN(NVB_MAX(all_pieces / s->shape.threads, MIN_PIECE), MAX_PIECE);
    s->room = memory - memory / WORKING_SHARE;
    return nvb_spill_open(folder, &s->spill, err);
}

static void free_held_runs(const void *context, uint64_t begin, uint64_t end) {
    const nvb_sorter *s = context;
    for (size_t i = begin; i < end; i++) nvb_sort_run_free(&s->held_runs[i]);
}

static void empty_memory(nvb_sorter *s) {
    nvb_parallel_for(s->threads, s->held_run_count, free_held_runs, s);
    free(s->entries);
    free(s->spare);
    s->entries = s->spare = NULL;
    s->held = s->held_run_count = s->records = 0;
}

void nvb_sorter_free(nvb_sorter *s) {
    if (!s) return;
    empty_memory(s);
    nvb_spill_close(&s->spill);
    free(s->held_runs);
    free(s->runs);
    free(s);
}

static void collect_entries(const void *context, uint64_t begin, uint64_t end) {
    const nvb_sorter *s = context;
    for (const nvb_sort_run *b = s->held_runs + begin; b < s->held_runs + end; b++)
        memcpy(s->entries + b->records_before, b->entries, b->count * sizeof *b->entries);
}

static bool claim_from_memory(void *context, void *own, nvb_piece *piece) {
    (void)own;
    nvb_sorter *s = context;
    nvb_piece next = {s->unclaimed, 0, 0};
    while (next.entries + next.count < s->end && next.bytes < s->shape.piece_bytes)
        next.bytes += next.entries[next.count++].size;
    s->unclaimed += next.count;
    *piece = next;
    return next.count > 0;
}

static nvb_status drain_memory(nvb_sorter *s, const nvb_piece_sink *sink, unsigned threads,
                               nvb_error *err) {
    s->entries = nvb_aligned_alloc(s->records * sizeof *s->entries);
    s->spare = nvb_aligned_alloc(s->records * sizeof *s->spare);
    if (!s->entries || !s->spare) return nvb_out_of_memory(err);
    nvb_parallel_for(s->threads, s->held_run_count, collect_entries, s);
    if (!(s->unclaimed = nvb_sort_entries(s->entries, s->spare, s->records, s->threads)))
        return nvb_out_of_memory(err);
    s->end = s->unclaimed + s->records;
    const nvb_piece_source source = {.context = s, .claim = claim_from_memory};
    return nvb_pass_pieces(&source, sink, threads, err);
}

static nvb_status spill_memory(nvb_sorter *s, nvb_error *err) {
    nvb_spilled_run *runs = reallocarray(s->runs, s->run_count + 1, sizeof *runs);
    if (!runs) return nvb_out_of_memory(err);
    s->runs = runs;
    const nvb_piece_sink sink = nvb_spill_sink(&s->spill);
    NVB_TRY(drain_memory(s, &sink, s->shape.threads, err));
    empty_memory(s);
    malloc_trim(0); /* Or each thread's heap would keep the most that it ever held. */
    return nvb_spill_seal(&s->spill, &runs[s->run_count++], err);
}

nvb_status nvb_sorter_add(nvb_sorter *s, nvb_sort_run *run, nvb_error *err) {
    const uint64_t needed = run->bytes + 2 * run->count * sizeof(nvb_sort_entry);
    if (s->records && s->held + needed > s->room) NVB_TRY(spill_memory(s, err));
    nvb_sort_run *held_runs = reallocarray(s->held_runs, s->held_run_count + 1, sizeof *held_runs);
    if (!held_runs) return nvb_out_of_memory(err);
    s->held_runs = held_runs;
    run->records_before = s->records;
    s->records += run->count;
    s->held += needed;
    held_runs[s->held_run_count++] = *run;
    *run = (nvb_sort_run){0};
    return NVB_OK;
}

/* Neighbours are merged, to keep the order of ties, until one merge can take all that are left. */
static nvb_status reduce_runs(nvb_sorter *s, nvb_error *err) {
    const size_t max = s->shape.piece_bytes / NVB_SEGMENT_BYTES;
    const nvb_piece_sink sink = nvb_spill_sink(&s->spill);
    for (size_t first = 0; s->run_count > max; first++) {
        const size_t count = NVB_MIN(max, s->run_count - max + 1);
        if (first + count > s->run_count) first = 0;
        nvb_spilled_run *runs = s->runs + first;
        NVB_TRY(nvb_merge(&s->spill, runs, count, s->shape, &sink, err));
        for (size_t i = 0; i < count; i++) nvb_spill_discard(&s->spill, runs[i]);
        NVB_TRY(nvb_spill_seal(&s->spill, runs, err));
        memmove(runs + 1, runs + count, (s->run_count - first - count) * sizeof *runs);
        s->run_count -= count - 1;
    }
    return NVB_OK;
}

nvb_status nvb_sorter_drain(nvb_sorter *s, const nvb_piece_sink *sink, unsigned threads,
                            nvb_error *err) {
    const nvb_piece_plan shape = {NVB_MIN(threads, s->shape.threads), s->shape.piece_bytes};
    if (s->run_count == 0) return drain_memory(s, sink, shape.threads, err);
    NVB_TRY(spill_memory(s, err));
    NVB_TRY(reduce_runs(s, err));
    return nvb_merge(&s->spill, s->runs, s->run_count, shape, sink, err);
}
