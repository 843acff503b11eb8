/* The original nvBowtie's --config file: a key and a value to a line. */
#pragma once
#include "nvBowtie/command.h"

/* Appends the file's options. A failure names the file and the line. */
NVB_NODISCARD nvb_status read_config(const char *path, text_list *texts, command *c,
                                     nvb_error *err);
