/* Everything that the command line says. */
#pragma once
#include "nvBowtie/text_list.h"
#include "nvbio/job/side_files.h"
#include "nvbio/mapper/options.h"
#include "nvbio/output/writer.h"
#include "nvbio/reads/read_source.h"
#include "nvbio/sharing/request.h"

enum { STATS_FILE, REPORT_PAGE, REPORT_KINDS };

typedef struct {
    const char *index;
    text_list mates[2], unpaired, interleaved, tab5, tab6, bam;
    nvb_read_format format; /* Of the first three. */
    nvb_read_options reading;
    nvb_output_options output;
    nvb_side_request side_files[NVB_SIDE_KINDS];
    const char *reports[REPORT_KINDS]; /* Paths, or NULL. */
    nvb_device_request device;
    uint32_t threads;
    nvb_map_options map;
    bool ignore_qualities, reports_all;
    text_list unknown_tags; /* That --sam-opt-config named. */
    char *read_group_id;
    text_list read_group_fields;
    bool no_header, no_contig_lines, quiet, timed, wants_help, wants_version, wants_devices;
    text_list config_files;
    text_list texts; /* What the rest borrows, besides the command line. */
} settings;

/* Reads and checks the command line. The settings borrow from `argv`; free them either way. */
NVB_NODISCARD nvb_status settings_parse(int argc, char **argv, settings *s, nvb_error *err);
void settings_free(settings *s);
