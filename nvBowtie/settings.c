#include "nvBowtie/settings.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvBowtie/option_table.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"

enum { FIRST_LONG_CODE = 256, MOST_THREADS = 1024 };

/* The table in getopt's terms. */
typedef struct {
    struct option *names;
    char *letters;
} grammar;

static int code_of(size_t row) {
    return OPTIONS[row].letter ? OPTIONS[row].letter : FIRST_LONG_CODE + (int)row;
}

static void fill_grammar(const grammar *g) {
    struct option *name = g->names;
    char *letter = g->letters;
    *letter++ = ':';
    for (size_t row = 0; row < OPTION_COUNT; row++) {
        const option_spec *o = &OPTIONS[row];
        if (o->name) *name++ = (struct option){o->name, o->argument != NULL, NULL, code_of(row)};
        if (o->letter) *letter++ = o->letter;
        if (o->letter && o->argument) *letter++ = ':';
    }
}

/* Sets *option to NULL at the end. */
static nvb_status next_option(int argc, char **argv, const grammar *g, const option_spec **option,
                              nvb_error *err) {
    *option = NULL;
    const int code = getopt_long(argc, argv, g->letters, g->names, NULL);
    if (code == -1) return NVB_OK;
    if (code == ':') return nvb_fail(err, NVB_ERR_ARGUMENT, "%s needs a value", argv[optind - 1]);
    for (size_t row = 0; row < OPTION_COUNT; row++)
        if (code_of(row) == code) *option = &OPTIONS[row];
    if (*option) return NVB_OK;
    const char letter[] = {'-', (char)optopt, '\0'};
    const bool is_letter = optopt > 0 && optopt < FIRST_LONG_CODE && !strchr(g->letters, optopt);
    return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; see --help",
                    is_letter ? letter : argv[optind - 1]);
}

/* The defaults depend on the mode, which may come last; so the options are read twice. */
static nvb_status read_options(int argc, char **argv, const grammar *g, settings *s,
                               nvb_error *err) {
    const option_spec *o = NULL;
    bool local = false;
    optind = 0;
    do {
        NVB_TRY(next_option(argc, argv, g, &o, err));
        if (o && o->mode != KEEPS_MODE) local = o->mode == LOCAL;
    } while (o);
    s->map = nvb_map_defaults(local);

    for (optind = 0; next_option(argc, argv, g, &o, err) == NVB_OK && o;) {
        nvb_error cause;
        const nvb_status status = o->apply(o, optarg, s, &cause);
        if (status == NVB_OK) continue;
        if (o->letter) return nvb_fail(err, status, "-%c: %s", o->letter, cause.message);
        return nvb_fail(err, status, "--%s: %s", o->name, cause.message);
    }
    return NVB_OK;
}

static bool names_reads(const settings *s) {
    return s->mates[0].count || s->mates[1].count || s->unpaired.count || s->interleaved.count ||
           s->tab5.count || s->tab6.count || s->bam.count;
}

/* As in Bowtie 2, bare words stand for whichever of the index, the reads and the output is missing.
 * Only a name that looks like output is taken for it, since the file will be overwritten. */
static nvb_status read_operands(char **operands, settings *s, nvb_error *err) {
    if (*operands && !s->index) s->index = *operands++;
    if (*operands && !names_reads(s)) NVB_TRY(add_paths(&s->unpaired, *operands++, err));
    const char *suffix = *operands ? strrchr(*operands, '.') : NULL;
    if (!s->output.path && suffix && (strcmp(suffix, ".sam") == 0 || strcmp(suffix, ".bam") == 0))
        s->output.path = *operands++;
    if (!*operands) return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT,
                    "unexpected argument '%s'; put commas between files, and -S before the output",
                    *operands);
}

static nvb_status complete(settings *s, nvb_error *err) {
    if (!s->index) return nvb_fail(err, NVB_ERR_ARGUMENT, "no index: give -x PREFIX; see --help");
    if (s->mates[0].count != s->mates[1].count)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-1 names %zu files but -2 names %zu",
                        s->mates[0].count, s->mates[1].count);
    if (!names_reads(s)) return nvb_fail(err, NVB_ERR_ARGUMENT, "no reads: give -U, or -1 and -2");
    if (s->threads > MOST_THREADS)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "-p: the limit is %d threads", MOST_THREADS);
    if (!s->threads) s->threads = nvb_usable_cores();
    if (!s->output.path) s->output.path = "-";
    if (s->ignore_qualities) s->map.scoring.mismatch_least = s->map.scoring.mismatch_most;
    s->map.read_group = s->read_group_id;
    return nvb_map_options_check(&s->map, err);
}

nvb_status settings_parse(int argc, char **argv, settings *s, nvb_error *err) {
    *s = (settings){.device.which = NVB_DEVICE_AUTO, .output.compression = -1};
    const grammar g = {calloc(OPTION_COUNT + 1, sizeof *g.names), calloc(OPTION_COUNT + 1, 2)};
    char **words = calloc((size_t)argc + 1, sizeof *words); /* For getopt to reorder. */
    nvb_status status = NVB_OK;
    if (!g.names || !g.letters || !words) {
        status = nvb_out_of_memory(err);
        goto done;
    }
    fill_grammar(&g);
    memcpy((void *)words, (void *)argv, (size_t)argc * sizeof *words);
    status = read_options(argc, words, &g, s, err);
    if (status != NVB_OK || s->wants_help || s->wants_version) goto done;
    status = read_operands(words + optind, s, err);
    if (status == NVB_OK) status = complete(s, err);
done:
    free((void *)words);
    free(g.letters);
    free(g.names);
    return status;
}

static void free_list(text_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
}

void settings_free(settings *s) {
    free_list(&s->mates[0]);
    free_list(&s->mates[1]);
    free_list(&s->unpaired);
    free_list(&s->interleaved);
    free_list(&s->tab5);
    free_list(&s->tab6);
    free_list(&s->bam);
    free_list(&s->read_group_fields);
    free(s->read_group_id);
}

void print_help(void) {
    puts("usage: nvBowtie -x PREFIX (-U READS | -1 MATES -2 MATES) [-S OUTPUT] [OPTION...]\n"
         "Aligns reads to an index from nvBWT or bowtie2-build, on a GPU or on the CPU.");
    for (const option_spec *o = OPTIONS; o < OPTIONS + OPTION_COUNT; o++) {
        if (!o->help) continue;
        if (!o->apply) {
            printf("\n%s\n", o->help);
            continue;
        }
        int width = printf("  ");
        if (o->letter) width += printf("-%c%s", o->letter, o->name ? ", " : "");
        if (o->name) width += printf("--%s", o->name);
        if (o->argument) width += printf(" %s", o->argument);
        printf("%*s%s\n", 25 - width, "", o->help);
    }
}
