/* nvBWT: builds a Bowtie 2 index. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/io/index_build.h"

static const char USAGE[] =
    "usage: nvBWT [--large-index] [-o N] [-t N] ref.fa[.gz][,more.fa] PREFIX\n";

static nvb_status build(char *list, const char *prefix, const nvb_build_options *options,
                        nvb_error *err) {
    const char **paths = calloc(strlen(list) + 1, sizeof *paths);
    if (!paths) return nvb_out_of_memory(err);
    size_t count = 0;
    for (char *path; (path = strsep(&list, ","));)
        if (*path) paths[count++] = path;

    nvb_fasta reference;
    nvb_device *device = NULL;
    nvb_status status = nvb_fasta_read(paths, count, NULL, &reference, err);
    if (status == NVB_OK) status = nvb_device_open(NVB_DEVICE_CPU, 0, &device, err);
    if (status == NVB_OK) status = nvb_index_build(&reference, options, device, prefix, err);
    nvb_device_close(device);
    nvb_fasta_free(&reference);
    free(paths);
    return status;
}

int main(int argc, char **argv) {
    static const struct option names[] = {{"large-index", no_argument, NULL, 'L'},
                                          {"offrate", required_argument, NULL, 'o'},
                                          {"ftabchars", required_argument, NULL, 't'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    nvb_build_options options = nvb_build_defaults();
    for (int option; (option = getopt_long(argc, argv, "o:t:qh", names, NULL)) != -1;) {
        switch (option) {
        case 'L': options.large = true; break;
        case 'o': options.sample_shift = (uint32_t)strtoul(optarg, NULL, 10); break;
        case 't': options.prefix_length = (uint32_t)strtoul(optarg, NULL, 10); break;
        case 'q': break;
        case 'h': fputs(USAGE, stdout); return EXIT_SUCCESS;
        default: return EXIT_FAILURE;
        }
    }
    if (argc - optind != 2) {
        fputs(USAGE, stderr);
        return EXIT_FAILURE;
    }
    nvb_error err;
    if (build(argv[optind], argv[optind + 1], &options, &err) == NVB_OK) return EXIT_SUCCESS;
    fprintf(stderr, "nvBWT: %s\n", err.message);
    return EXIT_FAILURE;
}
