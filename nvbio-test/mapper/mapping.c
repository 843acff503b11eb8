#include "nvbio-test/mapper/mapping.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/strings/naive_strings.h"

static char *extend(test_run *t, text_buffer *text, size_t size) {
    if (!text->bytes || text->size + size >= text->capacity) {
        text->capacity = 2 * (text->size + size) + 1;
        char *larger = test_alloc(t, text->capacity);
        text->bytes = text->bytes ? memcpy(larger, text->bytes, text->size) : larger;
    }
    text->size += size;
    return text->bytes + text->size - size;
}

void append_bytes(test_run *t, text_buffer *text, const void *bytes, size_t size) {
    memcpy(extend(t, text, size), bytes, size);
}

void append(test_run *t, text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *to = extend(t, text, size);
    va_start(arguments, format);
    vsnprintf(to, size + 1, format, arguments);
    va_end(arguments);
}

const char *save_text(test_run *t, const char *name, const text_buffer *text) {
    return test_write_file(t, name, text->bytes ? text->bytes : "", text->size);
}

void append_read(test_run *t, text_buffer *fastq, const char *name, const char *letters,
                 const char *qualities) {
    if (!qualities) qualities = test_random_text(t, "I", strlen(letters));
    append(t, fastq, "@%s\n%s\n+\n%s\n", name, letters, qualities);
}

char *cut_sequence(test_run *t, const char *from, size_t length, bool reverse) {
    char *letters = memcpy(test_alloc(t, length + 1), from, length);
    return reverse ? naive_reverse_complement(t, letters) : letters;
}

char other_base(char base) { return "CGTAA"[naive_base(base)]; }

static mapping_target load(test_run *t, naive_reference reference, nvb_stream *stream,
                           const nvb_fm_density *density) {
    nvb_index *index = NULL;
    CHECK_OK(t, nvb_index_load(test_path(t, "index"), stream, density, &index, test_error(t)));
    test_keep_index(t, index);
    return (mapping_target){reference, stream, index};
}

mapping_target make_target(test_run *t, const char *const *contigs, size_t count) {
    const naive_reference reference = {contigs, count};
    const nvb_build_options options = {.sample_shift = 4, .prefix_length = 4, .threads = 1};
    test_build_index(t, "index", &reference, options);
    return load(t, reference, test_stream(t), NULL);
}

mapping_target reload_target(test_run *t, const mapping_target *target, int device, uint64_t budget,
                             const nvb_fm_density *density) {
    return load(t, target->reference, test_open_stream(t, device, budget), density);
}

nvb_status try_mapping(test_run *t, const mapping_target *target, mapping_job job) {
    nvb_map_options options = job.options ? *job.options : nvb_map_defaults(false);
    const nvb_read_source source = {.paths = {job.paths[0], job.paths[1]},
                                    .group = job.read_group != NULL};
    nvb_read_groups groups = {0};
    if (job.read_group)
        CHECK_OK(t, nvb_read_groups_add(&groups, job.read_group, NULL, 0, test_error(t)));
    nvb_device *device = nvb_stream_device(target->stream);
    const nvb_pipeline_options pipeline = {
        .sources = &source,
        .source_count = 1,
        .learned = TEST_ARRAY(t, nvb_learned, 1),
        .threads = job.threads ? job.threads : 2,
        .batch_reads = job.batch_reads,
        .inflater = {device, job.inflates_on_device ? 10 << 20 : 0, 1, 256}};
    const nvb_output_options output = {.path = job.output ? job.output : test_path(t, "out.sam"),
                                       .compression = -1,
                                       .sorts = job.sort_memory};
    const nvb_writer_setup setup = {
        .header = job.header ? job.header : "",
        .style = job.style ? *job.style : (nvb_record_style){.tags = NVB_USUAL_TAGS},
        .marks_mismatches = options.marks_mismatches,
        .groups = &groups,
        .tags_groups = true,
        .index = target->index,
        .device = device,
        .deflates_on_device = nvb_stream_on_gpu(target->stream),
        .threads = pipeline.threads,
        .sort_memory = job.sort_memory ? *job.sort_memory : (nvb_sort_memory){0}};
    nvb_error *err = test_error(t);
    nvb_mappers mappers = {0};
    nvb_writer *writer = NULL;
    nvb_map_stats unwanted;
    nvb_status status = nvb_writer_open(&output, &setup, &writer, err);
    const mapping_target *const targets[] = {target, job.helper, NULL};
    for (const mapping_target *const *on = targets; *on && status == NVB_OK; on++)
        status = nvb_mapper_create((*on)->index, &options, (*on)->stream,
                                   &mappers.items[mappers.count++], err);
    if (status == NVB_OK)
        status = nvb_map_files(&mappers, &pipeline, writer, job.stats ? job.stats : &unwanted, err);
    if (status == NVB_OK)
        status = nvb_writer_close(writer, err);
    else
        nvb_writer_abandon(writer);
    for (unsigned i = 0; i < mappers.count; i++) nvb_mapper_free(mappers.items[i]);
    nvb_read_groups_free(&groups);
    return status;
}

char *map_to_text(test_run *t, const mapping_target *target, mapping_job job) {
    job.output = test_path(t, "out.sam");
    CHECK_OK(t, try_mapping(t, target, job));
    return test_read_file(t, job.output, NULL);
}

void check_same_text(test_run *t, const char *what, const char *actual, const char *expected) {
    for (size_t at = 0, line = 0; actual[at] || expected[at]; at++) {
        CHECK_THAT(t, actual[at] == expected[at], "%s: '%.*s' is not '%.*s'", what,
                   (int)NVB_MIN(strcspn(actual + line, "\n"), 450), actual + line,
                   (int)NVB_MIN(strcspn(expected + line, "\n"), 450), expected + line);
        if (actual[at] == '\n') line = at + 1;
    }
}

static long contig_number(const char *name) { return *name == '*' ? -1 : atol(name + 1); }

static sam_line parse_line(test_run *t, char *text) {
    const char *fields[11];
    for (size_t i = 0; i < NVB_COUNT_OF(fields); i++) {
        fields[i] = strsep(&text, "\t");
        CHECK_THAT(t, text, "record %s has only %zu fields", fields[0], i + 1);
    }
    return (sam_line){.name = fields[0],
                      .flags = atol(fields[1]),
                      .contig = contig_number(fields[2]),
                      .position = atol(fields[3]) - 1,
                      .mapq = atol(fields[4]),
                      .cigar = fields[5],
                      .mate_contig = contig_number(fields[*fields[6] == '=' ? 2 : 6]),
                      .mate_position = atol(fields[7]) - 1,
                      .fragment_length = atol(fields[8]),
                      .letters = fields[9],
                      .qualities = fields[10],
                      .tags = text};
}

const sam_line *map_to_lines(test_run *t, const mapping_target *target, mapping_job job,
                             size_t count) {
    char *text = map_to_text(t, target, job);
    sam_line *lines = TEST_ARRAY(t, sam_line, count);
    for (size_t i = 0; i < count; i++) {
        char *line = strsep(&text, "\n");
        CHECK_THAT(t, text, "there are %zu records, not %zu", i, count);
        lines[i] = parse_line(t, line);
    }
    CHECK_THAT(t, !*text, "there are more than %zu records", count);
    return lines;
}

long integer_tag(const sam_line *line, const char *name) {
    const char key[] = {name[0], name[1], ':', 'i', ':', '\0'};
    const char *tag = strstr(line->tags, key);
    return tag ? atol(tag + strlen(key)) : NVB_NO_SCORE;
}
