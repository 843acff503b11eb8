#include "nvbio/index/bt2.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

enum { COLOUR_SPACE = 2, WHOLLY_REVERSED = 4 };

nvb_status nvb_bt2_path(const char *prefix, nvb_bt2_file file, bool large,
                        char path[NVB_BT2_PATH_BYTES], nvb_error *err) {
    static const char *const parts[NVB_BT2_FILES] = {"1", "2", "3", "4", "rev.1", "rev.2"};
    if (snprintf(path, NVB_BT2_PATH_BYTES, "%s.%s.bt2%s", prefix, parts[file], large ? "l" : "") >=
        NVB_BT2_PATH_BYTES)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%.100s...: the path is too long", prefix);
    return NVB_OK;
}

static bool index_exists(const char *prefix, bool *large) {
    char path[NVB_BT2_PATH_BYTES];
    for (int size = 0; size < 2; size++) {
        *large = size;
        if (nvb_bt2_path(prefix, NVB_BT2_1, *large, path, NULL) != NVB_OK) return false;
        if (access(path, F_OK) == 0) return true;
    }
    return false;
}

size_t nvb_bt2_prefix_length(const char *path) {
    const size_t length = strlen(path);
    for (int file = NVB_BT2_FILES - 1; file >= 0; file--) { /* .rev.1 comes before .1. */
        for (int large = 0; large < 2; large++) {
            char suffix[NVB_BT2_PATH_BYTES];
            if (nvb_bt2_path("", file, large, suffix, NULL) != NVB_OK) continue;
            const size_t size = strlen(suffix);
            if (length > size && strcmp(path + length - size, suffix) == 0) return length - size;
        }
    }
    return 0;
}

nvb_status nvb_bt2_find(const char *name, char prefix[NVB_BT2_PATH_BYTES], bool *large,
                        nvb_error *err) {
    snprintf(prefix, NVB_BT2_PATH_BYTES, "%s", name);
    if (index_exists(prefix, large)) return NVB_OK;
    const char *folder = getenv("BOWTIE2_INDEXES");
    if (folder) {
        snprintf(prefix, NVB_BT2_PATH_BYTES, "%s/%s", folder, name);
        if (index_exists(prefix, large)) return NVB_OK;
    }
    const int length = (int)nvb_bt2_prefix_length(name);
    if (length)
        return nvb_fail(err, NVB_ERR_IO, "%s is one file of an index: give the prefix, %.*s", name,
                        length, name);
    return nvb_fail(err, NVB_ERR_IO, "no index is called %s: there is no %s.1.bt2 or %s.1.bt2l",
                    name, name, name);
}

nvb_status nvb_bt2_map(const char *prefix, nvb_bt2_file file, bool large, nvb_bt2_image *image,
                       nvb_error *err) {
    *image = (nvb_bt2_image){0};
    NVB_TRY(nvb_bt2_path(prefix, file, large, image->path, err));
    struct stat info;
    void *bytes = MAP_FAILED;
    const int descriptor = open(image->path, O_RDONLY);
    if (descriptor >= 0 && fstat(descriptor, &info) == 0)
        bytes = info.st_size
                    ? mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_SHARED, descriptor, 0)
                    : NULL;
    const int cause = errno;
    if (descriptor >= 0) close(descriptor);
    if (bytes == MAP_FAILED)
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", image->path, strerror(cause));
    if (!bytes) return nvb_fail(err, NVB_ERR_FORMAT, "%s: the file is empty", image->path);
    image->bytes = bytes;
    image->is_file = true;
    image->size = (size_t)info.st_size;
    return NVB_OK;
}

void nvb_bt2_unmap(nvb_bt2_image *image) {
    if (image->bytes) munmap((void *)image->bytes, image->size);
    image->bytes = NULL;
}

enum { PIECE_BYTES = 32 << 20 };

static void drop_pieces(const void *context, uint64_t begin, uint64_t end) {
    const nvb_bt2_image *image = context;
    const size_t at = begin * PIECE_BYTES;
    madvise((void *)(image->bytes + at), NVB_MIN(end * PIECE_BYTES, image->size) - at,
            MADV_DONTNEED);
}

void nvb_bt2_set_aside(const nvb_bt2_image *image, unsigned threads) {
    if (image->is_file && image->bytes)
        nvb_parallel_for(threads, nvb_divide_up(image->size, PIECE_BYTES), drop_pieces, image);
}

void nvb_bt2_read_ahead(const char *name, const bool *stops) {
    enum { BYTES_PER_CALL = 128 << 10 }; /* Linux may ignore the rest of a larger request. */
    static const nvb_bt2_file files[] = {NVB_BT2_1, NVB_BT2_2, NVB_BT2_4};
    char prefix[NVB_BT2_PATH_BYTES], path[NVB_BT2_PATH_BYTES];
    bool large = false;
    if (nvb_bt2_find(name, prefix, &large, NULL) != NVB_OK) return;
    for (size_t i = 0; i < NVB_COUNT_OF(files); i++) {
        if (nvb_bt2_path(prefix, files[i], large, path, NULL) != NVB_OK) return;
        const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
        if (descriptor < 0) return;
        const off_t size = lseek(descriptor, 0, SEEK_END);
        for (off_t at = 0; at < size && !__atomic_load_n(stops, __ATOMIC_RELAXED);
             at += BYTES_PER_CALL)
            posix_fadvise(descriptor, at, BYTES_PER_CALL, POSIX_FADV_WILLNEED);
        close(descriptor);
    }
}

/* Reading past the end yields NULL or zero, and is remembered. */
typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} cursor;

static const uint8_t *take(cursor *c, uint64_t count, size_t size) {
    c->overrun |= count > c->left / size;
    if (c->overrun) return NULL;
    const uint8_t *taken = c->at;
    c->at += count * size;
    c->left -= count * size;
    return taken;
}

static uint64_t take_word(cursor *c, uint32_t word_bytes) {
    const uint8_t *word = take(c, 1, word_bytes);
    return word ? nvb_bt2_word(word, word_bytes, 0) : 0;
}

static const char *parse_parameters(cursor *c, nvb_bt2_header *h) {
    const uint64_t byte_order = take_word(c, 4);
    h->length = take_word(c, h->word_bytes);
    const uint64_t block_shift = take_word(c, 4);
    take_word(c, 4);
    h->sample_shift = (uint32_t)take_word(c, 4);
    h->prefix_length = (uint32_t)take_word(c, 4);
    h->flags = (int32_t)take_word(c, 4);
    if (c->overrun) return "the file is cut short";
    if (byte_order != 1) return "this is not a little-endian Bowtie 2 index";
    if (block_shift > 20 || (1U << block_shift) <= 4 * h->word_bytes || h->length == 0 ||
        h->length >> 45 || h->sample_shift > 32 || h->prefix_length < 1 || h->prefix_length > 16)
        return "the header is damaged";
    if (h->flags < 0 && (-(int64_t)h->flags & COLOUR_SPACE))
        return "colour-space indexes are not supported";
    h->block_bytes = 1U << block_shift;
    h->blocks = h->length / (4 * (uint64_t)(h->block_bytes - 4 * h->word_bytes)) + 1;
    return NULL;
}

static const char *parse_tables(cursor *c, nvb_bt2_header *h) {
    const size_t w = h->word_bytes;
    h->contigs = take_word(c, w);
    h->contig_lengths = take(c, h->contigs, w);
    h->runs = take_word(c, w);
    h->run_table = take(c, h->runs, 3 * w);
    h->bwt = take(c, h->blocks, h->block_bytes);
    h->marker_row = take_word(c, w);
    for (int base = 0; base < 5; base++) h->smaller[base] = take_word(c, w);
    h->prefix_table = take(c, (UINT64_C(1) << (2 * h->prefix_length)) + 1, w);
    h->overflow_table = take(c, h->prefix_length, 2 * w);
    h->names = (const char *)c->at;
    if (c->overrun || c->left == 0 || h->names[c->left - 1] != '\0') return "the file is cut short";

    uint64_t names = 0;
    for (const char *at = h->names; (at = strchr(at, '\n')); at++) names++;
    if (names != h->contigs || strlen(h->names) != c->left - 1)
        return "the contigs' names are damaged or cut short";
    bool rising = h->smaller[0] == 0 && h->smaller[4] == h->length;
    for (int base = 0; base < 4; base++) rising &= h->smaller[base] <= h->smaller[base + 1];
    return rising && h->marker_row < h->length ? NULL : "the base counts are damaged";
}

/* Runs must tile the text, and follow one another inside their contigs. */
static bool runs_are_valid(const nvb_bt2_header *h) {
    uint64_t last_contig = 0, last_end = 0;
    for (uint64_t contig = 0; contig < h->contigs; contig++)
        if (nvb_bt2_word(h->contig_lengths, h->word_bytes, contig) >> 45) return false;
    for (uint64_t run = 0; run < h->runs; run++) {
        const uint8_t *entry = h->run_table + 3 * run * h->word_bytes;
        const uint64_t start = nvb_bt2_word(entry, h->word_bytes, 0);
        const uint64_t contig = nvb_bt2_word(entry, h->word_bytes, 1);
        const uint64_t offset = nvb_bt2_word(entry, h->word_bytes, 2);
        const uint64_t end = run + 1 < h->runs ? nvb_bt2_word(entry, h->word_bytes, 3) : h->length;
        if ((run == 0 && start != 0) || start >= end || contig >= h->contigs) return false;
        const uint64_t room = nvb_bt2_word(h->contig_lengths, h->word_bytes, contig);
        if (offset > room || end - start > room - offset) return false;
        if (contig < last_contig || (contig == last_contig && offset < last_end)) return false;
        last_contig = contig;
        last_end = offset + (end - start);
    }
    return h->runs > 0;
}

bool nvb_bt2_is_reversed(const nvb_bt2_header *header) {
    return header->flags < 0 && (-(int64_t)header->flags & WHOLLY_REVERSED);
}

nvb_status nvb_bt2_parse_header(const nvb_bt2_image *image, bool large, nvb_bt2_header *header,
                                nvb_error *err) {
    cursor c = {image->bytes, image->size, false};
    *header = (nvb_bt2_header){.path = image->path, .word_bytes = large ? 8 : 4};
    const char *fault = parse_parameters(&c, header);
    if (!fault) fault = parse_tables(&c, header);
    /* Old builders wrote unsound runs in the reversed index, where nothing reads them. */
    if (!fault && !nvb_bt2_is_reversed(header) && !runs_are_valid(header))
        fault = "the table of runs is damaged";
    return fault ? nvb_fail(err, NVB_ERR_FORMAT, "%s: %s", image->path, fault) : NVB_OK;
}

nvb_status nvb_bt2_parse_samples(const nvb_bt2_image *image, const nvb_bt2_header *header,
                                 const uint8_t **samples, nvb_error *err) {
    cursor c = {image->bytes, image->size, false};
    const uint64_t byte_order = take_word(&c, 4);
    *samples = take(&c, (header->length >> header->sample_shift) + 1, header->word_bytes);
    if (byte_order == 1 && !c.overrun && c.left == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: the file is cut short, or does not belong with %s",
                    image->path, header->path);
}
