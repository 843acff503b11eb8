/* Finds the valid name that is nearest to one that was mistyped. */
#pragma once
#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "nvbio/base/error.h"

enum { LONGEST_NAME = 64 };

typedef struct {
    const char *typed, *name;
    int typed_length, length, distance;
} nearest_name;

/* Dashes before the name, and a value after it, are left out. */
static inline nearest_name start_nearest(const char *typed) {
    typed += strspn(typed, "-");
    const int length = (int)NVB_MIN(strcspn(typed, " \t\r="), LONGEST_NAME);
    return (nearest_name){typed, "", length, 0, INT_MAX};
}

/* Returns whether it is the nearest so far. One that begins with what was typed is an edit away. */
static inline bool consider_name(nearest_name *n, const char *name, int length) {
    int row[LONGEST_NAME + 1];
    for (int j = 0; j <= n->typed_length; j++) row[j] = j;
    for (int i = 0; i < length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n->typed_length; j++) {
            const int changed = diagonal + (name[i] != n->typed[j - 1]);
            diagonal = row[j];
            row[j] = NVB_MIN(changed, 1 + NVB_MIN(row[j], row[j - 1]));
        }
    }
    const int cigar = row[n->typed_length];
    const int distance = strncmp(name, n->typed, n->typed_length) == 0 ? NVB_MIN(cigar, 1) : cigar;
    if (distance >= n->distance) return false;
    *n = (nearest_name){n->typed, name, n->typed_length, length, distance};
    return true;
}

/* The word in which getopt has just met an unknown option. It has passed the word unless that has
 * more letters. */
static inline const char *unknown_word(char **argv) {
    const char *last = argv[optind - 1];
    const bool has_passed =
        last[0] == '-' && (last[1] == '-' ? optopt == 0 || strchr(last, '=')
                                          : optopt == 0 || last[strlen(last) - 1] == optopt);
    return has_passed || !argv[optind] ? last : argv[optind];
}

/* `offered` ends with a NULL name. */
static inline nvb_status refuse_unknown_option(const char *word, const struct option *offered,
                                               nvb_error *err) {
    nearest_name n = start_nearest(word);
    for (; offered->name && n.typed_length > 1; offered++)
        consider_name(&n, offered->name, (int)strlen(offered->name));
    if (n.length == 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; see --help", word);
    return nvb_fail(err, NVB_ERR_ARGUMENT, "unknown or ambiguous option %s; the nearest is --%s",
                    word, n.name);
}
