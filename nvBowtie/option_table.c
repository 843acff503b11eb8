#include "nvBowtie/option_table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/device.h"

#define OPTION_FN(name)                                                                            \
    static nvb_status name(const option_spec *option, const char *text, settings *s, nvb_error *err)

static void *field_of(const option_spec *option, settings *s) { return (char *)s + option->field; }

static nvb_status add_text(text_list *list, const char *text, size_t length, nvb_error *err) {
    char **items = realloc((void *)list->items, (list->count + 1) * sizeof *items);
    if (!items) return nvb_out_of_memory(err);
    list->items = items;
    if (!(items[list->count] = strndup(text, length))) return nvb_out_of_memory(err);
    list->count++;
    return NVB_OK;
}

static nvb_status add_split(text_list *list, const char *text, const char *separator,
                            nvb_error *err) {
    const size_t before = list->count;
    for (text += strspn(text, separator); *text; text += strspn(text, separator)) {
        const size_t length = strcspn(text, separator);
        NVB_TRY(add_text(list, text, length, err));
        text += length;
    }
    return list->count > before ? NVB_OK : nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
}

nvb_status add_paths(text_list *list, const char *text, nvb_error *err) {
    return add_split(list, text, ",", err);
}

/* Reads up to `most` numbers between commas; those left out keep their values. */
static nvb_status read_integers(const char *text, int64_t least, int32_t *const *values, int most,
                                nvb_error *err) {
    const char *at = text;
    for (int i = 0; i < most; i++, at++) {
        char *end = NULL;
        const long long value = strtoll(at, &end, 10);
        if (end == at || (*end != '\0' && *end != ',')) break;
        if (value < least || value > INT32_MAX)
            return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not from %" PRId64 " to %d", text,
                            least, INT32_MAX);
        *values[i] = (int32_t)value;
        if (*(at = end) == '\0') return NVB_OK;
    }
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not %s", text,
                    most > 1 ? "one or two whole numbers" : "a whole number");
}

static bool read_growth(const char *text, size_t length, nvb_growth *growth) {
    static const char *const names[][2] = {
        {"C", "Constant"}, {"L", "Linear"}, {"S", "Sqrt"}, {"G", "Log"}};
    for (size_t g = 0; g < NVB_COUNT_OF(names); g++) {
        const char *name = names[g][length > 1];
        if (strlen(name) != length || strncmp(text, name, length) != 0) continue;
        *growth = (nvb_growth)g;
        return true;
    }
    return false;
}

OPTION_FN(set_function) {
    nvb_length_function *f = field_of(option, s);
    const char *at = text + strcspn(text, ",");
    bool is_sound = read_growth(text, (size_t)(at - text), &f->growth);
    double *const numbers[] = {&f->constant, &f->coefficient};
    for (int i = 0; i < 2 && is_sound && *at == ','; i++) {
        char *end = NULL;
        *numbers[i] = strtod(at + 1, &end);
        is_sound = end > at + 1;
        at = end;
    }
    if (is_sound && *at == '\0') return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a function such as L,0,0.15 (C, L, S or G)",
                    text);
}

/* Bare numbers are a linear function. */
OPTION_FN(set_ceiling) {
    if (isalpha((unsigned char)*text)) return set_function(option, text, s, err);
    char *linear = NULL;
    if (asprintf(&linear, "L,%s", text) < 0) return nvb_out_of_memory(err);
    const nvb_status status = set_function(option, linear, s, err);
    free(linear);
    return status;
}

OPTION_FN(set_spacing) {
    if (!s->map.has_seed_spacing)
        s->map.seed_spacing = (nvb_length_function){NVB_SQUARE_ROOT, 1, 1.15};
    s->map.has_seed_spacing = true;
    return set_function(option, text, s, err);
}

OPTION_FN(set_integer) {
    int32_t *const value = field_of(option, s);
    return read_integers(text, option->value, &value, 1, err);
}

OPTION_FN(set_mismatch) {
    int32_t *const values[] = {&s->map.scoring.mismatch_most, &s->map.scoring.mismatch_least};
    return read_integers(text, option->value, values, 2, err);
}

OPTION_FN(set_gap) {
    nvb_gap_cost *gap = field_of(option, s);
    int32_t *const values[] = {&gap->open, &gap->extend};
    return read_integers(text, option->value, values, 2, err);
}

OPTION_FN(set_seed) {
    int32_t seed = 0, *const value = &seed;
    NVB_TRY(read_integers(text, option->value, &value, 1, err));
    s->map.random_seed = (uint64_t)seed;
    return NVB_OK;
}

OPTION_FN(set_flag) {
    (void)text, (void)err;
    *(bool *)field_of(option, s) = option->value;
    return NVB_OK;
}

OPTION_FN(set_choice) {
    (void)text, (void)err;
    *(int *)field_of(option, s) = (int)option->value;
    return NVB_OK;
}

OPTION_FN(set_text) {
    *(const char **)field_of(option, s) = text;
    return *text ? NVB_OK : nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
}

OPTION_FN(set_paths) { return add_paths(field_of(option, s), text, err); }

OPTION_FN(set_device) {
    (void)option;
    return nvb_device_parse(text, &s->device.which, err);
}

OPTION_FN(set_size) {
    if (nvb_parse_size(text, field_of(option, s))) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a size such as 800M or 16G", text);
}

OPTION_FN(set_group_id) {
    (void)option;
    free(s->read_group_id);
    return (s->read_group_id = strdup(text)) ? NVB_OK : nvb_out_of_memory(err);
}

/* Tabs separate several fields, as they do in the header. */
OPTION_FN(add_group_fields) {
    text_list *fields = &s->read_group_fields;
    size_t kept = fields->count;
    nvb_status status = add_split(fields, text, "\t", err);
    for (size_t i = kept; i < fields->count; i++) {
        char *field = fields->items[i];
        if (strncmp(field, "ID:", 3) != 0) {
            fields->items[kept++] = field;
            continue;
        }
        if (status == NVB_OK) status = set_group_id(option, field + 3, s, err);
        free(field);
    }
    fields->count = kept;
    return status;
}

OPTION_FN(set_count) {
    char *end = NULL;
    const unsigned long long count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '\0' || count > INT64_MAX ||
        count < (uint64_t)option->value)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a whole number of at least %" PRId64,
                        text, option->value);
    *(uint64_t *)field_of(option, s) = count;
    return NVB_OK;
}

OPTION_FN(set_kmers) {
    char *numbers = strdup(text), *to = numbers;
    if (!numbers) return nvb_out_of_memory(err);
    for (const char *at = text; *at; *to++ = *at++)
        if (strncmp(at, at == text ? "k:" : "i:", 2) == 0 && at[2]) at += 2;
    *to = '\0';
    int32_t length = 0, step = 0, *const values[] = {&length, &step};
    const nvb_status status = read_integers(numbers, option->value, values, 2, NULL);
    free(numbers);
    if (status != NVB_OK || step == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not a length and a step, such as 30,10",
                        text);
    s->format = NVB_KMERS;
    s->reading.kmer_length = (uint32_t)length;
    s->reading.kmer_step = (uint32_t)step;
    return NVB_OK;
}

/* The windows of -F are of FASTA anyway. */
OPTION_FN(set_fasta) { return s->format == NVB_KMERS ? NVB_OK : set_choice(option, text, s, err); }

OPTION_FN(set_side_file) {
    nvb_side_request *request = field_of(option, s);
    request->compression = (nvb_compression)option->value;
    return set_text(option, text, s, err);
}

OPTION_FN(set_output_format) {
    static const char *const names[] = {
        [NVB_OUTPUT_SAM] = "sam", [NVB_OUTPUT_BAM] = "bam", [NVB_OUTPUT_CRAM] = "cram"};
    (void)option;
    for (s->output.format = NVB_OUTPUT_SAM; s->output.format <= NVB_OUTPUT_CRAM; s->output.format++)
        if (strcasecmp(text, names[s->output.format]) == 0) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "'%s' is not sam, bam or cram", text);
}

OPTION_FN(accept) {
    (void)option, (void)text, (void)s, (void)err;
    return NVB_OK;
}

OPTION_FN(refuse) {
    (void)option, (void)text, (void)s;
    return nvb_fail(err, NVB_ERR_ARGUMENT, "this option of Bowtie 2 is not implemented");
}

#define AT(member) offsetof(settings, member)
#define HEADING(text)                                                                              \
    { .help = (text) }
#define VALUE(letter, name, argument, help, apply, member, least)                                  \
    { letter, name, argument, help, apply, AT(member), least, KEEPS_MODE }
#define FLAG(letter, name, help, member, value)                                                    \
    { letter, name, NULL, help, set_flag, AT(member), value, KEEPS_MODE }
#define CHOICE(name, help, member, value, mode)                                                    \
    { 0, name, NULL, help, set_choice, AT(member), value, mode }
#define SWITCH(name, help, mode)                                                                   \
    { 0, name, NULL, help, accept, 0, 0, mode }

#define SIDE_FILE(name, help, kind, compression)                                                   \
    VALUE(0, name, "PATH", help, set_side_file, side_files[kind], compression)
#define SIDE_FILES(name, help, kind)                                                               \
    SIDE_FILE(name, help, kind, NVB_PLAIN), SIDE_FILE(name "-gz", NULL, kind, NVB_GZIP),           \
        SIDE_FILE(name "-bz2", NULL, kind, NVB_BZIP2),                                             \
        SIDE_FILE(name "-lz4", NULL, kind, NVB_LZ4), SIDE_FILE(name "-zst", NULL, kind, NVB_ZSTD)

// clang-format off
const option_spec OPTIONS[] = {
    HEADING("Input and output"),
    VALUE('x', "index", "PREFIX", "the index PREFIX.1.bt2 and so on, or a FASTA file to index in memory", set_text, index, 0),
    VALUE('U', "unpaired", "FILES", "FASTQ files of single reads, between commas; - is standard input", set_paths, unpaired, 0),
    VALUE('1', NULL, "FILES", "FASTQ files of first mates", set_paths, mates[0], 0),
    VALUE('2', NULL, "FILES", "FASTQ files of second mates", set_paths, mates[1], 0),
    VALUE(0, "interleaved", "FILES", "", set_paths, interleaved, 0),
    VALUE(0, "tab5", "FILES", "", set_paths, tab5, 0),
    VALUE(0, "tab6", "FILES", "", set_paths, tab6, 0),
    VALUE('b', NULL, "FILES", "", set_paths, bam, 0),
    VALUE('q', NULL, NULL, "", set_choice, format, NVB_FASTQ),
    VALUE('f', NULL, NULL, "", set_fasta, format, NVB_FASTA),
    VALUE('r', NULL, NULL, "", set_choice, format, NVB_RAW),
    VALUE('c', NULL, NULL, "", set_choice, format, NVB_LITERAL),
    VALUE(0, "qseq", NULL, "", set_choice, format, NVB_QSEQ),
    VALUE('F', NULL, "K,STEP", "", set_kmers, format, 1),
    VALUE('s', "skip", "N", "", set_count, reading.skipped, 0),
    VALUE('u', "upto", "N", "", set_count, reading.most, 1),
    CHOICE("phred33", "", reading.quality_scale, NVB_PHRED33, KEEPS_MODE),
    CHOICE("phred64", "", reading.quality_scale, NVB_PHRED64, KEEPS_MODE),
    CHOICE("solexa-quals", "", reading.quality_scale, NVB_SOLEXA, KEEPS_MODE),
    FLAG(0, "int-quals", "", reading.has_integer_qualities, true),
    FLAG(0, "align-paired-reads", "", reading.takes_bam_pairs, true),
    FLAG(0, "preserve-tags", "", reading.keeps_bam_tags, true),
    SIDE_FILES("un", "", NVB_SIDE_UNALIGNED),
    SIDE_FILES("al", "", NVB_SIDE_ALIGNED),
    SIDE_FILES("un-conc", "", NVB_SIDE_NOT_CONCORDANT),
    SIDE_FILES("al-conc", "", NVB_SIDE_CONCORDANT),
    SIDE_FILES("un-mates", "", NVB_SIDE_UNALIGNED_MATES),
    SIDE_FILES("un-pairs", "", NVB_SIDE_UNALIGNED_PAIRS),
    VALUE('S', "output", "FILE", "write SAM, or BAM if FILE ends in .bam (standard output)", set_text, output.path, 0),
    VALUE(0, "output-format", "F", "", set_output_format, output.format, 0),
    FLAG(0, "sort", "", output.sorts, true),
    VALUE(0, "compression", "N", "", set_integer, output.compression, 0),
    VALUE(0, "reference", "FASTA", "", set_text, output.reference, 0),
    VALUE(0, "temp-directory", "DIR", "", set_text, output.temporary_folder, 0),
    FLAG(0, "no-sq", "", no_contig_lines, true),
    {0, "policy", "P", NULL, refuse, 0, 0, KEEPS_MODE},
    SWITCH("reorder", "accepted; output is always in input order", KEEPS_MODE),
    FLAG(0, "no-unal", "leave out the records of unaligned reads", map.omit_unaligned, true),
    FLAG(0, "no-hd", "leave out the SAM header", no_header, true),
    FLAG(0, "no-head", NULL, no_header, true),
    VALUE(0, "rg-id", "ID", "add a read group, and an RG tag to every record", set_group_id, read_group_id, 0),
    VALUE(0, "rg", "XX:TEXT", "add a field to the read group", add_group_fields, read_group_fields, 0),

    HEADING("Where it runs"),
    VALUE(0, "device", "auto|cpu|N", "the first GPU if there is one, the CPU, or GPU N (auto)", set_device, device.which, 0),
    VALUE('p', "threads", "N", "threads on the CPU (all the cores that it may use)", set_integer, threads, 1),
    VALUE(0, "gpu-memory", "SIZE", "GPU memory to stay within, such as 7G (what is free)", set_size, device.gpu_memory, 0),
    VALUE(0, "memory", "SIZE", "host memory to stay within (what is free)", set_size, device.memory, 0),

    HEADING("Mode and effort; a preset with -local after its name also means --local"),
    SWITCH("end-to-end", "align every base of a read (the default)", END_TO_END),
    SWITCH("local", "clip a read's ends where that scores better", LOCAL),
    CHOICE("very-fast", "about a quarter of the default effort", map.preset, NVB_VERY_FAST, KEEPS_MODE),
    CHOICE("fast", "about half", map.preset, NVB_FAST, KEEPS_MODE),
    CHOICE("sensitive", "the default", map.preset, NVB_SENSITIVE, KEEPS_MODE),
    CHOICE("very-sensitive", "about twice", map.preset, NVB_VERY_SENSITIVE, KEEPS_MODE),
    CHOICE("very-fast-local", NULL, map.preset, NVB_VERY_FAST, LOCAL),
    CHOICE("fast-local", NULL, map.preset, NVB_FAST, LOCAL),
    CHOICE("sensitive-local", NULL, map.preset, NVB_SENSITIVE, LOCAL),
    CHOICE("very-sensitive-local", NULL, map.preset, NVB_VERY_SENSITIVE, LOCAL),
    VALUE('L', NULL, "N", "seed length, up to 32 (by preset)", set_integer, map.seed_length, 1),
    VALUE('i', NULL, "F", "bases between seeds (by preset)", set_spacing, map.seed_spacing, 0),
    VALUE(0, "seed", "N", "seed for picking among equally good places (0)", set_seed, map.random_seed, 0),

    HEADING("Scoring; F is T,a,b for a + b * g(read length), with T = C, L, S or G for g = 0, x, sqrt, ln"),
    VALUE(0, "ma", "N", "match bonus (0; local: 2)", set_integer, map.scoring.match, 0),
    VALUE(0, "mp", "MAX[,MIN]", "mismatch penalty at quality 40 and at quality 0 (6,2)", set_mismatch, map.scoring, 0),
    VALUE(0, "np", "N", "penalty for an N in the read or the reference (1)", set_integer, map.scoring.unknown, 0),
    VALUE(0, "rdg", "OPEN[,BASE]", "penalty for a deletion, and for each of its bases (5,3)", set_gap, map.scoring.deletion, 0),
    VALUE(0, "rfg", "OPEN[,BASE]", "the same for an insertion (5,3)", set_gap, map.scoring.insertion, 0),
    VALUE(0, "score-min", "F", "least valid score (L,-0.6,-0.6; local: G,20,8)", set_function, map.least_score, 0),
    VALUE(0, "n-ceil", "F", "most Ns in a read or an alignment (L,0,0.15)", set_ceiling, map.most_unknown, 0),
    VALUE(0, "gbar", "N", "no gap within N bases of a read's end (4)", set_integer, map.scoring.gap_barrier, 1),
    FLAG(0, "ignore-quals", "give every mismatch the highest penalty", ignore_qualities, true),
    FLAG(0, "nofw", "do not align a read or fragment to the forward strand", map.no_forward, true),
    FLAG(0, "norc", "nor to the reverse strand", map.no_reverse, true),

    HEADING("Pairs"),
    VALUE('I', "minins", "N", "shortest concordant fragment (0)", set_integer, map.pairs.shortest, 0),
    VALUE('X', "maxins", "N", "longest concordant fragment (500)", set_integer, map.pairs.longest, 1),
    CHOICE("fr", "mates face each other (the default)", map.pairs.orientation, NVB_FORWARD_REVERSE, KEEPS_MODE),
    CHOICE("rf", "mates face away from each other", map.pairs.orientation, NVB_REVERSE_FORWARD, KEEPS_MODE),
    CHOICE("ff", "mates are on one strand", map.pairs.orientation, NVB_FORWARD_FORWARD, KEEPS_MODE),
    FLAG(0, "dovetail", "concordant mates may extend past each other", map.pairs.dovetail, true),
    FLAG(0, "no-contain", "one may not lie inside the other", map.pairs.no_contain, true),
    FLAG(0, "no-overlap", "they may not overlap", map.pairs.no_overlap, true),
    FLAG(0, "no-discordant", "do not report discordant pairs", map.pairs.no_discordant, true),
    FLAG(0, "no-mixed", "do not report the mates of an unaligned pair", map.pairs.no_mixed, true),
    FLAG(0, "no-dovetail", NULL, map.pairs.dovetail, false),
    FLAG(0, "contain", NULL, map.pairs.no_contain, false),
    FLAG(0, "overlap", NULL, map.pairs.no_overlap, false),

    HEADING("Messages"),
    FLAG(0, "quiet", "print no summary", quiet, true),
    FLAG('t', "time", "print the time and the work of each stage", timed, true),
    FLAG('h', "help", "print this", wants_help, true),
    FLAG(0, "version", "print the version", wants_version, true),
};
// clang-format on

const size_t OPTION_COUNT = NVB_COUNT_OF(OPTIONS);
