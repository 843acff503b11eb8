#include "nvbio/io/fastq_parse.h"

#include <string.h>

#include "nvbio/base/error.h"

/* Four bytes a base allow for the narrowest wrapping, with CRLF. */
enum { MOST_RECORD_BYTES = 2 * NVB_MOST_TITLE_BYTES + 8 * NVB_MOST_READ_BASES };

typedef struct {
    char *at, *end;
    bool is_whole;
} line_cursor;

typedef struct {
    char *start;
    size_t length; /* Without trailing blanks. */
} line;

static inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

static inline bool next_line(line_cursor *c, line *out) {
    if (c->at == c->end) return false;
    char *newline = memchr(c->at, '\n', (size_t)(c->end - c->at));
    if (!newline && !c->is_whole) return false;
    char *past = newline ? newline : c->end;
    while (past > c->at && is_blank(past[-1])) past--;
    *out = (line){c->at, (size_t)(past - c->at)};
    c->at = newline ? newline + 1 : c->end;
    return true;
}

static inline bool is_bad_letter(uint8_t c) { return (uint8_t)((c | 0x20) - 'a') > 25 && c != '.'; }
static inline bool is_bad_quality(uint8_t c) { return (uint8_t)(c - '!') > '~' - '!'; }

/* Looks at 16 bytes at a time with no early exit, so that the compiler can use vectors. */
static inline const char *find_bad(line l, bool (*is_bad)(uint8_t)) {
    enum { STEP = 16 };
    if (l.length >= STEP) {
        uint8_t bad[STEP];
        for (int i = 0; i < STEP; i++) bad[i] = is_bad((uint8_t)l.start[l.length - STEP + i]);
        for (size_t at = 0; at + STEP < l.length; at += STEP)
            for (int i = 0; i < STEP; i++) bad[i] |= is_bad((uint8_t)l.start[at + i]);
        static const uint8_t none[STEP];
        if (memcmp(bad, none, STEP) == 0) return NULL;
    }
    for (size_t at = 0; at < l.length; at++)
        if (is_bad((uint8_t)l.start[at])) return l.start + at;
    return NULL;
}

static nvb_parsed refuse_byte(char byte, const char *part, nvb_error *err) {
    if (byte >= ' ' && byte <= '~')
        return nvb_fail(err, NVB_PARSED_FAULT, "'%c' cannot be among the %s", byte, part);
    return nvb_fail(err, NVB_PARSED_FAULT, "byte 0x%02x cannot be among the %s", (uint8_t)byte,
                    part);
}

static nvb_parsed refuse_start(const char *start, nvb_error *err) {
    if (*start == '>') return nvb_fail(err, NVB_PARSED_FAULT, "this is FASTA, not FASTQ");
    if ((uint8_t)*start >= 0xfe)
        return nvb_fail(err, NVB_PARSED_FAULT, "this looks like UTF-16; save it as plain text");
    return nvb_fail(err, NVB_PARSED_FAULT, "a FASTQ record must start with '@'");
}

static nvb_parsed refuse_long_read(nvb_error *err) {
    return nvb_fail(err, NVB_PARSED_FAULT, "the read is longer than the limit of %d bases",
                    NVB_MOST_READ_BASES);
}

/* A field's lines: from the first that is not blank, with their total length. */
typedef struct {
    char *start;
    size_t length;
    bool is_wrapped;
} field;

static inline void add_line(field *f, line l) {
    if (f->length == 0) f->start = l.start;
    f->is_wrapped |= f->length > 0 && l.length > 0;
    f->length += l.length;
}

static void unwrap(field f, char *end) {
    line_cursor c = {f.start, end, true};
    line l;
    for (size_t done = 0; done < f.length && next_line(&c, &l); done += l.length)
        memmove(f.start + done, l.start, l.length);
}

static inline nvb_parsed parse_letters(line_cursor *c, field *letters, nvb_error *err) {
    for (line l; next_line(c, &l);) {
        if (l.length > 0 && *l.start == '+') return NVB_PARSED_RECORD;
        const char *bad = find_bad(l, is_bad_letter);
        if (bad == l.start && *bad == '@')
            return nvb_fail(err, NVB_PARSED_FAULT, "the record lacks its '+' line");
        if (bad) return refuse_byte(*bad, "bases", err);
        add_line(letters, l);
        if (letters->length > NVB_MOST_READ_BASES) return refuse_long_read(err);
    }
    return c->end - c->at > MOST_RECORD_BYTES / 2 ? refuse_long_read(err) : NVB_PARSED_NOTHING;
}

/* An empty read may lack its line of qualities, so that line is looked at but not taken. */
static nvb_parsed expect_no_qualities(line_cursor c, nvb_error *err) {
    line l;
    if (!next_line(&c, &l)) return c.is_whole ? NVB_PARSED_RECORD : NVB_PARSED_NOTHING;
    if (l.length == 0 || *l.start == '@' || find_bad(l, is_bad_quality)) return NVB_PARSED_RECORD;
    return nvb_fail(err, NVB_PARSED_FAULT, "the read has 0 bases but %zu qualities", l.length);
}

static inline nvb_parsed parse_qualities(line_cursor *c, size_t bases, field *qualities,
                                         nvb_error *err) {
    if (bases == 0) return expect_no_qualities(*c, err);
    size_t before_title = SIZE_MAX; /* A later line that starts with '@' may be the next record. */
    while (qualities->length < bases) {
        line l;
        if (!next_line(c, &l)) {
            if (!c->is_whole || before_title == SIZE_MAX) return NVB_PARSED_NOTHING;
            break;
        }
        if (l.start > qualities->start && l.length > 0 && *l.start == '@' && qualities->start)
            before_title = NVB_MIN(before_title, qualities->length);
        const char *bad = find_bad(l, is_bad_quality);
        if (bad && before_title != SIZE_MAX) break;
        if (bad) return refuse_byte(*bad, "qualities", err);
        add_line(qualities, l);
    }
    if (qualities->length == bases) return NVB_PARSED_RECORD;
    return nvb_fail(err, NVB_PARSED_FAULT, "the read has %zu bases but %zu qualities", bases,
                    NVB_MIN(before_title, qualities->length));
}

static inline nvb_parsed parse_record(line_cursor *c, const char *text, nvb_fastq_record *record,
                                      nvb_error *err) {
    line title = {c->at, (size_t)(c->end - c->at)};
    const bool has_title = next_line(c, &title);
    if (title.length > NVB_MOST_TITLE_BYTES || (has_title && c->at == c->end && c->is_whole)) {
        if (memchr(title.start, '\r', title.length))
            return nvb_fail(err, NVB_PARSED_FAULT, "lines end in CR alone; convert them to LF");
        if (title.length > NVB_MOST_TITLE_BYTES)
            return nvb_fail(err, NVB_PARSED_FAULT, "the title is longer than the limit of %d bytes",
                            NVB_MOST_TITLE_BYTES);
    }
    if (!has_title) return NVB_PARSED_NOTHING;

    field letters = {c->at, 0, false}, qualities = {NULL, 0, false};
    nvb_parsed parsed = parse_letters(c, &letters, err);
    if (parsed == NVB_PARSED_RECORD) parsed = parse_qualities(c, letters.length, &qualities, err);
    if (parsed != NVB_PARSED_RECORD) return parsed;
    if (letters.is_wrapped) unwrap(letters, c->end);
    if (qualities.is_wrapped) unwrap(qualities, c->end);
    *record = (nvb_fastq_record){(uint32_t)(title.start + 1 - text),
                                 (uint32_t)title.length - 1,
                                 (uint32_t)(letters.start - text),
                                 (uint32_t)((qualities.start ? qualities.start : c->at) - text),
                                 (uint32_t)letters.length,
                                 false};
    return NVB_PARSED_RECORD;
}

nvb_parsed nvb_fastq_parse(char *text, size_t size, bool is_whole, size_t *at,
                           nvb_fastq_record *record, nvb_error *err) {
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    while (*at < size && text[*at] != '@') {
        const size_t held = NVB_MIN(size - *at, sizeof byte_order_mark);
        if (is_blank(text[*at]) || text[*at] == '\n')
            ++*at;
        else if (memcmp(text + *at, byte_order_mark, held) != 0 || (held < 3 && is_whole))
            return refuse_start(text + *at, err);
        else if (held < sizeof byte_order_mark)
            return NVB_PARSED_NOTHING;
        else
            *at += held;
    }
    if (*at == size) return NVB_PARSED_NOTHING;

    line_cursor c = {text + *at, text + size, is_whole};
    const nvb_parsed parsed = parse_record(&c, text, record, err);
    if (parsed == NVB_PARSED_RECORD) *at = (size_t)(c.at - text);
    if (parsed != NVB_PARSED_NOTHING) return parsed;
    if (is_whole) return nvb_fail(err, NVB_PARSED_FAULT, "the file ends inside the record");
    if (size - *at > MOST_RECORD_BYTES)
        return nvb_fail(err, NVB_PARSED_FAULT, "the record is longer than the limit of %d bytes",
                        MOST_RECORD_BYTES);
    return parsed;
}
