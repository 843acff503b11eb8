#include "nvbio/output/regions.h"

#include <ctype.h>
#include <inttypes.h>

#include "nvbio/file/input.h"

enum { MAX_LINE_BYTES = 1 << 20, CHUNK_BYTES = 16 << 10 };

typedef struct {
    const char *word;
    uint64_t line; /* 0 if the word is a contig's name. */
    size_t name;   /* Where it starts in `names`. */
    uint64_t begin, end;
} named_region;

static nvb_status add(nvb_regions *r, named_region region, const char *name, nvb_error *err) {
    region.name = r->names.l;
    const bool is_kept = kputsn_(name, strlen(name) + 1, &r->names) >= 0 &&
                         kputsn_(&region, sizeof region, &r->named) >= 0;
    return is_kept ? NVB_OK : nvb_out_of_memory(err);
}

static bool read_position(const char *text, uint64_t *position) {
    char *end = NULL;
    *position = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *position < INT64_MAX;
}

static nvb_status read_line(nvb_regions *r, named_region region, char *line, nvb_error *err) {
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0) line += 3;
    char *rest = NULL;
    const char *name = strtok_r(line, " \t", &rest);
    if (!name || *name == '#' || strcmp(name, "track") == 0 || strcmp(name, "browser") == 0)
        return NVB_OK;
    const char *begin = strtok_r(NULL, " \t", &rest), *end = strtok_r(NULL, " \t", &rest);
    if (!end)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "a BED line needs a contig, a start and an end, with tabs between them");
    const bool has_begin = read_position(begin, &region.begin);
    if (!has_begin || !read_position(end, &region.end))
        return nvb_fail(err, NVB_ERR_FORMAT, "the %s '%.40s' is not a whole number from 0 up%s",
                        has_begin ? "end" : "start", has_begin ? end : begin,
                        region.line == 1 ? "; put # before a heading" : "");
    if (region.begin > region.end)
        return nvb_fail(err, NVB_ERR_FORMAT, "the start %s is after the end %s", begin, end);
    if (region.begin == region.end) { /* As in bedtools, it touches the bases on both sides. */
        region.begin -= region.begin > 0;
        region.end++;
    }
    return add(r, region, name, err);
}

/* A line ends in LF, CR or both. */
static nvb_status read_lines(nvb_regions *r, nvb_input *input, named_region *at, kstring_t *line,
                             nvb_error *err) {
    char chunk[CHUNK_BYTES], previous = '\0';
    for (size_t got = 1; got > 0;) {
        NVB_TRY(nvb_input_read(input, chunk, sizeof chunk, &got, err));
        if (got == 0) *chunk = '\n';
        for (const char *c = chunk; c < chunk + NVB_MAX(got, 1); previous = *c++) {
            if (*c == '\0' || line->l == MAX_LINE_BYTES)
                return nvb_fail(err, NVB_ERR_FORMAT,
                                "this is not BED text; if it is UTF-16, save it as UTF-8");
            if (*c != '\n' && *c != '\r') {
                if (kputc(*c, line) < 0) return nvb_out_of_memory(err);
                continue;
            }
            if (line->l) NVB_TRY(read_line(r, *at, line->s, err));
            line->l = 0;
            at->line += *c == '\r' || previous != '\r';
        }
    }
    return NVB_OK;
}

static nvb_status read_bed(nvb_regions *r, const char *path, nvb_error *err) {
    nvb_input *input = NULL;
    NVB_TRY(nvb_input_open(path, (nvb_input_options){.threads = 1}, &input, err));
    named_region at = {path, .line = 1};
    kstring_t line = KS_INITIALIZE;
    nvb_error cause;
    const nvb_status status = read_lines(r, input, &at, &line, &cause);
    ks_free(&line);
    nvb_input_close(input);
    if (status == NVB_OK) return NVB_OK;
    return nvb_fail(err, status, "%s: line %" PRIu64 ": %s", path, at.line, cause.message);
}

static bool is_file(const char *word) {
    struct stat info;
    return strcasestr(word, ".bed") || (stat(word, &info) == 0 && !S_ISDIR(info.st_mode));
}

nvb_status nvb_regions_read(nvb_regions *r, const char *const *words, size_t count,
                            nvb_error *err) {
    for (size_t i = 0; i < count; i++)
        NVB_TRY(is_file(words[i])
                    ? read_bed(r, words[i], err)
                    : add(r, (named_region){words[i], .end = UINT64_MAX}, words[i], err));
    return NVB_OK;
}

typedef struct {
    const char *name;
    uint32_t number;
} contig_name;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const contig_name *)a)->name, ((const contig_name *)b)->name);
}

static int compare_regions(const void *a, const void *b) {
    const nvb_region *x = a, *y = b;
    if (x->contig != y->contig) return x->contig < y->contig ? -1 : 1;
    return (x->begin > y->begin) - (x->begin < y->begin);
}

typedef struct {
    const nvb_index *index;
    const contig_name *sorted;
    const nvb_listener *listener;
} placing;

static const contig_name *find_contig(const placing *p, const char *name) {
    return bsearch(&(contig_name){.name = name}, p->sorted, p->index->contig_count,
                   sizeof *p->sorted, compare_names);
}

/* Takes all the regions of one word. */
static nvb_status place_word(nvb_regions *r, const placing *p, const named_region *first,
                             const named_region *end, nvb_error *err) {
    const named_region *unknown = NULL;
    const size_t before = r->count;
    for (const named_region *n = first; n < end; n++) {
        const contig_name *contig = find_contig(p, r->names.s + n->name);
        if (contig) r->items[r->count++] = (nvb_region){n->begin, n->end, contig->number};
        if (!contig && !unknown) unknown = n;
    }
    const char *word = first->word, *example = nvb_index_contig(p->index, 0).name;
    if (first->line && find_contig(p, word))
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "--exclude: %s is both a contig and a file; rename the file", word);
    if (unknown && !first->line)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "--exclude: %s is no file, and no contig of the index, whose first is %s",
                        word, example);
    if (unknown && r->count == before)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: line %" PRIu64 ": the index has no contig %s, nor any other of this "
                        "file; its first is %s",
                        word, unknown->line, r->names.s + unknown->name, example);
    if (unknown)
        nvb_warn(p->listener,
                 "%s: passed over lines on contigs that the index lacks: %zu, the "
                 "first being line %" PRIu64 ", on %s",
                 word, (size_t)(end - first) - (r->count - before), unknown->line,
                 r->names.s + unknown->name);
    return NVB_OK;
}

static void merge_overlaps(nvb_regions *r) {
    qsort(r->items, r->count, sizeof *r->items, compare_regions);
    nvb_region *last = r->items;
    for (const nvb_region *next = r->items + 1; next < r->items + r->count; next++) {
        if (next->contig == last->contig && next->begin <= last->end)
            last->end = NVB_MAX(last->end, next->end);
        else
            *++last = *next;
    }
    r->count = (size_t)(last + 1 - r->items);
}

nvb_status nvb_regions_place(nvb_regions *r, const nvb_index *index, const nvb_listener *listener,
                             nvb_error *err) {
    const size_t count = r->named.l / sizeof(named_region);
    if (count == 0) return NVB_OK;
    if (!(r->items = calloc(count, sizeof *r->items))) return nvb_out_of_memory(err);
    contig_name *sorted = calloc(index->contig_count, sizeof *sorted);
    if (!sorted) return nvb_out_of_memory(err);
    for (uint32_t c = 0; c < index->contig_count; c++)
        sorted[c] = (contig_name){nvb_index_contig(index, c).name, c};
    qsort(sorted, index->contig_count, sizeof *sorted, compare_names);

    nvb_status status = NVB_OK;
    const named_region *named = (const named_region *)r->named.s;
    for (size_t first = 0, end = 0; first < count && status == NVB_OK; first = end) {
        while (end < count && named[end].word == named[first].word) end++;
        status =
            place_word(r, &(placing){index, sorted, listener}, named + first, named + end, err);
    }
    free(sorted);
    if (status == NVB_OK) merge_overlaps(r);
    return status;
}

void nvb_regions_free(nvb_regions *r) {
    ks_free(&r->names);
    ks_free(&r->named);
    free(r->items);
}
