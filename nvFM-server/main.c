/* nvFM-server: keeps an index loaded, for nvBowtie to share. */
#include <getopt.h>
#include <signal.h>

#include "nvFM-server/jobs.h"
#include "nvbio/base/memory.h"
#include "nvbio/sharing/handshake.h"
#include "programs/nearest.h"
#include "programs/program.h"

static const char USAGE[] =
    "example: nvFM-server genome & nvBowtie -x genome -U reads.fq.gz -S out.bam\n"
    "usage: nvFM-server [OPTION...] PREFIX [NAME]\n"
    "       nvFM-server --list\n"
    "Keeps an index in host memory and on GPUs until it is stopped. Your nvBowtie jobs on this\n"
    "machine share it when their -x is that index, or NAME.\n"
    "  --device DEVICES   auto, cpu, gpu, all, or GPUs' numbers such as 0,1 (auto)\n"
    "  --gpu-memory SIZE  memory of each GPU to stay within, such as 7G (what is free)\n"
    "  --memory SIZE      host memory to stay within (what is free)\n"
    "  --list             show what your servers hold\n"
    "  -h, --help, --version\n";

typedef enum { SERVE, LIST, SHOW_HELP, SHOW_VERSION } job;

static void warn(const char *message) { fprintf(stderr, "nvFM-server: warning: %s\n", message); }

static nvb_status parse_size(const char *option, uint64_t *bytes, nvb_error *err) {
    if (nvb_parse_size(optarg, bytes)) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "%s takes a size such as 800M or 16G, not '%s'", option,
                    optarg);
}

static nvb_status check_name(const char *name, nvb_error *err) {
    bool is_plain = *name && strlen(name) <= NVB_LONGEST_SERVED_NAME;
    for (const char *at = name; *at; at++) is_plain &= (uint8_t)*at >= ' ';
    if (is_plain) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "a NAME has 1 to %d bytes, and no control characters",
                    NVB_LONGEST_SERVED_NAME);
}

static nvb_status read_operands(char **operands, int count, job chosen, service *s,
                                nvb_error *err) {
    const int max = chosen == SERVE ? 2 : 0;
    if (count > max)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unexpected argument '%s'; see --help",
                        operands[max]);
    if (chosen != SERVE) return NVB_OK;
    if (count == 0) return nvb_fail(err, NVB_ERR_ARGUMENT, "no index: give its PREFIX; see --help");
    s->prefix = operands[0];
    s->name = operands[1];
    return s->name ? check_name(s->name, err) : NVB_OK;
}

static nvb_status parse(int argc, char **argv, job *chosen, service *s, nvb_error *err) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"gpu-memory", required_argument, NULL, 'g'},
                                            {"memory", required_argument, NULL, 'm'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    for (int option; (option = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        switch (option) {
        case 'd': NVB_TRY(nvb_device_parse(optarg, NVB_MAX_DEVICES, &s->devices, err)); break;
        case 'g': NVB_TRY(parse_size("--gpu-memory", &s->devices.gpu_memory, err)); break;
        case 'm': NVB_TRY(parse_size("--memory", &s->devices.memory, err)); break;
        case 'l': *chosen = LIST; break;
        case 'h': *chosen = SHOW_HELP; return NVB_OK;
        case 'v': *chosen = SHOW_VERSION; return NVB_OK;
        case ':': return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", argv[optind - 1]);
        default: return refuse_unknown_option(argv[optind - 1], options, err);
        }
    }
    return read_operands(argv + optind, argc - optind, *chosen, s, err);
}

static nvb_status run(job chosen, const service *s, nvb_error *err) {
    switch (chosen) {
    case SHOW_HELP: fputs(USAGE, stdout); return NVB_OK;
    case SHOW_VERSION: print_version("nvFM-server", ""); return NVB_OK;
    case LIST: return list_servers(err);
    default: return serve(s, err);
    }
}

int main(int argc, char **argv) {
    begin_program();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    job chosen = SERVE;
    service s = {.devices.warn = warn};
    nvb_error err;
    nvb_status status = parse(argc, argv, &chosen, &s, &err);
    if (status == NVB_OK) status = run(chosen, &s, &err);
    return conclude("nvFM-server", status, &err);
}
