/* Loading an index, sound or damaged, and searching it. */
#include <stdio.h>
#include <string.h>

#include "nvbio-test/fixtures.h"
#include "nvbio-test/fmindex/naive_search.h"
#include "nvbio-test/strings/naive_genome.h"

/* An index's files, on disk and in memory, with what they should say. */
typedef struct {
    const char *prefix;
    nvb_build_options options;
    nvb_bt2_image images[NVB_BT2_FILES];
    naive_genome genome;
    naive_search search;
} built_index;

static const nvb_bt2_file LOADED_FILES[] = {NVB_BT2_1, NVB_BT2_2, NVB_BT2_4};

/* Denser samples than the files', so that loading walks the text and checks all of it. */
static const nvb_fm_density DENSEST = {.prefix_length = 3};

static void release_fm(void *index) { nvb_fm_free(index); }

static built_index *build(test_run *t, const char *name, naive_reference reference,
                          nvb_build_options options) {
    built_index *built = TEST_ARRAY(t, built_index, 1);
    options.prefix_length = 1; /* The loader makes its own table. */
    options.threads = 1;
    built->prefix = test_build_index(t, name, &reference, options);
    built->options = options;
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        nvb_bt2_image *image = &built->images[file];
        CHECK_OK(t, nvb_bt2_path(built->prefix, file, options.large, image->path, test_error(t)));
        image->bytes = (const uint8_t *)test_read_file(t, image->path, &image->size);
    }
    built->genome = naive_lay_out(t, &reference);
    built->search = naive_search_text(t, built->genome.text);
    return built;
}

static built_index *build_text(test_run *t, const char *name, const char *text,
                               nvb_build_options options) {
    return build(t, name, (naive_reference){&text, 1}, options);
}

/* NULL if refused, with the reason in the test's error. */
static const nvb_index *try_images(test_run *t, const built_index *built, nvb_stream *stream,
                                   const nvb_fm_density *density) {
    nvb_index *index = NULL;
    const nvb_status status = nvb_index_from_images(built->images, built->options.large, stream,
                                                    density, &index, test_error(t));
    test_keep_index(t, index);
    CHECK_EQUAL(t, index != NULL, status == NVB_OK);
    return index;
}

static const nvb_index *load_images(test_run *t, const built_index *built,
                                    const nvb_fm_density *density) {
    const nvb_index *index = try_images(t, built, test_stream(t), density);
    CHECK_THAT(t, index, "%s", test_error(t)->message);
    return index;
}

static nvb_status load_files(test_run *t, const char *prefix, nvb_index **index) {
    const nvb_status status = nvb_index_load(prefix, test_stream(t), NULL, index, test_error(t));
    test_keep_index(t, *index);
    return status;
}

static void check_index(test_run *t, const nvb_index *index, const built_index *built) {
    check_fm_index(t, &index->fm.view, &built->search);
    check_genome(t, &index->genome.view, &built->genome);
    CHECK_EQUAL(t, index->contig_count, built->genome.contig_count);
    for (uint64_t c = 0; c < index->contig_count; c++) {
        const nvb_contig got = index->contigs[c], wanted = built->genome.contigs[c];
        CHECK_EQUAL(t, got.end, wanted.end - wanted.begin);
        CHECK_EQUAL(t, got.name_length, wanted.name_length);
        CHECK(t,
              !memcmp(index->names + got.name, built->genome.names + wanted.name, got.name_length));
    }
}

/* With the loader's own choice of density, and two drawn at random. */
static void check_text(test_run *t, const char *text, bool large) {
    const uint32_t shift = test_random(t, 6);
    const built_index *built =
        build_text(t, "index", text, (nvb_build_options){.large = large, .sample_shift = shift});
    check_index(t, load_images(t, built, NULL), built);
    for (int wide = 0; wide < 2; wide++) {
        nvb_fm_density density = {.prefix_length = 1 + test_random(t, 7), .wide = wide};
        density.sample_shift = test_random(t, shift + 1);
        check_fm_index(t, &load_images(t, built, &density)->fm.view, &built->search);
    }
}

static void searches_tiny_texts(test_run *t) {
    static const char *const texts[] = {"A", "C", "G", "T", "AT", "TA", "TT", "GATTACACA"};
    for (size_t i = 0; i < NVB_COUNT_OF(texts); i++) check_text(t, texts[i], i % 2);
    for (size_t length = 3; length < 18; length++)
        check_text(t, test_random_text(t, "ACGTT", length), length % 2);
}

static void searches_round_block_ends(test_run *t) {
    static const size_t ends[] = {32, 64, 128, 192, 384, 1024};
    for (size_t i = 0; i < NVB_COUNT_OF(ends); i++)
        for (size_t length = ends[i] - 2; length <= ends[i] + 1; length++)
            check_text(t, test_random_text(t, "ACGT", length), ends[i] == 384 || ends[i] == 64);
}

static void searches_repeats(test_run *t) {
    static const char *const units[] = {"A", "T", "AC", "GT", "TTA", "ACGTTGCATTT"};
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(units); i++) {
        const char *unit = units[i / 2];
        const size_t length = 200 + test_random(t, 500);
        char *text = test_alloc(t, length + 1);
        for (size_t at = 0; at < length; at++) text[at] = unit[at % strlen(unit)];
        if (i % 2) text[test_random(t, length)] = 'G';
        check_text(t, text, test_random(t, 2));
    }
}

static void searches_texts_that_end_in_ts(test_run *t) {
    for (int ts = 0; ts < 10; ts++) {
        const char *start = test_random_text(t, "ACGTTTTT", ts % 3 ? 300 : 1);
        const char *text = test_format(t, "%s%c%.*s", start, "ACG"[ts % 3], ts, "TTTTTTTTT");
        const built_index *built =
            build_text(t, "index", text, (nvb_build_options){.sample_shift = 2});
        for (nvb_fm_density density = {.prefix_length = 1, .sample_shift = 2};
             density.prefix_length < 9; density.prefix_length++)
            check_fm_index(t, &load_images(t, built, &density)->fm.view, &built->search);
    }
}

static void answers_alike_at_every_density(test_run *t) {
    /* Long enough that the walk from the samples takes several work items. */
    const built_index *built = build_text(t, "index", test_random_text(t, "ACGT", 10000),
                                          (nvb_build_options){.sample_shift = 4});
    for (uint32_t i = 0; i < 10; i++) {
        const nvb_fm_density density = {
            .prefix_length = 1 + i, .sample_shift = i % 5, .wide = i % 2};
        const nvb_fm_index *fm = &load_images(t, built, &density)->fm;
        check_fm_index(t, &fm->view, &built->search);
        CHECK_EQUAL(t, nvb_fm_bytes(built->search.length, density),
                    fm->blocks.bytes + fm->superblocks.bytes + fm->prefix_rows.bytes +
                        fm->samples.bytes);
    }
}

/* The first `length` bases of `pattern` must have these rows. */
static void check_rows(test_run *t, const naive_search *naive, const char *pattern, size_t length,
                       nvb_rows rows) {
    uint64_t matches = 0;
    for (uint64_t row = 0; row <= naive->length; row++) {
        if (strncmp(naive->text + naive->suffixes[row], pattern, length) != 0) continue;
        CHECK_THAT(t, rows.begin <= row && row < rows.end, "%.*s misses a row", (int)length,
                   pattern);
        matches++;
    }
    CHECK_EQUAL(t, nvb_row_count(rows), matches);
}

/* Patterns may run off the end of the text, into Ts. */
static void check_keys(test_run *t, const built_index *built, const nvb_fm_index *fm) {
    const char *padded = test_format(t, "%s%s", built->search.text, test_random_text(t, "T", 32));
    const uint32_t table = fm->view.prefix_length;
    nvb_short_search searches[NVB_PREFETCH_BATCH];
    const char *ends[NVB_PREFETCH_BATCH];
    uint32_t lengths[NVB_PREFETCH_BATCH];
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH; k++) {
        const uint64_t all = built->search.length + 1,
                       back = test_random(t, k % 2 ? all : NVB_MIN(all, 16));
        lengths[k] = 1 + (uint32_t)test_random(t, table + NVB_KEY_BASES + 2);
        char *pattern = test_format(t, "%.*s", (int)lengths[k], padded + all - 1 - back);
        if (k % 4 == 3) pattern[test_random(t, lengths[k])] = 'C';
        searches[k] = (nvb_short_search){{0, all}, 0, lengths[k]};
        for (ends[k] = pattern; *ends[k]; ends[k]++)
            searches[k].bases = searches[k].bases << 2 | nvb_base_of(*ends[k]);
    }
    nvb_search_by_keys(&fm->view, nvb_fm_keys(fm), searches, NVB_PREFETCH_BATCH);
    for (uint32_t k = 0; k < NVB_PREFETCH_BATCH; k++) {
        const uint32_t taken = lengths[k] < table ? 0 : NVB_MIN(lengths[k], table + NVB_KEY_BASES);
        CHECK_EQUAL(t, searches[k].left, lengths[k] - taken);
        check_rows(t, &built->search, ends[k] - taken, taken, searches[k].rows);
    }
}

static void searches_by_row_keys(test_run *t) {
    static const char *const alphabets[] = {"ACGT", "ATTTTTTT", "AAAAAAAC"};
    for (uint32_t i = 0; i < 24; i++) {
        const char *text = test_random_text(t, alphabets[i % 3], i < 6 ? 1 + 3 * i : 200 * i);
        const built_index *built =
            build_text(t, "index", text, (nvb_build_options){.sample_shift = i % 4});
        nvb_fm_density density = {.prefix_length = 1 + i % 5, .wide = i % 2};
        CHECK(t, !nvb_fm_keys(&load_images(t, built, &density)->fm));
        density.with_keys = true;
        const nvb_fm_index *fm = &load_images(t, built, &density)->fm;
        CHECK_EQUAL(t, nvb_fm_bytes(built->search.length, density),
                    fm->blocks.bytes + fm->superblocks.bytes + fm->prefix_rows.bytes +
                        fm->samples.bytes);
        for (int round = 0; round < 8; round++) check_keys(t, built, fm);
    }
}

static void loads_files_of_any_layout(test_run *t) {
    static const uint32_t sample_shifts[] = {0, 1, 4, 7, 12, NVB_SPARSEST_SAMPLES};
    for (uint32_t i = 0; i < 2 * NVB_COUNT_OF(sample_shifts); i++) {
        const nvb_build_options options = {.large = i % 2,
                                           .sample_shift = sample_shifts[i / 2],
                                           .block_shift = i % 3 ? 6 + i % 5 : 0};
        const built_index *built =
            build(t, test_format(t, "index%u", i), gappy_reference(t, 1 + i, 200), options);
        nvb_index *index = NULL;
        CHECK_OK(t, load_files(t, built->prefix, &index));
        check_index(t, index, built);
    }
}

static void recovers_the_text_from_the_bwt(test_run *t) {
    for (uint32_t i = 0; i < 8; i++) {
        const nvb_build_options options = {.large = i % 2, .sample_shift = i / 2 * 2};
        built_index *built =
            build(t, test_format(t, "index%u", i), gappy_reference(t, 1 + i, 1 + 90 * i), options);
        for (int file = NVB_BT2_3; file < NVB_BT2_FILES; file++)
            CHECK(t, remove(built->images[file].path) == 0);
        nvb_index *index = NULL;
        CHECK_OK(t, load_files(t, built->prefix, &index));
        check_index(t, index, built);
        built->images[NVB_BT2_4] = (nvb_bt2_image){0};
        check_index(t,
                    load_images(t, built,
                                &(nvb_fm_density){.prefix_length = 2,
                                                  .sample_shift = options.sample_shift}),
                    built);
    }
}

/* Sorting so long a text would be slow, but any symbols can be ranked, though no samples fit. */
static void ranks_across_superblocks(test_run *t) {
    enum { ROWS = (1 << NVB_SUPERBLOCK_SHIFT) + 5000, STRIDE = 1009, NEAR = 200, SHIFT = 20 };
    typedef struct {
        uint64_t symbols[6];
        uint32_t counts[4];
    } bwt_block;
    enum { BLOCK_ROWS = 6 * 32 };
    bwt_block *bwt = TEST_ARRAY(t, bwt_block, ROWS / BLOCK_ROWS + 1);
    uint64_t *rows = TEST_ARRAY(t, uint64_t, ROWS / STRIDE + 3 * NEAR), probes = 0;
    uint64_t *ranks = TEST_ARRAY(t, uint64_t, 4 * (ROWS / STRIDE + 3 * NEAR));
    nvb_fm_source source = {.length = ROWS - 1,
                            .marker_row = (1 << NVB_SUPERBLOCK_SHIFT) - 3,
                            .bwt = (const uint8_t *)bwt,
                            .samples = test_alloc(t, 4 * ((ROWS >> SHIFT) + 1)),
                            .word_bytes = 4,
                            .block_bytes = sizeof *bwt,
                            .sample_shift = SHIFT};
    uint64_t *counts = source.base_counts;
    for (uint64_t row = 0; row < ROWS; row++) {
        bwt_block *block = &bwt[row / BLOCK_ROWS];
        uint64_t *word = &block->symbols[row % BLOCK_ROWS / 32];
        for (int base = 0; row % BLOCK_ROWS == 0 && base < 4; base++)
            block->counts[base] = counts[base];
        if (row % 32 == 0) *word = test_random(t, UINT64_MAX);
        if (row % STRIDE == 0 ||
            (row + NEAR > source.marker_row && row < source.marker_row + NEAR)) {
            memcpy(ranks + 4 * probes, counts, 4 * sizeof *counts);
            rows[probes++] = row;
        }
        if (row == source.marker_row)
            *word &= ~(UINT64_C(3) << (2 * (row % 32)));
        else
            counts[*word >> (2 * (row % 32)) & 3]++;
    }

    nvb_stream *stream = test_stream(t);
    const nvb_fm_density density = {.prefix_length = 2, .sample_shift = SHIFT};
    nvb_fm_index *index = TEST_ARRAY(t, nvb_fm_index, 1);
    test_defer(t, release_fm, index);
    uint64_t *d_text = NVB_SCRATCH(stream, uint64_t, nvb_dna_words(source.length));
    nvb_fill(stream, d_text, 0, nvb_dna_words(source.length) * sizeof *d_text);
    CHECK_EQUAL(t, nvb_fm_expand(index, stream, &source, density, d_text, false),
                NVB_FM_BAD_SAMPLES);
    const uint64_t *got = fetch_ranks(t, &index->view, rows, probes);
    for (uint64_t base = 0, smaller = 0; base < 4; smaller += counts[base++])
        for (uint64_t i = 0; i < probes; i++)
            CHECK_EQUAL(t, got[4 * i + base], smaller + ranks[4 * i + base]);
}

static void chooses_a_density_that_fits(test_run *t) {
    static const uint64_t lengths[] = {
        1, 48502, 3100000000, UINT32_MAX - 1, UINT32_MAX, UINT64_C(1) << 34};
    for (size_t i = 0; i < 2 * NVB_COUNT_OF(lengths); i++) {
        const nvb_fm_source source = {.length = lengths[i / 2], .sample_shift = 4};
        for (uint64_t bytes = 1; bytes < UINT64_C(1) << 42; bytes += bytes / 2 + 1) {
            const uint64_t reads = UINT64_MAX >> test_random(t, 64);
            const nvb_fm_density density = nvb_fm_choose_density(&source, bytes, reads, i % 2);
            CHECK(t, density.prefix_length >= 1 && density.prefix_length <= 15);
            CHECK(t, density.sample_shift <= source.sample_shift);
            CHECK(t, density.wide || source.length < UINT32_MAX);
            const bool smallest =
                density.prefix_length == 1 && density.sample_shift == source.sample_shift;
            CHECK(t, smallest || nvb_fm_bytes(source.length, density) <= bytes);
        }
    }
}

static built_index *build_small(test_run *t, bool large) {
    const char *const letters[] = {test_format(t, "NN%sNACGT", test_random_text(t, "ACGT", 390)),
                                   "NN", "GATTACAN"};
    return build(t, large ? "large" : "small", (naive_reference){letters, NVB_COUNT_OF(letters)},
                 (nvb_build_options){.large = large, .sample_shift = 4});
}

/* Gives a file `size` bytes of its own, so that a memory checker sees any read past them. */
static uint8_t *copy_image(test_run *t, nvb_bt2_image *image, const nvb_bt2_image *from,
                           size_t size) {
    uint8_t *bytes = memcpy(test_alloc(t, size), from->bytes, NVB_MIN(size, from->size));
    image->bytes = bytes;
    image->size = size;
    return bytes;
}

static void check_blames(test_run *t, const char *path) {
    CHECK_THAT(t, test_error_says(t, path), "expected an error about %s, got '%s'", path,
               test_error(t)->message);
}

static void check_refused(test_run *t, const built_index *built, const char *path) {
    for (int sparse = 0; sparse < 2; sparse++) {
        nvb_fm_density density = DENSEST;
        if (sparse) density.sample_shift = built->options.sample_shift;
        CHECK_THAT(t, !try_images(t, built, test_stream(t), &density), "a bad %s was loaded", path);
        check_blames(t, path);
    }
}

static void refuses_files_of_the_wrong_size(test_run *t) {
    for (int large = 0; large < 2; large++) {
        built_index *built = build_small(t, large);
        for (size_t f = 0; f < NVB_COUNT_OF(LOADED_FILES); f++) {
            nvb_bt2_image *image = &built->images[LOADED_FILES[f]];
            const nvb_bt2_image valid = *image;
            for (size_t size = 0; size < valid.size + 10; size++) {
                copy_image(t, image, &valid, size);
                if (size != valid.size) check_refused(t, built, image->path);
            }
            *image = valid;
        }
    }
}

static void refuses_missing_and_empty_files(test_run *t) {
    const built_index *built = build_small(t, false);
    nvb_index *index = NULL;
    for (size_t f = 0; f < NVB_COUNT_OF(LOADED_FILES); f++) {
        const nvb_bt2_image *image = &built->images[LOADED_FILES[f]];
        const char *name = strrchr(image->path, '/') + 1;
        CHECK(t, remove(image->path) == 0);
        if (LOADED_FILES[f] != NVB_BT2_4)
            CHECK_REFUSED(t, load_files(t, built->prefix, &index), image->path);
        test_write_file(t, name, "", 0);
        CHECK_REFUSED(t, load_files(t, built->prefix, &index), image->path);
        test_write_file(t, name, image->bytes, image->size);
    }
    static const char *const unused[] = {"small.3.bt2", "small.rev.1.bt2", "small.rev.2.bt2"};
    for (size_t i = 0; i < NVB_COUNT_OF(unused); i++) test_write_file(t, unused[i], "junk", 4);
    CHECK_OK(t, load_files(t, built->prefix, &index));
    check_index(t, index, built);
}

static void refuses_files_of_another_index(test_run *t) {
    built_index *built = build_small(t, false);
    const built_index *twin =
        build_text(t, "twin", test_random_text(t, "ACGT", built->search.length), built->options);
    const struct {
        nvb_bt2_file file;
        const nvb_bt2_image *stranger;
    } swaps[] = {{NVB_BT2_1, &built->images[NVB_BT2_REV_1]},
                 {NVB_BT2_1, &built->images[NVB_BT2_3]},
                 {NVB_BT2_1, &build_small(t, true)->images[NVB_BT2_1]},
                 {NVB_BT2_2, &built->images[NVB_BT2_REV_2]},
                 {NVB_BT2_2, &twin->images[NVB_BT2_2]},
                 {NVB_BT2_4, &twin->images[NVB_BT2_4]}};
    for (size_t i = 0; i < NVB_COUNT_OF(swaps); i++) {
        nvb_bt2_image *image = &built->images[swaps[i].file];
        const nvb_bt2_image valid = *image;
        copy_image(t, image, swaps[i].stranger, swaps[i].stranger->size);
        check_refused(t, built, image->path);
        *image = valid;
    }
}

static nvb_bt2_header header_of(test_run *t, const built_index *built) {
    nvb_bt2_header header;
    CHECK_OK(t, nvb_bt2_parse_header(&built->images[NVB_BT2_1], built->options.large, &header,
                                     test_error(t)));
    return header;
}

/* Damage is refused by name or does no harm, except that nothing vouches for the contigs' table. */
static void damage_every_byte(test_run *t, built_index *built, nvb_bt2_file file) {
    const nvb_bt2_header h = header_of(t, built);
    /* A damaged length can ask for any amount of memory, so this stream has little. */
    nvb_stream *stream = test_open_stream(t, test_device_number(t), 64 << 20);
    nvb_bt2_image *image = &built->images[file];
    const nvb_bt2_image valid = *image;
    for (size_t at = 0; at < valid.size; at++) {
        copy_image(t, image, &valid, valid.size)[at] ^=
            at % 3 ? 1U << test_random(t, 8) : 1 + test_random(t, 255);
        const uint8_t *byte = valid.bytes + at;
        const bool in_contigs = file == NVB_BT2_1 && ((byte >= h.contig_lengths && byte < h.bwt) ||
                                                      byte >= (const uint8_t *)h.names);
        const nvb_index *index = try_images(t, built, stream, &DENSEST);
        if (index) {
            check_fm_index(t, &index->fm.view, &built->search);
            if (!in_contigs) check_genome(t, &index->genome.view, &built->genome);
        } else if (!in_contigs ||
                   !(test_error_says(t, "too little") || test_error_says(t, "past the limit"))) {
            check_blames(t, image->path);
        }
    }
    *image = valid;
}

static void survives_damage_to_any_byte(test_run *t) {
    for (int large = 0; large < 2; large++) {
        built_index *built = build_small(t, large);
        for (size_t f = 0; f < NVB_COUNT_OF(LOADED_FILES); f++)
            damage_every_byte(t, built, LOADED_FILES[f]);
    }
}

/* Only thousands of walks step together, in the order of their rows. */
static void walks_in_order(test_run *t) {
    enum { LENGTH = 50000, DAMAGES = 6 };
    char *text = test_random_text(t, "ACGT", LENGTH);
    memset(text + LENGTH / 2, 'A', 300); /* Its rows are neighbours. */
    built_index *built = build_text(t, "index", text, (nvb_build_options){.sample_shift = 2});
    for (nvb_fm_density density = DENSEST; density.sample_shift < 2; density.sample_shift++)
        check_index(t, load_images(t, built, &density), built);
    for (int i = 0; i < DAMAGES; i++) {
        nvb_bt2_image *image = &built->images[i % 2 ? NVB_BT2_2 : NVB_BT2_4];
        const nvb_bt2_image valid = *image;
        copy_image(t, image, &valid, valid.size)[test_random(t, valid.size)] ^=
            1U << test_random(t, 8);
        CHECK(t, !try_images(t, built, test_stream(t), &DENSEST));
        check_blames(t, image->path);
        *image = valid;
    }
    built->images[NVB_BT2_4] = (nvb_bt2_image){0};
    check_index(t, load_images(t, built, &DENSEST), built);
}

/* On the CPU these outgrow the room for lists of walks, make too many lists, and make none. */
static void stores_walks_in_parts(test_run *t) {
    static const struct {
        uint32_t length, shift;
    } cases[] = {{700000, 4}, {1600000, 8}, {2200000, 3}};
    for (size_t i = 0; i < NVB_COUNT_OF(cases); i++) {
        const char *text = test_random_text(t, "ACGT", cases[i].length);
        const nvb_build_options options = {.prefix_length = 1, .sample_shift = cases[i].shift};
        const char *prefix = test_build_index(t, "index", &(naive_reference){&text, 1}, options);
        nvb_index *index = NULL;
        CHECK_OK(t, nvb_index_load(prefix, test_stream(t), &DENSEST, &index, test_error(t)));
        test_keep_index(t, index);
        const uint32_t *offsets = test_fetch(t, index->fm.samples.data, index->fm.samples.bytes);
        const uint64_t *suffixes = naive_suffix_array(t, text);
        for (uint32_t row = 0; row <= cases[i].length; row++)
            CHECK_EQUAL(t, offsets[row], suffixes[row]);
    }
}

/* Swapped symbols keep every count, but can leave LF with cycles that pass no sample. */
static void refuses_a_shuffled_bwt(test_run *t) {
    enum { SYMBOL_BYTES = 48 };
    built_index *built = build_small(t, false);
    const nvb_bt2_header h = header_of(t, built);
    nvb_bt2_image *image = &built->images[NVB_BT2_1];
    const nvb_bt2_image valid = *image;
    const uint64_t block =
        h.marker_row < 4 * SYMBOL_BYTES ? 1 : 0; /* A full one, with no marker. */
    for (size_t at = 0; at + 1 < SYMBOL_BYTES; at++) {
        uint8_t *pair = copy_image(t, image, &valid, valid.size) + (h.bwt - valid.bytes) +
                        block * h.block_bytes + at;
        const uint8_t first = pair[0];
        if (first == pair[1]) continue;
        pair[0] = pair[1];
        pair[1] = first;
        check_refused(t, built, image->path);
    }
}

static const test_case CASES[] = {
    {"searches texts from one base up", searches_tiny_texts, BOTH_BACK_ENDS},
    {"searches texts that end round a block's end", searches_round_block_ends, BOTH_BACK_ENDS},
    {"searches repeats", searches_repeats, BOTH_BACK_ENDS},
    {"searches texts that end in Ts", searches_texts_that_end_in_ts, BOTH_BACK_ENDS},
    {"answers alike at every density", answers_alike_at_every_density, BOTH_BACK_ENDS},
    {"searches by row keys", searches_by_row_keys, HOST_ONLY},
    {"ranks across superblocks", ranks_across_superblocks, BOTH_BACK_ENDS},
    {"chooses a density that fits", chooses_a_density_that_fits, HOST_ONLY},
    {"loads both sizes at any sampling rate", loads_files_of_any_layout, BOTH_BACK_ENDS},
    {"recovers the text without a .4 file", recovers_the_text_from_the_bwt, BOTH_BACK_ENDS},
    {"refuses files of the wrong size", refuses_files_of_the_wrong_size, BOTH_BACK_ENDS},
    {"refuses missing and empty files", refuses_missing_and_empty_files, BOTH_BACK_ENDS},
    {"refuses files of another index", refuses_files_of_another_index, BOTH_BACK_ENDS},
    {"survives damage to any byte", survives_damage_to_any_byte, BOTH_BACK_ENDS},
    {"fills and checks many samples in the order of rows", walks_in_order, BOTH_BACK_ENDS},
    {"stores the samples of many steps in parts", stores_walks_in_parts, BOTH_BACK_ENDS},
    {"refuses a shuffled BWT", refuses_a_shuffled_bwt, BOTH_BACK_ENDS},
};
TEST_SUITE(fm_index_suite, "fm-index", CASES);
