/* A command line and its configuration files, as a list of options and their values. */
#pragma once
#include "nvBowtie/option_table.h"

typedef struct {
    const option_spec *option;
    const char *value;  /* NULL if it takes none. */
    const char *origin; /* For messages: the option's name, or the file, line and key. */
    bool is_off;        /* A switch that a file set to 0. */
} given_option;

/* Start from all zeros. */
typedef struct {
    given_option *options;
    size_t count;
    char **operands;        /* Ends in NULL. */
    text_list config_files; /* The caller takes these over. */
} command;

/* A file's options come first, so that the command line overrides them. The command borrows from
 * `argv` and `texts`; free it either way. */
NVB_NODISCARD nvb_status read_command(int argc, char **argv, text_list *texts, command *c,
                                      nvb_error *err);
void command_free(command *c);

/* For config.c. Formats the origin. */
NVB_NODISCARD NVB_PRINTF(5) nvb_status add_option(command *c, given_option given, text_list *texts,
                                                  nvb_error *err, const char *format, ...);
