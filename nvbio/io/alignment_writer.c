#include "nvbio/io/alignment_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <htslib/hfile.h>
#include <htslib/hts_log.h>
#include <htslib/sam.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "nvbio/base/error.h"

struct nvb_writer {
    const char *path;
    int descriptor;
    uint64_t records;
    hFILE *file; /* On a descriptor of its own, and owned by `bam`. */
    htsFile *bam;
    sam_hdr_t *header;
    bam1_t *record;
};

static bool ends_in(const char *path, const char *suffix) {
    const size_t length = strlen(path);
    return length >= strlen(suffix) && strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

bool nvb_is_bam_path(const char *path) { return ends_in(path, ".bam"); }

static const char *shown_path(const nvb_writer *writer) {
    return strcmp(writer->path, "-") == 0 ? "standard output" : writer->path;
}

/* A failure on one of htslib's threads leaves this thread's errno alone. */
static const char *cause_of_failure(const nvb_writer *writer) {
    const int cause = writer->bam ? herrno(writer->file) : 0;
    return strerror(cause ? cause : errno ? errno : EIO);
}

static size_t write_all(int descriptor, const char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR) break;
        if (written > 0) done += (size_t)written;
    }
    return done;
}

static nvb_status start_bam(nvb_writer *writer, const char *header, unsigned threads,
                            nvb_error *err) {
    hts_set_log_level(HTS_LOG_OFF); /* This library never prints. */
    if (!(writer->header = sam_hdr_parse(strlen(header), header)))
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: the header is not valid; do two contigs share a name?", writer->path);
    for (int contig = 0; contig < sam_hdr_nref(writer->header); contig++)
        if (sam_hdr_tid2len(writer->header, contig) > INT32_MAX)
            return nvb_fail(err, NVB_ERR_FORMAT, "%s: contig %s is too long for BAM; write SAM",
                            writer->path, sam_hdr_tid2name(writer->header, contig));
    /* By descriptor, since htslib would take some file names for URLs. */
    const int descriptor = dup(writer->descriptor);
    hFILE *file = descriptor >= 0 ? hdopen(descriptor, "w") : NULL;
    if (!file && descriptor >= 0) close(descriptor);
    writer->file = file;
    if (file && !(writer->bam = hts_hopen(file, writer->path, "wb"))) hclose_abruptly(file);
    if (writer->bam && (writer->record = bam_init1()) &&
        (threads < 2 || hts_set_threads(writer->bam, (int)threads) == 0) &&
        sam_hdr_write(writer->bam, writer->header) == 0)
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot write the header: %s", writer->path,
                    cause_of_failure(writer));
}

nvb_status nvb_writer_open(const char *path, const char *header, unsigned threads, nvb_writer **out,
                           nvb_error *err) {
    *out = NULL;
    if (ends_in(path, ".cram") || ends_in(path, ".gz"))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: only SAM and BAM can be written", path);
    nvb_writer *writer = calloc(1, sizeof *writer);
    if (!writer) return nvb_out_of_memory(err);
    writer->path = path;
    writer->descriptor = strcmp(path, "-") == 0 ? dup(STDOUT_FILENO)
                                                : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    nvb_status status = NVB_OK;
    if (writer->descriptor < 0)
        status = nvb_fail(err, NVB_ERR_IO, "%s: %s", shown_path(writer), strerror(errno));
    else if (nvb_is_bam_path(path))
        status = start_bam(writer, header, threads, err);
    else if (write_all(writer->descriptor, header, strlen(header)) < strlen(header))
        status = nvb_fail(err, NVB_ERR_IO, "%s: cannot write the header: %s", shown_path(writer),
                          strerror(errno));
    if (status == NVB_OK)
        *out = writer;
    else
        nvb_writer_abandon(writer);
    return status;
}

static nvb_status fail_at_next_record(const nvb_writer *writer, const char *cause, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "%s: cannot write record %" PRIu64 ": %s", shown_path(writer),
                    writer->records + 1, cause);
}

static nvb_status write_bam(nvb_writer *writer, char *lines, size_t bytes, nvb_error *err) {
    for (char *newline; (newline = memchr(lines, '\n', bytes)); writer->records++) {
        *newline = '\0';
        const size_t length = (size_t)(newline - lines);
        kstring_t line = {length, length + 1, lines};
        if (sam_parse1(&line, writer->header, writer->record) < 0)
            return fail_at_next_record(writer, "BAM cannot hold it", err);
        errno = 0;
        if (sam_write1(writer->bam, writer->header, writer->record) < 0)
            return fail_at_next_record(writer, cause_of_failure(writer), err);
        lines += length + 1;
        bytes -= length + 1;
    }
    return NVB_OK;
}

bool nvb_writer_takes_bam(const nvb_writer *writer) {
    (void)writer;
    return false;
}

nvb_status nvb_writer_pack(const nvb_writer *writer, nvb_stream *stream, nvb_records records,
                           nvb_parcel *parcel, nvb_error *err) {
    (void)writer, (void)stream, (void)err;
    parcel->records = records;
    return NVB_OK;
}

void nvb_parcel_free(nvb_parcel *parcel) { *parcel = (nvb_parcel){0}; }

nvb_status nvb_writer_send(nvb_writer *writer, nvb_parcel *parcel, nvb_error *err) {
    char *lines = parcel->records.bytes;
    const size_t bytes = parcel->records.size;
    if (bytes == 0) return NVB_OK;
    if (writer->bam) return write_bam(writer, lines, bytes, err);
    const size_t done = write_all(writer->descriptor, lines, bytes);
    if (done == bytes) {
        writer->records += parcel->records.count;
        return NVB_OK;
    }
    for (size_t i = 0; i < done; i++) writer->records += lines[i] == '\n';
    return fail_at_next_record(writer, strerror(errno), err);
}

static void free_writer(nvb_writer *writer) {
    bam_destroy1(writer->record);
    sam_hdr_destroy(writer->header);
    free(writer);
}

nvb_status nvb_writer_close(nvb_writer *writer, nvb_error *err) {
    if (!writer) return NVB_OK;
    errno = 0;
    const char *cause =
        writer->bam && hts_flush(writer->bam) != 0 ? cause_of_failure(writer) : NULL;
    if (writer->bam && hts_close(writer->bam) != 0 && !cause) cause = strerror(errno ? errno : EIO);
    if (close(writer->descriptor) != 0 && !cause) cause = strerror(errno);
    if (cause)
        nvb_explain(err, "%s: cannot finish writing after record %" PRIu64 ": %s",
                    shown_path(writer), writer->records, cause);
    free_writer(writer);
    return cause ? NVB_ERR_IO : NVB_OK;
}

void nvb_writer_abandon(nvb_writer *writer) {
    enum { BAM_END_MARKER_BYTES = 28 };
    if (!writer) return;
    if (writer->bam && hts_close(writer->bam) == 0) {
        const off_t end = lseek(writer->descriptor, 0, SEEK_CUR);
        if (end >= BAM_END_MARKER_BYTES)
            (void)!ftruncate(writer->descriptor, end - BAM_END_MARKER_BYTES);
    }
    if (writer->descriptor >= 0) close(writer->descriptor);
    free_writer(writer);
}
