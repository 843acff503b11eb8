#include "nvbio/reads/read_batch.h"

#include "nvbio/reads/trim_kernels.h"

nvb_read_batch nvb_pack_reads(nvb_stream *stream, const nvb_templates *templates,
                              nvb_trimming trimming) {
    const uint64_t reads = templates->count * templates->mates;
    const nvb_trim_args args = {*templates, nvb_settle_trimming(trimming, templates->kit),
                                trimming.is_on ? NVB_SCRATCH(stream, nvb_cut, reads) : NULL,
                                NVB_SCRATCH(stream, nvb_text_span, reads),
                                NVB_SCRATCH(stream, nvb_read_info, reads)};
    if (args.cuts) nvb_cut_read_each(stream, &args, reads);
    nvb_trim_read_each(stream, &args, reads);
    return (nvb_read_batch){nvb_pack_strands(stream, args.spans, reads),
                            args.info,
                            templates->mates,
                            templates->count,
                            templates->first_number,
                            .cuts = args.cuts};
}

void nvb_count_kits(nvb_stream *stream, const nvb_read_batch *reads, uint64_t *d_counts) {
    const nvb_read_count_args args = {*reads, nvb_probes_for_kits(), d_counts};
    nvb_count_kit_each(stream, &args, reads->templates);
}

void nvb_count_trimming(nvb_stream *stream, const nvb_read_batch *reads, uint64_t *d_counts) {
    const nvb_read_count_args args = {*reads, .counts = d_counts};
    if (reads->cuts)
        nvb_count_cuts_each(stream, &args,
                            nvb_divide_up(reads->templates * reads->mates, NVB_WARP_READS));
}
