#include "nvbio/output/table.h"

#include "nvbio/base/memory.h"
#include "nvbio/parallel/groups.h"

void nvb_table_expect(nvb_table *table, uint64_t rows) {
    const size_t bytes = (rows + 1) * sizeof(int64_t);
    for (kstring_t *c = table->columns; c < table->columns + NVB_COLUMNS && bytes >= NVB_HUGE_PAGE;
         c++)
        if ((c->s = nvb_aligned_alloc(bytes))) c->m = bytes;
}

/* Leaves room for one number more, and the length as it was. */
static void fetch_after(nvb_stream *stream, kstring_t *to, const void *d_from, size_t bytes) {
    if (ks_expand(to, bytes + sizeof(int64_t)) < 0)
        nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    else
        nvb_copy(stream, to->s + to->l, d_from, bytes);
}

void nvb_table_append(nvb_table *table, nvb_stream *stream, const nvb_record_context *context,
                      const nvb_alignment_batch *alignments) {
    const uint64_t count = alignments->count;
    nvb_table_args args = {*context, alignments->d_records, count, !table->omits_md,
                           .columns = NVB_SCRATCH(stream, int64_t, NVB_COLUMNS * count)};
    uint64_t bytes[NVB_TABLE_LISTS];
    for (int l = 0; l < NVB_TABLE_LISTS; l++) args.sizes[l] = NVB_SCRATCH(stream, uint32_t, count);
    nvb_measure_row_each(stream, &args, count);
    for (int l = 0; l < NVB_TABLE_LISTS; l++) {
        const nvb_groups list = nvb_scan(stream, args.sizes[l], count);
        args.offsets[l] = list.offsets;
        args.earlier[l] = table->lists[l].l;
        args.lists[l] = nvb_scratch(stream, bytes[l] = list.total);
    }
    nvb_write_row_each(stream, &args, count);
    for (int c = 0; c < NVB_COLUMNS && nvb_stream_ok(stream); c++)
        fetch_after(stream, &table->columns[c], args.columns + c * count, count * sizeof(int64_t));
    for (int l = 0; l < NVB_TABLE_LISTS; l++)
        fetch_after(stream, &table->lists[l], args.lists[l], bytes[l]);
    nvb_stream_wait(stream);
    if (!nvb_stream_ok(stream)) return;
    for (int c = 0; c < NVB_COLUMNS; c++) table->columns[c].l += count * sizeof(int64_t);
    for (int l = 0; l < NVB_TABLE_LISTS; l++) {
        const size_t end = table->lists[l].l += bytes[l];
        ((int64_t *)table->columns[NVB_COLUMN_CIGAR_OFFSETS + l].s)[nvb_table_rows(table)] =
            (int64_t)(l == NVB_LIST_CIGAR ? end / sizeof(uint32_t) : end);
    }
}

bool nvb_table_take(nvb_table *table, nvb_table *more) {
    const uint64_t rows = nvb_table_rows(more);
    if (rows == 0) return true;
    for (int l = 0; l < NVB_TABLE_LISTS; l++) {
        int64_t *offsets = (int64_t *)more->columns[NVB_COLUMN_CIGAR_OFFSETS + l].s;
        const size_t earlier = table->lists[l].l / (l == NVB_LIST_CIGAR ? sizeof(uint32_t) : 1);
        for (uint64_t r = 0; r <= rows; r++) offsets[r] += (int64_t)earlier;
        if (kputsn_(more->lists[l].s, more->lists[l].l, &table->lists[l]) < 0) return false;
        more->lists[l].l = 0;
    }
    for (int c = 0; c < NVB_COLUMNS; c++) {
        const size_t spare = c >= NVB_COLUMN_CIGAR_OFFSETS ? sizeof(int64_t) : 0;
        if (kputsn_(more->columns[c].s, more->columns[c].l + spare, &table->columns[c]) < 0)
            return false;
        table->columns[c].l -= spare;
        more->columns[c].l = 0;
    }
    return true;
}

/* An empty table has no memory, but its arrays must not be NULL. */
static const void *array_of(const kstring_t *array) {
    static const int64_t nothing = 0;
    return array->s ? array->s : (const void *)&nothing;
}

void nvb_table_drain(nvb_table *table, nvb_mapping_fn *take, void *context) {
    const int64_t *at[NVB_COLUMNS];
    for (int c = 0; c < NVB_COLUMNS; c++) at[c] = array_of(&table->columns[c]);
    for (uint64_t r = 0; r < nvb_table_rows(table); r++) {
        const int64_t *cigar = at[NVB_COLUMN_CIGAR_OFFSETS] + r;
        nvb_mapping m = {at[NVB_COLUMN_READ][r], .flags = at[NVB_COLUMN_FLAGS][r]};
        if (!(m.flags & NVB_SAM_UNMAPPED))
            m = (nvb_mapping){m.read,
                              m.flags,
                              at[NVB_COLUMN_MAPQ][r],
                              at[NVB_COLUMN_CONTIG][r],
                              at[NVB_COLUMN_POSITION][r],
                              nvb_table_cigars(table) + cigar[0],
                              cigar[1] - cigar[0],
                              at[NVB_COLUMN_NM][r],
                              at[NVB_COLUMN_AS][r],
                              at[NVB_COLUMN_FRAGMENT_LENGTH][r]};
        take(context, &m);
    }
    for (int c = 0; c < NVB_COLUMNS; c++) table->columns[c].l = 0;
    for (int l = 0; l < NVB_TABLE_LISTS; l++) table->lists[l].l = 0;
}

uint64_t nvb_table_rows(const nvb_table *table) { return table->columns->l / sizeof(int64_t); }

const int64_t *nvb_table_column(const nvb_table *table, const char *name) {
    static const char *const names[NVB_COLUMNS] = {
        "read",          "flags",           "contig", "position", "mapq", "mate_contig",
        "mate_position", "fragment_length", "AS",     "XS",       "YS",   "NM",
        "cigar_offsets", "md_offsets"};
    for (int c = 0; c < NVB_COLUMNS; c++)
        if (strcmp(name, names[c]) == 0) return array_of(&table->columns[c]);
    return NULL;
}

const uint32_t *nvb_table_cigars(const nvb_table *table) {
    return array_of(&table->lists[NVB_LIST_CIGAR]);
}

const char *nvb_table_mds(const nvb_table *table) { return array_of(&table->lists[NVB_LIST_MD]); }

void nvb_table_free(nvb_table *table) {
    if (!table) return;
    for (int c = 0; c < NVB_COLUMNS; c++) ks_free(&table->columns[c]);
    for (int l = 0; l < NVB_TABLE_LISTS; l++) ks_free(&table->lists[l]);
    free(table);
}
