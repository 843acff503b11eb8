#include "nvbio/index/recover.h"

#include "nvbio/base/error.h"
#include "nvbio/index/load.h"

nvb_status nvb_recover_text(nvb_stream *stream, const nvb_bt2_header *header,
                            const nvb_bt2_image *samples, nvb_recovery *out, nvb_error *err) {
    enum { LONGEST_TABLE = 10 };
    nvb_fm_source source;
    NVB_TRY(nvb_index_source(header, samples, &source, err));
    const nvb_fm_density density = {.prefix_length = NVB_MIN(header->prefix_length, LONGEST_TABLE),
                                    .sample_shift = header->sample_shift,
                                    .wide = header->length >= UINT32_MAX};
    const size_t bytes = sizeof(uint64_t) * nvb_dna_words(header->length);
    nvb_fill(stream, nvb_stream_alloc(stream, bytes, &out->text), 0, bytes);
    out->result = nvb_fm_expand(&out->fm, stream, &source, density, out->text.data, true);
    return nvb_stream_finish(stream, err);
}

void nvb_recovery_free(nvb_recovery *recovery) {
    nvb_fm_free(&recovery->fm);
    nvb_buffer_free(&recovery->text);
}
