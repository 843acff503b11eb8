#include "nvBowtie/sources.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/io/bt2.h"

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

/* Where an output goes: a file, or if that is not there yet, a name in a folder. */
typedef struct {
    struct stat place;
    char name[NAME_MAX + 1];
} destination;

/* Each output file takes these names too, for a while. */
static const char *const WORKING_SUFFIXES[] = {".partial", ".replaced"};

typedef struct {
    destination
        items[(1 + REPORT_KINDS + 2 * NVB_SIDE_KINDS) * (1 + NVB_COUNT_OF(WORKING_SUFFIXES))];
    size_t count;
} destinations;

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool locate(const char *path, destination *d) {
    if (is_standard_stream(path)) return fstat(STDOUT_FILENO, &d->place) == 0;
    if (stat(path, &d->place) == 0) return true;
    if (errno != ENOENT) return false;
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    snprintf(d->name, sizeof d->name, "%s", slash ? slash + 1 : path);
    return stat(folder, &d->place) == 0;
}

/* Any number of outputs may go to a device, such as /dev/null. */
static nvb_status add_destination(destinations *outputs, const char *path, nvb_error *err) {
    const char *name = is_standard_stream(path) ? "standard output" : path;
    destination *d = &outputs->items[outputs->count++];
    if (!locate(path, d)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", name, strerror(errno));
    for (const destination *other = outputs->items; other < d; other++)
        if (!S_ISCHR(d->place.st_mode) && is_same_file(&d->place, &other->place) &&
            strcmp(d->name, other->name) == 0)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: two outputs would go to this file", name);
    return NVB_OK;
}

static nvb_status add_output(destinations *outputs, const char *path, nvb_error *err) {
    if (nvb_bt2_prefix_length(path))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output has the name of an index file",
                        path);
    const destination *d = &outputs->items[outputs->count];
    NVB_TRY(add_destination(outputs, path, err));
    if (is_standard_stream(path) || !(*d->name || S_ISREG(d->place.st_mode))) return NVB_OK;
    for (size_t i = 0; i < NVB_COUNT_OF(WORKING_SUFFIXES); i++) {
        char working[PATH_MAX];
        snprintf(working, sizeof working, "%s%s", path, WORKING_SUFFIXES[i]);
        NVB_TRY(add_destination(outputs, working, err));
    }
    return NVB_OK;
}

static nvb_status list_outputs(const settings *s, destinations *outputs, nvb_error *err) {
    nvb_status status = add_output(outputs, s->output.path, err);
    for (int kind = 0; kind < REPORT_KINDS && status == NVB_OK; kind++)
        if (s->reports[kind]) status = add_output(outputs, s->reports[kind], err);
    for (int i = 0; i < 2 * NVB_SIDE_KINDS && status == NVB_OK; i++) {
        const nvb_side_kind kind = i / 2;
        if (!s->side_files[kind].path || i % 2 == nvb_side_mates(kind)) continue;
        char *path = nvb_side_path(s->side_files[kind].path, kind, i % 2);
        status = path ? add_output(outputs, path, err) : nvb_out_of_memory(err);
        free(path);
    }
    return status;
}

static nvb_status check_not_output(const char *path, const struct stat *in,
                                   const destinations *outputs, nvb_error *err) {
    const bool is_at_risk = S_ISREG(in->st_mode) || S_ISFIFO(in->st_mode);
    for (size_t i = 0; i < outputs->count && is_at_risk; i++)
        if (is_same_file(in, &outputs->items[i].place))
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output would overwrite this input",
                            path);
    return NVB_OK;
}

/* It does not open the file: that would disturb a named pipe. */
static nvb_status check_input(const char *path, const destinations *outputs, nvb_error *err) {
    struct stat in;
    if (is_standard_stream(path) ? fstat(STDIN_FILENO, &in) : stat(path, &in) || access(path, R_OK))
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    if (S_ISDIR(in.st_mode)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(EISDIR));
    return check_not_output(path, &in, outputs, err);
}

static nvb_status check_files(const settings *s, const nvb_read_source *sources, size_t count,
                              nvb_error *err) {
    destinations outputs = {0};
    NVB_TRY(list_outputs(s, &outputs, err));
    const char *const references[] = {s->index, s->output.reference};
    for (size_t i = 0; i < NVB_COUNT_OF(references); i++) {
        struct stat fasta;
        if (references[i] && stat(references[i], &fasta) == 0)
            NVB_TRY(check_not_output(references[i], &fasta, &outputs, err));
    }
    int standard_inputs = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        const char *path = sources[i / 2].paths[i % 2];
        if (!path || sources[i / 2].format == NVB_LITERAL) continue;
        NVB_TRY(check_input(path, &outputs, err));
        standard_inputs += is_standard_stream(path);
    }
    if (standard_inputs > 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "standard input can be read only once");
    return NVB_OK;
}

nvb_status list_sources(const settings *s, nvb_read_source **sources, size_t *count,
                        nvb_error *err) {
    const struct {
        const text_list *first, *second;
        nvb_read_format format;
    } lists[] = {{&s->interleaved, NULL, s->format},
                 {&s->tab5, NULL, NVB_TAB5},
                 {&s->tab6, NULL, NVB_TAB6},
                 {&s->bam, NULL, NVB_BAM},
                 {&s->mates[0], &s->mates[1], s->format},
                 {&s->unpaired, NULL, s->format}};
    if (s->interleaved.count && (s->format == NVB_LITERAL || s->format == NVB_KMERS))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--interleaved cannot go with -c or -F");
    size_t total = 0;
    for (size_t l = 0; l < NVB_COUNT_OF(lists); l++) total += lists[l].first->count;
    if (!(*sources = calloc(total, sizeof **sources))) return nvb_out_of_memory(err);
    *count = 0;
    for (size_t l = 0; l < NVB_COUNT_OF(lists); l++)
        for (size_t i = 0; i < lists[l].first->count; i++)
            (*sources)[(*count)++] = (nvb_read_source){
                {lists[l].first->items[i], lists[l].second ? lists[l].second->items[i] : NULL},
                lists[l].format,
                lists[l].first == &s->interleaved};
    return check_files(s, *sources, *count, err);
}

bool has_terminal_to_spare(const settings *s) {
    destinations outputs = {0};
    struct stat terminal, own = {0};
    if (!isatty(STDERR_FILENO) || fstat(STDERR_FILENO, &terminal) != 0 ||
        list_outputs(s, &outputs, NULL) != NVB_OK)
        return false;
    stat("/dev/tty", &own);
    for (const destination *d = outputs.items; d < outputs.items + outputs.count; d++)
        if (is_same_file(&d->place, &terminal) || is_same_file(&d->place, &own)) return false;
    return true;
}

uint64_t estimate_reads(const nvb_read_source *sources, size_t count) {
    enum { BYTES_PER_READ = 100 }; /* Between a plain read's size and a gzipped one's. */
    uint64_t reads = 1;
    for (size_t i = 0; i < 2 * count; i++) {
        const char *path = sources[i / 2].paths[i % 2];
        struct stat info;
        if (!path || sources[i / 2].format == NVB_LITERAL) continue;
        if (is_standard_stream(path) || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return 0;
        reads += (uint64_t)info.st_size / BYTES_PER_READ;
    }
    return reads;
}
