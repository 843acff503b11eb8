#include "nvbio/align/aligners.h"

#include "nvbio/device/kernel.h"

/* A few alignments fill narrow vectors better, which also keeps every width in use, and so under
 * test. */
const nvb_aligners *nvb_pick_aligners(const nvb_stream *stream, uint64_t count) {
    static const nvb_aligners on_gpu = {NVB_ON_GPU(nvb_align_in_registers),
                                        NVB_ON_GPU(nvb_align_in_halves)};
    if (nvb_stream_on_gpu(stream)) return &on_gpu;
#ifdef __x86_64__
    if (count > 16 && __builtin_cpu_supports("avx512bw")) return &nvb_aligners_of_32_lanes;
    if (count > 8 && __builtin_cpu_supports("avx2")) return &nvb_aligners_of_16_lanes;
#endif
    (void)count;
    return &nvb_aligners_of_8_lanes;
}
