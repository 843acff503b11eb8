#include "nvbio/output/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "nvbio/base/error.h"
#include "nvbio/file/pending_file.h"

/* Comes before each record. */
typedef struct {
    uint64_t key, size;
} frame;

typedef struct {
    ZSTD_CCtx *zstd;
    kstring_t plain, stored, segments;
} packer;

static nvb_status fail_on(const nvb_spill *spill, const char *cause, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "the sort's temporary file in %s: %s", spill->folder, cause);
}

nvb_status nvb_spill_open(const char *folder, nvb_spill *spill, nvb_error *err) {
    *spill = (nvb_spill){.folder = strdup(folder), .descriptor = -1};
    if (!spill->folder) return nvb_out_of_memory(err);
    nvb_pending_file *named = NULL;
    NVB_TRY(nvb_pending_open_temporary(folder, &named, err));
    spill->descriptor = dup(nvb_pending_descriptor(named));
    const nvb_status status = spill->descriptor < 0 ? fail_on(spill, strerror(errno), err) : NVB_OK;
    nvb_pending_free(named);
    return status;
}

void nvb_spill_close(nvb_spill *spill) {
    if (spill->folder && spill->descriptor >= 0) close(spill->descriptor);
    free(spill->folder);
    free(spill->segments);
    ks_free(&spill->fresh);
}

static bool store_segment(packer *p, uint64_t last_key) {
    const size_t bound = ZSTD_compressBound(p->plain.l);
    if (ks_expand(&p->stored, bound) < 0) return false;
    const size_t size =
        ZSTD_compress2(p->zstd, p->stored.s + p->stored.l, bound, p->plain.s, p->plain.l);
    if (ZSTD_isError(size)) return false;
    const nvb_segment segment = {nvb_spilled_entry(p->plain.s).key, last_key, p->stored.l,
                                 (uint32_t)size, (uint32_t)p->plain.l};
    p->stored.l += size;
    p->plain.l = 0;
    return kputsn_(&segment, sizeof segment, &p->segments) >= 0;
}

static nvb_status pack_piece(void *context, void *own, nvb_piece piece, nvb_error *err) {
    (void)context;
    packer *p = own;
    if (!p->zstd && !(p->zstd = ZSTD_createCCtx())) return nvb_out_of_memory(err);
    ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_checksumFlag, 1);
    p->stored.l = p->segments.l = 0;
    for (const nvb_sort_entry *e = piece.entries, *end = e + piece.count; e < end; e++) {
        nvb_prefetch_ahead(e, end);
        const frame f = {e->key, e->size};
        if (kputsn_(&f, sizeof f, &p->plain) < 0 || kputsn_(e->bytes, e->size, &p->plain) < 0 ||
            ((p->plain.l >= NVB_SEGMENT_BYTES || e + 1 == end) && !store_segment(p, e->key)))
            return nvb_out_of_memory(err);
    }
    return NVB_OK;
}

static nvb_status write_piece(void *context, void *own, nvb_error *err) {
    nvb_spill *spill = context;
    const packer *p = own;
    nvb_segment *segments = (nvb_segment *)p->segments.s;
    for (size_t i = 0; i < p->segments.l / sizeof *segments; i++) segments[i].offset += spill->size;
    if (kputsn_(segments, p->segments.l, &spill->fresh) < 0) return nvb_out_of_memory(err);
    spill->size += p->stored.l;
    if (nvb_write_all(spill->descriptor, p->stored.s, p->stored.l) == p->stored.l) return NVB_OK;
    return fail_on(spill, strerror(errno), err);
}

static void free_packer(void *own) {
    packer *p = own;
    ZSTD_freeCCtx(p->zstd);
    ks_free(&p->plain);
    ks_free(&p->stored);
    ks_free(&p->segments);
}

nvb_piece_sink nvb_spill_sink(nvb_spill *spill) {
    return (nvb_piece_sink){spill, sizeof(packer), pack_piece, {write_piece}, free_packer};
}

nvb_status nvb_spill_seal(nvb_spill *spill, nvb_spilled_run *run, nvb_error *err) {
    const size_t begin = spill->segment_count, end = begin + spill->fresh.l / sizeof(nvb_segment);
    nvb_segment *segments = reallocarray(spill->segments, end, sizeof *segments);
    if (!segments) return nvb_out_of_memory(err);
    memcpy(segments + begin, spill->fresh.s, spill->fresh.l);
    spill->fresh.l = 0;
    spill->segments = segments;
    spill->segment_count = end;
    *run = (nvb_spilled_run){begin, end};
    return NVB_OK;
}

void nvb_spill_discard(const nvb_spill *spill, nvb_spilled_run run) {
    const nvb_segment *first = &spill->segments[run.begin], *last = &spill->segments[run.end - 1];
    fallocate(spill->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)first->offset,
              (off_t)(last->offset + last->stored_bytes - first->offset));
}

void nvb_spill_reader_free(nvb_spill_reader *reader) {
    ZSTD_freeDCtx(reader->zstd);
    ks_free(&reader->stored);
}

nvb_status nvb_spill_read(const nvb_spill *spill, nvb_spill_reader *reader,
                          const nvb_segment *segment, char *to, nvb_error *err) {
    if ((!reader->zstd && !(reader->zstd = ZSTD_createDCtx())) ||
        ks_resize(&reader->stored, segment->stored_bytes) < 0)
        return nvb_out_of_memory(err);
    const ssize_t got =
        pread(spill->descriptor, reader->stored.s, segment->stored_bytes, (off_t)segment->offset);
    if (got < 0) return fail_on(spill, strerror(errno), err);
    const size_t size =
        ZSTD_decompressDCtx(reader->zstd, to, segment->bytes, reader->stored.s, (size_t)got);
    return size == segment->bytes ? NVB_OK : fail_on(spill, "it is not what was written", err);
}

nvb_sort_entry nvb_spilled_entry(const char *at) {
    frame f;
    memcpy(&f, at, sizeof f);
    return (nvb_sort_entry){f.key, at + sizeof f, f.size};
}
