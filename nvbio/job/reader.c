#include "nvbio/job/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "nvbio/base/error.h"

/* Second mates may take this many times the usual text. The feed aims for half of that. */
enum { SECOND_MATE_ROOM = 4 };
enum { MOST_QUOTED_NAME = 200, PROBE_BYTES = 16 << 10 };

static void close_files(nvb_read_file *files[2]) {
    for (int mate = 0; mate < 2; mate++) {
        nvb_read_file_close(files[mate]);
        files[mate] = NULL;
    }
}

void nvb_feed_close(nvb_feed *feed) { close_files(feed->files); }

static uint64_t usual_bytes(const nvb_feed *feed, const nvb_read_source *source) {
    return NVB_USUAL_RECORD_BYTES * nvb_divide_up(feed->batch_reads, source->paths[1] ? 2 : 1);
}

/* One program may be feeding both mates' pipes, and only so much of the second is read ahead. So
 * little is asked of the first until the size of its mates is known. */
static nvb_chunk_request size_batch(nvb_feed *feed, const nvb_read_source *source) {
    const uint32_t reads = source->paths[1] ? 2 : nvb_reads_per_template(source, &feed->options);
    nvb_chunk_request request = {nvb_divide_up(feed->batch_reads, reads), usual_bytes(feed, source),
                                 false, feed->templates};
    if (!source->paths[1]) return request;
    const uint64_t mate_bytes = __atomic_load_n(&feed->second_mate_bytes, __ATOMIC_RELAXED);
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

static uint64_t sum_source_bytes(const nvb_feed *feed) {
    uint64_t sum = 0;
    for (size_t i = 0; i < feed->source_count; i++) {
        const uint64_t bytes = nvb_source_bytes(&feed->sources[i]);
        if (bytes == NVB_UNKNOWN_SIZE) return bytes;
        sum += files_in(&feed->sources[i]) * bytes;
    }
    return sum;
}

/* By the files' bytes, or by the most templates that are wanted, whichever ends the run sooner. */
static double gauge(nvb_feed *feed, const nvb_portion *portion) {
    if (!feed->total_bytes) feed->total_bytes = sum_source_bytes(feed);
    const uint64_t files = files_in(portion->source);
    if (portion->ends_files) feed->ended_bytes += files * nvb_source_bytes(portion->source);
    const uint64_t offset = portion->ends_files ? 0 : nvb_read_file_offset(portion->files[0]);
    const uint64_t bytes = feed->ended_bytes + files * offset;
    if (portion->is_skipped) {
        feed->skipped_bytes = bytes;
        return 0;
    }
    const nvb_read_options *o = &feed->options;
    const double by_count = o->most ? (double)(feed->templates - o->skipped) / (double)o->most : 0;
    if (feed->total_bytes == NVB_UNKNOWN_SIZE || !(offset || portion->ends_files) ||
        bytes <= feed->skipped_bytes || bytes > feed->total_bytes)
        return by_count;
    return NVB_MAX(by_count, (double)(bytes - feed->skipped_bytes) /
                                 (double)(feed->total_bytes - feed->skipped_bytes));
}

nvb_status nvb_feed_first(nvb_feed *feed, nvb_portion *portion, nvb_error *err) {
    const nvb_read_source *source = &feed->sources[feed->next_source];
    const int file_count = source->paths[1] ? 2 : 1;
    for (int mate = 0; mate < file_count; mate++) {
        if (!feed->files[mate])
            NVB_TRY(nvb_read_file_open(source, mate, &feed->options, feed->threads[file_count - 1],
                                       &feed->files[mate], err));
        portion->files[mate] = feed->files[mate];
    }
    const uint64_t skipped = feed->options.skipped, most = feed->options.most;
    const uint64_t stop = most && most < UINT64_MAX - skipped ? skipped + most : UINT64_MAX;
    portion->is_skipped = feed->templates < skipped;
    const uint64_t left = (portion->is_skipped ? skipped : stop) - feed->templates;
    nvb_chunk_request request = size_batch(feed, source);
    request.templates = NVB_MIN(request.templates, left);
    nvb_read_chunk *chunk = &portion->chunks[0];
    NVB_TRY(nvb_read_file_next(feed->files[0], portion->stream, request, chunk, err));

    portion->source = source;
    portion->first_number = feed->templates;
    portion->matched = portion->chunks[1].singles = 0;
    portion->before_second = nvb_scratch_mark(portion->stream);
    portion->wants_second = file_count == 2;
    feed->templates += nvb_chunk_templates(chunk);
    portion->ends_files = chunk->is_last && feed->templates < stop;
    portion->closes_files = chunk->is_last || feed->templates == stop;
    if (feed->gauges) portion->reach = gauge(feed, portion);
    if (portion->closes_files) {
        feed->files[0] = feed->files[1] = NULL;
        __atomic_store_n(&feed->second_mate_bytes, 0, __ATOMIC_RELAXED);
        feed->next_source = portion->ends_files ? feed->next_source + 1 : feed->source_count;
    }
    return NVB_OK;
}

/* At the end of the first file it asks for one record more, which must not be there. */
nvb_status nvb_feed_second(nvb_feed *feed, nvb_portion *portion, nvb_error *err) {
    nvb_read_chunk *chunk = &portion->chunks[1];
    portion->matched += chunk->singles;
    chunk->singles = 0;
    const uint64_t wanted = portion->chunks[0].singles - portion->matched;
    portion->wants_second = wanted > 0 || portion->ends_files;
    if (!portion->wants_second) return NVB_OK;

    nvb_scratch_release(portion->stream, portion->before_second);
    const nvb_chunk_request request = {wanted + portion->ends_files,
                                       SECOND_MATE_ROOM * usual_bytes(feed, portion->source), true,
                                       portion->first_number + portion->matched};
    NVB_TRY(nvb_read_file_next(portion->files[1], portion->stream, request, chunk, err));
    if (chunk->singles > wanted || (chunk->singles < wanted && chunk->is_last)) {
        const char *const *paths = portion->source->paths;
        const int shorter = chunk->singles < wanted;
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: record %" PRIu64 ": the file has ended, but its mate file %s goes on",
                        paths[shorter], nvb_read_file_records(portion->files[1]) + shorter,
                        paths[!shorter]);
    }
    if (chunk->singles > 0 && !portion->closes_files)
        __atomic_store_n(&feed->second_mate_bytes, chunk->raw_bytes / chunk->singles,
                         __ATOMIC_RELAXED);
    portion->wants_second = chunk->singles < wanted || (portion->ends_files && !chunk->is_last);
    return NVB_OK;
}

void nvb_portion_templates(const nvb_portion *portion, nvb_templates by_mates[2]) {
    const nvb_read_chunk *first = &portion->chunks[0], *second = &portion->chunks[1];
    by_mates[0] = by_mates[1] = (nvb_templates){0};
    if (portion->is_skipped || nvb_chunk_templates(first) == 0) return;
    if (portion->source->paths[1]) {
        by_mates[1] =
            (nvb_templates){.text = {first->d_text, second->d_text},
                            .records = {first->d_records + portion->matched, second->d_records},
                            .mates = 2,
                            .stride = 1,
                            .count = second->singles,
                            .first_number = portion->first_number + portion->matched};
        return;
    }
    by_mates[0] = (nvb_templates){.text = {first->d_text},
                                  .records = {first->d_records + 2 * first->pairs},
                                  .mates = 1,
                                  .stride = 1,
                                  .count = first->singles,
                                  .first_number = portion->first_number + first->pairs};
    by_mates[1] = (nvb_templates){.text = {first->d_text, first->d_text},
                                  .records = {first->d_records, first->d_records + 1},
                                  .mates = 2,
                                  .stride = 2,
                                  .count = first->pairs,
                                  .first_number = portion->first_number};
}

nvb_status nvb_portion_fetch(nvb_portion *portion, nvb_error *err) {
    for (int file = 0; file < 2 && portion->source->paths[file]; file++)
        NVB_TRY(nvb_chunk_fetch(&portion->chunks[file], portion->stream, err));
    return NVB_OK;
}

nvb_status nvb_portion_name_pair(nvb_portion *portion, const nvb_templates *pairs, uint64_t index,
                                 nvb_error *warning, nvb_error *err) {
    NVB_TRY(nvb_portion_fetch(portion, err));
    nvb_line names[2];
    for (int mate = 0; mate < 2; mate++) {
        const nvb_read_chunk *chunk = nvb_portion_chunk(portion, mate);
        const nvb_fastq_record *record =
            &chunk->records[pairs->records[mate] - chunk->d_records] + index * pairs->stride;
        nvb_line *name = &names[mate];
        *name = (nvb_line){chunk->text + record->title, 0};
        while (name->length < NVB_MIN(record->title_length, MOST_QUOTED_NAME) &&
               (uint8_t)name->start[name->length] > ' ')
            name->length++;
    }
    const char *const *paths = portion->source->paths;
    nvb_explain(warning, "mates' names differ, first '%.*s' in %s and '%.*s' in %s",
                (int)names[0].length, names[0].start, paths[0], (int)names[1].length,
                names[1].start, paths[paths[1] ? 1 : 0]);
    return NVB_OK;
}

void nvb_portion_finish(nvb_portion *portion) {
    if (portion->closes_files) close_files(portion->files);
    if (portion->stream) nvb_scratch_release(portion->stream, (nvb_scratch_level){0});
    portion->files[0] = portion->files[1] = NULL;
    portion->source = NULL;
    portion->closes_files = portion->wants_second = false;
}

void nvb_portion_free(nvb_portion *portion) {
    nvb_chunk_free(&portion->chunks[0]);
    nvb_chunk_free(&portion->chunks[1]);
}
