#include "nvbio/index/load.h"

#include <sys/stat.h>

#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/index/build.h"

/* Frees the reference. */
static nvb_status index_in_memory(nvb_reference *reference, const nvb_open_options *how,
                                  nvb_stream *stream, nvb_index **out, nvb_error *err) {
    nvb_build_options build = nvb_build_defaults();
    build.threads = how->threads;
    build.memory = how->memory;
    build.prefix_length = 1; /* Loading makes its own table. */
    build.reverse_images = how->density.with_reverse;
    build.listener = how->listener;
    nvb_bt2_image images[NVB_BT2_FILES] = {0};
    nvb_status status =
        nvb_index_build_images(reference, &build, nvb_stream_device(stream), images, err);
    const bool large = nvb_index_is_large(reference, &build);
    const nvb_error warning = reference->warning;
    nvb_reference_free(reference);
    if (status == NVB_OK)
        status = nvb_index_from_images(images, large, stream, &how->density, out, err);
    if (status == NVB_OK) (*out)->warning = warning;
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap(&images[file]);
    return status;
}

nvb_status nvb_index_open(const char *name, const nvb_open_options *how, nvb_stream *stream,
                          nvb_index **out, nvb_error *err) {
    *out = NULL;
    char prefix[NVB_BT2_PATH_BYTES];
    struct stat info;
    if (nvb_bt2_find(name, prefix, &(bool){false}, NULL) == NVB_OK || nvb_bt2_prefix_length(name) ||
        stat(name, &info) != 0 || S_ISDIR(info.st_mode))
        return nvb_index_load(name, stream, &how->density, out, err);
    const nvb_fasta_options reading = {.memory = how->memory, how->threads, how->listener};
    nvb_reference reference;
    NVB_TRY(nvb_fasta_read(&name, 1, &reading, &reference, err));
    return index_in_memory(&reference, how, stream, out, err);
}

static nvb_status take_options(const nvb_stream *stream, const nvb_index_options *given,
                               nvb_open_options *how, nvb_error *err) {
    nvb_index_options options = NVB_INDEX_DEFAULTS;
    NVB_TRY(nvb_take_options(&options, given, err));
    *how = (nvb_open_options){.threads = stream->threads,
                              .density = {.expected_reads = options.expected_patterns,
                                          .with_joins = true,
                                          .with_reverse = options.bidirectional}};
    return NVB_OK;
}

nvb_status nvb_index_from_files(nvb_stream *stream, const char *name,
                                const nvb_index_options *options, nvb_index **out, nvb_error *err) {
    *out = NULL;
    nvb_open_options how;
    NVB_TRY(take_options(stream, options, &how, err));
    return nvb_index_open(name, &how, stream, out, err);
}

nvb_status nvb_index_from_strings(nvb_stream *stream, const nvb_strings *contigs,
                                  const char *const *names, const nvb_index_options *options,
                                  nvb_index **out, nvb_error *err) {
    *out = NULL;
    nvb_open_options how;
    nvb_reference reference;
    NVB_TRY(take_options(stream, options, &how, err));
    NVB_TRY(nvb_reference_of_strings(stream, contigs, names, &reference, err));
    return index_in_memory(&reference, &how, stream, out, err);
}
