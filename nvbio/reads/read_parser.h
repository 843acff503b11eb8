/* The host's parsers, one to a format. Each copies a record's parts to a text of their own, and
 * leaves the file's bytes as they were. */
#pragma once
#include <string.h>

#include "nvbio/reads/read_source.h"

enum { NVB_MAX_PHRED = '~' - '!' };

/* The most that a record adds to the text; a full name may grow by a number. */
#define NVB_PARSED_BYTES(bases) (2 * (NVB_MAX_NAME_BYTES + 32 + 2 * (size_t)(bases)))

typedef enum {
    NVB_PARSED_SOME,    /* It took a record or a part of one, which may have given no read. */
    NVB_PARSED_NOTHING, /* The text ends before a record does, or at the end of the file, begins. */
    NVB_PARSED_FAULT,
} nvb_parsed;

typedef enum {
    NVB_NO_BASES,
    NVB_SHORTER_THAN_WINDOW,
    NVB_ALREADY_ALIGNED,
    NVB_UNWANTED_MATE,
    NVB_UNWANTED_SINGLE,
    NVB_ORPHAN,
    NVB_OMISSIONS
} nvb_omission;

typedef struct {
    uint32_t start, length;
} nvb_extent;

typedef struct {
    const char *start;
    size_t length;
} nvb_line;

typedef struct {
    const char *at, *end;
    bool is_whole; /* No more text will come. */
} nvb_lines;

/* The part of a long sequence that has been read, for NVB_KMERS. */
typedef struct {
    bool has_begun;
    uint64_t bases, next_offset;
    uint32_t name_length;
    char name[NVB_MAX_NAME_BYTES];
    char sequence[NVB_MAX_READ_BASES + 1]; /* A ring. */
} nvb_kmer_window;

typedef struct {
    nvb_read_format format;
    nvb_read_options options;
    bool reads_mates;
    char phred33[256]; /* Of each character that can be a quality; else 0. */

    char *text; /* With room for NVB_PARSED_BYTES more. */
    uint32_t size;
    nvb_extent best_qualities; /* Reads that come with none share these. */
    uint64_t number;           /* In the run, of the template. */
    nvb_fastq_record reads[2]; /* Its reads so far. */
    uint32_t read_count;

    uint64_t records, omitted[NVB_OMISSIONS];
    bool is_inside_line;
    nvb_kmer_window window;
} nvb_parser;

/* Requires all zeros. */
void nvb_parser_init(nvb_parser *p, nvb_read_format format, const nvb_read_options *options,
                     bool reads_mates);

/* Takes blank lines or a record from `lines`. Unless it returns NVB_PARSED_SOME, it has taken and
 * added nothing. A fault's cause goes to `err`. */
nvb_parsed nvb_parse(nvb_parser *p, nvb_lines *lines, nvb_error *err);

/* The rest is for the formats. Each is called at a line that is not blank. */
typedef nvb_parsed nvb_parse_fn(nvb_parser *p, nvb_lines *lines, nvb_error *err);
nvb_parse_fn nvb_parse_fastq, nvb_parse_fasta, nvb_parse_kmers;
nvb_parse_fn nvb_parse_raw, nvb_parse_literal, nvb_parse_qseq, nvb_parse_tabbed;

#define NVB_PARSE(call)                                                                            \
    do {                                                                                           \
        const nvb_parsed step = (call);                                                            \
        if (step != NVB_PARSED_SOME) return step;                                                  \
    } while (0)

static inline bool nvb_is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

static inline nvb_line nvb_trim_end(nvb_line line) {
    while (line.length > 0 && nvb_is_blank(line.start[line.length - 1])) line.length--;
    return line;
}

/* Gives the line without its trailing blanks. */
static inline bool nvb_next_line(nvb_lines *lines, nvb_line *out) {
    if (lines->at == lines->end) return false;
    const char *newline = memchr(lines->at, '\n', (size_t)(lines->end - lines->at));
    if (!newline && !lines->is_whole) return false;
    *out =
        nvb_trim_end((nvb_line){lines->at, (size_t)((newline ? newline : lines->end) - lines->at)});
    lines->at = newline ? newline + 1 : lines->end;
    return true;
}

static inline bool nvb_is_read_letter(uint8_t c) { return (uint8_t)((c | 0x20) - 'a') <= 25; }

/* A read is made by one nvb_begin_read, then its full name, its letters and its qualities, each in
 * any number of pieces, and then nvb_end_read. */
nvb_fastq_record *nvb_begin_read(nvb_parser *p);
nvb_parsed nvb_add_name(nvb_parser *p, nvb_fastq_record *read, nvb_line piece, nvb_error *err);

/* Takes letters and '.'. The characters in `dropped` are left out instead. */
nvb_parsed nvb_add_sequence(nvb_parser *p, nvb_fastq_record *read, nvb_line piece,
                            const char *dropped, nvb_error *err);

/* Adds to *count. Those beyond the read's length are counted but not kept. */
nvb_parsed nvb_add_qualities(nvb_parser *p, const nvb_fastq_record *read, nvb_line piece,
                             size_t *count, nvb_error *err);
nvb_parsed nvb_end_read(nvb_parser *p, nvb_fastq_record *read, size_t qualities, nvb_error *err);

/* Ends a read that has no qualities. */
void nvb_end_bare_read(nvb_parser *p, nvb_fastq_record *read);

nvb_parsed nvb_refuse_byte(char byte, const char *part, nvb_error *err);
nvb_parsed nvb_refuse_long_read(const nvb_parser *p, nvb_error *err);
nvb_parsed nvb_refuse_long_name(nvb_error *err);
nvb_parsed nvb_refuse_lone_returns(nvb_error *err);
