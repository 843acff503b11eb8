/* The one table of options, from which both the parser and --help come. */
#pragma once
#include "nvBowtie/settings.h"

typedef struct option_spec option_spec;

/* A failure's message need not name the option. */
typedef nvb_status option_fn(const option_spec *option, const char *text, settings *s,
                             nvb_error *err);

struct option_spec {
    char letter;
    const char *name;
    const char *argument; /* NULL if it takes none. */
    const char *help;     /* NULL hides it. In a row with no `apply`, a heading. */
    option_fn *apply;
    size_t field;  /* The offset in `settings` that it sets. */
    int64_t value; /* What it sets, or the least that it accepts. */
    enum { KEEPS_MODE, END_TO_END, LOCAL } mode;
};

extern const option_spec OPTIONS[];
extern const size_t OPTION_COUNT;

NVB_NODISCARD nvb_status add_paths(text_list *list, const char *text, nvb_error *err);
