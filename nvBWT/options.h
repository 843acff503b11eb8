#pragma once
#include "nvbio/index/build.h"
#include "nvbio/sharing/request.h"

typedef enum { BUILD, INSPECT, VERIFY, SHOW_HELP, SHOW_VERSION } job;
typedef enum { SHOW_FASTA, SHOW_NAMES, SHOW_SUMMARY } inspection;

typedef struct {
    job job;
    char *reference;
    const char *prefix;
    nvb_device_request device;
    bool quiet;
    nvb_fasta_options fasta;
    nvb_build_options build; /* Its `large` and `threads` serve the other jobs too. */
    inspection inspection;
    uint32_t across;
    const char *output;
} options;

extern const char USAGE[];

bool is_bowtie2_inspect(void);
void warn(const char *message);

NVB_NODISCARD nvb_status parse_options(int argc, char **argv, options *o, nvb_error *err);
