#include "nvbio/output/bigwig_frame.h"

#include <bwCommon.h>
#include <errno.h>
#include <stdlib.h>

#include "nvbio/file/pending_file.h"

/* Places in the file's header. */
enum { LEVEL_COUNT = 0x06, INDEX_OFFSET = 0x18, LEVEL_HEADERS = 0x40 };

typedef struct {
    uint32_t bases, reserved;
    uint64_t data, index;
} level_header;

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

bool nvb_frame_open(int descriptor, const nvb_index *index, bigWigFile_t **out) {
    nvb_descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    errno = 0;
    bigWigFile_t *frame = *out = bwOpen(path.text, NULL, "w");
    if (!frame || bwCreateHdr(frame, NVB_ZOOM_LEVELS) != 0 || !(frame->cl = list_contigs(index)) ||
        bwWriteHdr(frame) != 0)
        return false;
    frame->hdr->nLevels = 0; /* It has left room for them, and must not make its own. */
    frame->hdr->bufSize = NVB_SECTION_BYTES;
    return true;
}

/* Closing would finish the file, and only print a failure. */
void nvb_frame_free(bigWigFile_t *frame) {
    if (frame) frame->isWrite = false;
    bwClose(frame);
}

/* Moves *offset past the sections. */
static bwLL *make_leaf(const nvb_bigwig_section *sections, uint16_t count, uint64_t *offset) {
    bwLL *link = calloc(1, sizeof *link);
    bwRTreeNode_t *n = link ? link->node = malloc(sizeof *n) : NULL;
    if (n)
        *n = (bwRTreeNode_t){.isLeaf = 1,
                             .nChildren = count,
                             .chrIdxStart = calloc(count, sizeof(uint32_t)),
                             .baseStart = calloc(count, sizeof(uint32_t)),
                             .chrIdxEnd = calloc(count, sizeof(uint32_t)),
                             .baseEnd = calloc(count, sizeof(uint32_t)),
                             .dataOffset = calloc(count, sizeof(uint64_t)),
                             .x.size = calloc(count, sizeof(uint64_t))};
    if (!n || !n->chrIdxStart || !n->baseStart || !n->chrIdxEnd || !n->baseEnd || !n->dataOffset ||
        !n->x.size) {
        bwDestroyIndexNode(n);
        free(link);
        return NULL;
    }
    for (uint16_t i = 0; i < count; i++) {
        n->chrIdxStart[i] = n->chrIdxEnd[i] = sections[i].contig;
        n->baseStart[i] = sections[i].begin;
        n->baseEnd[i] = sections[i].end;
        n->dataOffset[i] = *offset;
        *offset += n->x.size[i] = sections[i].bytes;
    }
    return link;
}

/* Has libBigWig end the file with an index of sections that start at `offset`. */
static bool write_index(bigWigFile_t *frame, const nvb_bigwig_sections *s, uint64_t offset) {
    bwWriteBuffer_t *w = frame->writeBuffer;
    bwLL **next = &w->firstIndexNode;
    for (w->nBlocks = 0; w->nBlocks < s->count; next = &(*next)->next) {
        const uint16_t count = (uint16_t)NVB_MIN(s->count - w->nBlocks, w->blockSize);
        if (!(*next = w->currentIndexNode = make_leaf(s->list + w->nBlocks, count, &offset))) break;
        w->nBlocks += count;
    }
    const bool is_whole = w->nBlocks == s->count && bwFinalize(frame) == 0;
    for (bwLL *link = w->firstIndexNode, *rest = NULL; link && !frame->idx; link = rest) {
        rest = link->next; /* No index has taken them. */
        bwDestroyIndexNode(link->node);
        free(link);
    }
    if (frame->idx) bwDestroyIndex(frame->idx);
    frame->idx = NULL;
    w->firstIndexNode = NULL;
    return is_whole;
}

static bool write_level(bigWigFile_t *frame, const nvb_zoom_level *level, level_header *header) {
    FILE *to = frame->URL->x.fp, *from = level->sections.file;
    const uint32_t records = (uint32_t)level->sections.items;
    *header = (level_header){1U << level->shift, .data = (uint64_t)ftello(to)};
    fwrite(&records, sizeof records, 1, to);
    if (fseeko(from, 0, SEEK_SET) != 0) return false;
    char bytes[1 << 16];
    for (size_t got; (got = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, got, to);
    header->index = (uint64_t)ftello(to);
    return !ferror(from) && write_index(frame, &level->sections, header->data + sizeof records);
}

static bool write_at(FILE *file, uint64_t offset, const void *bytes, size_t size) {
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, file) == size;
}

/* libBigWig takes each index for the data's, so its count and place are written again last. */
bool nvb_frame_finish(bigWigFile_t *frame, const nvb_bigwig_sections *data,
                      const nvb_zoom_level *levels, uint16_t level_count, nvb_depth_summary all) {
    FILE *file = frame->URL->x.fp;
    bigWigHdr_t *h = frame->hdr;
    h->nBasesCovered = all.bases;
    h->minVal = all.min;
    h->maxVal = all.max;
    h->sumData = all.sum;
    h->sumSquared = all.sum_of_squares;
    errno = 0;
    const uint64_t index = data->count ? (uint64_t)ftello(file) : 0;
    level_header headers[NVB_ZOOM_LEVELS];
    bool is_whole = write_index(frame, data, h->dataOffset + sizeof data->count);
    for (uint16_t i = 0; i < level_count && is_whole; i++)
        is_whole = write_level(frame, &levels[i], &headers[i]);
    return is_whole && write_at(file, LEVEL_COUNT, &level_count, sizeof level_count) &&
           write_at(file, INDEX_OFFSET, &index, sizeof index) &&
           write_at(file, LEVEL_HEADERS, headers, level_count * sizeof *headers) &&
           write_at(file, h->dataOffset, &data->count, sizeof data->count) && fflush(file) == 0 &&
           !ferror(file);
}
