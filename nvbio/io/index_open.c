#include "nvbio/io/index_open.h"

#include <sys/stat.h>

#include "nvbio/io/index_build.h"

static nvb_status index_fasta(const char *path, const nvb_open_options *options,
                              const nvb_fm_density *density, nvb_stream *stream, nvb_index **out,
                              nvb_error *err) {
    nvb_build_options build = nvb_build_defaults();
    build.threads = options->threads;
    build.memory = options->memory;
    build.prefix_length = 1; /* Loading makes its own table. */
    const nvb_fasta_options reading = {.memory = options->memory, .threads = options->threads};
    nvb_fasta reference = {0};
    nvb_bt2_image images[NVB_BT2_FILES] = {0};

    nvb_status status = nvb_fasta_read(&path, 1, &reading, &reference, err);
    if (status == NVB_OK)
        status = nvb_index_build_images(&reference, &build, nvb_stream_device(stream), images, err);
    const bool large = status == NVB_OK && nvb_index_is_large(&reference, &build);
    nvb_error warning;
    nvb_fasta_warning(&reference, &warning);
    nvb_fasta_free(&reference);
    if (status == NVB_OK) status = nvb_index_from_images(images, large, stream, density, out, err);
    if (status == NVB_OK) (*out)->warning = warning;
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap(&images[file]);
    return status;
}

nvb_status nvb_index_open(const char *name, const nvb_open_options *options, nvb_stream *stream,
                          nvb_index **out, nvb_error *err) {
    const nvb_fm_density density = {.expected_reads = options->expected_reads};
    char prefix[NVB_BT2_PATH_BYTES];
    bool large = false;
    struct stat info;
    *out = NULL;
    if (nvb_bt2_find(name, prefix, &large, NULL) != NVB_OK && !nvb_bt2_prefix_length(name) &&
        stat(name, &info) == 0 && !S_ISDIR(info.st_mode))
        return index_fasta(name, options, &density, stream, out, err);
    return nvb_index_load(name, stream, &density, out, err);
}
