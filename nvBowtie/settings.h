/* Everything that the command line says. */
#pragma once
#include "nvbio/device/device.h"
#include "nvbio/mapper/options.h"

/* Owns its array and its strings. */
typedef struct {
    char **items;
    size_t count;
} text_list;

typedef struct {
    const char *index, *output;
    text_list mates[2], unpaired;
    nvb_device_request device;
    uint32_t threads; /* 0 for all the usable cores. */
    nvb_map_options map;
    bool ignore_qualities;
    char *read_group_id;
    text_list read_group_fields;
    bool no_header, quiet, timed, wants_help, wants_version;
} settings;

/* Reads and checks the command line. The settings borrow from `argv`; free them either way. */
NVB_NODISCARD nvb_status settings_parse(int argc, char **argv, settings *s, nvb_error *err);
void settings_free(settings *s);

void print_help(void);
