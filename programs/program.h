/* What the programs share. */
#pragma once
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

/* Whether it was started through one of the links in compat/. */
static inline bool stands_in_for_bowtie2(void) {
    return strncmp(program_invocation_short_name, "bowtie2", strlen("bowtie2")) == 0;
}

/* Pipelines read the first line, in which Bowtie 2 names the binary behind its script. */
static inline void print_version(const char *program, const char *bowtie2_binary) {
    if (stands_in_for_bowtie2())
        printf("%s version 2.5.4\nThis is %s %s, not Bowtie 2.\n", bowtie2_binary, program,
               NVB_VERSION);
    else
        printf("%s version %s\n", program, NVB_VERSION);
}

/* The exit status of a program whose work ended so. Says why it failed. */
static inline int conclude(const char *program, nvb_status status, nvb_error *err) {
    if (status == NVB_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = nvb_fail(err, NVB_ERR_IO, "standard output: %s", strerror(errno));
    if (status == NVB_OK) return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", program, err->message);
    return EXIT_FAILURE;
}
