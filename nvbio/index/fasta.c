#include "nvbio/index/fasta.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/input.h"
#include "nvbio/index/fasta_lines.h"

enum { CHUNK_BYTES = 256 << 10, MAX_THREADS = 8, NAME_SLOTS_PER_CONTIG = 2 };

typedef struct {
    char *bytes;
    size_t size, capacity;
} growing;

typedef enum { AT_LINE_START, IN_SEQUENCE, IN_HEADER, IN_COMMENT } state;

typedef struct {
    nvb_fasta_options options;
    nvb_fasta result;
    growing words, stretches, names;
    bool only_measuring, out_of_memory;
    uint64_t partial_word;

    const char *source;
    uint64_t line;
    state state;
    bool after_return;

    bool in_contig, contig_is_blank;
    size_t name_start;
    nvb_stretch stretch;    /* The one being read; its `bases` are filled in when it ends. */
    uint64_t stretch_start; /* Where in the text it begins. */
} parser;

void nvb_fasta_warning(const nvb_fasta *fasta, nvb_error *warning) {
    const char *cut = fasta->cut_file.message;
    *warning = fasta->cut_file;
    if (fasta->strays)
        nvb_explain(warning,
                    "%s%sskipped characters that are not nucleotide codes: %" PRIu64
                    ", the first at %s",
                    cut, *cut ? "; " : "", fasta->strays, fasta->first_stray.message);
}

uint64_t nvb_fasta_memory(const nvb_fasta *fasta) {
    return sizeof(uint64_t) * nvb_dna_words(fasta->text.length) + fasta->name_bytes +
           sizeof(nvb_stretch) * fasta->stretch_count +
           sizeof(char *) * NAME_SLOTS_PER_CONTIG * fasta->contigs;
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

static bool takes_lines(const parser *p) {
    return p->in_contig && !p->after_return &&
           (p->state == AT_LINE_START || p->state == IN_SEQUENCE);
}

static void add_lines(parser *p, const char *text, nvb_packed_lines lines, const uint64_t *words) {
    if (lines.bytes == 0) return;
    for (uint64_t left = lines.bases, count = 0; left > 0; left -= count) {
        count = NVB_MIN(left, NVB_BASES_PER_WORD);
        add_bases(p, *words++, (uint32_t)count);
    }
    p->contig_is_blank &= lines.bases == 0;
    p->line += lines.line_ends;
    p->state = text[lines.bytes - 1] == '\n' ? AT_LINE_START : IN_SEQUENCE;
}

static nvb_status fail_here(const parser *p, nvb_status status, const char *cause, nvb_error *err) {
    return nvb_fail(err, status, "%s: line %" PRIu64 ": %s", p->source, p->line, cause);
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
    if (code < ' ' && !blank)
        return fail_here(p, NVB_ERR_FORMAT, "this is binary data, not FASTA text", err);
    if (!p->in_contig && !blank)
        return fail_here(p, NVB_ERR_FORMAT, "FASTA must begin with a '>' header", err);
    p->contig_is_blank = false;
    const int upper = code >= 'a' && code <= 'z' ? code - 'a' + 'A' : code;
    const uint32_t base = nvb_base_of(character);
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
        p->state = AT_LINE_START;
    } else if (p->state == IN_HEADER) {
        if (character == '\0')
            return fail_here(p, NVB_ERR_FORMAT, "this is binary data, not FASTA text", err);
        append(p, &p->names, &character, 1);
    } else if (p->state == IN_COMMENT) {
        return NVB_OK;
    } else if (character == '>') { /* Also inside a line, where `cat` joined two files. */
        start_contig(p);
        p->state = IN_HEADER;
    } else if (p->state == AT_LINE_START && (character == ';' || character == '#')) {
        p->state = IN_COMMENT;
    } else {
        p->state = IN_SEQUENCE;
        return add_character(p, character, err);
    }
    return NVB_OK;
}

typedef struct {
    size_t size;
    nvb_packed_lines start; /* The lines that the text begins with, which are in `words`. */
    uint64_t words[CHUNK_BYTES / NVB_BASES_PER_WORD + 1];
    char text[CHUNK_BYTES];
} chunk;

static nvb_status parse_chunk(parser *p, chunk *c, nvb_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *at = c->text, *end = at + c->size;
    if (takes_lines(p)) {
        add_lines(p, at, c->start, c->words);
        at += c->start.bytes;
    } else if (!p->in_contig && c->size >= 3 && memcmp(at, byte_order_mark, 3) == 0) {
        at += 3;
    }
    while (at < end) {
        NVB_TRY(parse_character(p, *at++, err));
        if (!takes_lines(p)) continue;
        if (p->stretch.gap > 0 && !stretch_has_bases(p) && p->state == IN_SEQUENCE)
            for (; at < end && *at == 'N'; at++) p->stretch.gap++;
        if (at == end || nvb_base_of(*at) == NVB_N) continue;
        const nvb_packed_lines lines = nvb_pack_lines(at, (size_t)(end - at), c->words);
        add_lines(p, at, lines, c->words);
        at += lines.bytes;
    }
    p->result.source_bytes += c->size;
    keep_within_limit(p);
    nvb_tell_progress(p->options.progress, "reading the reference", p->result.text.length, 0);
    return p->out_of_memory ? nvb_out_of_memory(err) : NVB_OK;
}

/* Each thread reads a chunk, packs it, and parses it. Reading and parsing go in turns. */
typedef struct {
    parser *parser;
    nvb_input *input;
    chunk *chunks;
    atomic_uint threads;
    atomic_bool stopped;

    pthread_mutex_t reading, parsing;
    pthread_cond_t turn_ended;
    uint64_t chunks_read, chunks_parsed;
    nvb_status status;
    nvb_error *err;
} relay;

static void parse_in_turn(relay *r, uint64_t turn, chunk *c, nvb_status read,
                          const nvb_error *cause) {
    pthread_mutex_lock(&r->parsing);
    while (r->chunks_parsed != turn) pthread_cond_wait(&r->turn_ended, &r->parsing);
    if (r->status == NVB_OK)
        r->status = read == NVB_OK ? parse_chunk(r->parser, c, r->err)
                                   : fail_here(r->parser, read, cause->message, r->err);
    if (r->status != NVB_OK) r->stopped = true;
    r->chunks_parsed++;
    pthread_cond_broadcast(&r->turn_ended);
    pthread_mutex_unlock(&r->parsing);
}

static void run_relay(void *context) {
    relay *r = context;
    chunk *c = &r->chunks[r->threads++];
    for (;;) {
        pthread_mutex_lock(&r->reading);
        if (r->stopped) break;
        nvb_error cause;
        const uint64_t turn = r->chunks_read++;
        const nvb_status read = nvb_input_read(r->input, c->text, CHUNK_BYTES, &c->size, &cause);
        if (read != NVB_OK || c->size == 0) r->stopped = true;
        pthread_mutex_unlock(&r->reading);
        c->start = nvb_pack_lines(c->text, c->size, c->words);
        parse_in_turn(r, turn, c, read, &cause);
    }
    pthread_mutex_unlock(&r->reading);
}

static nvb_status parse_file(parser *p, const char *path, chunk *chunks, nvb_error *err) {
    relay r = {.parser = p,
               .chunks = chunks,
               .reading = PTHREAD_MUTEX_INITIALIZER,
               .parsing = PTHREAD_MUTEX_INITIALIZER,
               .turn_ended = PTHREAD_COND_INITIALIZER,
               .err = err};
    p->source = path;
    p->state = AT_LINE_START;
    const unsigned threads = p->options.threads ? p->options.threads : nvb_usable_cores();
    NVB_TRY(nvb_input_open(path, (nvb_input_options){.threads = threads}, &r.input, err));
    nvb_run_threads(NVB_MIN(threads, MAX_THREADS), run_relay, &r);
    if (!*p->result.cut_file.message) nvb_input_warning(r.input, path, &p->result.cut_file);
    nvb_input_close(r.input);
    if (r.status != NVB_OK || p->in_contig) return r.status;
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: the file holds no sequence", path);
}

static nvb_status parse_literal(parser *p, const char *sequence, nvb_error *err) {
    p->source = "the sequence given";
    p->state = IN_SEQUENCE;
    start_contig(p);
    for (; *sequence; p->result.source_bytes++) NVB_TRY(parse_character(p, *sequence++, err));
    return NVB_OK;
}

static const char *find_repeated_name(const nvb_fasta *fasta, const char **slots, uint64_t count) {
    for (const char *header = fasta->names; *header; header = strchr(header, '\n') + 1) {
        const char *name = nvb_contig_name(header);
        const size_t length = nvb_contig_name_length(name);
        uint64_t hash = 0;
        for (size_t i = 0; i < length; i++) hash = nvb_mix(hash + (unsigned char)name[i]);
        uint64_t slot = hash % count;
        for (; slots[slot]; slot = (slot + 1) % count)
            if (nvb_contig_name_length(slots[slot]) == length &&
                memcmp(slots[slot], name, length) == 0)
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
                    (int)NVB_MIN(nvb_contig_name_length(name), 200), name);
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
    chunk *chunks = malloc(sizeof *chunks * MAX_THREADS);
    nvb_status status = chunks ? NVB_OK : nvb_out_of_memory(err);
    for (size_t i = 0; i < count && status == NVB_OK; i++) {
        p.line = 1;
        p.after_return = false;
        status = p.options.literal ? parse_literal(&p, sources[i], err)
                                   : parse_file(&p, sources[i], chunks, err);
        end_contig(&p);
    }
    free(chunks);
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
