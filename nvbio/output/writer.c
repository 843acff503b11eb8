#include "nvbio/output/writer.h"

#include <htslib/hts_log.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/htslib.h"
#include "nvbio/output/signature.h"
#include "nvbio/output/sorted.h"
#include "nvbio/output/tracks.h"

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

static bool ends_in_any(const char *path, const char *a, const char *b, const char *c) {
    const char *suffix = path && strrchr(path, '.') ? strrchr(path, '.') : "";
    return strcasecmp(suffix, a) == 0 || strcasecmp(suffix, b) == 0 || strcasecmp(suffix, c) == 0;
}

static nvb_status check_tracks(const nvb_track_options *t, nvb_error *err) {
    if (!t->coverage && (t->bin_bases || t->extension || t->scale != 0))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--coverage-%s needs --coverage",
                        t->bin_bases   ? "bin"
                        : t->extension ? "extend"
                                       : "scale");
    if (!t->fragments && t->shifts)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "--tn5-shift needs --fragments");
    if (ends_in_any(t->coverage, ".bedgraph", ".bg", ".wig"))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: --coverage writes bigWig; end the name in .bw",
                        t->coverage);
    if (ends_in_any(t->fragments, ".tsv", ".bed", ".txt"))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: --fragments writes BGZF; add .gz to the name",
                        t->fragments);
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
    return check_tracks(&o->tracks, err);
}

struct nvb_writer {
    nvb_output_options options;
    bool takes_bam;
    nvb_writer_setup setup; /* But for its header. */
    sam_hdr_t *header;      /* NULL for SAM that needs no sorter. */
    nvb_encoder *encoder, *fragments;
    nvb_pending_file *coverage;
    nvb_sorter *sorter;
    nvb_shared_model model;
    uint64_t templates; /* One more than the highest number. */
    char *folder;       /* For temporary files. */
};

static nvb_status parse_header(nvb_writer *w, const char *text, const char *path, nvb_error *err) {
    errno = 0;
    /* Looking up a name builds the table that threads then share. */
    if (!(w->header = sam_hdr_parse(strlen(text), text)) || sam_hdr_name2tid(w->header, "*") < -1) {
        NVB_TRY(nvb_check_shortage(path, err));
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: the header is not valid; do two contigs share a name?", path);
    }
    const bool has_tracks = w->options.tracks.coverage || w->options.tracks.fragments;
    uint64_t ends = NVB_GENOME_MARGIN;
    for (int contig = 0; contig < sam_hdr_nref(w->header); contig++) {
        const hts_pos_t length = sam_hdr_tid2len(w->header, contig);
        if ((w->takes_bam || has_tracks) && length > INT32_MAX)
            return nvb_fail(err, NVB_ERR_FORMAT, "%s: contig %s is too long for all but SAM", path,
                            sam_hdr_tid2name(w->header, contig));
        ends += (uint64_t)length + NVB_CONTIG_SPACING + NVB_END_SPACING;
    }
    if (w->setup.duplicates && ends >= NVB_UNPLACED)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "duplicates can be marked on up to 30 million contigs");
    return NVB_OK;
}

/* The output's folder is likelier than /tmp to have room for all the records. */
static nvb_status start_sorting(nvb_writer *w, const char *folder, const nvb_writer_setup *setup,
                                nvb_error *err) {
    const char *target = nvb_pending_target(nvb_encoder_file(w->encoder));
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", target ? target : "");
    folder = nvb_temporary_folder(!folder && target ? dirname(copy) : folder);
    if (!(w->folder = strdup(folder))) return nvb_out_of_memory(err);
    return nvb_sorter_create(setup->device, folder, setup->sort_memory, &w->sorter, err);
}

static nvb_status open_tracks(nvb_writer *w, nvb_error *err) {
    const nvb_track_options *tracks = &w->options.tracks;
    if (tracks->coverage) NVB_TRY(nvb_pending_open(tracks->coverage, &w->coverage, err));
    const nvb_output_options options = {tracks->fragments, NVB_OUTPUT_FRAGMENTS, -1, .sorts = true};
    return options.path ? nvb_encoder_open(&options, &w->setup, w->header, &w->fragments, err)
                        : NVB_OK;
}

static nvb_status start(nvb_writer *w, nvb_output_options options, const nvb_writer_setup *setup,
                        nvb_error *err) {
    NVB_TRY(nvb_settle_format(&options, err));
    hts_set_log_level(HTS_LOG_OFF); /* This library never prints. */
    w->takes_bam = options.format != NVB_OUTPUT_SAM;
    w->options = options;
    w->setup = *setup;
    /* htslib makes BAM of the comments' text. */
    w->setup.style.is_bam = w->takes_bam && !setup->style.appends_comments;
    if (w->takes_bam || nvb_needs_sorter(&options))
        NVB_TRY(parse_header(w, setup->header, options.path, err));
    NVB_TRY(nvb_encoder_open(&options, setup, w->header, &w->encoder, err));
    NVB_TRY(open_tracks(w, err));
    return nvb_needs_sorter(&options) ? start_sorting(w, options.temporary_folder, setup, err)
                                      : NVB_OK;
}

nvb_status nvb_writer_open(const nvb_output_options *options, const nvb_writer_setup *setup,
                           nvb_writer **out, nvb_error *err) {
    nvb_writer *writer = calloc(1, sizeof *writer);
    const nvb_status status = writer ? start(writer, *options, setup, err) : nvb_out_of_memory(err);
    return NVB_HAND_OVER(status, writer, out, nvb_writer_abandon);
}

static const nvb_group_entry *upload_groups(const nvb_writer_setup *setup, nvb_stream *stream,
                                            nvb_buffer *memory) {
    const nvb_read_groups *groups = setup->groups;
    if (!groups || groups->count == 0) return NULL;
    size_t size = (groups->count + 1U) * sizeof(nvb_group_entry);
    const size_t bytes = nvb_round_up(size + groups->size, sizeof(uint64_t));
    nvb_group_entry *table = nvb_host_alloc(stream, bytes);
    for (size_t i = 0; table && i < groups->count; i++) {
        const nvb_read_group *group = groups->items[i];
        const size_t length = setup->tags_groups ? strlen(group->id) : 0;
        table[group->number] =
            (nvb_group_entry){(uint32_t)size, (uint32_t)length, group->library_number};
        memcpy((char *)table + size, group->id, length);
        size += length;
    }
    nvb_upload(stream, table, bytes, memory);
    nvb_stream_wait(stream);
    free(table);
    return memory->data;
}

void nvb_formatter_init(nvb_formatter *f, nvb_writer *w, nvb_stream *stream,
                        const nvb_index *index) {
    const nvb_writer_setup *setup = &w->setup;
    const nvb_track_options *tracks = &w->options.tracks;
    f->context = (nvb_record_context){.genome = index->genome.view,
                                      setup->style,
                                      setup->marks_mismatches,
                                      upload_groups(setup, stream, &f->groups)};
    f->filters = setup->filters;
    if (f->filters.excluded_count)
        f->filters.excluded =
            nvb_upload(stream, f->filters.excluded, f->filters.excluded_count * sizeof(nvb_region),
                       &f->regions);
    f->items = (nvb_item_request){setup->duplicates, tracks->coverage, tracks->fragments,
                                  tracks->extension, tracks->shifts};
    f->request = w->options.sorts
                     ? (nvb_format_request){.model = &w->model, .stays_on_device = true}
                     : nvb_encoder_request(w->encoder);
}

void nvb_formatter_free(nvb_formatter *f) {
    nvb_buffer_free(&f->groups);
    nvb_buffer_free(&f->regions);
}

void nvb_format_for_writer(nvb_stream *stream, const nvb_formatter *f, const nvb_read_batch *reads,
                           const nvb_alignment_batch *alignments, nvb_formatted *out) {
    nvb_record_context context = f->context;
    context.reads = *reads;
    const nvb_alignment_batch kept = nvb_filter_batch(stream, &context, alignments, f->filters);
    nvb_format_batch(stream, &context, &kept, f->request, out);
    nvb_list_items(stream, &context, alignments, kept.d_outcomes, f->items, out);
}

void nvb_writer_count(nvb_writer *w, const nvb_formatted *formatted, uint64_t first_number) {
    if (!w->setup.duplicates) return;
    nvb_atomic_max(&w->templates, first_number + formatted->templates);
    nvb_duplicates_examine(w->setup.duplicates, formatted->outcomes, formatted->templates);
}

nvb_status nvb_writer_prepare(const nvb_writer *w, nvb_stream *stream, nvb_records records,
                              nvb_encoded *output, nvb_error *err) {
    output->records = records;
    if (records.count == 0 || w->options.sorts) return NVB_OK;
    return nvb_encode(w->encoder, stream, records, output, err);
}

nvb_status nvb_writer_send(nvb_writer *w, nvb_stream *stream, nvb_encoded *output, nvb_error *err) {
    if (output->records.count == 0) return NVB_OK;
    return w->options.sorts ? nvb_sorter_add(w->sorter, stream, output->records, err)
                            : nvb_encoder_write(w->encoder, output, err);
}

nvb_status nvb_writer_take_items(nvb_writer *w, nvb_stream *stream, nvb_formatted *formatted,
                                 nvb_error *err) {
    const nvb_records items = formatted->items;
    formatted->items.count = 0;
    return items.count ? nvb_sorter_add(w->sorter, stream, items, err) : NVB_OK;
}

typedef struct {
    nvb_writer *writer;
    const nvb_track_source *source;
    nvb_task task;
    nvb_status status;
    nvb_error error;
} track;

static void write_fragments(void *context) {
    track *t = context;
    const nvb_writer *w = t->writer;
    const char *sample = w->setup.groups ? nvb_only_sample(w->setup.groups) : NULL;
    if (w->fragments)
        t->status = nvb_write_fragments(t->source, sample ? sample : "N", w->fragments, &t->error);
}

static void write_coverage(void *context) {
    track *t = context;
    const nvb_writer *w = t->writer;
    if (w->coverage)
        t->status =
            nvb_write_coverage(t->source, &w->options.tracks, w->folder, w->coverage, &t->error);
}

/* Each file has a step that takes one thread, so they are written side by side if they can be. */
static nvb_status write_files(nvb_writer *w, const nvb_slicing *slicing,
                              const nvb_sorted_output *output, nvb_error *err) {
    static void (*const writers[])(void *) = {write_fragments, write_coverage};
    nvb_slicing for_tracks = *slicing;
    for_tracks.threads >>= slicing->overlaps_tracks;
    const nvb_track_source source = {&for_tracks, w->setup.index,
                                     output->removes_duplicates ? output->d_duplicates : NULL,
                                     w->setup.threads};
    track tracks[] = {{w, .source = &source}, {w, .source = &source}};
    bool has_started[NVB_COUNT_OF(tracks)];
    for (size_t i = 0; i < NVB_COUNT_OF(tracks); i++)
        has_started[i] = slicing->overlaps_tracks &&
                         nvb_task_start(&tracks[i].task, writers[i], &tracks[i]) == 0;
    nvb_status status = w->options.sorts ? nvb_write_sorted(slicing, output, err) : NVB_OK;
    for (size_t i = 0; i < NVB_COUNT_OF(tracks); i++) {
        if (!has_started[i] && status == NVB_OK) writers[i](&tracks[i]);
        nvb_task_wait(&tracks[i].task);
        if (status == NVB_OK && tracks[i].status != NVB_OK)
            status = nvb_fail(err, tracks[i].status, "%s", tracks[i].error.message);
    }
    return status;
}

/* Duplicates come first, since all the rest depends on them. */
static nvb_status write_slices(nvb_writer *w, nvb_sorted_output output, uint64_t *d_marks,
                               nvb_error *err) {
    const nvb_writer_setup *setup = &w->setup;
    nvb_slicing slicing = {.device = setup->device,
                           setup->listener,
                           setup->threads,
                           .overlaps_tracks = w->options.sorts && (w->fragments || w->coverage)};
    NVB_TRY(nvb_plan_slices(w->sorter, setup->sort_memory.finishing, &slicing, err));
    if (setup->duplicates) {
        NVB_TRY(
            nvb_find_duplicates(setup->duplicates, &slicing, output.context.groups, d_marks, err));
        output.d_duplicates = d_marks;
        output.duplicate_reads = &setup->duplicates->reads;
        output.removes_duplicates = w->options.removes_duplicates;
    }
    return write_files(w, &slicing, &output, err);
}

static nvb_status empty_sorter(nvb_writer *w, nvb_error *err) {
    const nvb_writer_setup *setup = &w->setup;
    nvb_sort_totals totals;
    NVB_TRY(nvb_tell_progress(setup->listener, "sorting", 0, 0, err));
    NVB_TRY(nvb_sorter_end(w->sorter, &totals, err));
    if (w->options.sorts) NVB_TRY(nvb_encoder_foresee(w->encoder, totals.bases, w->folder, err));
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(setup->device, 1, &stream, err));
    nvb_formatter formatter = {0};
    nvb_buffer marks = {0};
    const size_t mark_bytes = (w->templates / 64 + 1) * sizeof(uint64_t);
    nvb_formatter_init(&formatter, w, stream, setup->index);
    if (setup->duplicates)
        nvb_fill(stream, nvb_stream_alloc(stream, mark_bytes, &marks), 0, mark_bytes);
    const nvb_sorted_output output = {w->encoder, formatter.context, w->model.name,
                                      .records = totals.records};
    nvb_status status = nvb_stream_finish(stream, err);
    if (status == NVB_OK) status = write_slices(w, output, marks.data, err);
    nvb_buffer_free(&marks);
    nvb_formatter_free(&formatter);
    nvb_stream_free(stream);
    return status;
}

static nvb_status finish(nvb_writer *w, nvb_error *err) {
    if (w->sorter) NVB_TRY(empty_sorter(w, err));
    if (w->fragments) NVB_TRY(nvb_encoder_finish(w->fragments, err));
    if (w->coverage) NVB_TRY(nvb_pending_publish(&w->coverage, 1, err));
    return nvb_encoder_finish(w->encoder, err); /* Last, so that a failed run leaves no records. */
}

nvb_status nvb_writer_close(nvb_writer *w, nvb_error *err) {
    const nvb_status status = w ? finish(w, err) : NVB_OK;
    nvb_writer_abandon(w);
    return status;
}

void nvb_writer_abandon(nvb_writer *w) {
    if (!w) return;
    nvb_encoder_free(w->encoder);
    nvb_encoder_free(w->fragments);
    nvb_pending_free(w->coverage);
    nvb_sorter_free(w->sorter);
    sam_hdr_destroy(w->header);
    free(w->folder);
    free(w);
}
