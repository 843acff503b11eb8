/* The run of a job that prints what an index holds, as bowtie2-inspect does. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "nvbio/file/pending_file.h"
#include "nvbio/job/job.h"

typedef struct {
    nvb_job *job;
    bool large;
    nvb_bt2_image main, other; /* The second is whichever else the job needs. */
    nvb_bt2_header header;
    int32_t reverse_flags;
    const uint8_t *text; /* Packed. */

    nvb_device *device;
    nvb_stream *stream;
    nvb_recovery recovery;
    nvb_pending_file *output;
} inspected;

/* An index built with --noref has no .4, but its BWT holds the text too. */
static nvb_status load_text(inspected *x, nvb_error *err) {
    if (nvb_bt2_map(x->job->index, NVB_BT2_4, x->large, &x->other, NULL) == NVB_OK &&
        x->other.size == nvb_divide_up(x->header.length, 4)) {
        x->text = x->other.bytes;
        return NVB_OK;
    }
    nvb_bt2_unmap(&x->other);
    NVB_TRY(nvb_bt2_map(x->job->index, NVB_BT2_2, x->large, &x->other, err));
    NVB_TRY(nvb_device_open(NVB_DEVICE_CPU, 0, &x->device, err));
    NVB_TRY(nvb_stream_create(x->device, 0, &x->stream, err));
    NVB_TRY(nvb_recover_text(x->stream, &x->header, &x->other, &x->recovery, err));
    x->text = x->recovery.text.data;
    if (x->recovery.result == NVB_FM_VALID) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT, "%s or %s is damaged", x->main.path, x->other.path);
}

static nvb_status load(const nvb_settings *o, inspected *x, nvb_error *err) {
    NVB_TRY(nvb_job_find_index(x->job, &x->large, err));
    NVB_TRY(nvb_bt2_map(x->job->index, NVB_BT2_1, x->large, &x->main, err));
    NVB_TRY(nvb_bt2_parse_header(&x->main, x->large, &x->header, err));
    if (nvb_bt2_is_reversed(&x->header))
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: this is the index of a reversed text",
                        x->main.path);
    if (o->inspection == NVB_SHOW_FASTA) return load_text(x, err);
    if (o->inspection == NVB_SHOW_NAMES) return NVB_OK;
    nvb_bt2_header reverse;
    NVB_TRY(nvb_bt2_map(x->job->index, NVB_BT2_REV_1, x->large, &x->other, err));
    NVB_TRY(nvb_bt2_parse_header(&x->other, x->large, &reverse, err));
    x->reverse_flags = reverse.flags;
    return NVB_OK;
}

static const char *print_name(const char *name, FILE *out) {
    const size_t length = strcspn(name, "\n");
    fwrite(name, 1, length, out);
    return name + length + 1;
}

static void print_summary(const inspected *x, FILE *out) {
    const nvb_bt2_header *h = &x->header;
    fprintf(out,
            "Flags\t%" PRId64 "\nReverse flags\t%" PRId64 "\n2.0-compatible\t%d\n"
            "SA-Sample\t1 in %" PRIu64 "\nFTab-Chars\t%u\n",
            -(int64_t)h->flags, -(int64_t)x->reverse_flags, x->reverse_flags == -5,
            UINT64_C(1) << h->sample_shift, h->prefix_length);
    const char *name = h->names;
    for (uint64_t contig = 0; contig < h->contigs; contig++) {
        fprintf(out, "Sequence-%" PRIu64 "\t", contig + 1);
        name = print_name(name, out);
        fprintf(out, "\t%" PRIu64 "\n", nvb_bt2_word(h->contig_lengths, h->word_bytes, contig));
    }
}

typedef struct {
    FILE *out;
    uint64_t across, column;
} lines;

static void print_letter(lines *to, char letter) {
    putc_unlocked(letter, to->out);
    if (++to->column != to->across) return;
    putc_unlocked('\n', to->out);
    to->column = 0;
}

static void print_fasta(const inspected *x, lines to) {
    enum { START, CONTIG, OFFSET, FIELDS };
    const nvb_bt2_header *h = &x->header;
    const uint32_t w = h->word_bytes;
    const char *name = h->names;
    for (uint64_t contig = 0, run = 0; contig < h->contigs && !ferror(to.out); contig++) {
        putc('>', to.out);
        name = print_name(name, to.out);
        putc('\n', to.out);
        uint64_t offset = 0;
        for (; run < h->runs; run++) {
            const uint8_t *entry = h->run_table + run * FIELDS * w;
            if (nvb_bt2_word(entry, w, CONTIG) != contig) break;
            const uint64_t end = run + 1 < h->runs ? nvb_bt2_word(entry, w, FIELDS) : h->length;
            for (; offset < nvb_bt2_word(entry, w, OFFSET); offset++) print_letter(&to, 'N');
            for (uint64_t i = nvb_bt2_word(entry, w, START); i < end; i++, offset++)
                print_letter(&to, nvb_letter_of(x->text[i / 4] >> (2 * (i % 4)) & 3));
        }
        for (; offset < nvb_bt2_word(h->contig_lengths, w, contig); offset++)
            print_letter(&to, 'N');
        if (to.column > 0) putc('\n', to.out);
        to.column = 0;
    }
}

static nvb_status open_output(const nvb_settings *o, inspected *x, nvb_error *err) {
    const char *path = o->output.path;
    nvb_destinations outputs = {0};
    nvb_status status = nvb_destinations_add(&outputs, path, err);
    if (status == NVB_OK) status = nvb_destinations_spare_index(&outputs, o->index, err);
    nvb_destinations_free(&outputs);
    return status == NVB_OK ? nvb_pending_open(path, &x->output, err) : status;
}

static nvb_status print(const nvb_settings *o, const inspected *x, nvb_error *err) {
    FILE *out = nvb_waiting_stream(nvb_pending_descriptor(x->output));
    if (!out) return nvb_out_of_memory(err);
    switch (o->inspection) {
    case NVB_SHOW_FASTA: print_fasta(x, (lines){out, o->across, 0}); break;
    case NVB_SHOW_NAMES: fputs(x->header.names, out); break;
    case NVB_SHOW_SUMMARY: print_summary(x, out); break;
    }
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed) return nvb_pending_publish(&x->output, 1, err);
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", nvb_pending_name(x->output), strerror(errno));
}

nvb_status nvb_run_inspect(nvb_job *job, nvb_error *err) {
    const nvb_settings *o = &job->settings;
    inspected x = {.job = job};
    nvb_status status = open_output(o, &x, err);
    if (status == NVB_OK) status = load(o, &x, err);
    if (status == NVB_OK) status = print(o, &x, err);
    nvb_pending_free(x.output);
    nvb_recovery_free(&x.recovery);
    nvb_stream_free(x.stream);
    nvb_device_close(x.device);
    nvb_bt2_unmap(&x.main);
    nvb_bt2_unmap(&x.other);
    return status;
}
