#include "nvbio/align/losses_kernels.h"

const nvb_losses *nvb_list_losses(nvb_stream *stream, nvb_scoring scoring, nvb_strands strings) {
    if (NVB_MAX(scoring.mismatch_max, scoring.unknown) + scoring.match > NVB_MAX_LOSS) return NULL;
    const nvb_loss_args args = {scoring, strings,
                                NVB_SCRATCH(stream, nvb_losses, strings.words + NVB_SPARE_WORDS)};
    nvb_list_word_losses_each(stream, &args, strings.words / 2);
    nvb_mirror_word_losses_each(stream, &args, strings.words / 2);
    return args.losses;
}
