/* Reads from FASTA: a record each, or windows over records of any length. */
#include <inttypes.h>
#include <stdio.h>

#include "nvbio/base/error.h"
#include "nvbio/reads/read_parser.h"

/* Spacing, numbering, the gaps of an alignment and a closing star. */
static const char DROPPED[] = " \t0123456789-*";

static bool starts_comment(char c) { return c == ';' || c == '#'; }

/* Gives a full name without its '>', or for a comment, a line that starts at NULL. */
static nvb_parsed take_name(nvb_lines *lines, nvb_line *full_name, nvb_error *err) {
    if (*lines->at == '@') return nvb_fail(err, NVB_PARSED_FAULT, "this is FASTQ, not FASTA");
    if (*lines->at != '>' && !starts_comment(*lines->at))
        return nvb_fail(err, NVB_PARSED_FAULT, "a FASTA record must start with '>'");
    nvb_line line;
    if (!nvb_next_line(lines, &line)) return NVB_PARSED_NOTHING;
    if (memchr(line.start, '\r', line.length)) return nvb_refuse_lone_returns(err);
    *full_name = (nvb_line){*line.start == '>' ? line.start + 1 : NULL, line.length - 1};
    return NVB_PARSED_SOME;
}

nvb_parsed nvb_parse_fasta(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_line line = {0};
    NVB_PARSE(take_name(lines, &line, err));
    if (!line.start) return NVB_PARSED_SOME;
    nvb_fastq_record *read = nvb_begin_read(p);
    NVB_PARSE(nvb_add_name(p, read, line, err));
    /* 0xef begins the byte-order mark of a file that was appended. */
    while (lines->at < lines->end && *lines->at != '>' && *lines->at != '\xef') {
        if (!nvb_next_line(lines, &line)) return NVB_PARSED_NOTHING;
        if (!starts_comment(*line.start)) NVB_PARSE(nvb_add_sequence(p, read, line, DROPPED, err));
    }
    if (lines->at == lines->end && !lines->is_whole) return NVB_PARSED_NOTHING;
    /* Bowtie 2 skips a record with no bases. For a mate, that would shift all later pairs. */
    if (read->length > 0 || p->reads_mates || p->options.keeps_empty)
        nvb_end_bare_read(p, read);
    else
        p->omitted[NVB_NO_BASES]++;
    p->records++;
    return NVB_PARSED_SOME;
}

/* A sequence counts as too short until it has given a window. */
static nvb_parsed begin_sequence(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_kmer_window *w = &p->window;
    nvb_line full_name = {0};
    NVB_PARSE(take_name(lines, &full_name, err));
    if (!full_name.start) return NVB_PARSED_SOME;
    p->records += w->has_begun;
    if (full_name.length > NVB_MAX_NAME_BYTES) return nvb_refuse_long_name(err);
    w->name_length = 0;
    for (; w->name_length < full_name.length && !nvb_is_blank(full_name.start[w->name_length]);
         w->name_length++)
        w->name[w->name_length] = full_name.start[w->name_length];
    w->has_begun = true;
    w->bases = w->next_offset = 0;
    p->omitted[NVB_SHORTER_THAN_WINDOW]++;
    return NVB_PARSED_SOME;
}

static nvb_parsed add_window(nvb_parser *p, nvb_error *err) {
    nvb_kmer_window *w = &p->window;
    char suffix[24];
    const size_t digits = (size_t)snprintf(suffix, sizeof suffix, "_%" PRIu64, w->next_offset);
    const size_t length = p->options.kmer_length, start = w->next_offset % sizeof w->sequence;
    const size_t unbroken = NVB_MIN(length, sizeof w->sequence - start);
    nvb_fastq_record *read = nvb_begin_read(p);
    NVB_PARSE(nvb_add_name(p, read, (nvb_line){w->name, w->name_length}, err));
    NVB_PARSE(nvb_add_name(p, read, (nvb_line){suffix, digits}, err));
    NVB_PARSE(nvb_add_sequence(p, read, (nvb_line){w->sequence + start, unbroken}, "", err));
    NVB_PARSE(nvb_add_sequence(p, read, (nvb_line){w->sequence, length - unbroken}, "", err));
    nvb_end_bare_read(p, read);
    p->omitted[NVB_SHORTER_THAN_WINDOW] -= w->next_offset == 0;
    w->next_offset += p->options.kmer_step;
    return NVB_PARSED_SOME;
}

/* As in a reference, '-' takes a position and '.' does not. */
nvb_parsed nvb_parse_kmers(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    nvb_kmer_window *w = &p->window;
    if (!p->is_inside_line && (!w->has_begun || *lines->at == '>' || starts_comment(*lines->at)))
        return begin_sequence(p, lines, err);
    for (p->is_inside_line = true; p->is_inside_line && lines->at < lines->end;) {
        const char c = *lines->at++;
        if (nvb_is_read_letter((uint8_t)c) || c == '-') {
            w->sequence[w->bases++ % sizeof w->sequence] = (char)(c == '-' ? 'N' : c);
            if (w->bases == w->next_offset + p->options.kmer_length) return add_window(p, err);
        } else if (c == '\n') {
            p->is_inside_line = false;
        } else if (c != '\r' && c != '.' && !memchr(DROPPED, c, sizeof DROPPED - 1)) {
            return nvb_refuse_byte(c, "bases", err);
        }
    }
    return NVB_PARSED_SOME;
}
