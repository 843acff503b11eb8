#include "nvBowtie/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/io/bt2.h"

static bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

static nvb_status check_not_output(const char *path, const struct stat *in, const char *output,
                                   nvb_error *err) {
    struct stat out;
    if (S_ISREG(in->st_mode) && !is_standard_stream(output) && stat(output, &out) == 0 &&
        in->st_dev == out.st_dev && in->st_ino == out.st_ino)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output would overwrite this input", path);
    return NVB_OK;
}

/* It does not open the file: that would disturb a named pipe. */
static nvb_status check_input(const char *path, const char *output, nvb_error *err) {
    struct stat in;
    if (is_standard_stream(path) ? fstat(STDIN_FILENO, &in) : stat(path, &in) || access(path, R_OK))
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(errno));
    if (S_ISDIR(in.st_mode)) return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(EISDIR));
    return check_not_output(path, &in, output, err);
}

nvb_status list_sources(const settings *s, nvb_read_source **sources, size_t *count,
                        nvb_error *err) {
    struct stat fasta;
    if (stat(s->index, &fasta) == 0)
        NVB_TRY(check_not_output(s->index, &fasta, s->output.path, err));
    if (nvb_bt2_prefix_length(s->output.path))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: the output has the name of an index file",
                        s->output.path);
    const size_t pairs = s->mates[0].count;
    *count = pairs + s->unpaired.count;
    if (!(*sources = calloc(*count, sizeof **sources))) return nvb_out_of_memory(err);
    int standard_inputs = 0;
    for (size_t i = 0; i < *count; i++) {
        const char **paths = (*sources)[i].paths;
        paths[0] = i < pairs ? s->mates[0].items[i] : s->unpaired.items[i - pairs];
        paths[1] = i < pairs ? s->mates[1].items[i] : NULL;
        for (int mate = 0; mate < 2 && paths[mate]; mate++) {
            NVB_TRY(check_input(paths[mate], s->output.path, err));
            standard_inputs += is_standard_stream(paths[mate]);
        }
    }
    if (standard_inputs > 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "standard input can be read only once");
    return NVB_OK;
}

uint64_t estimate_reads(const nvb_read_source *sources, size_t count) {
    enum { BYTES_PER_READ = 100 }; /* Between a plain read's size and a gzipped one's. */
    uint64_t reads = 1;
    for (size_t i = 0; i < 2 * count; i++) {
        const char *path = sources[i / 2].paths[i % 2];
        struct stat info;
        if (!path) continue;
        if (is_standard_stream(path) || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return 0;
        reads += (uint64_t)info.st_size / BYTES_PER_READ;
    }
    return reads;
}
