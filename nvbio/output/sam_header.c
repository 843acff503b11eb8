#include "nvbio/output/writer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/base/error.h"

/* In a record, these two mean no contig and the mate's. */
static nvb_status check_contigs(const nvb_index *index, nvb_error *err) {
    for (const nvb_contig *c = index->contigs; c < index->contigs + index->contig_count; c++) {
        const char *name = index->names + c->name;
        if (c->name_length == 1 && (*name == '*' || *name == '='))
            return nvb_fail(err, NVB_ERR_FORMAT, "SAM cannot hold a contig named '%c'; rename it",
                            *name);
    }
    return NVB_OK;
}

static void print_program(FILE *to, const nvb_header_options *options) {
    fprintf(to, "@PG\tID:%s\tPN:%s\tVN:%s\tCL:\"", options->program, options->program,
            options->version);
    for (const char *const *argument = options->arguments; *argument; argument++) {
        if (argument != options->arguments) fputc(' ', to);
        for (const char *c = *argument; *c; c++) fputc(iscntrl((unsigned char)*c) ? ' ' : *c, to);
    }
    fputs("\"\n", to);
}

nvb_status nvb_sam_header(const nvb_index *index, const nvb_header_options *options, char **text,
                          nvb_error *err) {
    *text = NULL;
    NVB_TRY(check_contigs(index, err));
    size_t size = 0;
    FILE *to = open_memstream(text, &size);
    if (!to) return nvb_out_of_memory(err);
    fprintf(to, "@HD\tVN:1.5\tSO:%s\n", options->is_sorted ? "coordinate" : "unsorted\tGO:query");
    for (const nvb_contig *c = index->contigs; c < index->contigs + index->contig_count; c++)
        fprintf(to, "@SQ\tSN:%s\tLN:%" PRIu64 "\n", index->names + c->name, c->end);
    if (options->read_groups) fputs(options->read_groups, to);
    print_program(to, options);
    const bool failed = ferror(to);
    if (fclose(to) == 0 && !failed) return NVB_OK;
    free(*text);
    *text = NULL;
    return nvb_out_of_memory(err);
}
