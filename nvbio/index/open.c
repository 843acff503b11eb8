#include "nvbio/index/load.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/index/build.h"
#include "nvbio/index/literals.h"

typedef struct {
    nvb_fasta_options reading; /* Its threads and memory are the builder's too. */
    nvb_fm_density density;
} opening;

static nvb_status index_fasta(const char *const *sources, size_t count, const opening *how,
                              nvb_stream *stream, nvb_index **out, nvb_error *err) {
    nvb_build_options build = nvb_build_defaults();
    build.threads = how->reading.threads;
    build.memory = how->reading.memory;
    build.prefix_length = 1; /* Loading makes its own table. */
    build.reverse_images = how->density.with_reverse;
    nvb_fasta reference = {0};
    nvb_bt2_image images[NVB_BT2_FILES] = {0};

    nvb_status status = nvb_fasta_read(sources, count, &how->reading, &reference, err);
    if (status == NVB_OK)
        status = nvb_index_build_images(&reference, &build, nvb_stream_device(stream), images, err);
    const bool large = status == NVB_OK && nvb_index_is_large(&reference, &build);
    nvb_error warning;
    nvb_fasta_warning(&reference, &warning);
    nvb_fasta_free(&reference);
    if (status == NVB_OK)
        status = nvb_index_from_images(images, large, stream, &how->density, out, err);
    if (status == NVB_OK) (*out)->warning = warning;
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap(&images[file]);
    return status;
}

static nvb_status open_name(const char *name, const opening *how, nvb_stream *stream,
                            nvb_index **out, nvb_error *err) {
    char prefix[NVB_BT2_PATH_BYTES];
    bool large = false;
    struct stat info;
    if (nvb_bt2_find(name, prefix, &large, NULL) != NVB_OK && !nvb_bt2_prefix_length(name) &&
        stat(name, &info) == 0 && !S_ISDIR(info.st_mode))
        return index_fasta(&name, 1, how, stream, out, err);
    return nvb_index_load(name, stream, &how->density, out, err);
}

nvb_status nvb_index_open(const char *name, const nvb_open_options *options, nvb_stream *stream,
                          nvb_index **out, nvb_error *err) {
    *out = NULL;
    const opening how = {{.memory = options->memory, .threads = options->threads},
                         {.expected_reads = options->expected_reads}};
    return open_name(name, &how, stream, out, err);
}

static nvb_status take_options(const nvb_stream *stream, const nvb_index_options *given,
                               opening *how, nvb_error *err) {
    nvb_index_options options = NVB_INDEX_DEFAULTS;
    NVB_TRY(nvb_take_options(&options, given, err));
    *how = (opening){{.threads = stream->threads},
                     {.expected_reads = options.expected_patterns,
                      .with_joins = true,
                      .with_reverse = options.bidirectional}};
    return NVB_OK;
}

nvb_status nvb_index_from_files(nvb_stream *stream, const char *name,
                                const nvb_index_options *options, nvb_index **out, nvb_error *err) {
    *out = NULL;
    opening how;
    NVB_TRY(take_options(stream, options, &how, err));
    return open_name(name, &how, stream, out, err);
}

nvb_status nvb_index_from_strings(nvb_stream *stream, const nvb_strings *contigs,
                                  const char *const *names, const nvb_index_options *options,
                                  nvb_index **out, nvb_error *err) {
    *out = NULL;
    opening how;
    const char **literals = NULL;
    NVB_TRY(take_options(stream, options, &how, err));
    NVB_TRY(nvb_contig_literals(stream, contigs, names, &literals, err));
    how.reading.literal = true;
    const nvb_status status = index_fasta(literals, contigs->count, &how, stream, out, err);
    free(literals);
    return status;
}
