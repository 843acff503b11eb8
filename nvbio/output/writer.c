#include "nvbio/output/writer.h"

#include <htslib/hts_log.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/file/htslib.h"
#include "nvbio/output/sorted.h"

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
    nvb_writer_setup setup; /* But for its header. */
    sam_hdr_t *header;      /* NULL for unsorted SAM. */
    nvb_encoder *encoder;
    nvb_sorter *sorter;
    nvb_shared_model model;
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
    if (!(w->folder = strdup(folder))) return nvb_out_of_memory(err);
    return nvb_sorter_create(setup->device, folder, setup->sort_memory, &w->sorter, err);
}

static nvb_status start(nvb_writer *w, nvb_output_options options, const nvb_writer_setup *setup,
                        nvb_error *err) {
    NVB_TRY(nvb_settle_format(&options, err));
    hts_set_log_level(HTS_LOG_OFF); /* This library never prints. */
    w->takes_bam = options.format != NVB_OUTPUT_SAM;
    w->setup = *setup;
    /* htslib makes BAM of the comments' text. */
    w->setup.style.is_bam = w->takes_bam && !setup->style.appends_comments;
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

nvb_record_context nvb_writer_context(const nvb_writer *w, nvb_stream *stream,
                                      const nvb_index *index, nvb_buffer *memory) {
    const char *group = w->setup.read_group;
    const uint32_t length = group ? (uint32_t)strlen(group) : 0;
    return (nvb_record_context){.genome = index->genome.view,
                                w->setup.style,
                                w->setup.marks_mismatches,
                                group ? nvb_upload(stream, group, length, memory) : NULL,
                                length};
}

nvb_format_request nvb_writer_request(nvb_writer *w) {
    if (!w->sorter) return nvb_encoder_request(w->encoder);
    return (nvb_format_request){.model = &w->model, .stays_on_device = true};
}

nvb_status nvb_writer_prepare(const nvb_writer *w, nvb_stream *stream, nvb_records records,
                              nvb_encoded *output, nvb_error *err) {
    output->records = records;
    if (records.count == 0 || w->sorter) return NVB_OK;
    return nvb_encode(w->encoder, stream, records, output, err);
}

nvb_status nvb_writer_send(nvb_writer *w, nvb_stream *stream, nvb_encoded *output, nvb_error *err) {
    if (output->records.count == 0) return NVB_OK;
    return w->sorter ? nvb_sorter_add(w->sorter, stream, output->records, err)
                     : nvb_encoder_write(w->encoder, output, err);
}

static nvb_status write_sorted(nvb_writer *w, nvb_error *err) {
    const nvb_writer_setup *setup = &w->setup;
    nvb_sort_totals totals;
    NVB_TRY(nvb_tell_progress(setup->listener, "sorting", 0, 0, err));
    NVB_TRY(nvb_sorter_end(w->sorter, &totals, err));
    NVB_TRY(nvb_encoder_foresee(w->encoder, totals.bases, w->folder, err));
    nvb_stream *stream = NULL;
    nvb_buffer memory = {0};
    NVB_TRY(nvb_stream_create(setup->device, 1, &stream, err));
    const nvb_sorted_output output = {w->sorter,
                                      w->encoder,
                                      setup->device,
                                      nvb_writer_context(w, stream, setup->index, &memory),
                                      w->model.name,
                                      setup->threads,
                                      setup->sort_memory.finishing,
                                      totals.records,
                                      setup->listener};
    nvb_status status = nvb_stream_finish(stream, err);
    if (status == NVB_OK) status = nvb_write_sorted(&output, err);
    nvb_buffer_free(&memory);
    nvb_stream_free(stream);
    return status;
}

static nvb_status finish(nvb_writer *w, nvb_error *err) {
    if (w->sorter) NVB_TRY(write_sorted(w, err));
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
    free(w->folder);
    free(w);
}
