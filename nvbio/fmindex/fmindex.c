#include "nvbio/fmindex/fmindex.h"

#include "nvbio/base/memory.h"
#include "nvbio/device/backend.h"
#include "nvbio/fmindex/walk_kernels.h"
#include "nvbio/parallel/groups.h"

enum { SPOT_CHECK_ITEMS = 256 }; /* Enough to tell the files of another index. */

/* Row n + 1 can be ranked too. */
static uint64_t block_count(uint64_t length) { return (length + 1) / NVB_ROWS_PER_BLOCK + 1; }

static uint64_t superblock_bytes(uint64_t length) {
    return (((length + 1) >> NVB_SUPERBLOCK_SHIFT) + 1) * 4 * sizeof(uint64_t);
}

static uint64_t prefix_bytes(nvb_fm_density density) {
    return ((UINT64_C(1) << (2 * density.prefix_length)) + 1) * nvb_number_bytes(density.wide);
}

static uint64_t sample_bytes(uint64_t length, nvb_fm_density density) {
    return ((length >> density.sample_shift) + 1) * nvb_number_bytes(density.wide);
}

static uint64_t key_bytes(uint64_t length, nvb_fm_density density) {
    return density.with_keys && density.sample_shift == 0 ? nvb_row_key_bytes(length) : 0;
}

const nvb_row_key *nvb_fm_keys(const nvb_fm_index *index) {
    const nvb_fm_view *fm = &index->view;
    const uint64_t start = (fm->length + 1) * nvb_number_bytes(fm->samples.wide);
    return index->samples.bytes > start ? (void *)((char *)index->samples.data + start) : NULL;
}

uint64_t nvb_fm_rank_bytes(uint64_t length) {
    return block_count(length) * sizeof(nvb_rank_block) + superblock_bytes(length);
}

uint64_t nvb_fm_bytes(uint64_t length, nvb_fm_density density) {
    return nvb_fm_rank_bytes(length) + prefix_bytes(density) + sample_bytes(length, density) +
           key_bytes(length, density);
}

nvb_fm_density nvb_fm_choose_density(const nvb_fm_source *source, uint64_t bytes, uint64_t reads,
                                     bool on_gpu) {
    enum { STEPS_SAVED_PER_READ = 500, ENTRIES_PER_READ = 64, USUAL_SAMPLE_SHIFT = 5 };
    enum { KEYS_PER_READ = 200 }; /* That can be made in the time that they save a read. */
    enum { USUAL_SEED = 20, ROWS_PER_KEYED_ENTRY = 4 }; /* With keys, a smaller table is faster. */
    const uint64_t n = source->length;
    nvb_fm_density density = {.prefix_length = 1, .wide = n + 1 > UINT32_MAX};
    /* A table with more entries than the text has bases mostly answers "none". A core takes far
     * longer to fill one, so it stops sooner. */
    const uint64_t max_entries =
        NVB_MIN(on_gpu ? 4 * n : 2 * n, ENTRIES_PER_READ * NVB_MIN(reads, n));
    while (density.prefix_length < (on_gpu ? 15 : 14) &&
           UINT64_C(4) << (2 * density.prefix_length) <= max_entries)
        density.prefix_length++;
    /* Denser samples take a step for every base to fill, and save steps on every hit. */
    if (reads < n / STEPS_SAVED_PER_READ && source->sample_shift <= USUAL_SAMPLE_SHIFT)
        density.sample_shift = source->sample_shift;
    nvb_fm_density keyed = density;
    keyed.with_keys = true;
    while (keyed.prefix_length + NVB_KEY_BASES > USUAL_SEED &&
           UINT64_C(1) << (2 * keyed.prefix_length) > n / ROWS_PER_KEYED_ENTRY)
        keyed.prefix_length--;
    if (!on_gpu && density.sample_shift == 0 && reads >= n / KEYS_PER_READ &&
        nvb_fm_bytes(n, keyed) <= bytes)
        return keyed;

    while (nvb_fm_bytes(n, density) > bytes) {
        const bool can_thin = density.sample_shift < source->sample_shift;
        if (density.prefix_length > 1 &&
            (!can_thin || 2 * prefix_bytes(density) > sample_bytes(n, density)))
            density.prefix_length--;
        else if (can_thin)
            density.sample_shift++;
        else
            break;
    }
    return density;
}

/* Returns whether the symbols add up to the source's totals. */
static bool build_ranks(nvb_stream *stream, nvb_expand_args *args, const nvb_fm_source *source) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    const uint64_t source_blocks = source->length / nvb_source_symbol_bytes(source) / 4 + 1;
    args->source.bwt = nvb_share(stream, source->bwt, source_blocks * source->block_bytes);
    nvb_split_planes_each(stream, args, args->block_count);

    const uint64_t chunks = nvb_divide_up(args->block_count, NVB_BLOCKS_PER_CHUNK);
    for (int base = 0; base < 4; base++)
        args->chunk_counts[base] = NVB_SCRATCH(stream, uint32_t, chunks);
    nvb_count_chunk_each(stream, args, chunks);

    bool adds_up = true;
    uint64_t smaller = 0;
    for (int base = 0; base < 4; base++) {
        const nvb_groups sums = nvb_scan(stream, args->chunk_counts[base], chunks);
        args->chunk_offsets[base] = sums.offsets;
        args->smaller[base] = smaller;
        smaller += sums.total;
        adds_up &= sums.total == source->base_counts[base];
    }
    nvb_rank_chunk_each(stream, args, chunks);
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
    return adds_up;
}

static void build_prefixes(nvb_stream *stream, nvb_expand_args *args) {
    for (args->level = 0; args->level < args->fm.prefix_length; args->level++)
        nvb_lengthen_prefix_each(stream, args, UINT64_C(1) << (2 * args->level));
    nvb_close_prefixes_each(stream, args, 1);
}

static void store_lists(nvb_stream *stream, nvb_expand_args *args) {
    enum { ROWS_PER_SLICE = 4096 }; /* At most. */
    args->slice_shift = nvb_bit_width(args->fm.length / ROWS_PER_SLICE);
    nvb_store_slice_each(stream, args, (uint64_t)args->list_count << args->slice_shift);
    args->list_count = 0;
}

/* Returns where its walks go. */
static uint64_t *add_list(nvb_stream *stream, nvb_expand_args *args, uint64_t walks,
                          uint64_t room) {
    if (args->list_count == NVB_MAX_WALK_LISTS ||
        args->list_starts[args->list_count] + walks > room)
        store_lists(stream, args);
    const uint32_t start = args->list_starts[args->list_count++];
    args->list_starts[args->list_count] = start + (uint32_t)walks;
    return args->lists + start;
}

/* While there are many, walks step together in the order of their rows, which spares the memory
 * most of its random accesses. Without room for that, all are left to nvb_walk_samples. */
static void walk_in_order(nvb_stream *stream, nvb_expand_args *args) {
    enum { SPARSEST = 512, FEWEST = 2 * NVB_WALKS_PER_TILE }; /* Rows to a walk, and walks. */
    enum { MOST_SWEEPS = 4, CACHED_WALKS = 1 << 19 };
    const uint64_t n = args->fm.length, walks = args->walk_count;
    const uint64_t fewest = NVB_MAX(n / SPARSEST, FEWEST);
    const bool on_gpu = nvb_stream_on_gpu(stream);
    const uint64_t spare = NVB_MIN(nvb_device_unspent(nvb_stream_device(stream)),
                                   on_gpu ? UINT64_MAX : nvb_available_memory() / 2) /
                           sizeof *args->walks;
    if (args->fm.samples.wide || walks < fewest || 3 * walks > spare) return;
    /* Lists pay only if few sweeps store them all, and on a core only if they stay in its cache. */
    const uint64_t affordable = NVB_MIN(spare / 2 - walks, on_gpu ? n : NVB_MIN(n, CACHED_WALKS));
    const bool keeps_lists = affordable > NVB_MAX(n / MOST_SWEEPS, walks);
    const uint64_t room = keeps_lists ? affordable : walks;
    args->lists = NVB_SCRATCH(stream, uint64_t, room);
    args->stepped_walks = NVB_SCRATCH(stream, uint64_t, walks);
    args->tile_counts = NVB_SCRATCH(stream, uint32_t, 4 * nvb_divide_up(walks, NVB_WALKS_PER_TILE));
    for (const nvb_scratch_level mark = nvb_scratch_mark(stream); args->walk_count >= fewest;
         nvb_scratch_release(stream, mark)) {
        const uint64_t tiles = nvb_divide_up(args->walk_count, NVB_WALKS_PER_TILE);
        nvb_step_tile_each(stream, args, tiles);
        const nvb_groups left = nvb_scan(stream, args->tile_counts, 4 * tiles);
        args->tile_offsets = left.offsets;
        args->walks = keeps_lists ? add_list(stream, args, left.total, room) : args->lists;
        nvb_sort_tile_each(stream, args, tiles);
        args->walk_count = left.total;
    }
    store_lists(stream, args);
}

/* The text is not needed for this. */
static void fill_samples(nvb_stream *stream, nvb_expand_args *args, uint64_t source_samples) {
    if (args->walks_all) {
        walk_in_order(stream, args);
        nvb_walk_samples_each(stream, args, nvb_divide_up(args->walk_count, NVB_WALKS_PER_ITEM));
    } else {
        nvb_copy_sample_each(stream, args, source_samples);
    }
}

static void check_text(nvb_stream *stream, const nvb_expand_args *args) {
    const uint64_t items = nvb_divide_up(args->walk_count, NVB_WALKS_PER_ITEM);
    const uint64_t tiles = nvb_divide_up(nvb_dna_words(args->fm.length), NVB_WALKS_PER_TILE);
    if (!args->walks_all)
        nvb_walk_samples_each(stream, args, NVB_MIN(items, SPOT_CHECK_ITEMS));
    else if (!args->recover_text)
        nvb_subtract_text_each(stream, args, tiles);
}

static void build_tables(nvb_fm_index *index, nvb_stream *stream, const nvb_fm_source *source,
                         nvb_fm_density density, nvb_expand_args *args) {
    const uint64_t n = source->length;
    args->fm.prefix_rows = (nvb_numbers){
        nvb_stream_alloc(stream, prefix_bytes(density), &index->prefix_rows), density.wide};
    build_prefixes(stream, args);

    const uint64_t samples = (n >> source->sample_shift) + 1;
    args->fm.samples = (nvb_numbers){
        nvb_stream_alloc(stream, sample_bytes(n, density) + key_bytes(n, density), &index->samples),
        density.wide};
    args->source.samples = nvb_share(stream, source->samples, samples * source->word_bytes);
    args->walks_all = args->recover_text || density.sample_shift < source->sample_shift;
    args->walk_count = nvb_walk_count(source);
    nvb_stream_wait(stream);
    nvb_task beside = {0};
    const bool is_beside = source->after_reading && nvb_stream_on_gpu(stream) &&
                           nvb_task_start(&beside, source->after_reading, source->context) == 0;
    fill_samples(stream, args, samples);
    nvb_task_wait(&beside);
    if (source->after_reading && !is_beside) source->after_reading(source->context);
    check_text(stream, args);
}

nvb_fm_result nvb_fm_expand(nvb_fm_index *index, nvb_stream *stream, const nvb_fm_source *source,
                            nvb_fm_density density, uint64_t *d_text, bool recover_text) {
    const uint64_t n = source->length;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    density.with_keys &= !nvb_stream_on_gpu(stream);
    nvb_expand_args args = {.fm = {.length = n,
                                   .marker_row = source->marker_row,
                                   .prefix_length = density.prefix_length,
                                   .sample_shift = density.sample_shift},
                            .source = *source,
                            .block_count = block_count(n),
                            .findings = NVB_ZEROED(stream, nvb_expand_findings, 1),
                            .text = d_text,
                            .recover_text = recover_text};
    args.fm.blocks =
        nvb_stream_alloc(stream, args.block_count * sizeof(nvb_rank_block), &index->blocks);
    args.fm.superblocks = nvb_stream_alloc(stream, superblock_bytes(n), &index->superblocks);
    const bool adds_up = build_ranks(stream, &args, source);
    if (source->samples) build_tables(index, stream, source, density, &args);

    nvb_expand_findings found;
    nvb_fetch(stream, &found, args.findings, sizeof found);
    nvb_scratch_release(stream, mark);
    nvb_scratch_trim(stream);
    index->view = args.fm;
    index->view.tail = found.tail;
    if (!nvb_stream_ok(stream)) return NVB_FM_VALID;
    if (!adds_up || found.bad_counts) return NVB_FM_BAD_BWT;
    if (found.bad_samples || (args.walks_all && found.steps != n)) return NVB_FM_BAD_SAMPLES;
    if (found.bad_bases || (uint32_t)found.checksum) return NVB_FM_BAD_TEXT;
    nvb_row_key *keys = (nvb_row_key *)nvb_fm_keys(index);
    if (keys) nvb_make_row_keys(&index->view, d_text, stream->threads, keys);
    return NVB_FM_VALID;
}

void nvb_fm_free(nvb_fm_index *index) {
    nvb_buffer_free(&index->blocks);
    nvb_buffer_free(&index->superblocks);
    nvb_buffer_free(&index->prefix_rows);
    nvb_buffer_free(&index->samples);
}
