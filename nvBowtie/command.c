#include "nvBowtie/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nvBowtie/config.h"
#include "nvBowtie/option_values.h"
#include "nvbio/index/bt2.h"
#include "programs/nearest.h"

enum { FIRST_LONG_CODE = 256 };

/* The table in getopt's terms. A long name's code is its row, so that a prefix of two of one
 * option's names is not ambiguous. */
typedef struct {
    struct option *words;
    char letters[2 * FIRST_LONG_CODE];
    const option_spec *by_letter[FIRST_LONG_CODE];
} grammar;

static nvb_status make_grammar(grammar *g, text_list *texts, nvb_error *err) {
    size_t count = 0;
    for (option_name name = {0}; next_option_name(&name);) count++;
    struct option *word = g->words = calloc(count + 1, sizeof *word);
    if (!word) return nvb_out_of_memory(err);
    char *letter = g->letters;
    *letter++ = ':';
    for (option_name name = {0}; next_option_name(&name);) {
        const option_spec *o = name.option;
        if (o->is_for_config) continue;
        if (name.length == 1) {
            g->by_letter[(unsigned char)(*letter++ = *name.text)] = o;
            if (o->argument) *letter++ = ':';
            continue;
        }
        NVB_TRY(add_text(texts, name.text, (size_t)name.length, err));
        *word++ = (struct option){last_text(texts), o->argument != NULL, NULL,
                                  FIRST_LONG_CODE + (int)(o - OPTIONS)};
    }
    return NVB_OK;
}

nvb_status add_option(command *c, given_option given, text_list *texts, nvb_error *err,
                      const char *format, ...) {
    char origin[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(origin, sizeof origin, format, arguments);
    va_end(arguments);
    NVB_TRY(add_text(texts, origin, sizeof origin, err));
    given_option *options = realloc(c->options, (c->count + 1) * sizeof *options);
    if (!options) return nvb_out_of_memory(err);
    given.origin = last_text(texts);
    (c->options = options)[c->count++] = given;
    return NVB_OK;
}

/* Options that do nothing here are never suggested. */
static nvb_status refuse_word(const char *word, grammar *g, nvb_error *err) {
    if (strcmp(word, "-o") == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown option -o; name the output with -S");
    struct option *kept = g->words;
    for (const struct option *w = g->words; w->name; w++) {
        const option_spec *o = &OPTIONS[w->val - FIRST_LONG_CODE];
        if (o->help || (o->apply != refuse_option && o->apply != accept_option)) *kept++ = *w;
    }
    kept->name = NULL;
    return refuse_unknown_option(word, g->words, err);
}

static bool is_number(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

/* Other aligners take their threads from -t. A number after it could also name the index or reads.
 */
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

/* Takes either the configuration files or the other options. */
static nvb_status read_options(int argc, grammar *g, bool takes_files, text_list *texts, command *c,
                               nvb_error *err) {
    char **words = c->operands;
    optind = 0;
    for (int code, nth = 0; (code = getopt_long(argc, words, g->letters, g->words, &nth)) != -1;) {
        if (code == ':')
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", words[optind - 1]);
        const bool is_word = code >= FIRST_LONG_CODE;
        if (code == '?') return refuse_word(unknown_word(words), g, err);
        const char letter[] = {'-', (char)code, '\0'};
        const given_option given = {.option = is_word ? &OPTIONS[code - FIRST_LONG_CODE]
                                                      : g->by_letter[code],
                                    .value = optarg};
        if (takes_files && !given.option->apply) NVB_TRY(read_config(optarg, texts, c, err));
        if (!takes_files && given.option->apply)
            NVB_TRY(add_option(c, given, texts, err, "%s%s", is_word ? "--" : letter,
                               is_word ? g->words[nth].name : ""));
    }
    return NVB_OK;
}

nvb_status read_command(int argc, char **argv, text_list *texts, command *c, nvb_error *err) {
    NVB_TRY(check_for_threads(argv + 1, err));
    if (!(c->operands = calloc((size_t)argc + 1, sizeof *argv))) return nvb_out_of_memory(err);
    memcpy((void *)c->operands, (void *)argv,
           (size_t)argc * sizeof *argv); /* For getopt to reorder. */
    grammar g = {0};
    nvb_status status = make_grammar(&g, texts, err);
    if (status == NVB_OK) status = read_options(argc, &g, true, texts, c, err);
    if (status == NVB_OK) status = read_options(argc, &g, false, texts, c, err);
    if (status == NVB_OK)
        memmove((void *)c->operands, (void *)(c->operands + optind),
                (size_t)(argc - optind + 1) * sizeof *argv);
    free(g.words);
    return status;
}

void command_free(command *c) {
    free(c->options);
    free((void *)c->operands);
}
