#include "nvbio/index/fasta.h"

#include <inttypes.h>

#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/input.h"
#include "nvbio/stages.h"

enum { CHUNK_BYTES = 2 << 20, MAX_THREADS = 8 };

typedef struct {
    nvb_fasta_options options;
    nvb_reference_builder out;
    uint64_t strays; /* Characters that were skipped for being neither a base nor a blank. */
    nvb_error first_stray;
    nvb_error cut_file; /* Names the first that seems cut short, if any does. */

    nvb_input *input;
    bool is_unreadable;
    const char *source;
    uint64_t line;
    enum { AT_LINE_START, IN_SEQUENCE, IN_HEADER, IN_COMMENT } state;
    bool after_return, in_contig, contig_is_blank;
} parser;

static void add_n(parser *p) {
    if (p->options.n_to_a && nvb_reference_follows_base(&p->out))
        nvb_reference_add_bases(&p->out, NVB_A, 1);
    else
        nvb_reference_add_n(&p->out);
}

/* As in bowtie2-build, a header with only empty lines before the next one is dropped. */
static void start_contig(parser *p) {
    if (p->in_contig && !p->contig_is_blank) nvb_reference_end_contig(&p->out);
    p->out.names.l = p->out.name_start;
    p->in_contig = p->contig_is_blank = p->out.stretch.starts_contig = true;
}

static bool takes_lines(const parser *p) {
    return p->in_contig && !p->after_return &&
           (p->state == AT_LINE_START || p->state == IN_SEQUENCE);
}

static void add_lines(parser *p, const char *text, nvb_packed_lines lines, uint64_t *words) {
    if (lines.bytes == 0) return;
    nvb_reference_add_words(&p->out, words, lines.bases);
    p->contig_is_blank &= lines.bases == 0;
    p->line += lines.line_ends;
    p->state = text[lines.bytes - 1] == '\n' ? AT_LINE_START : IN_SEQUENCE;
}

static nvb_status fail_here(const parser *p, nvb_status status, const char *cause, nvb_error *err) {
    return nvb_fail(err, status, "%s: line %" PRIu64 ": %s", p->source, p->line, cause);
}

static void skip_stray(parser *p, unsigned char stray) {
    if (p->strays++ > 0) return;
    nvb_explain(&p->first_stray,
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
        nvb_reference_add_bases(&p->out, base, 1);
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
        nvb_reference_append(&p->out, &p->out.names, &character, 1);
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
    nvb_status status; /* A failure to read waits for the parser, which knows the line. */
    nvb_error cause;
    size_t size;
    nvb_packed_lines start; /* The lines that the text begins with, which are in `words`. */
    uint64_t words[CHUNK_BYTES / NVB_BASES_PER_WORD + 1];
    char text[CHUNK_BYTES];
} chunk;

static nvb_status read_chunk(void *context, void *item, bool *has_ended, nvb_error *err) {
    (void)err;
    parser *p = context;
    chunk *c = item;
    if ((*has_ended = p->is_unreadable)) return NVB_OK;
    c->status = nvb_input_read(p->input, c->text, CHUNK_BYTES, &c->size, &c->cause);
    p->is_unreadable = c->status != NVB_OK;
    *has_ended = !p->is_unreadable && c->size == 0;
    return NVB_OK;
}

static nvb_status pack_chunk(void *context, void *item, nvb_error *err) {
    (void)context, (void)err;
    chunk *c = item;
    c->start = nvb_pack_lines(c->text, c->size, c->words);
    return NVB_OK;
}

static nvb_status parse_chunk(void *context, void *item, nvb_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    parser *p = context;
    chunk *c = item;
    if (c->status != NVB_OK) return fail_here(p, c->status, c->cause.message, err);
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
        if (p->out.stretch.gap > 0 && !nvb_reference_follows_base(&p->out) &&
            p->state == IN_SEQUENCE)
            for (; at < end && *at == 'N'; at++) p->out.stretch.gap++;
        if (at == end || nvb_base_of(*at) == NVB_N) continue;
        const nvb_packed_lines lines = nvb_pack_lines(at, (size_t)(end - at), c->words);
        add_lines(p, at, lines, c->words);
        at += lines.bytes;
    }
    p->out.result.source_bytes += c->size;
    NVB_TRY(nvb_reference_limit(&p->out, p->options.memory, err));
    return nvb_tell_progress(p->options.listener, "reading the reference",
                             p->out.result.text.length, 0, err);
}

/* A GPU is still starting. Of the cores, it takes several to outrun ISA-L on one. */
static nvb_inflater_options inflater_for(unsigned threads, uint64_t memory) {
    enum { MIN_INFLATING = 8, MAX_INFLATING = 16, SHARE_OF_MEMORY = 16 };
    if (threads < MIN_INFLATING) return (nvb_inflater_options){0};
    return (nvb_inflater_options){NULL,
                                  (memory ? memory : nvb_available_memory()) / SHARE_OF_MEMORY,
                                  NVB_MIN(threads, MAX_INFLATING), 0};
}

static nvb_status parse_file(parser *p, const char *path, nvb_error *err) {
    static const nvb_host_stage stages[] = {{pack_chunk, false}, {parse_chunk, true}};
    const unsigned threads = p->options.threads ? p->options.threads : nvb_usable_cores();
    const nvb_host_pipeline pipeline = {sizeof pipeline,
                                        p,
                                        NVB_MIN(threads, MAX_THREADS),
                                        sizeof(chunk),
                                        read_chunk,
                                        stages,
                                        2,
                                        NULL};
    p->source = path;
    p->state = AT_LINE_START;
    const nvb_input_options options = {threads,
                                       .inflater = inflater_for(threads, p->options.memory)};
    NVB_TRY(nvb_input_open(path, options, &p->input, err));
    const nvb_status status = nvb_run_stages(&pipeline, err);
    if (!*p->cut_file.message) nvb_input_warning(p->input, path, &p->cut_file);
    nvb_input_close(p->input);
    if (status != NVB_OK || p->in_contig) return status;
    return nvb_fail(err, NVB_ERR_FORMAT, "%s: the file holds no sequence", path);
}

static nvb_status parse_literal(parser *p, const char *sequence, nvb_error *err) {
    p->source = "the sequence given";
    p->state = IN_SEQUENCE;
    start_contig(p);
    for (; *sequence; p->out.result.source_bytes++) NVB_TRY(parse_character(p, *sequence++, err));
    return NVB_OK;
}

nvb_status nvb_fasta_read(const char *const *sources, size_t count,
                          const nvb_fasta_options *options, nvb_reference *out, nvb_error *err) {
    parser p = {.options = options ? *options : (nvb_fasta_options){0}};
    nvb_status status = NVB_OK;
    for (size_t i = 0; i < count && status == NVB_OK; i++) {
        p.line = 1;
        p.after_return = p.in_contig = false;
        status = (p.options.literal ? parse_literal : parse_file)(&p, sources[i], err);
        nvb_reference_end_contig(&p.out);
    }
    const char *cut = p.cut_file.message;
    p.out.result.warning = p.cut_file;
    if (p.strays)
        nvb_explain(&p.out.result.warning,
                    "%s%sskipped characters that are not nucleotide codes: %" PRIu64
                    ", the first at %s",
                    cut, *cut ? "; " : "", p.strays, p.first_stray.message);
    return nvb_reference_finish(&p.out, status, count == 1 ? p.source : "the reference",
                                p.options.memory, out, err);
}
