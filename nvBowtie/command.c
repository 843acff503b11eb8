#include "nvBowtie/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvBowtie/config.h"
#include "nvbio/base/error.h"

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

/* Takes either the configuration files or the other options. */
static nvb_status read_options(int argc, const grammar *g, bool takes_files, text_list *texts,
                               command *c, nvb_error *err) {
    char **words = c->operands;
    optind = 0;
    for (int code, nth = 0; (code = getopt_long(argc, words, g->letters, g->words, &nth)) != -1;) {
        if (code == ':')
            return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", words[optind - 1]);
        const bool is_word = code >= FIRST_LONG_CODE;
        const char letter[] = {'-', (char)(code == '?' ? optopt : code), '\0'};
        if (code == '?')
            return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; see --help",
                            optopt > 0 && optopt < FIRST_LONG_CODE ? letter : words[optind - 1]);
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
