/* Bar charts in SVG. Pointing at a bar shows its counts. */
#pragma once
#include <stdio.h>

#include "nvBowtie/report/figures.h"

/* A bar is a share: of `wholes` at the same values, or if those are NULL, of `whole`. */
typedef struct {
    const char *quantity; /* What the values are, such as "Cycle". */
    const char *unit;     /* What is counted, such as "reads". */
    histogram parts;      /* As far as it is drawn. */
    const uint64_t *wholes;
    uint64_t whole;
    uint32_t first_value;
    double min_height; /* In percent, for plots that share a scale. */
} plot;

double tallest_bar(const plot *p); /* In percent. */
void write_plot(FILE *to, const plot *p);
