/* The files of --stats and --report. */
#pragma once
#include "nvBowtie/fleet.h"
#include "nvBowtie/report/figures.h"
#include "nvbio/file/pending_file.h"

/* Start from all zeros, and free it either way. */
typedef struct {
    nvb_pending_file *files[REPORT_KINDS];
    uint64_t *histograms; /* Of all the devices. */
} report;

static inline bool wants_report(const settings *s) {
    return s->reports[STATS_FILE] || s->reports[REPORT_PAGE];
}

/* Has the fleet's mappers keep tallies, which are to be collected once they have mapped all. */
NVB_NODISCARD nvb_status report_open(report *r, const settings *s, const fleet *f, nvb_error *err);
NVB_NODISCARD nvb_status report_collect(report *r, const fleet *f, nvb_error *err);

/* Both files appear, or neither. */
NVB_NODISCARD nvb_status report_publish(report *r, const run_facts *run, const nvb_index *index,
                                        nvb_error *err);
void report_free(report *r);
