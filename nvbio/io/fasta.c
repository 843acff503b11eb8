#include "nvbio/io/fasta.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/io/input.h"

enum { CHUNK_BYTES = 256 << 10, LETTERS_AT_ONCE = 8, NAME_SLOTS_PER_CONTIG = 2 };

typedef struct {
    char *bytes;
    size_t size, capacity;
} growing;

typedef enum { AT_LINE_START, IN_SEQUENCE, IN_HEADER, IN_COMMENT } place;

typedef struct {
    nvb_fasta_options options;
    nvb_fasta result;
    growing words, stretches, names;
    bool only_measuring, out_of_memory;
    uint64_t partial_word;

    const char *source;
    uint64_t line;
    place place;
    bool after_return;

    bool in_contig, contig_is_blank;
    size_t name_start;
    nvb_stretch stretch;    /* The one being read; its `bases` are filled in when it ends. */
    uint64_t stretch_start; /* Where in the text it begins. */
} parser;

uint64_t nvb_fasta_memory(const nvb_fasta *fasta) {
    return sizeof(uint64_t) * nvb_dna_words(fasta->text.length) + fasta->name_bytes +
           sizeof(nvb_stretch) * fasta->stretch_count +
           sizeof(char *) * NAME_SLOTS_PER_CONTIG * fasta->contigs + CHUNK_BYTES;
}

static void discard(growing *array) {
    free(array->bytes);
    *array = (growing){.size = array->size};
}

static void stop_keeping(parser *p) {
    p->only_measuring = true;
    discard(&p->words);
    discard(&p->stretches);
    discard(&p->names);
}

static void keep_within_limit(parser *p) {
    p->result.name_bytes = p->names.size;
    if (p->options.memory && nvb_fasta_memory(&p->result) > p->options.memory) stop_keeping(p);
}

static void grow(parser *p, growing *array, size_t needed) {
    const size_t capacity = needed + needed / 2;
    char *bytes = realloc(array->bytes, capacity);
    if (bytes) {
        *array = (growing){bytes, array->size, capacity};
    } else {
        p->out_of_memory = true;
        stop_keeping(p);
    }
}

static inline void append(parser *p, growing *array, const void *bytes, size_t size) {
    if (!p->only_measuring && array->size + size > array->capacity)
        grow(p, array, array->size + size);
    if (array->bytes) memcpy(array->bytes + array->size, bytes, size);
    array->size += size;
}

static inline void add_bases(parser *p, uint64_t packed, uint32_t count) {
    const uint32_t used = p->result.text.length % NVB_BASES_PER_WORD;
    p->partial_word |= packed << (2 * used);
    p->result.text.length += count;
    if (used + count < NVB_BASES_PER_WORD) return;
    append(p, &p->words, &p->partial_word, sizeof p->partial_word);
    p->partial_word = packed >> 1 >> (63 - 2 * used);
}

static bool stretch_has_bases(const parser *p) { return p->result.text.length > p->stretch_start; }

static void end_stretch(parser *p) {
    p->stretch.bases = p->result.text.length - p->stretch_start;
    append(p, &p->stretches, &p->stretch, sizeof p->stretch);
    p->result.stretch_count++;
    p->result.runs += p->stretch.bases > 0;
    p->stretch = (nvb_stretch){0};
    p->stretch_start = p->result.text.length;
}

static void add_n(parser *p) {
    if (p->options.n_to_a && stretch_has_bases(p)) {
        add_bases(p, NVB_A, 1);
        return;
    }
    if (stretch_has_bases(p)) end_stretch(p);
    p->stretch.gap++;
}

static void end_contig(parser *p) {
    if (!p->in_contig) return;
    if (p->names.size == p->name_start) {
        char number[24];
        append(p, &p->names, number,
               (size_t)snprintf(number, sizeof number, "%" PRIu64, p->result.contigs));
    }
    append(p, &p->names, "\n", 1);
    end_stretch(p);
    p->result.contigs++;
    p->in_contig = false;
}

/* As in bowtie2-build, a header with only empty lines before the next one is dropped. */
static void start_contig(parser *p) {
    if (p->in_contig && p->contig_is_blank)
        p->names.size = p->name_start;
    else
        end_contig(p);
    p->in_contig = p->contig_is_blank = p->stretch.starts_contig = true;
    p->name_start = p->names.size;
}

/* Adds the bases that `at` begins with, eight letters at a time, and returns where they stop. */
static const char *add_plain_bases(parser *p, const char *at, const char *end) {
    const uint64_t each = UINT64_C(0x0101010101010101);
    while (end - at >= LETTERS_AT_ONCE) {
        uint64_t letters = 0;
        memcpy(&letters, at, sizeof letters);
        /* Bits 1 and 2 tell A, C, G and T apart, and so predict the rest of each letter. */
        const uint64_t is_t = letters >> 2 & ~(letters >> 1) & each;
        const uint64_t predicted = (('A' * each) | (letters & 6 * each)) ^ (is_t * 0x11);
        const uint64_t others = (letters & ~(0x20 * each)) ^ predicted;
        uint64_t bases = (letters >> 1 & 3 * each) ^ (letters >> 2 & each);
        bases = (bases | bases >> 6) & UINT64_C(0x000f000f000f000f);
        bases = (bases | bases >> 12) & UINT64_C(0x000000ff000000ff);
        bases = (bases | bases >> 24) & 0xffff;
        if (others) {
            const uint32_t count = nvb_lowest_bit(others) / 8;
            add_bases(p, bases & nvb_low_mask(2 * count), count);
            return at + count;
        }
        add_bases(p, bases, LETTERS_AT_ONCE);
        at += LETTERS_AT_ONCE;
    }
    return at;
}

static nvb_status refuse(const parser *p, const char *cause, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: line %" PRIu64 ": %s", p->source, p->line, cause);
}

static void skip_stray(parser *p, unsigned char stray) {
    if (p->result.strays++ > 0) return;
    nvb_explain(&p->result.first_stray,
                stray < 0x7f ? "%s: line %" PRIu64 ": '%c'" : "%s: line %" PRIu64 ": byte 0x%02x",
                p->source, p->line, stray);
}

static nvb_status add_character(parser *p, char character, nvb_error *err) {
    const unsigned char code = (unsigned char)character;
    const bool blank = code == ' ' || (code >= '\t' && code <= '\r');
    if (code < ' ' && !blank) return refuse(p, "this is binary data, not FASTA text", err);
    if (!p->in_contig && !blank) return refuse(p, "FASTA must begin with a '>' header", err);
    p->contig_is_blank = false;
    const int upper = code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code;
    const uint32_t base = upper == 'U' ? NVB_T : nvb_base_of(character);
    if (base != NVB_N)
        add_bases(p, base, 1);
    else if (upper == 'N' || strchr("BDHKMRSVWXY-", upper))
        add_n(p);
    else if (!blank)
        skip_stray(p, code);
    return NVB_OK;
}

static nvb_status parse_character(parser *p, char character, nvb_error *err) {
    const bool ends_crlf = p->after_return && character == '\n';
    p->after_return = character == '\r';
    if (character == '\n' || character == '\r') {
        p->line += !ends_crlf;
        p->place = AT_LINE_START;
    } else if (p->place == IN_HEADER) {
        if (character == '\0') return refuse(p, "this is binary data, not FASTA text", err);
        append(p, &p->names, &character, 1);
    } else if (p->place == IN_COMMENT) {
        return NVB_OK;
    } else if (character == '>') { /* Also inside a line, where `cat` joined two files. */
        start_contig(p);
        p->place = IN_HEADER;
    } else if (p->place == AT_LINE_START && (character == ';' || character == '#')) {
        p->place = IN_COMMENT;
    } else {
        p->place = IN_SEQUENCE;
        return add_character(p, character, err);
    }
    return NVB_OK;
}

static nvb_status parse(parser *p, const char *at, size_t size, nvb_error *err) {
    p->result.source_bytes += size;
    for (const char *end = at + size; at < end;) {
        NVB_TRY(parse_character(p, *at++, err));
        if (p->place == IN_SEQUENCE && p->in_contig) at = add_plain_bases(p, at, end);
    }
    keep_within_limit(p);
    return p->out_of_memory ? nvb_out_of_memory(err) : NVB_OK;
}

static nvb_status parse_input(parser *p, nvb_input *input, char *chunk, nvb_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    for (bool first = true;; first = false) {
        size_t size = 0, skip = 0;
        nvb_error cause;
        const nvb_status status = nvb_input_read(input, chunk, CHUNK_BYTES, &size, &cause);
        if (status != NVB_OK)
            return nvb_fail(err, status, "%s: line %" PRIu64 ": %s", p->source, p->line,
                            cause.message);
        if (size == 0) return NVB_OK;
        if (first && size >= 3 && memcmp(chunk, byte_order_mark, 3) == 0) skip = 3;
        NVB_TRY(parse(p, chunk + skip, size - skip, err));
        nvb_report(p->options.progress, "reading the reference", p->result.text.length, 0);
    }
}

static nvb_status parse_file(parser *p, const char *path, nvb_error *err) {
    nvb_input *input = NULL;
    char *chunk = malloc(CHUNK_BYTES);
    p->source = path;
    p->place = AT_LINE_START;
    nvb_status status = chunk ? nvb_input_open(path, &input, err) : nvb_out_of_memory(err);
    if (status == NVB_OK) status = parse_input(p, input, chunk, err);
    if (status == NVB_OK && !p->in_contig)
        status = nvb_fail(err, NVB_ERR_FORMAT, "%s: the file holds no sequence", path);
    nvb_input_close(input);
    free(chunk);
    return status;
}

static nvb_status parse_literal(parser *p, const char *sequence, nvb_error *err) {
    p->source = "the sequence given";
    p->place = IN_SEQUENCE;
    start_contig(p);
    return parse(p, sequence, strlen(sequence), err);
}

/* A contig's name in SAM is its header up to the first blank. */
static size_t name_length(const char *header) { return strcspn(header, " \t\n\v\f"); }

static const char *find_repeated_name(const nvb_fasta *fasta, const char **slots, uint64_t count) {
    for (const char *name = fasta->names; *name; name = strchr(name, '\n') + 1) {
        const size_t length = name_length(name);
        uint64_t hash = 0;
        for (size_t i = 0; i < length; i++) hash = nvb_mix(hash + (unsigned char)name[i]);
        uint64_t slot = hash % count;
        for (; slots[slot]; slot = (slot + 1) % count)
            if (name_length(slots[slot]) == length && memcmp(slots[slot], name, length) == 0)
                return name;
        slots[slot] = name;
    }
    return NULL;
}

static nvb_status check_names(const nvb_fasta *fasta, const char *source, nvb_error *err) {
    const uint64_t count = NAME_SLOTS_PER_CONTIG * fasta->contigs;
    const char **slots = calloc(count, sizeof *slots);
    if (!slots) return nvb_out_of_memory(err);
    const char *name = find_repeated_name(fasta, slots, count);
    free(slots);
    if (!name) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT,
                    "%s: two contigs are named '%.*s' (a name ends at the first blank)", source,
                    (int)NVB_MIN(name_length(name), 200), name);
}

static nvb_status finish(parser *p, const char *source, nvb_error *err) {
    if (p->result.text.length == 0)
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: there is no A, C, G or T to index", source);
    while (p->words.size < sizeof(uint64_t) * nvb_dna_words(p->result.text.length)) {
        append(p, &p->words, &p->partial_word, sizeof p->partial_word);
        p->partial_word = 0;
    }
    append(p, &p->names, "", 1);
    keep_within_limit(p);
    if (p->out_of_memory) return nvb_out_of_memory(err);
    p->result.text.words = (const uint64_t *)p->words.bytes;
    p->result.stretches = (const nvb_stretch *)p->stretches.bytes;
    p->result.names = p->names.bytes;
    return p->only_measuring ? NVB_OK : check_names(&p->result, source, err);
}

nvb_status nvb_fasta_read(const char *const *sources, size_t count,
                          const nvb_fasta_options *options, nvb_fasta *out, nvb_error *err) {
    parser p = {.options = options ? *options : (nvb_fasta_options){0}};
    nvb_status status = NVB_OK;
    for (size_t i = 0; i < count && status == NVB_OK; i++) {
        p.line = 1;
        p.after_return = false;
        status = p.options.literal ? parse_literal(&p, sources[i], err)
                                   : parse_file(&p, sources[i], err);
        end_contig(&p);
    }
    if (status == NVB_OK) status = finish(&p, count == 1 ? p.source : "the reference", err);
    if (status != NVB_OK) stop_keeping(&p);
    *out = status == NVB_OK ? p.result : (nvb_fasta){0};
    return status;
}

void nvb_fasta_free(nvb_fasta *fasta) {
    free((void *)fasta->text.words);
    free((void *)fasta->stretches);
    free((void *)fasta->names);
    *fasta = (nvb_fasta){0};
}
