/* Reads a command line. */
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/job/job.h"

enum { FIRST_LONG_CODE = 256 };

/* The table in getopt's terms. A long name's code is its row, so that a prefix of two of one
 * option's names is not ambiguous. */
typedef struct {
    struct option *words;
    char letters[2 * FIRST_LONG_CODE];
    const nvb_option *by_letter[FIRST_LONG_CODE];
} grammar;

/* The one option that a prefix stood for before some release, or NULL. */
static const struct option *earlier_meaning(const struct option *words, const struct option *end,
                                            const char *prefix, size_t length, int release) {
    const struct option *meant = NULL;
    for (; words < end; words++) {
        if (strncmp(words->name, prefix, length) != 0 || nvb_release_of(words->name) >= release)
            continue;
        if (meant && meant->val != words->val) return NULL;
        meant = words;
    }
    return meant;
}

/* A prefix that a later option would make ambiguous becomes a name of the option that had it. */
static nvb_status keep_abbreviations(struct option *words, struct option *end, nvb_job *job,
                                     nvb_error *err) {
    struct option *added = end;
    for (const struct option *later = words; later < end; later++) {
        const int release = nvb_release_of(later->name);
        for (size_t length = 1; release && length < strlen(later->name); length++) {
            const struct option *meant = earlier_meaning(words, end, later->name, length, release);
            if (!meant) continue;
            NVB_TRY(nvb_add_text(&job->texts, later->name, length, err));
            *added = *meant;
            added++->name = nvb_last_text(&job->texts);
        }
    }
    return NVB_OK;
}

static nvb_status make_grammar(grammar *g, nvb_job *job, nvb_error *err) {
    const nvb_option *table = NVB_OPTIONS[job->kind];
    size_t count = 0;
    for (nvb_option_name name = {.option = table}; nvb_next_option_name(&name);)
        count += (size_t)name.length;
    struct option *word = g->words = calloc(count + 1, sizeof *word);
    if (!word) return nvb_out_of_memory(err);
    char *letter = g->letters;
    *letter++ = ':';
    for (nvb_option_name name = {.option = table}; nvb_next_option_name(&name);) {
        const nvb_option *o = name.option;
        if (o->is_key) continue;
        if (name.length == 1) {
            g->by_letter[(unsigned char)(*letter++ = *name.text)] = o;
            if (o->argument) *letter++ = ':';
            continue;
        }
        NVB_TRY(nvb_add_text(&job->texts, name.text, (size_t)name.length, err));
        *word++ = (struct option){nvb_last_text(&job->texts), o->argument != NULL, NULL,
                                  FIRST_LONG_CODE + (int)(o - table)};
    }
    return keep_abbreviations(g->words, word, job, err);
}

/* The word in which getopt has just met an unknown option. It has passed the word unless that has
 * more letters. */
static const char *unknown_word(char **argv) {
    const char *last = argv[optind - 1];
    const bool has_passed =
        last[0] == '-' && (last[1] == '-' ? optopt == 0 || strchr(last, '=')
                                          : optopt == 0 || last[strlen(last) - 1] == optopt);
    return has_passed || !argv[optind] ? last : argv[optind];
}

nvb_status nvb_refuse_word(const nvb_option *table, const char *word, nvb_error *err) {
    if (table == NVB_OPTIONS[NVB_JOB_ALIGN] && strcmp(word, "-o") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown option -o; name the output with -S");
    const char *typed = word + strspn(word, "-");
    const int length = (int)strcspn(typed, " \t\r=");
    if (length <= 1)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; see --help", word);
    const nvb_option_name name = nvb_nearest_option(table, typed, length, false, &(int){0});
    return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; the nearest is --%.*s",
                    word, name.length, name.text);
}

static bool is_number(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* Other aligners take their threads from -t. A number after it could also name a file. */
static nvb_status check_for_threads(char **words, nvb_error *err) {
    for (; *words; words++) {
        if (strncmp(*words, "-t", 2) != 0) continue;
        const char *number = (*words)[2] || !words[1] ? *words + 2 : words[1];
        if ((*words)[2] && (strchr("35", *number) || (strchr("12", *number) && !number[1])))
            continue; /* -t and then -3, -5, -1 or -2. */
        char prefix[NVB_BT2_PATH_BYTES];
        if (is_number(number) && access(number, F_OK) != 0 &&
            nvb_bt2_find(number, prefix, &(bool){false}, NULL) != NVB_OK)
            return nvb_fail(err, NVB_ERR_ARGUMENT,
                            "-t prints times, and takes no value; for threads, give -p %s", number);
    }
    return NVB_OK;
}

/* nvFM-server's long options may have one dash. */
static nvb_status read_options(nvb_job *job, const grammar *g, int argc, char **words,
                               nvb_error *err) {
    __typeof__(getopt_long) *next = job->kind == NVB_JOB_SERVE ? getopt_long_only : getopt_long;
    optind = 0;
    for (int code, nth = 0; (code = next(argc, words, g->letters, g->words, &nth)) != -1;) {
        if (code == ':')
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", words[optind - 1]);
        if (code == '?') return nvb_refuse_word(NVB_OPTIONS[job->kind], unknown_word(words), err);
        const bool is_word = code >= FIRST_LONG_CODE;
        char origin[64] = {'-', (char)code};
        if (is_word) snprintf(origin, sizeof origin, "--%s", g->words[nth].name);
        const nvb_option *o =
            is_word ? &NVB_OPTIONS[job->kind][code - FIRST_LONG_CODE] : g->by_letter[code];
        NVB_TRY(nvb_job_add(job, (nvb_given_option){o, optarg, origin, false}, false, err));
        if (nvb_job_get(job, "help") || nvb_job_get(job, "version")) break;
    }
    return nvb_job_settle(job, err);
}

/* As in Bowtie 2, bare words stand for whichever of the index, the reads and the output is missing.
 * Only a name that looks like output is taken for it, since the file will be overwritten. */
static nvb_status read_align_operands(nvb_job *job, char **words, nvb_error *err) {
    static const char *const inputs[] = {"1", "2", "U", "interleaved", "tab5", "tab6", "b"};
    bool names_reads = false;
    for (size_t i = 0; i < NVB_COUNT_OF(inputs); i++)
        names_reads |= nvb_job_get(job, inputs[i]) != NULL;
    if (*words && !nvb_job_get(job, "index")) NVB_TRY(nvb_job_set(job, "index", *words++, err));
    if (*words && !names_reads) NVB_TRY(nvb_job_set(job, "reads", *words++, err));
    const char *suffix = *words ? strrchr(*words, '.') : NULL;
    if (!nvb_job_get(job, "output") && suffix &&
        (strcmp(suffix, ".sam") == 0 || strcmp(suffix, ".bam") == 0))
        NVB_TRY(nvb_job_set(job, "output", *words++, err));
    if (!*words) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT,
                    "unexpected argument '%s'; put commas between files, and -S before the output",
                    *words);
}

static nvb_status read_operands(nvb_job *job, char **words, int count, nvb_error *err) {
    const nvb_settings *s = &job->settings;
    if (s->wants_help || s->wants_version) return NVB_OK;
    if (job->kind == NVB_JOB_ALIGN)
        return s->wants_list ? NVB_OK : read_align_operands(job, words, err);
    if (!nvb_needs_index(job->kind)) {
        for (; *words; words++)
            NVB_TRY(nvb_job_set(job, job->kind == NVB_JOB_COMPARE ? "alignments" : "reads", *words,
                                err));
        return NVB_OK;
    }
    const bool builds = job->kind == NVB_JOB_INDEX && !s->verifies,
               serves = job->kind == NVB_JOB_SERVE;
    const int max = s->wants_list ? 0 : 1 + (builds || serves);
    if (serves && count > max)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unexpected argument '%s'; see --help", words[max]);
    if (!serves && count != max)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "expected %s, but got %d argument%s; see --help",
                        builds ? "a reference and a prefix" : "an index's prefix", count,
                        count == 1 ? "" : "s");
    if (builds) NVB_TRY(nvb_job_set(job, "reference", *words++, err));
    if (*words) NVB_TRY(nvb_job_set(job, "index", *words++, err));
    return *words ? nvb_job_set(job, "name", *words, err) : NVB_OK;
}

nvb_status nvb_job_parse(nvb_job *job, int argc, char *const *argv, nvb_error *err) {
    if (argc < 1) return NVB_OK;
    job->is_parsed = true;
    for (int i = 0; i < argc; i++) NVB_TRY(nvb_add_text(&job->command, argv[i], SIZE_MAX, err));
    char **words = calloc((size_t)argc + 1, sizeof *words); /* For getopt to reorder. */
    if (!words) return nvb_out_of_memory(err);
    memcpy((void *)words, (const void *)argv, (size_t)argc * sizeof *words);
    grammar g = {0};
    nvb_status status = job->kind == NVB_JOB_ALIGN ? check_for_threads(words + 1, err) : NVB_OK;
    if (status == NVB_OK) status = make_grammar(&g, job, err);
    if (status == NVB_OK) status = read_options(job, &g, argc, words, err);
    if (status == NVB_OK) status = read_operands(job, words + optind, argc - optind, err);
    free(g.words);
    free((void *)words);
    return status;
}
