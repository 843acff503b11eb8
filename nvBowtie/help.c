#include "nvBowtie/help.h"

#include <stdio.h>
#include <string.h>

#include "nvBowtie/option_table.h"

static void print_option(const option_spec *o) {
    enum { COLUMN = 28 };
    const char *word = o->names;
    int width = printf("  ");
    if (strcspn(word, " ") == 1) {
        width += printf("-%c%s", *word, word[1] ? ", " : "");
        word += word[1] ? 2 : 1;
    }
    if (*word) width += printf("--%.*s", (int)strcspn(word, " "), word);
    if (o->argument) width += printf(" %s", o->argument);
    printf("%*s%s\n", NVB_MAX(COLUMN - width, 2), "", o->help);
}

void print_help(const char *program) {
    printf("example: %s -x genome -1 reads_1.fq.gz -2 reads_2.fq.gz --sort -S out.bam\n"
           "usage: %s -x PREFIX (-U READS | -1 MATES -2 MATES) [-S OUTPUT] [OPTION...]\n"
           "Aligns reads to an index from nvBWT or bowtie2-build, on a GPU or on the CPU.\n",
           program, program);
    for (const option_spec *o = OPTIONS; o < OPTIONS + OPTION_COUNT; o++) {
        if (!o->names)
            printf("\n%s\n", o->help);
        else if (o->help)
            print_option(o);
    }
}
