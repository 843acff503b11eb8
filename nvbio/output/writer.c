#include "nvbio/output/writer.h"

#include <htslib/hts_log.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/file/htslib.h"
#include "nvbio/output/bam_bytes.h"
#include "nvbio/output/encoder.h"

static nvb_status name_format(nvb_output_options *o, nvb_error *err) {
    const char *suffix = strrchr(o->path, '.') ? strrchr(o->path, '.') : "";
    if (strcasecmp(suffix, ".gz") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: only SAM, BAM and CRAM can be written",
                        o->path);
    o->format = strcasecmp(suffix, ".bam") == 0    ? NVB_OUTPUT_BAM
                : strcasecmp(suffix, ".cram") == 0 ? NVB_OUTPUT_CRAM
                                                   : NVB_OUTPUT_SAM;
    return NVB_OK;
}

nvb_status nvb_settle_format(nvb_output_options *o, nvb_error *err) {
    if (o->format == NVB_OUTPUT_BY_NAME) NVB_TRY(name_format(o, err));
    if (o->compression > 9)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--compression: %d is not from 0 to 9",
                        o->compression);
    if (o->compression >= 0 && o->format == NVB_OUTPUT_SAM)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--compression needs BAM or CRAM output");
    if (o->reference && o->format != NVB_OUTPUT_CRAM)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--reference needs CRAM output");
    if (o->temporary_folder && !*o->temporary_folder)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--temp-directory: the value is empty");
    return NVB_OK;
}

struct nvb_writer {
    bool takes_bam;
    nvb_device *device;
    sam_hdr_t *header; /* NULL for unsorted SAM. */
    nvb_encoder *encoder;
    nvb_sorter *sorter;
    uint64_t *contig_starts, held_bytes;
    char *folder; /* For temporary files. */
};

static nvb_status parse_header(nvb_writer *w, const char *text, const char *path, nvb_error *err) {
    errno = 0;
    /* Looking up a name builds the table that threads then share. */
    if (!(w->header = sam_hdr_parse(strlen(text), text)) || sam_hdr_name2tid(w->header, "*") < -1) {
        NVB_TRY(nvb_check_shortage(path, err));
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: the header is not valid; do two contigs share a name?", path);
    }
    for (int contig = 0; w->takes_bam && contig < sam_hdr_nref(w->header); contig++)
        if (sam_hdr_tid2len(w->header, contig) > INT32_MAX)
            return nvb_fail(err, NVB_ERR_FORMAT, "%s: contig %s is too long for all but SAM", path,
                            sam_hdr_tid2name(w->header, contig));
    return NVB_OK;
}

/* The output's folder is likelier than /tmp to have room for all the records. */
static nvb_status start_sorting(nvb_writer *w, const char *folder, const nvb_writer_setup *setup,
                                nvb_error *err) {
    const char *target = nvb_pending_target(nvb_encoder_file(w->encoder));
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", target ? target : "");
    if (!folder) folder = target ? dirname(copy) : getenv("TMPDIR");
    if (!folder || !*folder) folder = "/tmp";
    if (!(w->folder = strdup(folder)) || !(w->contig_starts = nvb_contig_starts(w->header)))
        return nvb_out_of_memory(err);
    return nvb_sorter_create(folder, setup->sort_memory, setup->threads, &w->sorter, err);
}

static nvb_status start(nvb_writer *w, nvb_output_options options, const nvb_writer_setup *setup,
                        nvb_error *err) {
    NVB_TRY(nvb_settle_format(&options, err));
    hts_set_log_level(HTS_LOG_OFF); /* This library never prints. */
    w->takes_bam = options.format != NVB_OUTPUT_SAM;
    w->device = setup->device;
    if (w->takes_bam || options.sorts) NVB_TRY(parse_header(w, setup->header, options.path, err));
    NVB_TRY(nvb_encoder_open(&options, setup, w->header, &w->encoder, err));
    return options.sorts ? start_sorting(w, options.temporary_folder, setup, err) : NVB_OK;
}

nvb_status nvb_writer_open(const nvb_output_options *options, const nvb_writer_setup *setup,
                           nvb_writer **out, nvb_error *err) {
    nvb_writer *writer = calloc(1, sizeof *writer);
    const nvb_status status = writer ? start(writer, *options, setup, err) : nvb_out_of_memory(err);
    return NVB_HAND_OVER(status, writer, out, nvb_writer_abandon);
}

bool nvb_writer_takes_bam(const nvb_writer *writer) { return writer->takes_bam; }

static nvb_status convert(const nvb_writer *w, nvb_records *records, kstring_t *to,
                          nvb_error *err) {
    nvb_error cause;
    const nvb_status status =
        nvb_bam_from_lines(records->bytes, records->size, w->header, to, &cause);
    *records = (nvb_records){to->s, to->l, records->count, true};
    if (status == NVB_OK) return NVB_OK;
    return nvb_fail(err, status, "%s: %s", nvb_pending_name(nvb_encoder_file(w->encoder)),
                    cause.message);
}

nvb_status nvb_writer_pack(const nvb_writer *w, nvb_stream *stream, nvb_records records,
                           nvb_output_batch *output, nvb_error *err) {
    output->encoded.records = records;
    if (records.count == 0) return NVB_OK;
    if (w->takes_bam && !records.is_bam) NVB_TRY(convert(w, &records, &output->converted, err));
    if (!w->sorter) return nvb_encode(w->encoder, stream, records, &output->encoded, err);
    return nvb_sort_run_fill(&output->run, records, w->header, w->contig_starts)
               ? NVB_OK
               : nvb_out_of_memory(err);
}

nvb_status nvb_writer_send(nvb_writer *w, nvb_output_batch *output, nvb_error *err) {
    if (output->encoded.records.count == 0) return NVB_OK;
    if (!w->sorter) return nvb_encoder_write(w->encoder, &output->encoded, err);
    w->held_bytes += output->encoded.records.size;
    return nvb_sorter_add(w->sorter, &output->run, err);
}

void nvb_output_batch_free(nvb_output_batch *output) {
    ks_free(&output->converted);
    nvb_sort_run_free(&output->run);
    nvb_encoded_free(&output->encoded);
}

static nvb_status finish(nvb_writer *w, nvb_error *err) {
    if (w->sorter) {
        NVB_TRY(nvb_encoder_foresee(w->encoder, w->held_bytes, w->folder, err));
        NVB_TRY(nvb_write_sorted(w->sorter, w->encoder, w->device, err));
    }
    return nvb_encoder_finish(w->encoder, err);
}

nvb_status nvb_writer_close(nvb_writer *w, nvb_error *err) {
    const nvb_status status = w ? finish(w, err) : NVB_OK;
    nvb_writer_abandon(w);
    return status;
}

void nvb_writer_abandon(nvb_writer *w) {
    if (!w) return;
    nvb_encoder_free(w->encoder);
    nvb_sorter_free(w->sorter);
    sam_hdr_destroy(w->header);
    free(w->contig_starts);
    free(w->folder);
    free(w);
}
