#include "nvbio/mapper/pack.h"

void nvb_pack_reads(nvb_worker *worker, const nvb_templates *templates, nvb_batch *batch) {
    nvb_stream *stream = worker->stream;
    const uint64_t reads = templates->count * templates->mates;
    batch->mates = templates->mates;
    batch->reads = NVB_SCRATCH(stream, nvb_read, reads);
    batch->choices = NVB_SCRATCH(stream, nvb_choice, templates->count);

    nvb_pack_read_args args = {.batch = *batch,
                               .templates = *templates,
                               .spans = NVB_SCRATCH(stream, nvb_text_span, reads)};
    nvb_find_read_each(stream, &args, reads);
    batch->problem.strings = nvb_string_set_pack(stream, args.spans, reads);
    args.batch = *batch;
    nvb_assess_read_each(stream, &args, reads);
    nvb_end_lap(worker, NVB_STAGE_PACK);
}
