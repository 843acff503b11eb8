#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/reads/read_batch.h"

typedef struct {
    nvb_templates templates;
    nvb_trimming trimming;
    nvb_text_span *spans;
    nvb_read_info *info;
} nvb_trim_args;

NVB_HD void nvb_trim_read(const nvb_trim_args *args, uint64_t r) {
    const nvb_templates *t = &args->templates;
    const nvb_trimming *trim = &args->trimming;
    const uint32_t mate = (uint32_t)r & (t->mates - 1);
    const nvb_fastq_record record = t->records[mate][(r >> (t->mates - 1)) * t->stride];
    const char *text = t->text[mate], *name = text + record.full_name;

    uint32_t skipped = NVB_MIN(trim->left, record.length), length = record.length - skipped;
    length -= NVB_MIN(trim->right, length);
    const uint32_t excess = trim->longest && length > trim->longest ? length - trim->longest : 0;
    length -= excess;
    if (trim->shortens_at_left) skipped += excess;
    const nvb_text_span span = {text + record.sequence + skipped, text + record.qualities + skipped,
                                length};
    args->spans[r] = span;

    uint32_t full = record.full_name_length, word = 0;
    while (full > 0 && (uint8_t)name[full - 1] <= ' ') full--;
    while (word < full && (uint8_t)name[word] > ' ') word++;
    const nvb_read_info info = {name, skipped, (uint16_t)full,
                                (uint8_t)nvb_name_length(name, word, t->mates == 2),
                                record.failed_qc};
    args->info[r] = info;
}
NVB_KERNEL(nvb_trim_read, nvb_trim_args)
