/* The figures and the file of Picard's DuplicationMetrics. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "nvbio/output/duplicates.h"

enum { PROJECTED_DEPTHS = 100 };

nvb_library_counts nvb_all_libraries(const nvb_duplicates *d) {
    nvb_library_counts sum = {0};
    for (size_t library = 0; library <= d->groups->count; library++)
        for (size_t i = 0; i < sizeof sum / sizeof(uint64_t); i++)
            ((uint64_t *)&sum)[i] += ((const uint64_t *)&d->libraries[library])[i];
    return sum;
}

double nvb_duplicate_rate(const nvb_library_counts *c) {
    const uint64_t reads = c->singles + 2 * c->pairs;
    return reads ? (double)(c->duplicate_singles + 2 * c->duplicate_pairs) / (double)reads : 0;
}

/* Lander and Waterman's equation, which is 0 at the library's size. */
static double misfit(double size, double distinct, double pairs) {
    return distinct / size - 1 + exp(-pairs / size);
}

/* The steps of the search decide the last digit, so they are Picard's. */
uint64_t nvb_library_size(const nvb_library_counts *c) {
    const double pairs = (double)(c->pairs - c->optical_pairs);
    const double distinct = (double)(c->pairs - c->duplicate_pairs);
    if (c->duplicate_pairs == c->optical_pairs) return 0;
    double low = 1, high = 100;
    while (misfit(high * distinct, distinct, pairs) > 0) high *= 10;
    for (int step = 0; step < 40; step++) {
        const double middle = (low + high) / 2, off = misfit(middle * distinct, distinct, pairs);
        if (off == 0) break;
        *(off > 0 ? &low : &high) = middle;
    }
    return (uint64_t)(distinct * (low + high) / 2);
}

/* With up to six decimals. */
static void put_real(FILE *to, double value) {
    char text[64];
    int length = snprintf(text, sizeof text, "%.6f", value);
    while (text[length - 1] == '0') length--;
    fprintf(to, "\t%.*s", length - (text[length - 1] == '.'), text);
}

static const char *name_of(const nvb_duplicates *d, size_t library) {
    return library ? d->groups->items[library - 1]->library : NVB_UNKNOWN_LIBRARY;
}

static bool is_listed(const nvb_duplicates *d, size_t library) {
    if (library) return d->groups->items[library - 1]->library_number == library;
    const nvb_library_counts *c = d->libraries;
    bool is_used = c->singles || c->pairs || c->unaligned;
    for (size_t i = 0; i < d->groups->count; i++) is_used |= !d->groups->items[i]->library_number;
    return is_used;
}

/* Returns how many. */
static size_t put_libraries(FILE *to, const nvb_duplicates *d) {
    const char *last = "";
    for (size_t rows = 0;; rows++) {
        const nvb_library_counts *c = NULL;
        const char *name = NULL;
        for (size_t i = 0; i <= d->groups->count; i++) {
            if (!is_listed(d, i) || strcmp(name_of(d, i), last) <= 0 ||
                (name && strcmp(name_of(d, i), name) > 0))
                continue;
            name = name_of(d, i);
            c = &d->libraries[i];
        }
        if (!c) return rows;
        fputs(last = name, to);
        for (size_t i = 0; i < sizeof *c / sizeof(uint64_t); i++)
            fprintf(to, "\t%" PRIu64, ((const uint64_t *)c)[i]);
        put_real(to, nvb_duplicate_rate(c));
        fprintf(to, "\t%.0" PRIu64 "\n", nvb_library_size(c));
    }
}

/* Pairs that have no duplicate were not counted as they were met. */
static nvb_set_counts sets_of_size(const nvb_duplicates *d, size_t size) {
    nvb_set_counts sets = size < d->sizes ? d->by_size[size] : (nvb_set_counts){0};
    if (size > 1) return sets;
    uint64_t alone = nvb_all_libraries(d).pairs;
    for (size_t n = 2; n < d->sizes; n++) alone -= n * d->by_size[n].all;
    return (nvb_set_counts){alone, 0, sets.other + alone};
}

/* CoverageMult is how many times the distinct pairs so many times the reads would give. */
static void put_histogram(FILE *to, const nvb_duplicates *d, bool has_one_library) {
    const nvb_library_counts all = nvb_all_libraries(d);
    const double size = has_one_library ? (double)nvb_library_size(&all) : 0;
    if (all.pairs == 0) return;
    fprintf(to, "## HISTOGRAM\tjava.lang.Double\n%s\tall_sets%s\tnon_optical_sets\n",
            size ? "BIN\tCoverageMult" : "set_size", all.optical_pairs ? "\toptical_sets" : "");
    for (size_t bin = 1; bin < NVB_MAX(d->sizes, PROJECTED_DEPTHS + 1); bin++) {
        const nvb_set_counts sets = sets_of_size(d, bin);
        const bool is_projected = size && bin <= PROJECTED_DEPTHS;
        if (!is_projected && !sets.all && !sets.optical && !sets.other) continue;
        fprintf(to, "%zu.0", bin);
        if (size)
            put_real(to, !is_projected ? 0
                                       : size * (1 - exp(-(double)(bin * all.pairs) / size)) /
                                             (double)(all.pairs - all.duplicate_pairs));
        fprintf(to, "\t%" PRIu64, sets.all);
        if (all.optical_pairs) fprintf(to, "\t%" PRIu64, sets.optical);
        fprintf(to, "\t%" PRIu64 "\n", sets.other);
    }
}

void nvb_write_duplicate_metrics(FILE *to, const nvb_duplicates *d, const char *sample) {
    char date[64] = "";
    strftime(date, sizeof date, "%a %b %d %T UTC %Y",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fprintf(
        to,
        "## htsjdk.samtools.metrics.StringHeader\n"
        "# nvBowtie MarkDuplicates INPUT=%s OPTICAL_DUPLICATE_PIXEL_DISTANCE=%u\n"
        "## htsjdk.samtools.metrics.StringHeader\n"
        "# Started on: %s\n\n"
        "## METRICS CLASS\tpicard.sam.DuplicationMetrics\n"
        "LIBRARY\tUNPAIRED_READS_EXAMINED\tREAD_PAIRS_EXAMINED\tSECONDARY_OR_SUPPLEMENTARY_RDS\t"
        "UNMAPPED_READS\tUNPAIRED_READ_DUPLICATES\tREAD_PAIR_DUPLICATES\t"
        "READ_PAIR_OPTICAL_DUPLICATES\tPERCENT_DUPLICATION\tESTIMATED_LIBRARY_SIZE\n",
        sample, d->optical_distance, date);
    const size_t rows = put_libraries(to, d);
    fputc('\n', to);
    put_histogram(to, d, rows == 1);
    fputc('\n', to);
}
