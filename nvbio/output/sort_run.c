#include "nvbio/output/sorter.h"

#include "nvbio/base/memory.h"
#include "nvbio/output/bam_bytes.h"

uint64_t *nvb_contig_starts(const sam_hdr_t *header) {
    uint64_t *starts = calloc((size_t)sam_hdr_nref(header) + 1, sizeof *starts);
    for (int contig = 0; starts && contig < sam_hdr_nref(header); contig++)
        starts[contig + 1] = starts[contig] + (uint64_t)sam_hdr_tid2len(header, contig) + 1;
    return starts;
}

/* Its position counts from 1, so that an unplaced record's is 0. */
typedef struct {
    int contig;
    uint64_t position, flags;
    size_t size;
} locus;

static locus locus_of_record(const char *record) {
    const nvb_bam_fields fields = nvb_bam_fields_at(record);
    return (locus){fields.contig, (uint32_t)fields.position + 1, fields.flags,
                   nvb_bam_bytes(fields)};
}

static locus locus_of_line(char *line, sam_hdr_t *header) {
    char *name = NULL;
    const uint64_t flags = strtoul(rawmemchr(line, '\t'), &name, 10);
    char *after = rawmemchr(++name, '\t');
    *after = '\0';
    const int contig = sam_hdr_name2tid(header, name);
    *after = '\t';
    return (locus){contig, strtoull(after, NULL, 10), flags,
                   (size_t)((char *)rawmemchr(after, '\n') + 1 - line)};
}

bool nvb_sort_run_fill(nvb_sort_run *run, nvb_records records, sam_hdr_t *header,
                       const uint64_t *starts) {
    nvb_sort_run_free(run);
    const size_t bytes = records.count * sizeof(nvb_sort_entry) + records.size;
    nvb_sort_entry *entries = nvb_aligned_alloc(bytes);
    if (!entries) return false;
    *run = (nvb_sort_run){entries, records.count, bytes, 0};
    const int unplaced = sam_hdr_nref(header);
    char *from = records.bytes, *to = (char *)(entries + records.count);
    for (size_t i = 0; i < records.count; i++) {
        const locus p = records.is_bam ? locus_of_record(from) : locus_of_line(from, header);
        const uint64_t at = starts[p.contig < 0 ? unplaced : p.contig] + p.position;
        entries[i] = (nvb_sort_entry){2 * at + !!(p.flags & BAM_FREVERSE), to, p.size};
        to = mempcpy(to, from, p.size);
        from += p.size;
    }
    return true;
}

void nvb_sort_run_free(nvb_sort_run *run) {
    free(run->entries);
    *run = (nvb_sort_run){0};
}
