#include "nvBowtie/report/report.h"

#include <locale.h>
#include <stdlib.h>

#include "nvBowtie/report/json.h"
#include "nvBowtie/report/page.h"
#include "nvbio/base/error.h"
#include "nvbio/output/histograms.h"

nvb_status report_open(report *r, const settings *s, const fleet *f, nvb_error *err) {
    for (int kind = 0; kind < REPORT_KINDS; kind++)
        if (s->reports[kind]) NVB_TRY(nvb_pending_open(s->reports[kind], &r->files[kind], err));
    for (unsigned nth = 0; nth < f->mappers.count; nth++)
        NVB_TRY(nvb_mapper_start_histograms(f->mappers.items[nth], f->streams[nth], err));
    r->histograms =
        calloc(nvb_bin_count(nvb_index_contig_count(f->indexes[0])), sizeof *r->histograms);
    return r->histograms ? NVB_OK : nvb_out_of_memory(err);
}

nvb_status report_collect(report *r, const fleet *f, nvb_error *err) {
    for (unsigned nth = 0; nth < f->mappers.count; nth++)
        NVB_TRY(
            nvb_mapper_add_histograms(f->mappers.items[nth], f->streams[nth], r->histograms, err));
    return NVB_OK;
}

static nvb_status fill(const nvb_pending_file *file, void (*write)(FILE *, const figures *),
                       const figures *f, nvb_error *err) {
    if (!file) return NVB_OK;
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to) return nvb_out_of_memory(err);
    write(to, f);
    const bool failed = ferror(to);
    const nvb_status status = fclose(to) != 0 || failed || !text
                                  ? nvb_out_of_memory(err)
                                  : nvb_pending_write(file, text, size, err);
    free(text);
    return status;
}

nvb_status report_publish(report *r, const run_facts *run, const nvb_index *index, nvb_error *err) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* Names are read as UTF-8, whatever the user's locale. */
    const figures f = make_figures(run, index, r->histograms);
    NVB_TRY(fill(r->files[STATS_FILE], write_json, &f, err));
    NVB_TRY(fill(r->files[REPORT_PAGE], write_page, &f, err));
    return nvb_pending_publish(r->files, REPORT_KINDS, err);
}

void report_free(report *r) {
    for (int kind = 0; kind < REPORT_KINDS; kind++) nvb_pending_free(r->files[kind]);
    free(r->histograms);
}
