/* The segments of all runs, in the order of their first records, are cut into pieces. A piece's
 * records are those from its first segment's first up to the next piece's. They lie in its own
 * segments and in one earlier segment of each run, so threads merge pieces independently. */
#include "nvbio/output/spill.h"

#include "nvbio/base/error.h"

/* Where a record comes, but for its ties within one run. */
typedef struct {
    uint64_t key;
    size_t run;
} rank;

typedef struct {
    const nvb_spill *spill;
    const nvb_spilled_run *runs;
    size_t count, piece_bytes;
    size_t unclaimed[NVB_MAX_MERGED_RUNS]; /* Each run's first such segment. */
} merger;

typedef struct {
    rank low, high;
    nvb_spilled_run wanted[NVB_MAX_MERGED_RUNS];
    size_t bytes;
    nvb_spill_reader reader;
    kstring_t records, entries;
} loader;

static bool comes_before(rank a, rank b) { return a.key != b.key ? a.key < b.key : a.run < b.run; }

/* At the end, its run is m->count. */
static rank first_unclaimed(const merger *m) {
    rank first = {UINT64_MAX, m->count};
    for (size_t run = 0; run < m->count; run++) {
        if (m->unclaimed[run] == m->runs[run].end) continue;
        const rank next = {m->spill->segments[m->unclaimed[run]].first_key, run};
        if (comes_before(next, first)) first = next;
    }
    return first;
}

static bool claim(void *context, void *own, nvb_piece *piece) {
    (void)piece;
    merger *m = context;
    loader *l = own;
    const nvb_segment *segments = m->spill->segments;
    l->low = l->high = first_unclaimed(m);
    l->bytes = 0;
    for (size_t run = 0; run < m->count; run++) {
        const size_t next = m->unclaimed[run];
        const bool reaches_in = next > m->runs[run].begin &&
                                comes_before(l->low, (rank){segments[next - 1].last_key, run});
        l->wanted[run] = (nvb_spilled_run){next - reaches_in, next};
        if (reaches_in) l->bytes += segments[next - 1].bytes;
    }
    for (const size_t enough = l->bytes + m->piece_bytes;
         l->bytes < enough && l->high.run < m->count; l->high = first_unclaimed(m)) {
        l->bytes += segments[m->unclaimed[l->high.run]++].bytes;
        l->wanted[l->high.run].end++;
    }
    return l->low.run < m->count;
}

static bool list_records(loader *l, size_t run, const char *at, const char *end, nvb_piece *piece) {
    while (at < end) {
        const nvb_sort_entry entry = nvb_spilled_entry(at);
        at = entry.bytes + entry.size;
        const rank position = {entry.key, run};
        if (comes_before(position, l->low) || comes_before(l->high, position)) continue;
        if (kputsn_(&entry, sizeof entry, &l->entries) < 0) return false;
        piece->count++;
        piece->bytes += entry.size;
    }
    return true;
}

static nvb_status load(void *context, void *own, nvb_piece *piece, nvb_error *err) {
    const merger *m = context;
    loader *l = own;
    *piece = (nvb_piece){0};
    l->entries.l = 0;
    if (ks_resize(&l->records, l->bytes) < 0) return nvb_out_of_memory(err);
    char *at = l->records.s;
    for (size_t run = 0; run < m->count; run++) {
        for (size_t i = l->wanted[run].begin; i < l->wanted[run].end; i++) {
            const nvb_segment *segment = &m->spill->segments[i];
            NVB_TRY(nvb_spill_read(m->spill, &l->reader, segment, at, err));
            if (!list_records(l, run, at, at + segment->bytes, piece))
                return nvb_out_of_memory(err);
            at += segment->bytes;
        }
    }
    if (ks_expand(&l->entries, l->entries.l) < 0) return nvb_out_of_memory(err);
    nvb_sort_entry *entries = (nvb_sort_entry *)l->entries.s;
    piece->entries = nvb_sort_entries(entries, entries + piece->count, piece->count, 1);
    return piece->entries ? NVB_OK : nvb_out_of_memory(err);
}

static void free_loader(void *own) {
    loader *l = own;
    nvb_spill_reader_free(&l->reader);
    ks_free(&l->records);
    ks_free(&l->entries);
}

nvb_status nvb_merge(const nvb_spill *spill, const nvb_spilled_run *runs, size_t count,
                     nvb_piece_plan shape, const nvb_piece_sink *sink, nvb_error *err) {
    merger m = {spill, runs, count, shape.piece_bytes, {0}};
    for (size_t run = 0; run < count; run++) m.unclaimed[run] = runs[run].begin;
    const nvb_piece_source source = {&m, sizeof(loader), claim, load, free_loader};
    return nvb_pass_pieces(&source, sink, shape.threads, err);
}
