#include "nvbio/output/cram.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/file/htslib.h"
#include "nvbio/output/bam_bytes.h"

/* An embedded reference repays its size from a depth of about two.
 * With one, each contig also needs a container of its own, which costs as much as some bases. */
enum { EMBEDDING_DEPTH = 2, BASES_PER_CONTAINER = 4000 };

/* Each of htslib's threads has a few containers of 10,000 records on their way. */
enum { THREAD_BYTES = 64 << 20 };

struct nvb_cram {
    int descriptor;
    int nowhere;   /* For an abandoned file's end. Opened first, as descriptors may run out. */
    hFILE *stream; /* Owns the descriptor, and is owned by `file`. */
    htsFile *file;
    sam_hdr_t *header;
    bam1_t *record;
    const nvb_index *embeddable;
    nvb_device *device;
    nvb_genome_copy genome;
};

static int cause_of_failure(const nvb_cram *cram) {
    const int cause = cram->file ? herrno(cram->stream) : 0;
    return cause ? cause : errno ? errno : EIO;
}

static bool open_file(nvb_cram *cram, const nvb_pending_file *file) {
    if ((cram->nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC)) < 0 ||
        (cram->descriptor = dup(nvb_pending_descriptor(file))) < 0)
        return false;
    if (!(cram->stream = nvb_hts_adopt(cram->descriptor, "w")))
        close(cram->descriptor);
    else if (!(cram->file = hts_hopen(cram->stream, "cram", "wc")))
        hclose_abruptly(cram->stream);
    /* From 1.22 htslib's default is 3.1, which Picard and GATK refuse. */
    return cram->file && hts_set_opt(cram->file, CRAM_OPT_VERSION, "3.0") == 0;
}

/* Without a reference, the header is written in the mode that needs none, lest htslib look for one.
 * A slice of unsorted records on one contig would checksum nearly all of it. */
static bool choose_reference(htsFile *file, const char *reference, bool is_sorted) {
    if (!is_sorted && hts_set_opt(file, CRAM_OPT_MULTI_SEQ_PER_SLICE, 1) != 0) return false;
    return (reference ? hts_set_opt(file, CRAM_OPT_REFERENCE, reference)
                      : hts_set_opt(file, CRAM_OPT_NO_REF, 1)) == 0;
}

nvb_status nvb_cram_open(const nvb_output_options *options, const nvb_writer_setup *setup,
                         const nvb_pending_file *file, const char *index, nvb_cram **out,
                         nvb_error *err) {
    nvb_cram *cram = *out = calloc(1, sizeof *cram);
    if (cram) cram->nowhere = -1;
    if (!cram || !(cram->record = bam_init1()) ||
        !(cram->header = sam_hdr_parse(strlen(setup->header), setup->header)))
        return nvb_out_of_memory(err);
    char reference[PATH_MAX];
    if (options->reference) NVB_TRY(nvb_index_reference(options->reference, reference, err));
    if (options->reference) NVB_TRY(nvb_check_reference(reference, setup, cram->header, err));
    cram->embeddable = options->reference ? NULL : setup->index;
    cram->device = setup->device;
    const uint64_t threads = NVB_MIN(
        setup->threads, setup->cram_memory ? setup->cram_memory / THREAD_BYTES : UINT64_MAX);
    errno = 0;
    if (open_file(cram, file) &&
        choose_reference(cram->file, options->reference ? reference : NULL, options->sorts) &&
        (options->compression < 0 ||
         hts_set_opt(cram->file, HTS_OPT_COMPRESSION_LEVEL, options->compression) == 0) &&
        (threads < 2 || hts_set_threads(cram->file, (int)threads) == 0) &&
        sam_hdr_write(cram->file, cram->header) == 0 &&
        (!index || sam_idx_init(cram->file, cram->header, 0, index) == 0))
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot write the header: %s", nvb_pending_name(file),
                    strerror(cause_of_failure(cram)));
}

/* htslib can also make a reference of the records, but 1.16 crashes on some when it does. */
nvb_status nvb_cram_foresee(nvb_cram *cram, uint64_t bases, const char *folder, nvb_error *err) {
    const nvb_index *index = cram->embeddable;
    if (!index || bases / EMBEDDING_DEPTH <
                      index->genome.view.text_length + BASES_PER_CONTAINER * index->contig_count)
        return NVB_OK;
    NVB_TRY(nvb_genome_copy_make(index, cram->device, folder, &cram->genome, err));
    const char *path = nvb_pending_name(cram->genome.bases);
    if (hts_set_opt(cram->file, CRAM_OPT_NO_REF, 0) == 0 &&
        hts_set_opt(cram->file, CRAM_OPT_EMBED_REF, 1) == 0 &&
        hts_set_opt(cram->file, CRAM_OPT_REFERENCE, path) == 0)
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot read back this copy of the reference", path);
}

int nvb_cram_write(nvb_cram *cram, nvb_records records) {
    for (const char *at = records.bytes; at < records.bytes + records.size;
         at += nvb_bam_bytes(nvb_bam_fields_at(at))) {
        if (!nvb_bam_load(at, cram->record)) return ENOMEM;
        errno = 0;
        if (sam_write1(cram->file, cram->header, cram->record) < 0) return cause_of_failure(cram);
    }
    return 0;
}

int nvb_cram_finish(nvb_cram *cram) {
    htsFile *file = cram->file;
    cram->file = NULL;
    errno = 0;
    return hts_close(file) == 0 ? 0 : cause_of_failure(cram);
}

void nvb_cram_free(nvb_cram *cram) {
    if (!cram) return;
    if (cram->file && dup2(cram->nowhere, cram->descriptor) >= 0) hts_close(cram->file);
    if (cram->nowhere >= 0) close(cram->nowhere);
    nvb_genome_copy_free(&cram->genome);
    bam_destroy1(cram->record);
    sam_hdr_destroy(cram->header);
    free(cram);
}
