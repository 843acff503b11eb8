#include "nvbio/reads/read_batch.h"

#include "nvbio/reads/trim_kernels.h"

uint32_t nvb_longest_untrimmed(const nvb_trimming *trimming) {
    if (trimming->longest && trimming->longest <= NVB_MAX_READ_BASES)
        return NVB_MAX_UNTRIMMED_BASES;
    const uint64_t bases = (uint64_t)NVB_MAX_READ_BASES + trimming->left + trimming->right;
    return (uint32_t)NVB_MIN(bases, NVB_MAX_UNTRIMMED_BASES);
}

nvb_read_batch nvb_pack_reads(nvb_stream *stream, const nvb_templates *templates,
                              nvb_trimming trimming) {
    const uint64_t reads = templates->count * templates->mates;
    const nvb_trim_args args = {*templates, trimming, NVB_SCRATCH(stream, nvb_text_span, reads),
                                NVB_SCRATCH(stream, nvb_read_info, reads)};
    nvb_trim_read_each(stream, &args, reads);
    return (nvb_read_batch){nvb_pack_strands(stream, args.spans, reads),
                            args.info,
                            templates->mates,
                            templates->count,
                            templates->first_number,
                            NULL};
}
