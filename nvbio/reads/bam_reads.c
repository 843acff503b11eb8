#include "nvbio/reads/bam_reads.h"

#include <errno.h>
#include <htslib/bgzf.h>
#include <htslib/sam.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/file/htslib.h"

enum { ABSENT_QUALITY = 0xff };

struct nvb_bam_reads {
    BGZF *file;
    sam_hdr_t *header; /* NULL in an empty file. */
    bam1_t *record, *waiting;
    bool is_waiting; /* For that record's mate. */
    kstring_t tag;
};

/* BGZF alone, since htslib's detection of formats would follow some of them to other files. */
static nvb_status open_file(nvb_bam_reads *bam, const char *path, nvb_error *err) {
    hFILE *bytes = NULL;
    NVB_TRY(nvb_hts_open(path, &bytes, err));
    if (!(bam->file = bgzf_hopen(bytes, "r"))) {
        const int cause = errno;
        hclose_abruptly(bytes);
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(cause));
    }
    if (bgzf_peek(bam->file) == -1) return NVB_OK; /* It is empty. */
    errno = 0;
    if ((bam->header = bam_hdr_read(bam->file))) return NVB_OK;
    NVB_TRY(nvb_check_shortage(path, err));
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: this is not BAM, or its header is damaged", path);
}

const char *nvb_bam_reads_header(const nvb_bam_reads *bam) {
    const char *text = bam->header ? sam_hdr_str(bam->header) : NULL;
    return text ? text : "";
}

nvb_status nvb_bam_reads_use_threads(nvb_bam_reads *bam, unsigned threads, nvb_error *err) {
    if (bam->header && threads > 1 && bgzf_compression(bam->file) == bgzf &&
        bgzf_mt(bam->file, (int)threads, 0) != 0)
        return nvb_out_of_memory(err);
    return NVB_OK;
}

nvb_status nvb_bam_reads_open(const char *path, nvb_bam_reads **out, nvb_error *err) {
    nvb_bam_reads *bam = calloc(1, sizeof *bam);
    const bool has_memory = bam && (bam->record = bam_init1()) && (bam->waiting = bam_init1());
    const nvb_status status = has_memory ? open_file(bam, path, err) : nvb_out_of_memory(err);
    return NVB_HAND_OVER(status, bam, out, nvb_bam_reads_close);
}

void nvb_bam_reads_close(nvb_bam_reads *bam) {
    if (!bam) return;
    if (bam->file) bgzf_close(bam->file);
    sam_hdr_destroy(bam->header);
    bam_destroy1(bam->record);
    bam_destroy1(bam->waiting);
    ks_free(&bam->tag);
    free(bam);
}

static bool is_dropped(const nvb_parser *p, const uint8_t *key) {
    for (const char *own = p->options.dropped_tags; own && *own; own += 2)
        if (memcmp(own, key, 2) == 0) return true;
    return false;
}

static bool has_control_byte(nvb_line text) {
    for (size_t at = 0; at < text.length; at++)
        if ((uint8_t)text.start[at] < ' ') return true;
    return false;
}

static nvb_parsed add_tags(nvb_parser *p, nvb_fastq_record *read, const bam1_t *record,
                           kstring_t *tag, nvb_error *err) {
    const nvb_read_groups *groups = p->options.bam_groups;
    const uint8_t *end = record->data + record->l_data;
    for (const uint8_t *at = bam_get_aux(record); at < end;) {
        const uint8_t *key = at;
        at = end - key < 4 ? NULL : sam_format_aux1(key, key[2], key + 3, end, ks_clear(tag));
        const nvb_line text = {tag->s, tag->l};
        if (!at || has_control_byte(text))
            return nvb_fail(err, NVB_PARSED_FAULT, "a tag is damaged");
        if (is_dropped(p, key)) continue;
        const char *value = key[2] == 'Z' ? (const char *)key + 3 : "";
        if (groups && memcmp(key, "RG", 2) == 0 &&
            !(read->group = nvb_find_read_group(groups, value)))
            return nvb_fail(err, NVB_PARSED_FAULT,
                            "read group '%s' is not in the header; give --rg-id", value);
        NVB_PARSE(nvb_add_name(p, read, (nvb_line){"\t", 1}, err));
        NVB_PARSE(nvb_add_name(p, read, text, err));
    }
    return NVB_PARSED_SOME;
}

static void reverse(char *text, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        const char first = text[i];
        text[i] = text[length - 1 - i];
        text[length - 1 - i] = first;
    }
}

/* A record flagged as reversed is turned back, to be the read that was sequenced. */
static nvb_parsed add_read(nvb_parser *p, const bam1_t *record, kstring_t *tag, nvb_error *err) {
    const char *name = bam_get_qname(record);
    const nvb_line full_name = {name, strcmp(name, "*") == 0 ? 0 : strlen(name)};
    if (has_control_byte(full_name)) return nvb_fail(err, NVB_PARSED_FAULT, "the name is damaged");
    if ((uint32_t)record->core.l_qseq > p->options.max_bases) return nvb_refuse_long_read(p, err);
    nvb_fastq_record *read = nvb_begin_read(p);
    NVB_PARSE(nvb_add_name(p, read, full_name, err));
    if (p->options.keeps_bam_tags) NVB_PARSE(add_tags(p, read, record, tag, err));

    const uint32_t length = read->length = (uint32_t)record->core.l_qseq;
    const char *alphabet = bam_is_rev(record) ? "NTGKCYSBAWRDMHVN" : "NACMGRSVTWYHKDBN";
    const uint8_t *bases = bam_get_seq(record), *phreds = bam_get_qual(record);
    char *sequence = p->text + read->sequence, *qualities = sequence + length;
    for (size_t i = 0; i < length; i += 2) { /* The qualities overwrite an odd one out. */
        const uint8_t two = bases[i / 2];
        sequence[i] = alphabet[two >> 4];
        sequence[i + 1] = alphabet[two & 15];
    }
    for (size_t i = 0; i < length; i++)
        qualities[i] = (char)('!' + NVB_MIN(phreds[i], NVB_MAX_PHRED));
    if (length > 0 && phreds[0] == ABSENT_QUALITY) memset(qualities, 'I', length);
    if (bam_is_rev(record)) {
        reverse(sequence, length);
        reverse(qualities, length);
    }
    return nvb_end_read(p, read, length, err);
}

static bool are_mates(const bam1_t *first, const bam1_t *second) {
    const int sides = BAM_FREAD1 | BAM_FREAD2;
    return (first->core.flag & sides) == BAM_FREAD1 && (second->core.flag & sides) == BAM_FREAD2 &&
           strcmp(bam_get_qname(first), bam_get_qname(second)) == 0;
}

/* Mates must be neighbours, in either order. */
static nvb_parsed take_mate(nvb_parser *p, nvb_bam_reads *bam, nvb_error *err) {
    bam1_t *const both[] = {bam->waiting, bam->record};
    const int first = both[1]->core.flag & BAM_FREAD1 ? 1 : 0;
    if (bam->is_waiting && are_mates(both[first], both[!first])) {
        bam->is_waiting = false;
        NVB_PARSE(add_read(p, both[first], &bam->tag, err));
        return add_read(p, both[!first], &bam->tag, err);
    }
    p->omitted[NVB_ORPHAN] += bam->is_waiting;
    bam->is_waiting = true;
    bam->waiting = both[1];
    bam->record = both[0];
    return NVB_PARSED_SOME;
}

static nvb_parsed finish(nvb_parser *p, nvb_bam_reads *bam, nvb_error *err) {
    if (bgzf_compression(bam->file) == bgzf && bam->file->no_eof_block)
        return nvb_fail(err, NVB_PARSED_FAULT, "the BAM data is cut short: it has no end marker");
    p->omitted[NVB_ORPHAN] += bam->is_waiting;
    bam->is_waiting = false;
    return NVB_PARSED_NOTHING;
}

nvb_parsed nvb_parse_bam(nvb_parser *p, nvb_bam_reads *bam, nvb_error *err) {
    const int result = bam_read1(bam->file, bam->record);
    if (result < -1 || (result < 0 && bam->file->errcode))
        return nvb_fail(err, NVB_PARSED_FAULT, "the BAM data is cut short or damaged");
    if (result < 0) return finish(p, bam, err);

    const int flags = bam->record->core.flag;
    const bool is_mate = flags & BAM_FPAIRED;
    if (!(flags & BAM_FUNMAP) || flags & (BAM_FSECONDARY | BAM_FSUPPLEMENTARY))
        p->omitted[NVB_ALREADY_ALIGNED]++;
    else if (is_mate != p->options.takes_bam_pairs)
        p->omitted[is_mate ? NVB_UNWANTED_MATE : NVB_UNWANTED_SINGLE]++;
    else
        NVB_PARSE(is_mate ? take_mate(p, bam, err) : add_read(p, bam->record, &bam->tag, err));
    p->records++;
    return NVB_PARSED_SOME;
}
