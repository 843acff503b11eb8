#include "nvbio/codec/compress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <zstd.h>

nvb_bytes *nvb_bytes_alloc(size_t size) {
    nvb_bytes *piece = malloc(sizeof *piece + size);
    if (piece) *piece = (nvb_bytes){NULL, size};
    return piece;
}

/* Each of these returns the size that it wrote, or 0. */
static size_t deflate_as(uint16_t wrapper, uint32_t level, nvb_bytes *text, nvb_bytes *out) {
    struct {
        struct isal_zstream stream;
        uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
    } *state = malloc(sizeof *state);
    if (!state) return 0;
    struct isal_zstream *z = &state->stream;
    isal_deflate_init(z);
    z->level = level;
    z->level_buf = state->tables;
    z->level_buf_size = level == 2 ? ISAL_DEF_LVL2_DEFAULT : sizeof state->tables;
    z->gzip_flag = wrapper;
    z->end_of_stream = 1;
    z->next_in = (uint8_t *)text->bytes;
    z->avail_in = (uint32_t)text->size;
    z->next_out = (uint8_t *)out->bytes;
    z->avail_out = (uint32_t)out->size;
    const bool is_done = isal_deflate(z) == COMP_OK && z->internal_state.state == ZSTATE_END;
    const size_t size = is_done ? z->total_out : 0;
    free(state);
    return size;
}

static size_t to_gzip(nvb_bytes *text, nvb_bytes *out) {
    return deflate_as(IGZIP_GZIP, 2, text, out);
}

/* Level 2 is twice as fast, but its choice of matches depends on the address of its state. A bigWig
 * holds the offsets of its pieces, so one such choice would change the whole file. */
static size_t to_zlib(nvb_bytes *text, nvb_bytes *out) {
    return deflate_as(IGZIP_ZLIB, 3, text, out);
}

static size_t to_bzip2(nvb_bytes *text, nvb_bytes *out) {
    unsigned size = (unsigned)out->size;
    const int result =
        BZ2_bzBuffToBuffCompress(out->bytes, &size, text->bytes, (unsigned)text->size, 9, 0, 0);
    return result == BZ_OK ? size : 0;
}

static size_t to_lz4(nvb_bytes *text, nvb_bytes *out) {
    const LZ4F_preferences_t checked = {.frameInfo.contentChecksumFlag =
                                            LZ4F_contentChecksumEnabled};
    const size_t size =
        LZ4F_compressFrame(out->bytes, out->size, text->bytes, text->size, &checked);
    return LZ4F_isError(size) ? 0 : size;
}

static size_t to_zstd(nvb_bytes *text, nvb_bytes *out) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context) return 0;
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    const size_t size = ZSTD_compress2(context, out->bytes, out->size, text->bytes, text->size);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(size) ? 0 : size;
}

nvb_bytes *nvb_compress(nvb_bytes *text, nvb_compression compression) {
    static size_t (*const codecs[])(nvb_bytes *, nvb_bytes *) = {[NVB_GZIP] = to_gzip,
                                                                 [NVB_BZIP2] = to_bzip2,
                                                                 [NVB_LZ4] = to_lz4,
                                                                 [NVB_ZSTD] = to_zstd,
                                                                 [NVB_ZLIB] = to_zlib};
    if (!text || compression == NVB_PLAIN) return text;
    nvb_bytes *out = nvb_bytes_alloc(text->size + text->size / 8 + 1024); /* Above every bound. */
    if (out) out->size = codecs[compression](text, out);
    free(text);
    if (out && out->size > 0) return out;
    free(out);
    return NULL;
}
