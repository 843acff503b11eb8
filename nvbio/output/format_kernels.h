#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/bam.h"
#include "nvbio/output/sam.h"

typedef struct {
    nvb_record_context context;
    const nvb_record *records;
    uint32_t *sizes;
    const uint64_t *offsets;
    char *text;
} nvb_format_args;

NVB_HD uint32_t nvb_format_record(const nvb_format_args *args, uint64_t r, uint32_t size,
                                  char *to) {
    const nvb_record_context *context = &args->context;
    return (uint32_t)(context->style.is_bam ? nvb_format_bam(context, &args->records[r], size, to)
                                            : nvb_format_sam(context, &args->records[r], to));
}

NVB_HD void nvb_measure_record(const nvb_format_args *args, uint64_t r) {
    args->sizes[r] = nvb_format_record(args, r, 0, NULL);
}
NVB_KERNEL(nvb_measure_record, nvb_format_args)

NVB_HD void nvb_write_record(const nvb_format_args *args, uint64_t r) {
    nvb_format_record(args, r, args->sizes[r], args->text + args->offsets[r]);
}
NVB_KERNEL(nvb_write_record, nvb_format_args)
