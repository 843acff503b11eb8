#include "nvbio/codec/decompress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "nvbio/base/error.h"

static void advance(nvb_flow *flow, size_t taken, size_t made) {
    flow->in += taken;
    flow->in_size -= taken;
    flow->out += made;
    flow->out_size -= made;
}

typedef struct {
    enum { BETWEEN_MEMBERS, IN_HEADER, IN_DATA } state;
    struct isal_gzip_header header;
    struct inflate_state inflater;
} gzip_state;

static nvb_unpack_result step_gzip(void *state, nvb_flow *flow) {
    gzip_state *gzip = state;
    struct inflate_state *z = &gzip->inflater;
    if (gzip->state == BETWEEN_MEMBERS) {
        isal_inflate_init(z);
        isal_gzip_header_init(&gzip->header);
        z->crc_flag = ISAL_GZIP_NO_HDR_VER;
        gzip->state = IN_HEADER;
    }
    z->next_in = flow->in;
    z->avail_in = (uint32_t)flow->in_size;
    z->next_out = flow->out;
    z->avail_out = (uint32_t)flow->out_size;
    /* isal_inflate would read the header itself, but misreads one that arrives in pieces. */
    if (gzip->state == IN_HEADER && z->avail_in == 0) return NVB_UNPACK_GOES_ON;
    const int result =
        gzip->state == IN_HEADER ? isal_read_gzip_header(z, &gzip->header) : isal_inflate(z);
    advance(flow, flow->in_size - z->avail_in, flow->out_size - z->avail_out);
    if (result == ISAL_INCORRECT_CHECKSUM && gzip->state == IN_DATA)
        return NVB_UNPACK_WRONG_CHECKSUM;
    if (result < 0) return NVB_UNPACK_DAMAGED;
    if (result == ISAL_DECOMP_OK) gzip->state = IN_DATA;
    if (z->block_state != ISAL_BLOCK_FINISH) return NVB_UNPACK_GOES_ON;
    gzip->state = BETWEEN_MEMBERS;
    return NVB_UNPACK_ENDED;
}

static void release_bzip2(void *state) { BZ2_bzDecompressEnd(state); }

static nvb_unpack_result step_bzip2(void *state, nvb_flow *flow) {
    bz_stream *z = state;
    if (!z->state && BZ2_bzDecompressInit(z, 0, 0) != BZ_OK) return NVB_UNPACK_NO_MEMORY;
    z->next_in = (char *)flow->in;
    z->avail_in = (unsigned)flow->in_size;
    z->next_out = (char *)flow->out;
    z->avail_out = (unsigned)flow->out_size;
    const int result = BZ2_bzDecompress(z);
    advance(flow, flow->in_size - z->avail_in, flow->out_size - z->avail_out);
    if (result == BZ_OK) return NVB_UNPACK_GOES_ON;
    release_bzip2(z);
    if (result == BZ_STREAM_END) return NVB_UNPACK_ENDED;
    return result == BZ_MEM_ERROR ? NVB_UNPACK_NO_MEMORY : NVB_UNPACK_DAMAGED;
}

static void release_zstd(void *state) { ZSTD_freeDCtx(*(ZSTD_DCtx **)state); }

static nvb_unpack_result step_zstd(void *state, nvb_flow *flow) {
    ZSTD_DCtx **z = state;
    if (!*z) {
        if (!(*z = ZSTD_createDCtx())) return NVB_UNPACK_NO_MEMORY;
        /* By default the library refuses what `zstd --long=31` makes. */
        ZSTD_DCtx_setParameter(*z, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    const size_t result = ZSTD_decompressStream(*z, &out, &in);
    advance(flow, in.pos, out.pos);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error: return result ? NVB_UNPACK_GOES_ON : NVB_UNPACK_ENDED;
    case ZSTD_error_checksum_wrong: return NVB_UNPACK_WRONG_CHECKSUM;
    case ZSTD_error_memory_allocation: return NVB_UNPACK_NO_MEMORY;
    default: return NVB_UNPACK_DAMAGED;
    }
}

static void release_lz4(void *state) { LZ4F_freeDecompressionContext(*(LZ4F_dctx **)state); }

static nvb_unpack_result step_lz4(void *state, nvb_flow *flow) {
    LZ4F_dctx **z = state;
    if (!*z && LZ4F_isError(LZ4F_createDecompressionContext(z, LZ4F_VERSION)))
        return NVB_UNPACK_NO_MEMORY;
    size_t taken = flow->in_size, made = flow->out_size;
    const size_t result = LZ4F_decompress(*z, flow->out, &made, flow->in, &taken, NULL);
    advance(flow, taken, made);
    if (!LZ4F_isError(result)) return result ? NVB_UNPACK_GOES_ON : NVB_UNPACK_ENDED;
    const char *cause = LZ4F_getErrorName(result); /* The shared library exports no codes. */
    if (strstr(cause, "allocation")) return NVB_UNPACK_NO_MEMORY;
    return strstr(cause, "Checksum") ? NVB_UNPACK_WRONG_CHECKSUM : NVB_UNPACK_DAMAGED;
}

static const nvb_codec CODECS[] = {
    {"gzip", "\x1f\x8b", false, sizeof(gzip_state), step_gzip, NULL},
    {"bzip2", "BZh", false, sizeof(bz_stream), step_bzip2, release_bzip2},
    {"zstd", "\x28\xb5\x2f\xfd", true, sizeof(ZSTD_DCtx *), step_zstd, release_zstd},
    {"lz4", "\x04\x22\x4d\x18", true, sizeof(LZ4F_dctx *), step_lz4, release_lz4},
    {.name = "xz", .magic = "\xfd\x37zXZ"},
    {.name = "zip", .magic = "PK\x03\x04"},
    {.name = "7z", .magic = "7z\xbc\xaf\x27\x1c"},
    {.name = "rar", .magic = "Rar!\x1a\x07"},
    {.name = "compress (.Z)", .magic = "\x1f\x9d"},
    {.name = "legacy lz4", .magic = "\x02\x21\x4c\x18"},
    {.name = "SRA", .magic = "NCBI.sra"},
};

const nvb_codec *nvb_gzip_codec(void) { return &CODECS[0]; }

static bool agrees(const char *magic, const uint8_t *bytes, size_t size) {
    return memcmp(bytes, magic, NVB_MIN(size, strlen(magic))) == 0;
}

bool nvb_codec_may_begin(const nvb_codec *codec, const uint8_t *bytes, size_t size) {
    return agrees(codec->magic, bytes, size) ||
           (codec->has_skippable_frames && bytes[0] >> 4 == 5 &&
            agrees("\x2a\x4d\x18", bytes + 1, size - 1));
}

const nvb_codec *nvb_codec_of(const uint8_t *bytes, size_t size) {
    for (const nvb_codec *p = CODECS; p < CODECS + NVB_COUNT_OF(CODECS); p++)
        if (size >= strlen(p->magic) && nvb_codec_may_begin(p, bytes, size)) return p;
    return NULL;
}

nvb_status nvb_refuse_container(const nvb_codec *outer, const uint8_t *bytes, size_t size,
                                nvb_error *err) {
    enum { TAR_MAGIC = 257 }; /* POSIX's and GNU's both end in a zero, which text never has. */
    if (size >= NVB_CONTAINER_BYTES && (memcmp(bytes + TAR_MAGIC, "ustar", 6) == 0 ||
                                        memcmp(bytes + TAR_MAGIC, "ustar  ", 8) == 0))
        return nvb_fail(err, NVB_ERR_FORMAT, "this is a tar archive: extract its files first");
    const nvb_codec *inner = outer ? nvb_codec_of(bytes, size) : NULL;
    if (!inner) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT,
                    "the file is compressed twice, with %s and then %s: unpack it once",
                    inner->name, outer->name);
}

nvb_status nvb_codec_fail(const nvb_codec *codec, nvb_unpack_result fault, nvb_error *err) {
    static const char *const CAUSES[] = {
        [NVB_UNPACK_CUT_SHORT] = "data is cut short",
        [NVB_UNPACK_DAMAGED] = "data is damaged",
        [NVB_UNPACK_WRONG_CHECKSUM] = "checksum is wrong",
        [NVB_UNPACK_OTHER_BYTES] = "data is followed by other bytes",
    };
    if (fault == NVB_UNPACK_NO_MEMORY) return nvb_out_of_memory(err);
    return nvb_fail(err, NVB_ERR_FORMAT, "the %s %s", codec->name, CAUSES[fault]);
}
