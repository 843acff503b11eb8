/* The grammar of one FASTQ record. */
#include "nvbio/base/error.h"
#include "nvbio/reads/read_parser.h"

static nvb_parsed parse_name(nvb_parser *p, nvb_lines *lines, nvb_fastq_record *read,
                             nvb_error *err) {
    while (nvb_is_blank(*lines->at)) lines->at++;
    if (*lines->at == '>')
        return nvb_fail(err, NVB_PARSED_FAULT, "this is FASTA, not FASTQ; give -f");
    const bool holds_magic = lines->end - lines->at >= 4;
    if (!holds_magic && !lines->is_whole) return NVB_PARSED_NOTHING;
    if (holds_magic && memcmp(lines->at, "BAM\1", 4) == 0)
        return nvb_fail(err, NVB_PARSED_FAULT, "this is BAM, not FASTQ; for nvBowtie, give -b");
    if (*lines->at != '@')
        return nvb_fail(err, NVB_PARSED_FAULT, "a FASTQ record must start with '@'");
    nvb_line line;
    if (!nvb_next_line(lines, &line)) return NVB_PARSED_NOTHING;
    if (lines->at == lines->end && !lines->is_whole) return NVB_PARSED_NOTHING;
    if (lines->at == lines->end && memchr(line.start, '\r', line.length))
        return nvb_refuse_lone_returns(err);
    return nvb_add_name(p, read, (nvb_line){line.start + 1, line.length - 1}, err);
}

static nvb_parsed parse_sequence(nvb_parser *p, nvb_lines *lines, nvb_fastq_record *read,
                                 nvb_error *err) {
    for (nvb_line line; nvb_next_line(lines, &line);) {
        if (*line.start == '+') return NVB_PARSED_SOME;
        if (*line.start == '@')
            return nvb_fail(err, NVB_PARSED_FAULT, "the record lacks its '+' line");
        NVB_PARSE(nvb_add_sequence(p, read, line, "", err));
    }
    return NVB_PARSED_NOTHING;
}

/* An empty read may lack its line of qualities. */
static nvb_parsed parse_no_qualities(nvb_parser *p, nvb_lines *lines, const nvb_fastq_record *read,
                                     size_t *count) {
    nvb_lines after = *lines;
    nvb_line line;
    if (!nvb_next_line(&after, &line)) return after.is_whole ? NVB_PARSED_SOME : NVB_PARSED_NOTHING;
    if (*line.start == '@') return NVB_PARSED_SOME;
    if (nvb_add_qualities(p, read, line, count, NULL) == NVB_PARSED_SOME)
        *lines = after;
    else
        *count = 0;
    return NVB_PARSED_SOME;
}

/* A later line that starts with '@' may be more qualities or the next record. If the count does not
 * come right, the one before that line is the one to report. */
static nvb_parsed parse_qualities(nvb_parser *p, nvb_lines *lines, const nvb_fastq_record *read,
                                  size_t *count, nvb_error *err) {
    size_t before_name = SIZE_MAX;
    for (bool is_first = true; *count < read->length; is_first = false) {
        nvb_line line;
        if (!nvb_next_line(lines, &line)) {
            if (!lines->is_whole || before_name == SIZE_MAX) return NVB_PARSED_NOTHING;
            break;
        }
        if (!is_first && *line.start == '@') before_name = NVB_MIN(before_name, *count);
        if (nvb_add_qualities(p, read, line, count, err) == NVB_PARSED_SOME) continue;
        if (before_name == SIZE_MAX) return NVB_PARSED_FAULT;
        *count = before_name;
        break;
    }
    if (*count != read->length) *count = NVB_MIN(*count, before_name);
    return NVB_PARSED_SOME;
}

nvb_parsed nvb_parse_fastq(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_fastq_record *read = nvb_begin_read(p);
    size_t qualities = 0;
    NVB_PARSE(parse_name(p, lines, read, err));
    NVB_PARSE(parse_sequence(p, lines, read, err));
    NVB_PARSE(read->length ? parse_qualities(p, lines, read, &qualities, err)
                           : parse_no_qualities(p, lines, read, &qualities));
    NVB_PARSE(nvb_end_read(p, read, qualities, err));
    p->records++;
    return NVB_PARSED_SOME;
}
