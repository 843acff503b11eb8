#include "nvbio/output/bigwig.h"

#define NOCURL /* Or its header would need curl's. */
#include <bigWig.h>
#include <bwCommon.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* zlib takes longer over each byte of a larger section. */
enum { INTERVALS = 4096, ZOOM_LEVELS = 10, SECTION_BYTES = 8192 };

struct nvb_bigwig {
    const nvb_index *index;
    const nvb_pending_file *file;
    const char *folder;
    int draft, error;
    bigWigFile_t *library;
    uint32_t contig, count;
    bool has_begun_contig;
    uint32_t begins[INTERVALS], ends[INTERVALS];
    float values[INTERVALS];
};

static void note(nvb_bigwig *b, bool has_failed) {
    if (has_failed && !b->error) b->error = errno ? errno : EIO;
}

nvb_status nvb_bigwig_check(const nvb_bigwig *b, nvb_error *err) {
    if (!b->error) return NVB_OK;
    return nvb_fail(err, b->error == ENOMEM ? NVB_ERR_MEMORY : NVB_ERR_IO,
                    "%s: its temporary file in %s: %s", nvb_pending_name(b->file), b->folder,
                    strerror(b->error));
}

static chromList_t *list_contigs(const nvb_index *index) {
    const char **names = calloc(index->contig_count, sizeof *names);
    uint32_t *lengths = calloc(index->contig_count, sizeof *lengths);
    for (uint64_t c = 0; names && lengths && c < index->contig_count; c++) {
        names[c] = nvb_index_contig(index, c).name;
        lengths[c] = (uint32_t)nvb_index_contig(index, c).length;
    }
    chromList_t *list =
        names && lengths ? bwCreateChromList(names, lengths, (int64_t)index->contig_count) : NULL;
    free((void *)names);
    free(lengths);
    return list;
}

nvb_status nvb_bigwig_open(const nvb_index *index, const char *folder, const nvb_pending_file *file,
                           nvb_bigwig **out, nvb_error *err) {
    nvb_bigwig *b = *out = calloc(1, sizeof *b);
    if (!b) return nvb_out_of_memory(err);
    *b = (nvb_bigwig){index, file, .folder = folder};
    NVB_TRY(nvb_open_unnamed(folder, &b->draft, err));
    nvb_descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", b->draft);
    errno = 0;
    note(b, !(b->library = bwOpen(path.text, NULL, "w")) ||
                bwCreateHdr(b->library, ZOOM_LEVELS) != 0 ||
                !(b->library->cl = list_contigs(index)) || bwWriteHdr(b->library) != 0);
    if (b->library && !b->error) b->library->hdr->bufSize = SECTION_BYTES;
    return nvb_bigwig_check(b, err);
}

/* Closing would finish the file, and only print a failure. */
void nvb_bigwig_free(nvb_bigwig *b) {
    if (!b) return;
    if (b->library) b->library->isWrite = false;
    bwClose(b->library);
    if (b->draft >= 0) close(b->draft);
    free(b);
}

static void flush(nvb_bigwig *b) {
    const uint32_t first = !b->has_begun_contig, count = b->count;
    const char *name = nvb_index_contig(b->index, b->contig).name;
    b->count = 0;
    if (b->error || count == 0) return;
    errno = 0;
    note(b, (first && bwAddIntervals(b->library, &name, b->begins, b->ends, b->values, 1) != 0) ||
                bwAppendIntervals(b->library, b->begins + first, b->ends + first, b->values + first,
                                  count - first) != 0);
    b->has_begun_contig = true;
}

void nvb_bigwig_add(nvb_bigwig *b, uint32_t contig, uint64_t begin, uint64_t end, double value) {
    if (contig != b->contig) {
        flush(b);
        b->contig = contig;
        b->has_begun_contig = false;
    }
    if (b->count && b->ends[b->count - 1] == begin && b->values[b->count - 1] == (float)value) {
        b->ends[b->count - 1] = (uint32_t)end;
        return;
    }
    if (b->count == INTERVALS) flush(b);
    b->begins[b->count] = (uint32_t)begin;
    b->ends[b->count] = (uint32_t)end;
    b->values[b->count++] = (float)value;
}

nvb_status nvb_bigwig_finish(nvb_bigwig *b, nvb_error *err) {
    flush(b);
    errno = 0;
    if (!b->error) note(b, bwFinalize(b->library) != 0);
    note(b, fflush(b->library->URL->x.fp) != 0 || ferror(b->library->URL->x.fp));
    char bytes[1 << 16];
    for (ssize_t got = 1; !b->error && got > 0;) {
        note(b, (got = read(b->draft, bytes, sizeof bytes)) < 0);
        if (got > 0) NVB_TRY(nvb_pending_write(b->file, bytes, (size_t)got, err));
    }
    return nvb_bigwig_check(b, err);
}
