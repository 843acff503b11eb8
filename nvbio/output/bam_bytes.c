#include "nvbio/output/bam_bytes.h"

#include "nvbio/base/bits.h"
#include "nvbio/base/error.h"

_Static_assert(sizeof(nvb_bam_fields) == 36 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the fields must lie as in the file");

static bool append(kstring_t *to, const void *bytes, size_t size) {
    return kputsn_(bytes, size, to) >= 0;
}

static bool append_number(kstring_t *to, uint32_t number) {
    return append(to, &number, sizeof number);
}

static bool append_counted(kstring_t *to, const char *text, size_t size) {
    return text && append_number(to, (uint32_t)size) && append(to, text, size);
}

bool nvb_bam_append_header(sam_hdr_t *header, kstring_t *to) {
    bool is_whole = append(to, "BAM\1", 4) &&
                    append_counted(to, sam_hdr_str(header), sam_hdr_length(header)) &&
                    append_number(to, (uint32_t)sam_hdr_nref(header));
    for (int contig = 0; contig < sam_hdr_nref(header) && is_whole; contig++) {
        const char *name = sam_hdr_tid2name(header, contig);
        is_whole = append_counted(to, name, strlen(name) + 1) &&
                   append_number(to, (uint32_t)sam_hdr_tid2len(header, contig));
    }
    return is_whole;
}

/* In memory, htslib pads the name with zeros so that the CIGAR is aligned. */
bool nvb_bam_load(const char *record, bam1_t *to) {
    const nvb_bam_fields f = nvb_bam_fields_at(record);
    const size_t padded = nvb_round_up(f.name_bytes, 4);
    const size_t rest = nvb_bam_bytes(f) - sizeof f - f.name_bytes;
    if (bam_set1(to, 0, NULL, BAM_FUNMAP, -1, -1, 0, 0, NULL, -1, -1, 0, 0, NULL, NULL,
                 padded + rest) < 0)
        return false;
    strncpy((char *)to->data, record + sizeof f, padded);
    memcpy(to->data + padded, record + sizeof f + f.name_bytes, rest);
    to->l_data = (int)(padded + rest);
    to->core = (bam1_core_t){.pos = f.position,
                             .tid = f.contig,
                             .bin = f.bin,
                             .qual = f.mapq,
                             .l_extranul = (uint8_t)(padded - f.name_bytes),
                             .flag = f.flags,
                             .l_qname = (uint16_t)padded,
                             .n_cigar = f.cigar_count,
                             .l_qseq = f.length,
                             .mtid = f.mate_contig,
                             .mpos = f.mate_position,
                             .isize = f.fragment_length};
    return true;
}

static bool append_record(const bam1_t *record, kstring_t *to) {
    const bam1_core_t *c = &record->core;
    const size_t name_bytes = c->l_qname - c->l_extranul, rest = record->l_data - c->l_qname;
    const nvb_bam_fields f = {.size = (uint32_t)(sizeof f - sizeof f.size + name_bytes + rest),
                              .contig = c->tid,
                              .position = (int32_t)c->pos,
                              .name_bytes = (uint8_t)name_bytes,
                              .mapq = c->qual,
                              .bin = c->bin,
                              .cigar_count = (uint16_t)c->n_cigar,
                              .flags = c->flag,
                              .length = c->l_qseq,
                              .mate_contig = c->mtid,
                              .mate_position = (int32_t)c->mpos,
                              .fragment_length = (int32_t)c->isize};
    return append(to, &f, sizeof f) && append(to, record->data, name_bytes) &&
           append(to, record->data + c->l_qname, rest);
}

nvb_status nvb_bam_from_lines(char *lines, size_t size, sam_hdr_t *header, kstring_t *to,
                              nvb_error *err) {
    bam1_t *record = bam_init1();
    nvb_status status = record ? NVB_OK : nvb_out_of_memory(err);
    ks_clear(to);
    for (char *line = lines, *end; status == NVB_OK && line < lines + size; line = end + 1) {
        *(end = rawmemchr(line, '\n')) = '\0';
        const int name_length = (int)strcspn(line, "\t");
        kstring_t text = {(size_t)(end - line), (size_t)(end - line) + 1, line};
        if (sam_parse1(&text, header, record) < 0 || record->core.n_cigar > UINT16_MAX)
            status =
                nvb_fail(err, NVB_ERR_FORMAT, "only SAM can hold read %.*s", name_length, line);
        else if (!append_record(record, to))
            status = nvb_out_of_memory(err);
    }
    bam_destroy1(record);
    return status;
}
