#include "nvbio/reads/read_parser.h"

#include <math.h>

#include "nvbio/base/error.h"

/* 0 if the scale has no such value. */
static char to_phred33(nvb_quality_scale scale, int value) {
    if (scale == NVB_SOLEXA) value = (int)lround(10 * log10(1 + pow(10, value / 10.0)));
    return (char)(value < 0 ? 0 : '!' + NVB_MIN(value, NVB_MAX_PHRED));
}

void nvb_parser_init(nvb_parser *p, nvb_read_format format, const nvb_read_options *options,
                     bool reads_mates) {
    p->format = format;
    p->options = *options;
    if (!options->max_bases) p->options.max_bases = NVB_MAX_READ_BASES;
    p->reads_mates = reads_mates;
    const int offset = options->quality_scale == NVB_PHRED33 ? 33 : 64;
    for (int c = '!'; c <= '~'; c++) p->phred33[c] = to_phred33(options->quality_scale, c - offset);
}

nvb_parsed nvb_refuse_byte(char byte, const char *part, nvb_error *err) {
    if (byte == '\r') return nvb_refuse_lone_returns(err);
    if (byte >= ' ' && byte <= '~')
        return nvb_fail(err, NVB_PARSED_FAULT, "'%c' cannot be among the %s", byte, part);
    return nvb_fail(err, NVB_PARSED_FAULT, "byte 0x%02x cannot be among the %s", (uint8_t)byte,
                    part);
}

nvb_parsed nvb_refuse_long_read(const nvb_parser *p, nvb_error *err) {
    const uint32_t max = p->options.max_bases;
    const bool is_raw = max == NVB_MAX_UNTRIMMED_BASES;
    return nvb_fail(err, NVB_PARSED_FAULT, "the read is longer than the limit of %u bases%s",
                    is_raw ? max : NVB_MAX_READ_BASES,
                    is_raw ? " before trimming" : ", and trimming does not bring it under that");
}

nvb_parsed nvb_refuse_long_name(nvb_error *err) {
    return nvb_fail(err, NVB_PARSED_FAULT, "the name line is longer than the limit of %d bytes",
                    NVB_MAX_NAME_BYTES);
}

nvb_parsed nvb_refuse_lone_returns(nvb_error *err) {
    return nvb_fail(err, NVB_PARSED_FAULT, "lines end in CR alone; convert them to LF");
}

static inline bool is_odd_letter(uint8_t c) { return !nvb_is_read_letter(c); }
static inline bool is_odd_quality(uint8_t c) { return (uint8_t)(c - '!') > NVB_MAX_PHRED; }

/* Looks at 16 bytes at a time with no early exit, so that the compiler can use vectors. */
static inline bool has_odd_byte(nvb_line line, bool (*is_odd)(uint8_t)) {
    enum { STEP = 16 };
    uint8_t odd[STEP] = {0};
    if (line.length < STEP) {
        for (size_t at = 0; at < line.length; at++) odd[0] |= is_odd((uint8_t)line.start[at]);
        return odd[0];
    }
    for (int i = 0; i < STEP; i++) odd[i] = is_odd((uint8_t)line.start[line.length - STEP + i]);
    for (size_t at = 0; at + STEP < line.length; at += STEP)
        for (int i = 0; i < STEP; i++) odd[i] |= is_odd((uint8_t)line.start[at + i]);
    static const uint8_t none[STEP];
    return memcmp(odd, none, STEP) != 0;
}

nvb_fastq_record *nvb_begin_read(nvb_parser *p) {
    nvb_fastq_record *read = &p->reads[p->read_count];
    *read = (nvb_fastq_record){.full_name = p->size, .sequence = p->size};
    return read;
}

nvb_parsed nvb_add_name(nvb_parser *p, nvb_fastq_record *read, nvb_line piece, nvb_error *err) {
    if (read->full_name_length + piece.length > NVB_MAX_NAME_BYTES)
        return nvb_refuse_long_name(err);
    memcpy(p->text + read->sequence, piece.start, piece.length);
    read->full_name_length += (uint32_t)piece.length;
    read->sequence += (uint32_t)piece.length;
    return NVB_PARSED_SOME;
}

/* A primer's base, and then a digit from 0 to 3 or a dot for each colour. */
static bool is_colour_space(nvb_line line) {
    enum { MIN_COLOURS = 8 }; /* Fewer could be a FASTA line's number. */
    size_t digits = 0;
    for (size_t at = line.length && nvb_is_read_letter((uint8_t)*line.start); at < line.length;
         at++) {
        if (line.start[at] != '.' && (line.start[at] < '0' || line.start[at] > '3')) return false;
        digits += line.start[at] != '.';
    }
    return digits > 0 && line.length > MIN_COLOURS;
}

nvb_parsed nvb_add_sequence(nvb_parser *p, nvb_fastq_record *read, nvb_line piece,
                            const char *dropped, nvb_error *err) {
    char *sequence = p->text + read->sequence;
    if (read->length + piece.length <= p->options.max_bases &&
        !has_odd_byte(piece, is_odd_letter)) {
        memcpy(sequence + read->length, piece.start, piece.length);
        read->length += (uint32_t)piece.length;
        return NVB_PARSED_SOME;
    }
    if (is_colour_space(piece))
        return nvb_fail(err, NVB_PARSED_FAULT,
                        "this is a colour-space (SOLiD) read; only bases can be aligned");
    for (const char *c = piece.start; c < piece.start + piece.length; c++) {
        if (!nvb_is_read_letter((uint8_t)*c)) {
            if (*c && strchr(dropped, *c)) continue;
            if (*c != '.') return nvb_refuse_byte(*c, "bases", err);
        }
        if (read->length == p->options.max_bases) return nvb_refuse_long_read(p, err);
        sequence[read->length++] = *c;
    }
    return NVB_PARSED_SOME;
}

static nvb_parsed add_numbers(const nvb_parser *p, char *qualities, size_t room, nvb_line piece,
                              size_t *count, nvb_error *err) {
    for (const char *c = piece.start, *end = c + piece.length; c < end;) {
        if (*c == ' ') {
            c++;
            continue;
        }
        const bool is_negative = *c == '-' && c + 1 < end && c[1] != ' ';
        int size = 0;
        for (c += is_negative; c < end && *c != ' '; c++) {
            if (*c < '0' || *c > '9') return nvb_refuse_byte(*c, "integer qualities", err);
            if ((size = 10 * size + *c - '0') > UINT8_MAX)
                return nvb_fail(err, NVB_PARSED_FAULT, "a quality is beyond %d", UINT8_MAX);
        }
        const char quality = to_phred33(p->options.quality_scale, is_negative ? -size : size);
        if (!quality) return nvb_fail(err, NVB_PARSED_FAULT, "a Phred quality cannot be -%d", size);
        if (*count < room) qualities[*count] = quality;
        ++*count;
    }
    return NVB_PARSED_SOME;
}

nvb_parsed nvb_add_qualities(nvb_parser *p, const nvb_fastq_record *read, nvb_line piece,
                             size_t *count, nvb_error *err) {
    char *qualities = p->text + read->sequence + read->length;
    if (p->options.has_integer_qualities)
        return add_numbers(p, qualities, read->length, piece, count, err);
    size_t at = *count;
    if (p->options.quality_scale == NVB_PHRED33 && at + piece.length <= read->length &&
        !has_odd_byte(piece, is_odd_quality)) {
        memcpy(qualities + at, piece.start, piece.length);
        *count += piece.length;
        return NVB_PARSED_SOME;
    }
    const size_t room = read->length;
    for (const char *c = piece.start; c < piece.start + piece.length; c++, at++) {
        const char quality = p->phred33[(uint8_t)*c];
        if (!quality)
            return nvb_refuse_byte(
                *c, is_odd_quality((uint8_t)*c) ? "qualities" : "qualities of Phred+64", err);
        if (at < room) qualities[at] = quality;
    }
    *count = at;
    return NVB_PARSED_SOME;
}

nvb_parsed nvb_end_read(nvb_parser *p, nvb_fastq_record *read, size_t qualities, nvb_error *err) {
    if (qualities != read->length)
        return nvb_fail(err, NVB_PARSED_FAULT, "the read has %u bases but %zu qualities",
                        read->length, qualities);
    read->qualities = read->sequence + read->length;
    p->size = read->qualities + read->length;
    p->read_count++;
    return NVB_PARSED_SOME;
}

void nvb_end_bare_read(nvb_parser *p, nvb_fastq_record *read) {
    p->size = read->sequence + read->length;
    if (read->length > p->best_qualities.length) {
        p->best_qualities = (nvb_extent){p->size, read->length};
        memset(p->text + p->size, 'I', read->length);
        p->size += read->length;
    }
    read->qualities = p->best_qualities.start;
    p->read_count++;
}

static nvb_parsed parse_line(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    static nvb_parse_fn *const formats[] = {
        [NVB_FASTQ] = nvb_parse_fastq,     [NVB_FASTA] = nvb_parse_fasta,
        [NVB_RAW] = nvb_parse_raw,         [NVB_QSEQ] = nvb_parse_qseq,
        [NVB_LITERAL] = nvb_parse_literal, [NVB_KMERS] = nvb_parse_kmers,
        [NVB_TAB5] = nvb_parse_tabbed,     [NVB_TAB6] = nvb_parse_tabbed};
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    if (p->is_inside_line) return formats[p->format](p, lines, err);

    const char *c = lines->at;
    const size_t held = NVB_MIN((size_t)(lines->end - c), sizeof byte_order_mark);
    if ((uint8_t)*c >= 0xfe)
        return nvb_fail(err, NVB_PARSED_FAULT, "this looks like UTF-16; save it as plain text");
    if (*c == *byte_order_mark && memcmp(c, byte_order_mark, held) == 0) {
        lines->at += held;
        return held == sizeof byte_order_mark ? NVB_PARSED_SOME : NVB_PARSED_NOTHING;
    }
    while (c < lines->end && nvb_is_blank(*c)) c++;
    if (c < lines->end && *c != '\n') return formats[p->format](p, lines, err);
    lines->at = c + (c < lines->end);
    return c < lines->end || lines->is_whole ? NVB_PARSED_SOME : NVB_PARSED_NOTHING;
}

nvb_parsed nvb_parse(nvb_parser *p, nvb_lines *lines, nvb_error *err) {
    if (lines->at == lines->end) return NVB_PARSED_NOTHING;
    /* Parsers see no more than a record may be, so that how much has been read cannot matter. Four
     * bytes a base allow for the narrowest wrapping, with CRLF. */
    const uint32_t max_bytes = 2 * NVB_MAX_NAME_BYTES + 8 * p->options.max_bases;
    nvb_lines view = *lines;
    const bool is_cut = view.end - view.at > max_bytes;
    if (is_cut) view = (nvb_lines){view.at, view.at + max_bytes, false};
    const nvb_parsed parsed = parse_line(p, &view, err);
    if (parsed == NVB_PARSED_SOME) lines->at = view.at;
    if (parsed != NVB_PARSED_NOTHING || (!is_cut && !view.is_whole)) return parsed;

    if (!is_cut) return nvb_fail(err, NVB_PARSED_FAULT, "the file ends inside the record");
    if (!memchr(lines->at, '\n', max_bytes) && memchr(lines->at, '\r', max_bytes))
        return nvb_refuse_lone_returns(err);
    return nvb_fail(err, NVB_PARSED_FAULT,
                    "the record is longer than the limit of %u bytes; a read may have %u bases",
                    max_bytes, p->options.max_bases);
}
