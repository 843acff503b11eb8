#include "nvbio/job/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "nvbio/base/error.h"

/* Second mates may take this many times the usual text. The reader aims for half of that. */
enum { SECOND_MATE_ROOM = 4 };
enum { MAX_QUOTED_NAME = 200, PROBE_BYTES = 16 << 10 };

static void close_files(nvb_read_file *files[2]) {
    for (int mate = 0; mate < 2; mate++) {
        nvb_read_file_close(files[mate]);
        files[mate] = NULL;
    }
}

void nvb_reader_close(nvb_reader *reader) { close_files(reader->files); }

static uint64_t usual_bytes(const nvb_reader *reader, const nvb_read_source *source) {
    return NVB_USUAL_RECORD_BYTES * nvb_divide_up(reader->batch_reads, source->paths[1] ? 2 : 1);
}

/* One program may be feeding both mates' pipes, and only so much of the second is read ahead. So
 * little is asked of the first until the size of its mates is known. */
static nvb_chunk_request size_batch(nvb_reader *reader, const nvb_read_source *source) {
    const uint32_t reads = source->paths[1] ? 2 : nvb_reads_per_template(source, &reader->options);
    nvb_chunk_request request = {nvb_divide_up(reader->batch_reads, reads),
                                 usual_bytes(reader, source), false, reader->templates};
    if (!source->paths[1]) return request;
    const uint64_t mate_bytes = __atomic_load_n(&reader->second_mate_bytes, __ATOMIC_RELAXED);
    struct stat info;
    if (mate_bytes > 0)
        request.templates =
            NVB_MIN(request.templates, 1 + SECOND_MATE_ROOM / 2 * request.bytes / mate_bytes);
    else if (stat(source->paths[1], &info) != 0 || !S_ISREG(info.st_mode))
        request.bytes = NVB_MIN(request.bytes, PROBE_BYTES);
    return request;
}

/* A second file is taken to be as large as the first, and to be read in step. */
static uint64_t files_in(const nvb_read_source *source) { return source->paths[1] ? 2 : 1; }

static uint64_t sum_source_bytes(const nvb_reader *reader) {
    uint64_t sum = 0;
    for (size_t i = 0; i < reader->source_count; i++) {
        const uint64_t bytes = nvb_source_bytes(&reader->sources[i]);
        if (bytes == NVB_UNKNOWN_SIZE) return bytes;
        sum += files_in(&reader->sources[i]) * bytes;
    }
    return sum;
}

/* By the files' bytes, or by the most templates that are wanted, whichever ends the run sooner. */
static double gauge(nvb_reader *reader, const nvb_input_batch *input) {
    if (!reader->total_bytes) reader->total_bytes = sum_source_bytes(reader);
    const uint64_t files = files_in(input->source);
    if (input->ends_files) reader->ended_bytes += files * nvb_source_bytes(input->source);
    const uint64_t offset = input->ends_files ? 0 : nvb_read_file_offset(input->files[0]);
    const uint64_t bytes = reader->ended_bytes + files * offset;
    if (input->is_skipped) {
        reader->skipped_bytes = bytes;
        return 0;
    }
    const nvb_read_options *o = &reader->options;
    const double by_count = o->max ? (double)(reader->templates - o->skipped) / (double)o->max : 0;
    if (reader->total_bytes == NVB_UNKNOWN_SIZE || !(offset || input->ends_files) ||
        bytes <= reader->skipped_bytes || bytes > reader->total_bytes)
        return by_count;
    return NVB_MAX(by_count, (double)(bytes - reader->skipped_bytes) /
                                 (double)(reader->total_bytes - reader->skipped_bytes));
}

nvb_status nvb_reader_first(nvb_reader *reader, nvb_input_batch *input, nvb_error *err) {
    const nvb_read_source *source = &reader->sources[reader->next_source];
    const int file_count = source->paths[1] ? 2 : 1;
    for (int mate = 0; mate < file_count; mate++) {
        if (!reader->files[mate])
            NVB_TRY(nvb_read_file_open(source, mate, &reader->options,
                                       reader->inputs[file_count - 1], &reader->files[mate], err));
        input->files[mate] = reader->files[mate];
    }
    const uint64_t skipped = reader->options.skipped, max = reader->options.max;
    const uint64_t stop = max && max < UINT64_MAX - skipped ? skipped + max : UINT64_MAX;
    input->is_skipped = reader->templates < skipped;
    const uint64_t left = (input->is_skipped ? skipped : stop) - reader->templates;
    nvb_chunk_request request = size_batch(reader, source);
    request.templates = NVB_MIN(request.templates, left);
    if (input->max_templates) request.templates = NVB_MIN(request.templates, input->max_templates);
    nvb_read_chunk *chunk = &input->chunks[0];
    NVB_TRY(nvb_read_file_next(reader->files[0], input->stream, request, chunk, err));

    input->source = source;
    input->first_number = reader->templates;
    input->matched = input->chunks[1].singles = 0;
    input->before_second = nvb_scratch_mark(input->stream);
    input->wants_second = file_count == 2;
    reader->templates += nvb_chunk_templates(chunk);
    input->ends_files = chunk->is_last && reader->templates < stop;
    input->closes_files = chunk->is_last || reader->templates == stop;
    if (reader->gauges) input->reach = gauge(reader, input);
    if (input->closes_files) {
        reader->files[0] = reader->files[1] = NULL;
        __atomic_store_n(&reader->second_mate_bytes, 0, __ATOMIC_RELAXED);
        reader->next_source = input->ends_files ? reader->next_source + 1 : reader->source_count;
    }
    return NVB_OK;
}

/* At the end of the first file it asks for one record more, which must not be there. */
nvb_status nvb_reader_second(nvb_reader *reader, nvb_input_batch *input, nvb_error *err) {
    nvb_read_chunk *chunk = &input->chunks[1];
    input->matched += chunk->singles;
    chunk->singles = 0;
    const uint64_t wanted = input->chunks[0].singles - input->matched;
    input->wants_second = wanted > 0 || input->ends_files;
    if (!input->wants_second) return NVB_OK;

    nvb_scratch_release(input->stream, input->before_second);
    const nvb_chunk_request request = {wanted + input->ends_files,
                                       SECOND_MATE_ROOM * usual_bytes(reader, input->source), true,
                                       input->first_number + input->matched};
    NVB_TRY(nvb_read_file_next(input->files[1], input->stream, request, chunk, err));
    if (chunk->singles > wanted || (chunk->singles < wanted && chunk->is_last)) {
        const char *const *paths = input->source->paths;
        const int shorter = chunk->singles < wanted;
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: record %" PRIu64 ": the file has ended, but its mate file %s goes on",
                        paths[shorter], nvb_read_file_records(input->files[1]) + shorter,
                        paths[!shorter]);
    }
    if (chunk->singles > 0 && !input->closes_files)
        __atomic_store_n(&reader->second_mate_bytes, chunk->raw_bytes / chunk->singles,
                         __ATOMIC_RELAXED);
    input->wants_second = chunk->singles < wanted || (input->ends_files && !chunk->is_last);
    return NVB_OK;
}

void nvb_input_batch_templates(const nvb_input_batch *input, nvb_templates by_mates[2]) {
    const nvb_read_chunk *first = &input->chunks[0], *second = &input->chunks[1];
    by_mates[0] = by_mates[1] = (nvb_templates){0};
    if (input->is_skipped || nvb_chunk_templates(first) == 0) return;
    if (input->source->paths[1]) {
        by_mates[1] =
            (nvb_templates){.group = input->source->group,
                            .kit = input->learned.kit,
                            .text = {first->d_text, second->d_text},
                            .records = {first->d_records + input->matched, second->d_records},
                            .mates = 2,
                            .stride = 1,
                            .count = second->singles,
                            .first_number = input->first_number + input->matched};
        return;
    }
    by_mates[0] = (nvb_templates){.group = input->source->group,
                                  .kit = input->learned.kit,
                                  .text = {first->d_text},
                                  .records = {first->d_records + 2 * first->pairs},
                                  .mates = 1,
                                  .stride = 1,
                                  .count = first->singles,
                                  .first_number = input->first_number + first->pairs};
    by_mates[1] = (nvb_templates){.group = input->source->group,
                                  .kit = input->learned.kit,
                                  .text = {first->d_text, first->d_text},
                                  .records = {first->d_records, first->d_records + 1},
                                  .mates = 2,
                                  .stride = 2,
                                  .count = first->pairs,
                                  .first_number = input->first_number};
}

nvb_status nvb_input_batch_fetch(nvb_input_batch *input, nvb_error *err) {
    for (int file = 0; file < 2 && input->source->paths[file]; file++)
        NVB_TRY(nvb_chunk_fetch(&input->chunks[file], input->stream, err));
    return NVB_OK;
}

nvb_status nvb_input_batch_name_pair(nvb_input_batch *input, const nvb_templates *pairs,
                                     uint64_t index, nvb_error *warning, nvb_error *err) {
    NVB_TRY(nvb_input_batch_fetch(input, err));
    nvb_line names[2];
    for (int mate = 0; mate < 2; mate++) {
        const nvb_read_chunk *chunk = nvb_input_batch_chunk(input, mate);
        const nvb_fastq_record *record =
            &chunk->records[pairs->records[mate] - chunk->d_records] + index * pairs->stride;
        nvb_line *name = &names[mate];
        *name = (nvb_line){chunk->text + record->full_name, 0};
        while (name->length < NVB_MIN(record->full_name_length, MAX_QUOTED_NAME) &&
               (uint8_t)name->start[name->length] > ' ')
            name->length++;
    }
    const char *const *paths = input->source->paths;
    nvb_explain(warning, "mates' names differ, first '%.*s' in %s and '%.*s' in %s",
                (int)names[0].length, names[0].start, paths[0], (int)names[1].length,
                names[1].start, paths[paths[1] ? 1 : 0]);
    return NVB_OK;
}

void nvb_input_batch_warn(nvb_input_batch *input, const nvb_listener *listener) {
    for (int mate = 0; mate < 2; mate++) {
        nvb_warn(listener, "%s", input->chunks[mate].warning.message);
        *input->chunks[mate].warning.message = '\0';
        if (!input->closes_files || !input->files[mate]) continue;
        nvb_error warnings[NVB_FILE_WARNINGS];
        nvb_read_file_warnings(input->files[mate], warnings);
        for (int i = 0; i < NVB_FILE_WARNINGS; i++) nvb_warn(listener, "%s", warnings[i].message);
    }
}

void nvb_input_batch_finish(nvb_input_batch *input) {
    if (input->closes_files) close_files(input->files);
    if (input->stream) nvb_scratch_release(input->stream, (nvb_scratch_level){0});
    input->files[0] = input->files[1] = NULL;
    input->source = NULL;
    input->closes_files = input->wants_second = false;
}

void nvb_input_batch_free(nvb_input_batch *input) {
    nvb_chunk_free(&input->chunks[0]);
    nvb_chunk_free(&input->chunks[1]);
}
