/* Stage: lists each template's records, and formats them as SAM or BAM. */
#pragma once
#include "nvbio/mapper/result.h"
#include "nvbio/output/bam.h"
#include "nvbio/output/histograms.h"
#include "nvbio/output/sam.h"
#include "nvbio/output/writer.h"

/* How a template fared. */
typedef struct {
    uint32_t records;
    uint8_t pairing;
    uint8_t times[2]; /* 0, 1 or 2 for more: of each read, or in the first, of a concordant pair. */
    bool aligns[2];   /* Even if --no-mixed withholds it. */
    bool names_differ;
} nvb_outcome;

/* What became of some templates. Start from all zeros and reuse it; then free its buffer. */
typedef struct {
    uint64_t templates;
    nvb_records records;
    const nvb_outcome *outcomes;
    nvb_buffer staging; /* Holds both. */
} nvb_mapped;

typedef struct {
    const nvb_templates *templates;
    const char *d_read_group;
    uint32_t read_group_length;
    uint64_t *d_histograms; /* NULL if none is kept. */
} nvb_report_request;

NVB_BEGIN_DECLS
/* Fills `mapped` and counts the outcomes, unless the stream fails. Waits for all but the tally. */
void nvb_report_batch(nvb_worker *worker, const nvb_batch *batch, const nvb_report_request *request,
                      nvb_mapped *mapped);
NVB_END_DECLS

typedef struct {
    nvb_batch batch;
    nvb_record_context context;
    uint64_t first_number;
    nvb_secondaries secondaries;
    nvb_outcome *outcomes;
    uint32_t *line_counts; /* These two only with secondaries; else each read has one line. */
    nvb_groups lines_by_template;
    nvb_record *records;
    uint32_t *sizes;
    const uint64_t *offsets;
    char *text;
} nvb_report_args;

NVB_HD void nvb_judge_template(const nvb_report_args *args, uint64_t index) {
    const nvb_batch *batch = &args->batch;
    const nvb_result v = nvb_result_of(batch, &args->secondaries, index);
    nvb_outcome outcome = {0,
                           (uint8_t)v.pairing,
                           {0, 0},
                           {false, false},
                           batch->mates == 2 && v.reads[0].name_hash != v.reads[1].name_hash};
    uint32_t lines = 0;
    NVB_UNROLL
    for (uint32_t mate = 0; mate < 2; mate++) {
        if (mate == batch->mates) break;
        const uint32_t reported = v.reported[mate];
        outcome.times[mate] = !reported                                          ? 0
                              : nvb_rival_score(batch, &v, mate) == NVB_NO_SCORE ? 1
                                                                                 : 2;
        outcome.aligns[mate] = v.choice->best[mate] != NULL;
        outcome.records += reported ? reported : !batch->plan.style.omits_unaligned;
        lines += NVB_MAX(reported, 1);
    }
    args->outcomes[index] = outcome;
    if (args->line_counts) args->line_counts[index] = lines;
}
NVB_KERNEL(nvb_judge_template, nvb_report_args)

NVB_HD uint32_t nvb_format_record(const nvb_record_context *context, const nvb_record *record,
                                  uint32_t size, char *to) {
    return (uint32_t)(context->style.is_bam ? nvb_format_bam(context, record, size, to)
                                            : nvb_format_sam(context, record, to));
}

/* Concordant pairs follow one another. Otherwise each read's alignments do, and unaligned reads
 * come last. */
NVB_HD void nvb_describe_line(const nvb_report_args *args, uint64_t line) {
    const nvb_batch *batch = &args->batch;
    const nvb_groups *lines = &args->lines_by_template;
    const uint64_t index = args->line_counts ? lines->owners[line] : line >> (batch->mates - 1);
    const nvb_result v = nvb_result_of(batch, &args->secondaries, index);
    const uint32_t at =
        (uint32_t)(line - (args->line_counts ? lines->offsets[index] : v.first_read));
    const uint32_t leader = !v.reported[0] && v.reported[1],
                   leading = NVB_MAX(nvb_reported(&v, leader), 1);
    const bool alternates = v.pairing == NVB_CONCORDANT;
    const uint32_t mate = alternates ? at % 2 : at < leading ? leader : !leader;
    const uint32_t nth = alternates ? at / 2 : at < leading ? at : at - leading;

    nvb_record record = nvb_record_of(batch, &args->secondaries, &v, mate, nth);
    record.number = args->first_number + index;
    args->records[line] = record;
    args->sizes[line] = batch->plan.style.omits_unaligned && !record.alignment
                            ? 0
                            : nvb_format_record(&args->context, &record, 0, NULL);
}
NVB_KERNEL(nvb_describe_line, nvb_report_args)

NVB_HD void nvb_format_line(const nvb_report_args *args, uint64_t line) {
    const uint32_t size = args->sizes[line];
    if (size)
        nvb_format_record(&args->context, &args->records[line], size,
                          args->text + args->offsets[line]);
}
NVB_KERNEL(nvb_format_line, nvb_report_args)
