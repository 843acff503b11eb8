/* The formats whose record is one line. */
#include <inttypes.h>
#include <stdio.h>

#include "nvbio/base/error.h"
#include "nvbio/reads/read_parser.h"

enum { QSEQ_FIELDS = 11 };

static nvb_parsed add_bare_read(nvb_parser *p, nvb_line sequence, const char *dropped,
                                nvb_error *err) {
    nvb_fastq_record *read = nvb_begin_read(p);
    NVB_PARSE(nvb_add_sequence(p, read, sequence, dropped, err));
    nvb_end_bare_read(p, read);
    p->records++;
    return NVB_PARSED_SOME;
}

static nvb_parsed finish_read(nvb_parser *p, nvb_fastq_record *read, nvb_line sequence,
                              nvb_line qualities, nvb_error *err) {
    size_t count = 0;
    NVB_PARSE(nvb_add_sequence(p, read, sequence, "", err));
    NVB_PARSE(nvb_add_qualities(p, read, qualities, &count, err));
    return nvb_end_read(p, read, count, err);
}

nvb_parsed nvb_parse_raw(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_line line;
    if (!nvb_next_line(lines, &line)) return NVB_PARSED_NOTHING;
    return add_bare_read(p, line, " -*.", err);
}

nvb_parsed nvb_parse_literal(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_line line;
    if (!nvb_next_line(lines, &line)) return NVB_PARSED_NOTHING;
    const char *colon = memchr(line.start, ':', line.length);
    if (!colon) return add_bare_read(p, line, " -*", err);
    const size_t bases = (size_t)(colon - line.start);
    NVB_PARSE(finish_read(p, nvb_begin_read(p), (nvb_line){line.start, bases},
                          (nvb_line){colon + 1, line.length - bases - 1}, err));
    p->records++;
    return NVB_PARSED_SOME;
}

/* Splits a line into its first `max` fields. *count takes in all of them, and *filled those up to
 * the last that is not empty. */
static bool next_fields(nvb_lines *lines, nvb_line *fields, size_t max, size_t *count,
                        size_t *filled) {
    nvb_line line;
    if (!nvb_next_line(lines, &line)) return false;
    const char *at = line.start, *end = lines->at - (lines->at[-1] == '\n');
    for (*count = *filled = 0;;) {
        const char *tab = memchr(at, '\t', (size_t)(end - at));
        const nvb_line field = nvb_trim_end((nvb_line){at, (size_t)((tab ? tab : end) - at)});
        if (*count < max) fields[*count] = field;
        ++*count;
        if (field.length) *filled = *count;
        if (!tab) return true;
        at = tab + 1;
    }
}

static nvb_parsed refuse_fields(const nvb_line *first, const nvb_lines *lines, size_t count,
                                const char *wanted, nvb_error *err) {
    const nvb_line line = {first->start, (size_t)(lines->at - first->start) - 1};
    if (memchr(line.start, '\r', nvb_trim_end(line).length)) return nvb_refuse_lone_returns(err);
    return nvb_fail(err, NVB_PARSED_FAULT, "the line has %zu tab-separated field%s, not %s", count,
                    count == 1 ? "" : "s", wanted);
}

nvb_parsed nvb_parse_qseq(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    enum { MATE = 7, LETTERS, QUALITIES, PASSED };
    nvb_line fields[QSEQ_FIELDS];
    size_t count = 0, filled = 0;
    if (!next_fields(lines, fields, QSEQ_FIELDS, &count, &filled)) return NVB_PARSED_NOTHING;
    if (filled != QSEQ_FIELDS) return refuse_fields(fields, lines, filled, "11", err);
    const char passed = *fields[PASSED].start;
    if (fields[PASSED].length != 1 || (passed != '0' && passed != '1'))
        return nvb_fail(err, NVB_PARSED_FAULT, "the last field must be 0 or 1");
    nvb_fastq_record *read = nvb_begin_read(p);
    read->failed_qc = passed == '0';
    for (int i = 0; i <= MATE; i++) {
        NVB_PARSE(nvb_add_name(p, read, (nvb_line){i == MATE ? "/" : "_", i > 0}, err));
        NVB_PARSE(nvb_add_name(p, read, fields[i], err));
    }
    NVB_PARSE(finish_read(p, read, fields[LETTERS], fields[QUALITIES], err));
    p->records++;
    return NVB_PARSED_SOME;
}

/* The mapper numbers nameless reads by their position in a batch, which a mixed file's pairs and
 * single reads do not share; so they are numbered here. */
static nvb_parsed add_tabbed_read(nvb_parser *p, nvb_line name, const nvb_line *rest, bool is_mate,
                                  nvb_error *err) {
    const bool is_suffix = is_mate && name.length >= 2 && name.start[0] == '/' &&
                           name.start[1] >= '1' && name.start[1] <= '3';
    const size_t stem = is_suffix ? 2 : 0;
    nvb_fastq_record *read = nvb_begin_read(p);
    if (name.length == stem || (uint8_t)name.start[stem] <= ' ') {
        char number[24];
        const size_t digits = (size_t)snprintf(number, sizeof number, "%" PRIu64, p->number);
        NVB_PARSE(nvb_add_name(p, read, (nvb_line){number, digits}, err));
    }
    NVB_PARSE(nvb_add_name(p, read, name, err));
    return finish_read(p, read, rest[0], rest[1], err);
}

nvb_parsed nvb_parse_tabbed(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    enum { SINGLE_FIELDS = 3 };
    const bool names_both = p->format == NVB_TAB6;
    const size_t pair_fields = names_both ? 6 : 5;
    nvb_line fields[6];
    size_t count = 0, filled = 0;
    if (!next_fields(lines, fields, pair_fields, &count, &filled)) return NVB_PARSED_NOTHING;
    const bool is_pair = count >= pair_fields;
    if (count < SINGLE_FIELDS || filled > (is_pair ? pair_fields : SINGLE_FIELDS))
        return refuse_fields(fields, lines, filled, names_both ? "3 or 6" : "3 or 5", err);
    NVB_PARSE(add_tabbed_read(p, fields[0], &fields[1], is_pair, err));
    if (is_pair)
        NVB_PARSE(
            add_tabbed_read(p, fields[names_both ? 3 : 0], &fields[pair_fields - 2], true, err));
    p->records++;
    return NVB_PARSED_SOME;
}
