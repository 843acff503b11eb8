#include "nvbio/output/bigwig_sections.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/threads.h"

/* Starts a section of intervals. A zoom level's have none. */
typedef struct {
    uint32_t contig, begin, end, step, span;
    uint16_t type, items;
} section_header;

enum { BEDGRAPH = 1 };

static void deflate_sections(const void *context, uint64_t begin, uint64_t end) {
    nvb_bigwig_sections *s = (nvb_bigwig_sections *)context;
    for (uint64_t i = begin; i < end; i++) {
        const nvb_bigwig_section *section = &s->list[s->count - s->waiting + i];
        const size_t items =
            (s->texts[i]->size - sizeof(section_header)) / sizeof(nvb_bigwig_interval);
        const section_header header = {section->contig, section->begin, section->end,
                                       .type = BEDGRAPH, (uint16_t)items};
        if (!s->is_zoom) memcpy(s->texts[i]->bytes, &header, sizeof header);
        s->texts[i] = nvb_compress(s->texts[i], NVB_ZLIB);
    }
}

void nvb_sections_flush(nvb_bigwig_sections *s) {
    if (!s->error) nvb_parallel_for(s->threads, s->waiting, deflate_sections, s);
    for (uint32_t i = 0; i < s->waiting; i++) {
        nvb_bytes *text = s->texts[i];
        if (!text) s->error = ENOMEM;
        if (!s->error && fwrite(text->bytes, 1, text->size, s->file) != text->size)
            s->error = errno;
        if (text) s->list[s->count - s->waiting + i].bytes = (uint32_t)text->size;
        free(text);
    }
    s->waiting = 0;
}

static void start_section(nvb_bigwig_sections *s, uint32_t contig, uint32_t begin) {
    if (s->waiting == NVB_MIN(16 * s->threads, NVB_WAITING_SECTIONS)) nvb_sections_flush(s);
    if (s->count == s->capacity) {
        nvb_bigwig_section *list = reallocarray(s->list, 2 * s->capacity + 1, sizeof *list);
        if (list) s->list = list, s->capacity = 2 * s->capacity + 1;
    }
    nvb_bytes *text = s->count < s->capacity ? nvb_bytes_alloc(NVB_SECTION_BYTES) : NULL;
    if (!text) {
        s->error = ENOMEM;
        return;
    }
    text->size = s->is_zoom ? 0 : sizeof(section_header);
    s->texts[s->waiting++] = text;
    s->list[s->count++] = (nvb_bigwig_section){contig, begin, begin, 0};
}

static inline void add(nvb_bigwig_sections *s, uint32_t contig, uint32_t begin, uint32_t end,
                       const void *item, size_t size) {
    if (!s->error && (s->waiting == 0 || s->list[s->count - 1].contig != contig ||
                      s->texts[s->waiting - 1]->size + size > NVB_SECTION_BYTES))
        start_section(s, contig, begin);
    if (s->error) return;
    nvb_bytes *text = s->texts[s->waiting - 1];
    memcpy(text->bytes + text->size, item, size);
    text->size += size;
    s->list[s->count - 1].end = end;
    s->items++;
}

void nvb_sections_add_interval(nvb_bigwig_sections *s, uint32_t contig, nvb_bigwig_interval item) {
    add(s, contig, item.begin, item.end, &item, sizeof item);
}

void nvb_sections_add_zoom(nvb_bigwig_sections *s, nvb_zoom_record item) {
    add(s, item.contig, item.begin, item.end, &item, sizeof item);
}

void nvb_sections_free(nvb_bigwig_sections *s) {
    while (s->waiting) free(s->texts[--s->waiting]);
    free(s->list);
}
