#include "nvbio/output/cram.h"

#include <ctype.h>
#include <htslib/faidx.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/htslib.h"

enum { CHUNK = 1 << 20, DIGEST_BYTES = 16, MAX_THREADS = 16 }; /* Each holds a .fai. */

typedef struct {
    const char *path;
    const nvb_writer_setup *setup;
    pthread_mutex_t lock; /* Guards the rest. */
    sam_hdr_t *header;
    int next;
    nvb_status status;
    nvb_error *error;
} check;

typedef struct {
    check *shared;
    faidx_t *fasta;
    nvb_stream *stream;
    hts_md5_context *md5;
    char *name;
    char *expected;
} checker;

/* Leaves the letters in upper case. */
static size_t first_difference(char *sequence, const char *expected, size_t count) {
    static const char bases[256] = {['C'] = 'C', ['G'] = 'G', ['T'] = 'T', ['U'] = 'T'};
    for (size_t i = 0; i < count; i++) {
        sequence[i] = (char)toupper((unsigned char)sequence[i]);
        const char base = bases[(uint8_t)sequence[i]];
        if ((base ? base : 'A') != (expected[i] == 'N' ? 'A' : expected[i])) return i;
    }
    return count;
}

static nvb_status check_chunk(checker *c, nvb_contig contig, uint64_t at, nvb_error *err) {
    const uint64_t begin = contig.begin + at, count = NVB_MIN(contig.end - begin, CHUNK);
    nvb_genome_fetch(c->stream, &c->shared->setup->index->genome.view, begin, count, c->expected);
    NVB_TRY(nvb_stream_finish(c->stream, err));
    hts_pos_t got = 0;
    errno = 0;
    char *sequence =
        faidx_fetch_seq64(c->fasta, c->name, (hts_pos_t)at, (hts_pos_t)(at + count - 1), &got);
    if (!sequence) NVB_TRY(nvb_check_shortage(c->shared->path, err));
    const size_t same = sequence ? first_difference(sequence, c->expected, (size_t)got) : 0;
    if (same == count) hts_md5_update(c->md5, sequence, count);
    free(sequence);
    if (same == count) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT,
                    "%s differs from the index at %s:%" PRIu64 ", or its .fai is out of date",
                    c->shared->path, c->name, at + same + 1);
}

static nvb_status check_contig(checker *c, int number, nvb_error *err) {
    nvb_contig contig;
    nvb_fetch(c->stream, &contig, c->shared->setup->index->genome.view.contigs + number,
              sizeof contig);
    NVB_TRY(nvb_stream_finish(c->stream, err));
    const uint64_t length = contig.end - contig.begin;
    if (faidx_seq_len(c->fasta, c->name) != (int64_t)length)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s has no contig %s of %" PRIu64 " bases, as the index has",
                        c->shared->path, c->name, length);
    hts_md5_reset(c->md5);
    for (uint64_t at = 0; at < length; at += CHUNK) NVB_TRY(check_chunk(c, contig, at, err));

    unsigned char digest[DIGEST_BYTES];
    char hex[2 * DIGEST_BYTES + 1];
    hts_md5_final(digest, c->md5);
    hts_md5_hex(hex, digest);
    pthread_mutex_lock(&c->shared->lock);
    const int added = sam_hdr_update_line(c->shared->header, "SQ", "SN", c->name, "M5", hex, NULL);
    pthread_mutex_unlock(&c->shared->lock);
    return added == 0 ? NVB_OK : nvb_out_of_memory(err);
}

static nvb_status refuse_fasta(const char *path, nvb_error *err) {
    NVB_TRY(nvb_check_shortage(path, err));
    return nvb_fail(err, NVB_ERR_FORMAT,
                    "%s: CRAM needs plain or bgzipped FASTA that `samtools faidx` can index", path);
}

static nvb_status check_contigs(checker *c, nvb_error *err) {
    check *k = c->shared;
    errno = 0;
    if (!(c->fasta = fai_load3(k->path, NULL, NULL, 0))) return refuse_fasta(k->path, err);
    if (!(c->md5 = hts_md5_init()) || !(c->expected = malloc(CHUNK))) return nvb_out_of_memory(err);
    NVB_TRY(nvb_stream_create(k->setup->device, 1, &c->stream, err));
    for (;;) {
        free(c->name);
        pthread_mutex_lock(&k->lock);
        const int number = k->next++;
        const char *name = k->status == NVB_OK ? sam_hdr_tid2name(k->header, number) : NULL;
        c->name = name ? strdup(name) : NULL;
        pthread_mutex_unlock(&k->lock);
        if (!c->name) return name ? nvb_out_of_memory(err) : NVB_OK;
        NVB_TRY(check_contig(c, number, err));
    }
}

static void work(void *context) {
    check *k = context;
    checker c = {.shared = k};
    nvb_error error;
    const nvb_status status = check_contigs(&c, &error);
    pthread_mutex_lock(&k->lock);
    if (k->status == NVB_OK && status != NVB_OK)
        k->status = nvb_fail(k->error, status, "%s", error.message);
    pthread_mutex_unlock(&k->lock);
    free(c.name);
    free(c.expected);
    nvb_stream_free(c.stream);
    hts_md5_destroy(c.md5);
    fai_destroy(c.fasta);
}

enum { FAI, GZI, INDEX_FILES };
typedef char index_path[PATH_MAX + sizeof ".fai"];

/* Only a compressed file needs the second. */
static bool has_index(const char *path, int count, index_path names[INDEX_FILES]) {
    bool has_all = true;
    for (int i = 0; i < count; i++) {
        snprintf(names[i], sizeof *names, "%s%s", path, i == FAI ? ".fai" : ".gzi");
        has_all &= access(names[i], R_OK) == 0;
    }
    return has_all;
}

static nvb_status make_index(const char *path, int count, index_path names[INDEX_FILES],
                             nvb_error *err) {
    nvb_pending_file *files[INDEX_FILES] = {NULL};
    nvb_descriptor_path drafts[INDEX_FILES] = {{""}};
    nvb_status status = NVB_OK;
    for (int i = 0; i < count && status == NVB_OK; i++) {
        status = nvb_pending_open(names[i], &files[i], err);
        if (status == NVB_OK) status = nvb_pending_draft(files[i], &drafts[i], err);
    }
    errno = 0;
    if (status == NVB_OK && fai_build3(path, drafts[FAI].text, drafts[GZI].text) != 0)
        status = refuse_fasta(path, err);
    if (status == NVB_OK) status = nvb_pending_publish(files, INDEX_FILES, err);
    for (int i = 0; i < INDEX_FILES; i++) nvb_pending_free(files[i]);
    return status;
}

nvb_status nvb_index_reference(const char *given, char path[PATH_MAX], nvb_error *err) {
    char target[PATH_MAX], copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", given);
    const char *slash = strrchr(given, '/');
    FILE *file =
        realpath(given, target) && realpath(dirname(copy), folder) ? fopen(given, "r") : NULL;
    if (!file) return nvb_fail(err, NVB_ERR_IO, "%s: %s", given, strerror(errno));
    const int count = getc(file) == 0x1f ? 2 : 1;
    fclose(file);
    if (snprintf(path, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : given) >= PATH_MAX)
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", given, strerror(ENAMETOOLONG));

    index_path names[INDEX_FILES], targets_names[INDEX_FILES];
    if (has_index(path, count, names)) return NVB_OK;
    if (!has_index(target, count, targets_names)) return make_index(path, count, names, err);
    memcpy(path, target, PATH_MAX);
    return NVB_OK;
}

nvb_status nvb_check_reference(const char *path, const nvb_writer_setup *setup, sam_hdr_t *header,
                               nvb_error *err) {
    check k = {path, setup, PTHREAD_MUTEX_INITIALIZER, header, 0, NVB_OK, err};
    const unsigned contigs = (unsigned)sam_hdr_nref(header);
    nvb_run_threads(NVB_MIN(NVB_MIN(setup->threads, contigs), MAX_THREADS), work, &k);
    return k.status;
}
