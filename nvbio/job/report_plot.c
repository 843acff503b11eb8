#include <math.h>

#include "nvbio/job/report.h"

enum { WIDTH = 480, HEIGHT = 236, LEFT = 50, RIGHT = 462, TOP = 10, BOTTOM = 194 };
enum { MAX_BARS = 320, MIN_VALUES = 6, X_TICKS = 8, Y_TICKS = 5 };

/* Neighbouring values, drawn as one. */
typedef struct {
    uint32_t begin, end;
    uint64_t part, whole;
} bar;

static uint32_t values_per_bar(const nvb_plot *p) {
    return (uint32_t)nvb_divide_up(p->parts.length, MAX_BARS);
}

static bar bar_at(const nvb_plot *p, uint32_t begin) {
    bar b = {begin, NVB_MIN(begin + values_per_bar(p), p->parts.length), 0, p->whole};
    for (uint32_t i = b.begin; i < b.end; i++) {
        b.part += p->parts.counts[i];
        b.whole += p->wholes ? p->wholes[i] : 0;
    }
    return b;
}

/* The last cycles of a few long reads must not set the scale. */
double nvb_tallest_bar(const nvb_plot *p) {
    uint64_t largest = 0;
    for (bar b = bar_at(p, 0); b.begin < b.end; b = bar_at(p, b.end))
        largest = NVB_MAX(largest, b.whole);
    double tallest = 0;
    for (bar b = bar_at(p, 0); b.begin < b.end; b = bar_at(p, b.end))
        if (b.whole >= largest / 100) tallest = fmax(tallest, nvb_percent(b.part, b.whole));
    return tallest;
}

/* The least of 1, 2, 5, 10 and so on, or of their tenths, that is `min` or more. */
static double round_step(double min) {
    const double power = pow(10, floor(log10(min))), digit = min / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static uint32_t values_across(const nvb_plot *p) { return NVB_MAX(p->parts.length, MIN_VALUES); }

static double x_of(const nvb_plot *p, double at) {
    return LEFT + (RIGHT - LEFT) * at / values_across(p);
}

/* Returns the percentage at the top. */
static double write_grid(FILE *to, const nvb_plot *p) {
    const double tallest = fmax(nvb_tallest_bar(p), p->min_height), height = tallest ? tallest : 1;
    const double step = round_step(height / Y_TICKS);
    const int steps = (int)ceil(height / step);
    for (int i = 0; i <= steps; i++) {
        const double y = BOTTOM - (double)(BOTTOM - TOP) * i / steps;
        fprintf(to, "<path d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%g%%</text>\n",
                LEFT, y, RIGHT, LEFT - 6, y + 4, i * step);
    }
    return steps * step;
}

static void write_axis(FILE *to, const nvb_plot *p) {
    const uint32_t step = (uint32_t)round_step(fmax((double)values_across(p) / X_TICKS, 1));
    for (uint32_t at = 0; at < values_across(p); at++) {
        if (at > 0 && (p->first_value + at) % step != 0) continue;
        const double x = x_of(p, at + 0.5);
        fprintf(to, "<path d='M%.1f %dv5'/><text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
                x, BOTTOM, x, BOTTOM + 18, nvb_grouped(p->first_value + at).text);
    }
    fprintf(to, "<text x='%d' y='%d' text-anchor='middle'>%s", (LEFT + RIGHT) / 2, HEIGHT - 5,
            p->quantity);
    if (values_per_bar(p) > 1) fprintf(to, ", %u to a bar", values_per_bar(p));
    fputs("</text>\n", to);
}

/* Behind it is a column of the full height, so that a low bar is easy to point at. */
static void write_bar(FILE *to, const nvb_plot *p, bar b, double top) {
    const double x = x_of(p, b.begin), width = x_of(p, b.end) - x;
    const double gap = width > 5 ? width / 8 : -0.1; /* Rounding must leave no seams. */
    const double share = nvb_percent(b.part, b.whole);
    const double height = b.part ? fmax((BOTTOM - TOP) * fmin(share / top, 1), 1) : 0;
    fprintf(to, "<g><title>%s %s", p->quantity, nvb_grouped(p->first_value + b.begin).text);
    if (b.end - b.begin > 1) fprintf(to, " to %s", nvb_grouped(p->first_value + b.end - 1).text);
    fprintf(to, ": %s of %s %s (%.2f%%)</title>", nvb_grouped(b.part).text,
            nvb_grouped(b.whole).text, p->unit, share);
    fprintf(to, "<rect x='%.2f' y='%d' width='%.2f' height='%d'/>", x, TOP, width, BOTTOM - TOP);
    fprintf(to, "<rect x='%.2f' y='%.1f' width='%.2f' height='%.1f'/></g>\n", x + gap / 2,
            BOTTOM - height, width - gap, height);
}

void nvb_write_plot(FILE *to, const nvb_plot *p) {
    fprintf(to, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s: share of %s'>\n", WIDTH,
            HEIGHT, p->quantity, p->unit);
    const double top = write_grid(to, p);
    write_axis(to, p);
    for (bar b = bar_at(p, 0); b.begin < b.end; b = bar_at(p, b.end))
        if (p->wholes ? b.whole : b.part) write_bar(to, p, b, top);
    fputs("</svg>\n", to);
}
