/* Runs the mapper on files, as nvBowtie does, and reads its output back. */
#pragma once
#include "nvbio-test/fixtures.h"
#include "nvbio/job/pipeline.h"

/* Growing, terminated text that lasts until the test ends. Start from all zeros. */
typedef struct {
    char *bytes;
    size_t size, capacity;
} text_buffer;

void append_bytes(test_run *t, text_buffer *text, const void *bytes, size_t size);
NVB_PRINTF(3) void append(test_run *t, text_buffer *text, const char *format, ...);
const char *save_text(test_run *t, const char *name, const text_buffer *text);

/* Appends a FASTQ record. NULL qualities are all 40. */
void append_read(test_run *t, text_buffer *fastq, const char *name, const char *letters,
                 const char *qualities);

/* A copy of `length` letters, reverse-complemented if asked. */
char *cut_sequence(test_run *t, const char *from, size_t length, bool reverse);
char other_base(char base);

typedef struct {
    naive_reference reference;
    nvb_stream *stream;
    nvb_index *index;
} mapping_target;

/* Builds the test's one index on the CPU, and loads it onto the back end under test. */
mapping_target make_target(test_run *t, const char *const *contigs, size_t count);

/* The same index on a device of its own. `budget` may be 0 and `density` NULL. */
mapping_target reload_target(test_run *t, const mapping_target *target, int device, uint64_t budget,
                             const nvb_fm_density *density);

/* Zeros stand for the defaults. */
typedef struct {
    const char *paths[2];
    const nvb_map_options *options;
    unsigned threads;
    uint64_t batch_reads;
    const char *output, *header, *read_group;
    const nvb_record_style *style;
    const nvb_sort_memory *sort_memory; /* With it, the output is sorted. */
    bool inflates_on_device;
    nvb_map_stats *stats;
    const mapping_target *helper; /* Takes some of the batches. */
} mapping_job;

nvb_status try_mapping(test_run *t, const mapping_target *target, mapping_job job);
char *map_to_text(test_run *t, const mapping_target *target, mapping_job job);

/* Fails at the first line that differs. */
void check_same_text(test_run *t, const char *what, const char *actual, const char *expected);
#define CHECK_TEXT(t, actual, expected)                                                            \
    CHECK_THAT(t, strcmp(actual, expected) == 0, "%s is '%s', not '%s'", #actual, actual, expected)

/* Positions count from 0. A contig of '*' is -1. */
typedef struct {
    const char *name, *cigar, *letters, *qualities, *tags;
    long flags, contig, position, mapq, mate_contig, mate_position, fragment_length;
} sam_line;

/* Fails unless the job gives `count` records. */
const sam_line *map_to_lines(test_run *t, const mapping_target *target, mapping_job job,
                             size_t count);

/* NVB_NO_SCORE if the tag is absent. */
long integer_tag(const sam_line *line, const char *name);
