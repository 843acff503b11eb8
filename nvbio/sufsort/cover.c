/* A Wichmann ruler measures every distance up to its length with about sqrt(3 length) marks. One
 * that spans half a period is a difference cover, as a distance also stands for its negative. */
#include "nvbio/sufsort/cover.h"

#include <string.h>

/* The two numbers that name a ruler. */
typedef struct {
    uint32_t r, s;
} ruler;

static uint32_t marks_of(ruler w) { return 4 * w.r + w.s + 3; }
static uint32_t length_of(ruler w) { return 4 * w.r * (w.r + w.s + 2) + 3 * (w.s + 1); }

static ruler sparsest_ruler(uint32_t length) {
    ruler best = {0, length};
    for (uint32_t r = 0; 4 * r * r <= length; r++) {
        ruler w = {r, 0};
        while (length_of(w) < length) w.s++;
        if (marks_of(w) < marks_of(best)) best = w;
    }
    return best;
}

static void place_marks(ruler w, nvb_cover_entry *table) {
    const struct {
        uint32_t gap, times;
    } gaps[] = {{1, w.r},           {w.r + 1, 1},           {2 * w.r + 1, w.r},
                {4 * w.r + 3, w.s}, {2 * w.r + 2, w.r + 1}, {1, w.r}};
    uint32_t mark = 0, number = 0;
    for (size_t g = 0; g < NVB_COUNT_OF(gaps); g++) {
        for (uint32_t i = 0; i < gaps[g].times; i++) {
            mark += gaps[g].gap;
            table[++number].member = (uint16_t)mark;
            table[mark].number = (uint16_t)number;
        }
    }
}

nvb_cover nvb_cover_make(uint32_t shift, nvb_cover_entry *table) {
    const uint32_t period = 1U << shift;
    const ruler w = sparsest_ruler(period / 2);
    const nvb_cover cover = {shift, marks_of(w), table};
    if (!table) return cover;
    memset(table, 0, sizeof *table * period);
    place_marks(w, table);
    for (uint32_t i = 0; i < cover.size; i++)
        for (uint32_t j = 0; j < cover.size; j++)
            table[(table[j].member - table[i].member) & (period - 1)].anchor = table[i].member;
    return cover;
}
