#include "nvbio/compare/alignment_file.h"

#include <htslib/bgzf.h>
#include <htslib/cram.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "nvbio/base/bytes.h"
#include "nvbio/file/htslib.h"
#include "nvbio/reads/read_batch.h"

/* The format is checked first, since htslib would follow some formats to other files. */
static nvb_status open_file(nvb_alignment_file *f, nvb_error *err) {
    hFILE *bytes = NULL;
    NVB_TRY(nvb_hts_open(f->path, &bytes, err));
    htsFormat format = {0};
    errno = 0;
    const bool is_readable = hts_detect_format(bytes, &format) == 0;
    if (is_readable && (format.format == sam || format.format == bam || format.format == cram) &&
        (f->file = hts_hopen(bytes, f->path, "r")))
        return NVB_OK;
    const int cause = errno;
    hclose_abruptly(bytes);
    if (!is_readable || cause == ENOMEM)
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", f->path, strerror(cause));
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: %s", f->path,
                    format.format == empty_format ? "it is empty" : "this is not SAM, BAM or CRAM");
}

static nvb_status refuse_cut_file(const nvb_alignment_file *f, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: it is cut short: it has no end marker", f->path);
}

nvb_status nvb_alignment_file_open(nvb_alignment_file *f, const char *path, unsigned threads,
                                   nvb_error *err) {
    f->path = path;
    NVB_TRY(open_file(f, err));
    const int fields = SAM_QNAME | SAM_FLAG | SAM_RNAME | SAM_POS | SAM_MAPQ | SAM_CIGAR | SAM_AUX;
    if (f->file->is_cram && (hts_set_opt(f->file, CRAM_OPT_REQUIRED_FIELDS, fields) != 0 ||
                             hts_set_opt(f->file, CRAM_OPT_DECODE_MD, 0) != 0))
        return nvb_out_of_memory(err);
    const int marker = hts_check_EOF(f->file);
    if (marker == 0) return refuse_cut_file(f, err);
    errno = 0;
    if (!(f->header = sam_hdr_read(f->file)) || sam_hdr_count_lines(f->header, "SQ") < 0) {
        NVB_TRY(nvb_check_shortage(path, err));
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: its header is damaged", path);
    }
    if (sam_hdr_nref(f->header) == 0)
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: it has no @SQ lines, which name the contigs",
                        path);
    /* With threads, htslib would not say which line of SAM is faulty, or whether a pipe's CRAM has
     * its end marker. */
    const bool shares =
        threads > 1 && f->file->format.format != sam && (!f->file->is_cram || marker == 1);
    if ((shares && hts_set_threads(f->file, (int)threads) != 0) || !(f->record = bam_init1()))
        return nvb_out_of_memory(err);
    return NVB_OK;
}

void nvb_alignment_file_close(nvb_alignment_file *f) {
    if (f->file) hts_close(f->file);
    sam_hdr_destroy(f->header);
    bam_destroy1(f->record);
    free(f->contigs);
    ks_free(&f->entry);
}

static bool checksums_differ(const nvb_alignment_file *a, const nvb_alignment_file *b,
                             const char *contig) {
    kstring_t sums[2] = {0};
    const bool differ = sam_hdr_find_tag_id(a->header, "SQ", "SN", contig, "M5", &sums[0]) == 0 &&
                        sam_hdr_find_tag_id(b->header, "SQ", "SN", contig, "M5", &sums[1]) == 0 &&
                        strcasecmp(sums[0].s, sums[1].s) != 0;
    ks_free(&sums[0]);
    ks_free(&sums[1]);
    return differ;
}

/* `numbers`, unless NULL, gets the other's number for each of the file's contigs. */
static nvb_status find_contigs(const nvb_alignment_file *f, const nvb_alignment_file *other,
                               int *numbers, nvb_error *err) {
    for (int c = 0; c < sam_hdr_nref(f->header); c++) {
        const char *name = sam_hdr_tid2name(f->header, c);
        const int there = sam_hdr_name2tid(other->header, name);
        if (there < 0)
            return nvb_fail(err, NVB_ERR_FORMAT,
                            "the references differ: %s has the contig '%s', and %s does not",
                            f->path, name, other->path);
        const hts_pos_t own = sam_hdr_tid2len(f->header, c),
                        theirs = sam_hdr_tid2len(other->header, there);
        if (own != theirs)
            return nvb_fail(err, NVB_ERR_FORMAT,
                            "the references differ: '%s' has %" PRId64 " bases in %s, and %" PRId64
                            " in %s",
                            name, own, f->path, theirs, other->path);
        if (numbers && checksums_differ(f, other, name))
            return nvb_fail(err, NVB_ERR_FORMAT,
                            "the references differ: '%s' has another M5 checksum in %s than in %s",
                            name, f->path, other->path);
        if (numbers) numbers[c] = there;
    }
    return NVB_OK;
}

nvb_status nvb_match_contigs(const nvb_alignment_file *first, nvb_alignment_file *second,
                             nvb_error *err) {
    if (!(second->contigs = calloc((size_t)sam_hdr_nref(second->header), sizeof(int))))
        return nvb_out_of_memory(err);
    NVB_TRY(find_contigs(first, second, NULL, err));
    return find_contigs(second, first, second->contigs, err);
}

/* Aligners treat N and other ambiguity codes in their own ways, so those are left out. */
static uint64_t first_bases(const bam1_t *record) {
    static const uint8_t codes[2][16] = {{[1] = 1, [2] = 2, [4] = 3, [8] = 4},
                                         {[1] = 4, [2] = 3, [4] = 2, [8] = 1}};
    const bool is_reversed = bam_is_rev(record);
    const int length = record->core.l_qseq;
    const uint32_t ops = record->core.n_cigar;
    if (ops && bam_cigar_op(bam_get_cigar(record)[is_reversed ? ops - 1 : 0]) == BAM_CHARD_CLIP)
        return 0;
    uint64_t bases = 0;
    for (int i = 0; i < NVB_MIN(length, NVB_COMPARED_BASES); i++)
        bases |=
            (uint64_t)
                codes[is_reversed][bam_seqi(bam_get_seq(record), is_reversed ? length - 1 - i : i)]
            << 4 * i;
    return bases;
}

static uint64_t hash_name(const char *name, uint32_t length) {
    uint64_t hash = length;
    for (uint32_t at = 0; at < length; at += 8)
        hash = nvb_mix(hash + nvb_load_bytes(name + at, NVB_MIN(length - at, 8)));
    return hash;
}

static nvb_status make_entry(nvb_alignment_file *f, nvb_error *err) {
    const bam1_t *record = f->record;
    const bam1_core_t *core = &record->core;
    const char *name = bam_get_qname(record);
    uint32_t length = (uint32_t)strlen(name);
    const uint8_t number = nvb_ends_in_mate_number(name, length, '/') && name[length - 1] != '3'
                               ? (uint8_t)(name[length - 1] - '0')
                               : 0;
    length -= number ? 2 : 0;
    const bool is_aligned = !(core->flag & BAM_FUNMAP) && core->tid >= 0;
    const uint8_t *score = bam_aux_get(record, "AS");
    const uint32_t ops = is_aligned ? core->n_cigar : 0;
    const size_t bytes =
        nvb_round_up(sizeof(nvb_compared) + ops * sizeof(uint32_t) + length + 1, 8);
    if (ks_resize(&f->entry, bytes) < 0) return nvb_out_of_memory(err);
    nvb_compared *e = memset(f->entry.s, 0, bytes);
    e->hash = hash_name(name, length);
    e->bytes = (uint32_t)bytes;
    e->cigar_count = ops;
    e->position = core->pos;
    e->first_bases = f->file->is_cram ? 0 : first_bases(record);
    e->contig = is_aligned && f->contigs ? f->contigs[core->tid] : core->tid;
    e->flags = core->flag | (is_aligned ? 0 : BAM_FUNMAP);
    e->mapq = core->qual;
    e->file = f->contigs != NULL;
    e->slot = core->flag & BAM_FPAIRED ? NVB_SINGLE_SLOTS + !!(core->flag & BAM_FREAD2) : number;
    e->has_score = is_aligned && score;
    e->score = e->has_score ? (int32_t)bam_aux2i(score) : 0;
    e->has_rival = bam_aux_get(record, "XS") != NULL;
    memcpy(mempcpy(e + 1, bam_get_cigar(record), ops * sizeof(uint32_t)), name, length);
    return NVB_OK;
}

/* For a pipe, which could not be checked before. */
static bool lacks_end_marker(const htsFile *file) {
    if (file->is_cram) return cram_eof(file->fp.cram) == 2;
    return file->format.compression == bgzf && file->fp.bgzf->no_eof_block;
}

nvb_status nvb_next_entry(nvb_alignment_file *f, const nvb_compared **entry, nvb_error *err) {
    *entry = NULL;
    int result = 0;
    errno = 0;
    while ((result = sam_read1(f->file, f->header, f->record)) >= 0) {
        f->records++;
        if (f->record->core.flag & (BAM_FSECONDARY | BAM_FSUPPLEMENTARY)) continue;
        NVB_TRY(make_entry(f, err));
        *entry = (const nvb_compared *)f->entry.s;
        return NVB_OK;
    }
    if (result == -1) return lacks_end_marker(f->file) ? refuse_cut_file(f, err) : NVB_OK;
    NVB_TRY(nvb_check_shortage(f->path, err));
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: record %" PRIu64 " is damaged or cut short", f->path,
                    f->records + 1);
}
