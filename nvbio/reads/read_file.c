#include "nvbio/reads/read_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/parallel/call.h"
#include "nvbio/reads/bam_reads.h"
#include "nvbio/reads/fastq_regular.h"

enum { SMALL_READ = 64 << 10, LARGEST_REQUEST = 1 << 30, MAX_QUOTED_BASES = 40 };
enum { QUALITY_SAMPLE_READS = 1000 };

struct nvb_read_file {
    const char *path;
    const nvb_read_source *source;
    nvb_read_options options;
    nvb_input_options input_options;
    nvb_input *input;

    bool is_interleaved; /* A rewind clears this and all below. */
    uint32_t reads_per_template;
    nvb_bam_reads *bam; /* Else there is text. */
    bool owns_bam;
    bool is_drained;
    nvb_status input_status; /* A failure waits until the records before it have been taken. */
    nvb_error input_error;
    double template_bytes; /* The mean in the last chunk. */
    char *unparsed;        /* Read beyond the last chunk. */
    size_t unparsed_bytes;
    nvb_buffer d_unparsed;
    bool keeps_on_device; /* Those bytes are in this buffer instead. */
    uint32_t unsampled;   /* Reads whose qualities have yet to be looked at. */
    char lowest_quality, highest_quality;
    nvb_parser parser;
};

/* A chunk in the making. */
typedef struct {
    nvb_read_file *file;
    nvb_stream *stream;
    nvb_chunk_request request;
    nvb_read_chunk *chunk;
    size_t size, parsed;
    char *d_raw;             /* Where the text is, unless it is staged on the host. */
    nvb_extent originals[2]; /* Of the parser's reads. */
} filling;

void nvb_chunk_free(nvb_read_chunk *chunk) {
    nvb_buffer_free(&chunk->staged_raw);
    nvb_buffer_free(&chunk->staged_text);
    nvb_buffer_free(&chunk->staged_records);
    nvb_buffer_free(&chunk->staged_originals);
    nvb_buffer_free(&chunk->staged_kinds);
}

static nvb_status stage_records(nvb_read_chunk *chunk, nvb_device *device, uint64_t count,
                                nvb_error *err) {
    NVB_TRY(
        nvb_buffer_stage(device, count * sizeof(nvb_fastq_record), 0, &chunk->staged_records, err));
    NVB_TRY(nvb_buffer_stage(device, count * sizeof(nvb_extent), 0, &chunk->staged_originals, err));
    chunk->records = chunk->staged_records.data;
    chunk->originals = chunk->staged_originals.data;
    return NVB_OK;
}

/* Only regular FASTQ is not on the host already, and its records have nothing between them. */
nvb_status nvb_chunk_fetch(nvb_read_chunk *chunk, nvb_stream *stream, nvb_error *err) {
    if (chunk->records) return NVB_OK;
    const uint64_t count = 2 * chunk->pairs + chunk->singles;
    NVB_TRY(stage_records(chunk, nvb_stream_device(stream), count, err));
    if (!chunk->raw) {
        chunk->text = chunk->raw = nvb_stream_stage(stream, chunk->raw_bytes, &chunk->staged_raw);
        nvb_copy(stream, chunk->staged_raw.data, chunk->d_text, chunk->raw_bytes);
    }
    nvb_fastq_record *records = chunk->staged_records.data;
    nvb_extent *originals = chunk->staged_originals.data;
    nvb_fetch(stream, records, chunk->d_records, count * sizeof *records);
    NVB_TRY(nvb_stream_finish(stream, err));
    for (uint64_t r = 0; r < count; r++) {
        const uint32_t end =
            r + 1 < count ? records[r + 1].full_name - 1 : (uint32_t)chunk->raw_bytes;
        originals[r] = (nvb_extent){records[r].full_name - 1, end + 1 - records[r].full_name};
    }
    return NVB_OK;
}

uint32_t nvb_reads_per_template(const nvb_read_source *source, const nvb_read_options *options) {
    if (source->format == NVB_BAM) return options->takes_bam_pairs ? 2 : 1;
    const bool is_tabbed = source->format == NVB_TAB5 || source->format == NVB_TAB6;
    return is_tabbed || source->is_interleaved ? 2 : 1;
}

static bool may_be_regular(const nvb_parser *p) {
    return p->format == NVB_FASTQ && p->options.quality_scale == NVB_PHRED33 &&
           !p->options.has_integer_qualities;
}

static nvb_status open_input(nvb_read_file *file, nvb_error *err) {
    const nvb_parser *p = &file->parser;
    nvb_input_options options = file->input_options;
    if (p->format == NVB_BAM) {
        file->owns_bam = !file->bam;
        if (file->owns_bam) NVB_TRY(nvb_bam_reads_open(file->path, &file->bam, err));
        return nvb_bam_reads_use_threads(file->bam, options.threads, err);
    }
    if (p->format == NVB_LITERAL) {
        file->is_drained = true;
        file->unparsed_bytes = strlen(file->path);
        return (file->unparsed = strdup(file->path)) ? NVB_OK : nvb_out_of_memory(err);
    }
    if (p->format == NVB_KMERS) {
        if (p->options.kmer_length - 1 >= NVB_MAX_READ_BASES || p->options.kmer_step == 0)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "a window has 1 to %d bases, and a step",
                            NVB_MAX_READ_BASES);
        file->template_bytes = p->options.kmer_step;
    }
    options.reads_ahead = true;
    options.uploads = may_be_regular(p);
    return file->input ? NVB_OK : nvb_input_open(file->path, options, &file->input, err);
}

static nvb_status start(nvb_read_file *file, nvb_error *err) {
    const nvb_read_source *source = file->source;
    const nvb_read_options *options = &file->options;
    file->bam = source->opened_bam;
    const bool reads_phred33 = options->quality_scale == NVB_PHRED33 &&
                               !options->has_integer_qualities && source->format != NVB_BAM;
    file->unsampled = reads_phred33 ? QUALITY_SAMPLE_READS : 0;
    file->lowest_quality = '~';
    file->is_interleaved = source->is_interleaved && source->format < NVB_TAB5;
    file->reads_per_template = nvb_reads_per_template(source, options);
    file->template_bytes = NVB_USUAL_RECORD_BYTES * file->reads_per_template;
    nvb_parser_init(&file->parser, source->format, options,
                    source->is_interleaved || source->paths[1]);
    return open_input(file, err);
}

static void stop(nvb_read_file *file) {
    if (file->owns_bam) nvb_bam_reads_close(file->bam);
    free(file->unparsed);
    nvb_buffer_free(&file->d_unparsed);
}

nvb_status nvb_read_file_open(const nvb_read_source *source, int mate,
                              const nvb_read_options *options, nvb_input_options input,
                              nvb_read_file **out, nvb_error *err) {
    *out = NULL;
    nvb_read_file *file = calloc(1, sizeof *file);
    if (!file) return nvb_out_of_memory(err);
    file->path = source->paths[mate];
    file->source = source;
    file->options = *options;
    file->input_options = input;
    const nvb_status status = start(file, err);
    return NVB_HAND_OVER(status, file, out, nvb_read_file_close);
}

void nvb_read_file_close(nvb_read_file *file) {
    if (!file) return;
    stop(file);
    nvb_input_close(file->input);
    free(file);
}

nvb_status nvb_read_file_rewind(nvb_read_file *file, nvb_error *err) {
    stop(file);
    memset(&file->is_interleaved, 0, sizeof *file - offsetof(nvb_read_file, is_interleaved));
    nvb_error cause;
    const nvb_status status = file->input ? nvb_input_rewind(file->input, &cause) : NVB_OK;
    return status == NVB_OK ? start(file, err)
                            : nvb_fail(err, status, "%s: %s", file->path, cause.message);
}

uint64_t nvb_read_file_records(const nvb_read_file *file) { return file->parser.records; }

uint64_t nvb_read_file_offset(const nvb_read_file *file) {
    return file->input ? nvb_input_offset(file->input, file->unparsed_bytes) : 0;
}

uint64_t nvb_source_bytes(const nvb_read_source *source) {
    const char *path = source->paths[0];
    if (source->format == NVB_LITERAL) return strlen(path);
    struct stat info;
    return nvb_input_stat(path, &info) && S_ISREG(info.st_mode) ? (uint64_t)info.st_size
                                                                : NVB_UNKNOWN_SIZE;
}

static void explain_omissions(const nvb_read_file *file, nvb_error *warning) {
    static const char *const reasons[NVB_OMISSIONS] = {
        [NVB_NO_BASES] = "with no bases",
        [NVB_SHORTER_THAN_WINDOW] = "shorter than a window",
        [NVB_ALREADY_ALIGNED] = "already aligned",
        [NVB_UNWANTED_MATE] = "paired (give --align-paired-reads)",
        [NVB_UNWANTED_SINGLE] = "not paired (leave out --align-paired-reads)",
        [NVB_ORPHAN] = "with no unaligned mate beside it"};
    char list[512];
    int length = 0;
    for (int why = 0; why < NVB_OMISSIONS; why++)
        if (file->parser.omitted[why])
            length += snprintf(list + length, sizeof list - (size_t)length, "%s%" PRIu64 " %s",
                               length ? ", " : "", file->parser.omitted[why], reasons[why]);
    if (length) nvb_explain(warning, "%s: records were passed over: %s", file->path, list);
}

/* No sequencer gives only qualities of 26 or more, with some above 50. Taken as Phred+64 or as
 * Solexa's, the same characters are usual. */
static void explain_qualities(const nvb_read_file *file, nvb_error *warning) {
    enum { HIGHEST_TODAY = 50, HIGHEST_THEN = 42, LOWEST_SOLEXA = -5 };
    const char lowest = file->lowest_quality, highest = file->highest_quality;
    if (lowest < 64 + LOWEST_SOLEXA || highest <= 33 + HIGHEST_TODAY || highest > 64 + HIGHEST_THEN)
        return;
    nvb_explain(warning, "%s: qualities from '%c' to '%c' look like %s; if so, give %s", file->path,
                lowest, highest, lowest < 64 ? "Solexa+64" : "Phred+64",
                lowest < 64 ? "--solexa-quals" : "--phred64");
}

static nvb_status sample_qualities(const filling *f, nvb_error *err) {
    nvb_read_file *file = f->file;
    nvb_read_chunk *chunk = f->chunk;
    const uint64_t reads = NVB_MIN(2 * chunk->pairs + chunk->singles, file->unsampled);
    if (reads > 0) NVB_TRY(nvb_chunk_fetch(chunk, f->stream, err));
    for (uint64_t r = 0; r < reads; r++) {
        const char *qualities = chunk->text + chunk->records[r].qualities;
        for (uint32_t i = 0; i < chunk->records[r].length; i++) {
            file->lowest_quality = NVB_MIN(file->lowest_quality, qualities[i]);
            file->highest_quality = NVB_MAX(file->highest_quality, qualities[i]);
        }
    }
    file->unsampled -= (uint32_t)reads;
    if (file->unsampled == 0) explain_qualities(file, &chunk->warning);
    return NVB_OK;
}

void nvb_read_file_warnings(const nvb_read_file *file, nvb_error warnings[NVB_FILE_WARNINGS]) {
    for (int i = 0; i < NVB_FILE_WARNINGS; i++) *warnings[i].message = '\0';
    if (file->unsampled) explain_qualities(file, &warnings[0]);
    explain_omissions(file, &warnings[1]);
    if (file->input && file->is_drained && file->unparsed_bytes == 0)
        nvb_input_warning(file->input, file->path, &warnings[2]);
}

static nvb_status reserve(const filling *f, size_t bytes, size_t keep, nvb_buffer *buffer,
                          nvb_error *err) {
    if (bytes > UINT32_MAX)
        return nvb_fail(err, NVB_ERR_FORMAT, "gigabytes of text part this mate from the last");
    return nvb_buffer_stage(nvb_stream_device(f->stream), bytes, keep, buffer, err);
}

static bool has_more(const nvb_read_file *file) {
    return file->input && !file->is_drained && file->input_status == NVB_OK;
}

/* Stops early if the input ends or fails. */
static nvb_status read_up_to(filling *f, size_t size, nvb_error *err) {
    nvb_read_file *file = f->file;
    nvb_buffer *raw = &f->chunk->staged_raw;
    if (has_more(file) && !f->d_raw) NVB_TRY(reserve(f, size, f->size, raw, err));
    for (size_t got = 0; f->size < size && has_more(file); f->size += got) {
        file->input_status = f->d_raw
                                 ? nvb_input_read_on(file->input, f->stream, f->d_raw + f->size,
                                                     size - f->size, &got, &file->input_error)
                                 : nvb_input_read(file->input, (char *)raw->data + f->size,
                                                  size - f->size, &got, &file->input_error);
        file->is_drained = file->input_status == NVB_OK && got == 0;
    }
    return NVB_OK;
}

/* The same for text that stays on the device. `held` is what there is so far, on either side. */
static nvb_status gather_up_to(filling *f, const char *held, size_t size, nvb_error *err) {
    if (!(f->d_raw = nvb_scratch(f->stream, NVB_MAX(size, f->size) + sizeof(uint64_t))))
        return nvb_stream_finish(f->stream, err);
    nvb_copy(f->stream, f->d_raw, held, f->size);
    NVB_TRY(read_up_to(f, size, err));
    nvb_fill(f->stream, f->d_raw + f->size, 0, sizeof(uint64_t)); /* Kernels load whole words. */
    return NVB_OK;
}

/* A little over the likely size: too little costs a second parse, too much only a copy. */
static size_t likely_size(const filling *f) {
    const double likely = 1.01 * f->file->template_bytes * (double)f->request.templates + 4096;
    return (size_t)NVB_MIN(likely, (double)f->request.bytes);
}

/* Takes nothing unless the text starts with regular FASTQ. */
static nvb_status parse_on_device(filling *f, nvb_error *err) {
    nvb_read_file *file = f->file;
    nvb_read_chunk *chunk = f->chunk;
    const uint32_t group = file->reads_per_template;
    nvb_regular_records found;
    for (;;) {
        const nvb_scratch_level mark = nvb_scratch_mark(f->stream);
        chunk->d_text = f->d_raw ? f->d_raw : nvb_share(f->stream, chunk->staged_raw.data, f->size);
        found = nvb_find_regular_records(f->stream, chunk->d_text, f->size,
                                         f->request.templates * group, group,
                                         file->parser.options.max_bases);
        const bool falls_short = f->request.wants_all && f->size < f->request.bytes &&
                                 found.count < f->request.templates * group && has_more(file);
        if (found.count > 0 && !falls_short) break;
        nvb_scratch_release(f->stream, mark);
        if (found.count == 0) return NVB_OK;
        file->template_bytes = 1.1 * group * (double)f->size / (double)found.count;
        NVB_TRY(f->d_raw ? gather_up_to(f, f->d_raw, likely_size(f), err)
                         : read_up_to(f, likely_size(f), err));
    }
    chunk->text = chunk->staged_raw.data;
    chunk->d_records = found.d_records;
    *(group == 2 ? &chunk->pairs : &chunk->singles) = found.count / group;
    chunk->is_last = file->is_drained && found.bytes == f->size;
    file->parser.records += found.count;
    f->parsed = found.bytes;
    return NVB_OK;
}

/* Room for the next record, which has no more bases than there is text. */
static size_t record_room(const filling *f) {
    const uint32_t max = f->file->parser.options.max_bases;
    const size_t held = NVB_MAX(f->size - f->parsed, NVB_MAX_READ_BASES);
    return NVB_PARSED_BYTES(f->file->bam ? max : NVB_MIN(held, max));
}

/* One step of the parser, which reads more text when it must. */
static nvb_status parse_some(filling *f, nvb_error *err) {
    nvb_read_file *file = f->file;
    nvb_parser *p = &file->parser;
    nvb_buffer *text = &f->chunk->staged_text;
    const size_t room = p->size + record_room(f);
    if (text->bytes < room) NVB_TRY(reserve(f, room, p->size, text, err));
    p->text = text->data;

    const char *raw = f->chunk->staged_raw.data;
    nvb_lines lines = {raw + f->parsed, raw + f->size, file->is_drained};
    const uint32_t read = p->read_count;
    const nvb_parsed parsed =
        file->bam ? nvb_parse_bam(p, file->bam, err) : nvb_parse(p, &lines, err);
    if (parsed == NVB_PARSED_FAULT) return NVB_ERR_FORMAT;
    if (parsed == NVB_PARSED_SOME) {
        const uint32_t bytes = (uint32_t)((size_t)(lines.at - raw) - f->parsed);
        const bool is_a_read = p->format != NVB_KMERS && p->format != NVB_LITERAL;
        if (is_a_read && p->read_count > read)
            f->originals[read] = (nvb_extent){(uint32_t)f->parsed, bytes};
        f->parsed += bytes;
        return NVB_OK;
    }
    if (file->input_status != NVB_OK)
        return nvb_fail(err, file->input_status, "%s", file->input_error.message);
    f->chunk->is_last = !has_more(file);
    return read_up_to(f, f->size + NVB_MAX(f->size - f->parsed, SMALL_READ), err);
}

/* Until the chunk is full, single reads wait beyond the room for pairs, at `apart`. */
static void keep_template(filling *f, uint64_t apart) {
    nvb_read_chunk *chunk = f->chunk;
    nvb_parser *p = &f->file->parser;
    const bool is_pair = p->read_count == 2;
    ((bool *)chunk->staged_kinds.data)[nvb_chunk_templates(chunk)] = is_pair;
    const uint64_t at = is_pair ? 2 * chunk->pairs++ : apart + chunk->singles++;
    for (uint32_t i = 0; i < p->read_count; i++) {
        ((nvb_fastq_record *)chunk->staged_records.data)[at + i] = p->reads[i];
        ((nvb_extent *)chunk->staged_originals.data)[at + i] = f->originals[i];
        f->originals[i] = (nvb_extent){0};
    }
    p->read_count = 0;
    p->number++;
}

static void close_gap(const nvb_read_chunk *chunk, uint64_t apart, void *items, size_t size) {
    char *bytes = items;
    memmove(bytes + 2 * chunk->pairs * size, bytes + apart * size, chunk->singles * size);
}

static nvb_status parse_on_host(filling *f, nvb_error *err) {
    nvb_read_chunk *chunk = f->chunk;
    nvb_parser *p = &f->file->parser;
    const uint64_t max = f->request.templates, bytes = f->request.bytes;
    const uint64_t apart = f->file->reads_per_template == 2 ? 2 * max : 0;
    NVB_TRY(stage_records(chunk, nvb_stream_device(f->stream), apart + max, err));
    NVB_TRY(reserve(f, max, 0, &chunk->staged_kinds, err));
    NVB_TRY(reserve(f, f->size + record_room(f), 0, &chunk->staged_text, err));
    p->size = 0;
    p->best_qualities = (nvb_extent){0};
    p->number = f->request.first_number;
    while (!chunk->is_last && nvb_chunk_templates(chunk) < max &&
           (p->read_count > 0 || NVB_MAX(f->parsed, p->size) < bytes)) {
        NVB_TRY(parse_some(f, err));
        const bool awaits_mate = f->file->is_interleaved && p->read_count == 1 && !chunk->is_last;
        if (p->read_count > 0 && !awaits_mate) keep_template(f, apart);
    }
    if (apart) {
        close_gap(chunk, apart, chunk->staged_records.data, sizeof(nvb_fastq_record));
        close_gap(chunk, apart, chunk->staged_originals.data, sizeof(nvb_extent));
    }
    if (chunk->pairs && chunk->singles) chunk->is_pair = chunk->staged_kinds.data;
    chunk->text = chunk->staged_text.data;
    chunk->d_text = nvb_share(f->stream, chunk->text, p->size);
    chunk->d_records = nvb_share(f->stream, chunk->records,
                                 (2 * chunk->pairs + chunk->singles) * sizeof *chunk->records);
    return NVB_OK;
}

/* A copy to the host would queue behind other batches' records. */
static bool keep_on_device(const filling *f, size_t size) {
    enum { ROOM = 2 << 20, MIN_UNSPENT = 256 << 20 };
    nvb_device *device = nvb_stream_device(f->stream);
    nvb_buffer *kept = &f->file->d_unparsed;
    if (!f->d_raw || size > ROOM ||
        (!kept->data && (nvb_device_unspent(device) < MIN_UNSPENT ||
                         nvb_buffer_alloc(device, ROOM, kept, NULL) != NVB_OK)))
        return false;
    nvb_copy(f->stream, kept->data, f->d_raw + f->parsed, size);
    nvb_stream_wait(f->stream);
    return true;
}

/* From a GPU, a copy to pinned memory lets the thread sleep. */
static nvb_status keep_unparsed(const filling *f, nvb_error *err) {
    nvb_read_file *file = f->file;
    const size_t size = file->unparsed_bytes = f->size - f->parsed;
    if ((file->keeps_on_device = keep_on_device(f, size))) return NVB_OK;
    char *kept = realloc(file->unparsed, size + 1);
    if (!kept) return nvb_out_of_memory(err);
    file->unparsed = kept;
    nvb_buffer *raw = &f->chunk->staged_raw;
    if (f->d_raw)
        nvb_fetch(f->stream, nvb_stream_stage(f->stream, size, raw), f->d_raw + f->parsed, size);
    if (nvb_stream_ok(f->stream))
        memcpy(kept, (char *)raw->data + (f->d_raw ? 0 : f->parsed), size);
    return NVB_OK;
}

static nvb_status start_on_host(filling *f, size_t wanted, nvb_error *err) {
    nvb_buffer *raw = &f->chunk->staged_raw;
    NVB_TRY(reserve(f, NVB_MAX(f->size, wanted), 0, raw, err));
    if (f->size) memcpy(raw->data, f->file->unparsed, f->size);
    return read_up_to(f, wanted, err);
}

static nvb_status move_to_host(filling *f, nvb_scratch_level mark, nvb_error *err) {
    nvb_copy(f->stream, nvb_stream_stage(f->stream, f->size, &f->chunk->staged_raw), f->d_raw,
             f->size);
    f->d_raw = NULL;
    return nvb_end_call(f->stream, mark, err);
}

static nvb_status fill_chunk(filling *f, nvb_error *err) {
    nvb_read_file *file = f->file;
    nvb_read_chunk *chunk = f->chunk;
    const bool tries_device = may_be_regular(&file->parser);
    const nvb_scratch_level mark = nvb_scratch_mark(f->stream);
    const size_t wanted = has_more(file) ? likely_size(f) : 1;
    f->size = file->unparsed_bytes;
    NVB_TRY(tries_device && nvb_input_is_on_device(file->input)
                ? gather_up_to(f, file->keeps_on_device ? file->d_unparsed.data : file->unparsed,
                               wanted, err)
                : start_on_host(f, wanted, err));

    if (tries_device) NVB_TRY(parse_on_device(f, err));
    if (nvb_chunk_templates(chunk) == 0 && f->d_raw) NVB_TRY(move_to_host(f, mark, err));
    if (nvb_chunk_templates(chunk) == 0) NVB_TRY(parse_on_host(f, err));
    chunk->raw = f->d_raw ? NULL : chunk->staged_raw.data;
    chunk->raw_bytes = f->parsed;
    if (nvb_chunk_templates(chunk) > 0)
        file->template_bytes = (double)f->parsed / (double)nvb_chunk_templates(chunk);
    NVB_TRY(keep_unparsed(f, err));
    if (file->unsampled) NVB_TRY(sample_qualities(f, err));
    return nvb_stream_ok(f->stream) ? NVB_OK : nvb_stream_finish(f->stream, err);
}

nvb_status nvb_read_file_next(nvb_read_file *file, nvb_stream *stream, nvb_chunk_request request,
                              nvb_read_chunk *chunk, nvb_error *err) {
    request.bytes = NVB_MAX(NVB_MIN(request.bytes, LARGEST_REQUEST), 1);
    filling f = {.file = file, .stream = stream, .request = request, .chunk = chunk};
    chunk->pairs = chunk->singles = 0;
    chunk->is_pair = NULL;
    chunk->records = NULL;
    chunk->is_last = false;
    nvb_error cause;
    nvb_hurry(stream, true); /* Other batches wait for the file meanwhile. */
    const nvb_status status = fill_chunk(&f, &cause);
    nvb_hurry(stream, false);
    if (status == NVB_OK) return NVB_OK;
    if (file->parser.format == NVB_LITERAL)
        return nvb_fail(err, status, "%.*s: %s", MAX_QUOTED_BASES, file->path, cause.message);
    return nvb_fail(err, status, "%s: record %" PRIu64 ": %s", file->path, file->parser.records + 1,
                    cause.message);
}
