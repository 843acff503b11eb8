#include "nvBWT/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "programs/nearest.h"

const char USAGE[] =
    "example: nvBWT genome.fa.gz genome\n"
    "usage: nvBWT [OPTION...] ref.fa[.gz][,more.fa] PREFIX\n"
    "       nvBWT --inspect [OPTION...] PREFIX\n"
    "       nvBWT --verify [OPTION...] PREFIX\n"
    "Builds a Bowtie 2 index, shows what one holds, or proves that one is whole.\n"
    "\n"
    "Building (bowtie2-build's tuning options are accepted and change nothing):\n"
    "  -c                   the first argument lists sequences, not files\n"
    "  --large-index        write .bt2l files, whatever the reference's size\n"
    "  -o, --offrate N      sample one row of the suffix array in 2^N (4)\n"
    "  -t, --ftabchars N    bases in the prefix table (10)\n"
    "  -r, --noref          leave out the .3 and .4 files\n"
    "  -3, --justref        write only the .3 and .4 files\n"
    "  --ntoa               read N as A\n"
    "  --memory SIZE        host memory to stay within, such as 800M or 16G (what is free)\n"
    "\n"
    "Building and verifying:\n"
    "  --device DEVICE      auto, cpu, gpu or a GPU's number (auto: a usable GPU, else the CPU)\n"
    "  --gpu-memory SIZE    GPU memory to stay within (what is free)\n"
    "  --threads N          (every core)\n"
    "  -q, --quiet          print only warnings and errors\n"
    "\n"
    "Inspecting prints the reference as FASTA, or:\n"
    "  -n, --names          the contigs' names\n"
    "  -s, --summary        the index's parameters, and the contigs' names and lengths\n"
    "  -a, --across N       bases on a line of FASTA; 0 for one line a contig (60)\n"
    "  -o, --output FILE    write there instead of to standard output\n"
    "  --large-index        take the .bt2l files even if there are .bt2 ones (--verify too)\n"
    "\n"
    "  -h, --help, --version\n";

void warn(const char *message) { fprintf(stderr, "nvBWT: warning: %s\n", message); }

enum {
    IGNORED = 256,
    VERIFY_JOB,
    VERSION,
    LARGE_INDEX,
    DEVICE,
    MEMORY,
    GPU_MEMORY,
    THREADS,
    N_TO_A,
    UNSUPPORTED,
};

static const struct option BUILD_OPTIONS[] = {
    {"verify", no_argument, NULL, VERIFY_JOB},
    {"help", no_argument, NULL, 'h'},
    {"usage", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {"quiet", no_argument, NULL, 'q'},
    {"large-index", no_argument, NULL, LARGE_INDEX},
    {"device", required_argument, NULL, DEVICE},
    {"memory", required_argument, NULL, MEMORY},
    {"gpu-memory", required_argument, NULL, GPU_MEMORY},
    {"threads", required_argument, NULL, THREADS},
    {"offrate", required_argument, NULL, 'o'},
    {"ftabchars", required_argument, NULL, 't'},
    {"linerate", required_argument, NULL, 'l'},
    {"noref", no_argument, NULL, 'r'},
    {"justref", no_argument, NULL, '3'},
    {"ntoa", no_argument, NULL, N_TO_A},
    {"big", no_argument, NULL, UNSUPPORTED},
    {"reverse-each", no_argument, NULL, UNSUPPORTED},
    {"noauto", no_argument, NULL, IGNORED},
    {"packed", no_argument, NULL, IGNORED},
    {"nodc", no_argument, NULL, IGNORED},
    {"debug", no_argument, NULL, IGNORED},
    {"verbose", no_argument, NULL, IGNORED},
    {"sanity", no_argument, NULL, IGNORED},
    {"little", no_argument, NULL, IGNORED},
    {"entiresa", no_argument, NULL, IGNORED},
    {"noblocks", no_argument, NULL, IGNORED},
    {"sa", no_argument, NULL, IGNORED},
    {"bmax", required_argument, NULL, IGNORED},
    {"bmaxdivn", required_argument, NULL, IGNORED},
    {"bmaxmultsqrt", required_argument, NULL, IGNORED},
    {"dcv", required_argument, NULL, IGNORED},
    {"seed", required_argument, NULL, IGNORED},
    {"linesperside", required_argument, NULL, IGNORED},
    {"wrapper", required_argument, NULL, IGNORED},
    {0},
};

static const struct option INSPECT_OPTIONS[] = {
    {"inspect", no_argument, NULL, IGNORED},
    {"help", no_argument, NULL, 'h'},
    {"usage", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {"large-index", no_argument, NULL, LARGE_INDEX},
    {"names", no_argument, NULL, 'n'},
    {"summary", no_argument, NULL, 's'},
    {"across", required_argument, NULL, 'a'},
    {"output", required_argument, NULL, 'o'},
    {"ebwt-ref", no_argument, NULL, IGNORED},
    {"debug", no_argument, NULL, IGNORED},
    {"verbose", no_argument, NULL, IGNORED},
    {"wrapper", required_argument, NULL, IGNORED},
    {0},
};

static nvb_status parse_number(const char *name, uint32_t min, uint32_t max, uint32_t *out,
                               nvb_error *err) {
    char *end = NULL;
    const unsigned long long number = strtoull(optarg, &end, 10);
    if (!isdigit((unsigned char)optarg[0]) || *end != '\0' || number < min || number > max)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s takes a number from %u to %u, not '%s'", name,
                        min, max, optarg);
    *out = (uint32_t)number;
    return NVB_OK;
}

static nvb_status parse_size(const char *name, uint64_t *out, nvb_error *err) {
    if (nvb_parse_size(optarg, out)) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "%s takes a size such as 800M or 16G, not '%s'", name,
                    optarg);
}

static nvb_status apply_build_option(int option, const char *word, options *o, nvb_error *err) {
    enum { MAX_THREADS = 4096 };
    nvb_build_options *build = &o->build;
    switch (option) {
    case VERIFY_JOB: o->job = VERIFY; break;
    case 'q': o->quiet = true; break;
    case 'c': o->fasta.literal = true; break;
    case 'f': o->fasta.literal = false; break;
    case N_TO_A: o->fasta.n_to_a = true; break;
    case 'r': build->skip_text = true; break;
    case '3': build->skip_bwt = true; break;
    case 'o': return parse_number("--offrate", 0, NVB_SPARSEST_SAMPLES, &build->sample_shift, err);
    case 't': return parse_number("--ftabchars", 1, NVB_LONGEST_PREFIX, &build->prefix_length, err);
    case 'l': return parse_number("--linerate", 5, NVB_LARGEST_BWT_BLOCK, &build->block_shift, err);
    case THREADS: return parse_number("--threads", 1, MAX_THREADS, &build->threads, err);
    case MEMORY: return parse_size("--memory", &build->memory, err);
    case GPU_MEMORY: return parse_size("--gpu-memory", &o->device.gpu_memory, err);
    case DEVICE: return nvb_device_parse(optarg, 1, &o->device, err);
    case UNSUPPORTED:
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s is not supported: it makes a nonstandard index",
                        word);
    default: break;
    }
    return NVB_OK;
}

static nvb_status apply_inspect_option(int option, options *o, nvb_error *err) {
    switch (option) {
    case 'n': o->inspection = SHOW_NAMES; break;
    case 's': o->inspection = SHOW_SUMMARY; break;
    case 'o': o->output = optarg; break;
    case 'a': return parse_number("--across", 0, INT32_MAX, &o->across, err);
    default: break;
    }
    return NVB_OK;
}

static nvb_status take_arguments(int count, char **arguments, options *o, nvb_error *err) {
    if (count != (o->job == BUILD ? 2 : 1))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "expected %s, but got %d argument%s; see --help",
                        o->job == BUILD ? "a reference and a prefix" : "an index's prefix", count,
                        count == 1 ? "" : "s");
    if (o->build.skip_bwt && o->build.skip_text)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-r and -3 together leave nothing to write");
    o->build.threads = nvb_affordable_threads(o->build.threads);
    o->device.memory = o->build.memory;
    o->reference = arguments[0];
    o->prefix = arguments[count - 1];
    return NVB_OK;
}

bool is_bowtie2_inspect(void) {
    return strcmp(program_invocation_short_name, "bowtie2-inspect") == 0;
}

nvb_status parse_options(int argc, char **argv, options *o, nvb_error *err) {
    *o = (options){.device.warn = warn, .build = nvb_build_defaults(), .across = 60};
    o->build.threads = nvb_usable_cores();
    if (is_bowtie2_inspect()) o->job = INSPECT;
    /* bowtie2-build and bowtie2-inspect give -a, -o and -s different meanings. */
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--inspect") == 0) o->job = INSPECT;
    const bool inspects = o->job == INSPECT;
    const char *letters = inspects ? ":a:o:nsevh" : ":o:t:l:i:fcr3qapsh";
    const struct option *names = inspects ? INSPECT_OPTIONS : BUILD_OPTIONS;

    for (int option; (option = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        const char *word = argv[optind - 1];
        switch (option) {
        case 'h': o->job = SHOW_HELP; return NVB_OK;
        case VERSION: o->job = SHOW_VERSION; return NVB_OK;
        case LARGE_INDEX: o->build.large = true; break;
        case ':': return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", word);
        case '?': return refuse_unknown_option(unknown_word(argv), names, err);
        default:
            NVB_TRY(inspects ? apply_inspect_option(option, o, err)
                             : apply_build_option(option, word, o, err));
        }
    }
    return take_arguments(argc - optind, argv + optind, o, err);
}
