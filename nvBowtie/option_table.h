/* The one table of options, from which the parser, --config and --help come. */
#pragma once
#include "nvBowtie/settings.h"

typedef struct option_spec option_spec;

/* A failure's message need not name the option. */
typedef nvb_status option_fn(const option_spec *option, const char *text, settings *s,
                             nvb_error *err);

struct option_spec {
    const char *names; /* Between spaces, and without dashes. Help shows a letter and one word. */
    const char *argument; /* NULL if it takes none. */
    const char *help;     /* NULL hides it. In a row with no names, a heading. */
    option_fn *apply;
    size_t field;  /* The offset in `settings` that it sets. */
    int64_t value; /* What it sets, or the least that it accepts. */
    enum { KEEPS_MODE, END_TO_END, LOCAL } mode;
    bool is_for_config; /* A key of the original nvBowtie's, and no option. */
};

extern const option_spec OPTIONS[];
extern const size_t OPTION_COUNT;

/* One of an option's names. */
typedef struct {
    const char *text;
    int length;
    const option_spec *option;
} option_name;

/* Steps through every name in the table. Start from all zeros. */
bool next_option_name(option_name *name);
