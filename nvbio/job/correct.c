/* The run of a job that corrects reads. */
#include <htslib/bgzf.h>
#include <stdlib.h>

#include "nvbio/file/pending_file.h"
#include "nvbio/job/read_passes.h"

typedef struct {
    nvb_job *job;
    nvb_job_files files;
    nvb_text_list paths; /* These two have an entry for each input. */
    nvb_pending_file **outputs;
    nvb_device_set devices;
    nvb_stream *stream;
    nvb_corrector corrector;
    nvb_read_passes passes;
    uint64_t bases;
    nvb_correction_counts counts;
} run;

/* Cuts off one of the suffixes, if the name has it. */
static bool cut_suffix(const char *name, size_t *length, const char *const *suffixes) {
    for (; *suffixes; suffixes++) {
        const size_t size = strlen(*suffixes);
        if (*length <= size || strncmp(name + *length - size, *suffixes, size) != 0) continue;
        *length -= size;
        return true;
    }
    return false;
}

static nvb_status name_output(run *r, const nvb_read_source *source, nvb_error *err) {
    const nvb_settings *s = &r->job->settings;
    const char *path = source->paths[0], *slash = strrchr(path, '/'),
               *name = slash ? slash + 1 : path;
    if (nvb_source_bytes(source) == NVB_UNKNOWN_SIZE || strcmp(path, "-") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "%s is not a file, and the reads are read four times: save it first", path);
    size_t length = strlen(name);
    const bool is_compressed =
        cut_suffix(name, &length, (const char *[]){".gz", ".bgz", ".bz2", ".zst", ".lz4", NULL});
    cut_suffix(name, &length, (const char *[]){".fq", ".fastq", ".fa", ".fasta", NULL});
    char *output = NULL;
    if (asprintf(&output, "%s/%.*s.cor.%s%s", s->output_folder ? s->output_folder : ".",
                 (int)length, name, s->format == NVB_FASTA ? "fa" : "fq",
                 is_compressed ? ".gz" : "") < 0)
        return nvb_out_of_memory(err);
    const nvb_status status = nvb_add_text(&r->paths, output, SIZE_MAX, err);
    free(output);
    NVB_TRY(status);
    return nvb_destinations_add(&r->files.outputs, nvb_last_text(&r->paths), err);
}

static nvb_status open_files(run *r, nvb_error *err) {
    NVB_TRY(nvb_list_files(r->job, &r->files, err));
    const size_t count = r->files.source_count;
    for (size_t i = 0; i < count; i++) NVB_TRY(name_output(r, &r->files.sources[i], err));
    for (size_t i = 0; i < count; i++)
        NVB_TRY(nvb_destinations_spare(&r->files.outputs, r->files.sources[i].paths[0], err));
    if (!(r->outputs = calloc(count + 1, sizeof(nvb_pending_file *))))
        return nvb_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        NVB_TRY(nvb_pending_open(r->paths.items[i], &r->outputs[i], err));
    return NVB_OK;
}

static void free_filters(run *r) {
    nvb_corrector_free(&r->corrector);
    nvb_stream_free(r->stream);
    r->stream = NULL;
}

static nvb_status make_filters(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    run *r = context;
    NVB_TRY(nvb_stream_create(device, 1, &r->stream, err));
    const nvb_status status =
        nvb_corrector_init(&r->corrector, r->stream, r->job->settings.correction, err);
    if (status != NVB_OK) free_filters(r);
    return status;
}

static nvb_status count_bases(void *context, nvb_pass_batch *b, nvb_error *err) {
    const size_t bytes = b->reads.count * sizeof(nvb_fastq_record);
    if (bytes == 0) return NVB_OK;
    nvb_fastq_record *records = nvb_stream_stage(b->input.stream, bytes, &b->text);
    nvb_copy(b->input.stream, records, b->reads.records[0], bytes);
    NVB_TRY(nvb_stream_finish(b->input.stream, err));
    uint64_t bases = 0;
    for (uint64_t i = 0; i < b->reads.count; i++) bases += records[i].length;
    nvb_atomic_add(&((run *)context)->bases, bases);
    return NVB_OK;
}

static nvb_status sample(void *context, nvb_pass_batch *b, nvb_error *err) {
    (void)err;
    nvb_sample_kmers(b->input.stream, &((run *)context)->corrector, &b->reads);
    return NVB_OK;
}

static nvb_status trust(void *context, nvb_pass_batch *b, nvb_error *err) {
    (void)err;
    nvb_trust_kmers(b->input.stream, &((run *)context)->corrector, &b->reads);
    return NVB_OK;
}

static bool is_gzip(const char *path) { return strcmp(strrchr(path, '.'), ".gz") == 0; }

/* Leaves the bytes to write in the batch's blocks, compressed or not. */
static nvb_status correct(void *context, nvb_pass_batch *b, nvb_error *err) {
    run *r = context;
    nvb_stream *stream = b->input.stream;
    b->blocks.size = 0;
    if (b->reads.count == 0) return NVB_OK;
    const nvb_corrected done =
        nvb_correct_reads(stream, &r->corrector, &b->reads, r->job->settings.format == NVB_FASTA);
    NVB_TRY(nvb_stream_finish(stream, err));
    nvb_atomic_add(&r->counts.bases, done.counts.bases);
    nvb_atomic_add(&r->counts.reads, done.counts.reads);
    nvb_atomic_add(&r->counts.doubtful, done.counts.doubtful);
    if (is_gzip(r->paths.items[b->input.source - r->files.sources]))
        return nvb_blocks_make(stream, nvb_stream_on_gpu(stream) ? NVB_DEVICE_LEVEL : 1, 1,
                               done.d_text, done.size, true, &b->blocks, err);
    b->blocks.size = done.size;
    const size_t room = done.size > b->blocks.bytes.bytes ? done.size + done.size / 8 : done.size;
    nvb_copy(stream, nvb_stream_stage(stream, room, &b->blocks.bytes), done.d_text, done.size);
    return NVB_OK;
}

static nvb_status write_reads(void *context, nvb_pass_batch *b, nvb_error *err) {
    const run *r = context;
    const size_t nth = (size_t)(b->input.source - r->files.sources);
    NVB_TRY(nvb_pending_write(r->outputs[nth], b->blocks.bytes.data, b->blocks.size, err));
    if (!b->input.ends_files || !is_gzip(r->paths.items[nth])) return NVB_OK;
    char end_marker[64];
    size_t size = sizeof end_marker;
    if (bgzf_compress(end_marker, &size, "", 0, 1) != 0) return nvb_out_of_memory(err);
    return nvb_pending_write(r->outputs[nth], end_marker, size, err);
}

/* A full filter would hold wrong k-mers, and true bases would be changed to match them. */
static nvb_status check_trusted(run *r, nvb_error *err) {
    const double max = 0.02, share = nvb_false_positives(r->stream, r->corrector.trusted.view);
    NVB_TRY(nvb_stream_finish(r->stream, err));
    if (share <= max) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT,
                    "the reads have too many different k-mers for a genome of %.0f bases; raise -g",
                    (double)r->job->settings.correction.genome_bases);
}

static nvb_status correct_files(run *r, nvb_error *err) {
    enum { MIN_DEPTH = 15 };
    nvb_job *job = r->job;
    if (!job->settings.correction.genome_bases)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "give the genome's size with -g, such as -g 4.6M");
    NVB_TRY(open_files(r, err));
    NVB_TRY(nvb_job_open_devices(job, (nvb_preparation){make_filters, r}, &r->devices, err));
    r->passes = (nvb_read_passes){job, &r->files, r->devices.devices[0], .context = r};
    NVB_TRY(nvb_pass_over_reads(&r->passes, "counting", count_bases, NULL, err));
    const double depth = (double)r->bases / (double)job->settings.correction.genome_bases;
    if (depth < MIN_DEPTH)
        nvb_warn(&job->listener,
                 "the reads cover the genome %.1f times; under %d, few errors can be corrected",
                 depth, MIN_DEPTH);
    nvb_plan_sampling(&r->corrector, r->bases);
    NVB_TRY(nvb_pass_over_reads(&r->passes, "sampling", sample, NULL, err));
    nvb_plan_trust(&r->corrector, r->stream);
    NVB_TRY(nvb_stream_finish(r->stream, err));
    NVB_TRY(nvb_pass_over_reads(&r->passes, "trusting", trust, NULL, err));
    NVB_TRY(check_trusted(r, err));
    NVB_TRY(nvb_pass_over_reads(&r->passes, "correcting", correct, write_reads, err));
    if (depth >= MIN_DEPTH && r->counts.doubtful > r->passes.reads / 2)
        nvb_warn(&job->listener,
                 "most reads are left in doubt; -g may be too small, or the coverage uneven");
    nvb_job_note(job, NULL, "reads", (double)r->passes.reads);
    nvb_job_note(job, NULL, "bases", (double)r->bases);
    nvb_job_note(job, NULL, "corrected_reads", (double)r->counts.reads);
    nvb_job_note(job, NULL, "corrected_bases", (double)r->counts.bases);
    nvb_job_note(job, NULL, "doubtful_reads", (double)r->counts.doubtful);
    return nvb_pending_publish(r->outputs, r->files.source_count, err);
}

nvb_status nvb_run_correct(nvb_job *job, nvb_error *err) {
    run r = {.job = job};
    const nvb_status status = correct_files(&r, err);
    nvb_read_passes_free(&r.passes);
    free_filters(&r);
    nvb_devices_close(&r.devices);
    for (size_t i = 0; r.outputs && r.outputs[i]; i++) nvb_pending_free(r.outputs[i]);
    free((void *)r.outputs);
    nvb_free_texts(&r.paths);
    nvb_job_files_free(&r.files);
    return status;
}
