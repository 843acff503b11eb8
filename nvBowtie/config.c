#include "nvBowtie/config.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nvBowtie/option_values.h"
#include "nvbio/base/error.h"

enum { LONGEST_KEY = 64, MOST_BYTES = 1 << 20 };
static const char BLANKS[] = " \t\r";

static int edit_distance(option_name name, const char *key, int length) {
    int row[LONGEST_KEY + 1];
    length = NVB_MIN(length, LONGEST_KEY);
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 0; i < name.length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int changed = diagonal + (name.text[i] != key[j - 1]);
            diagonal = row[j];
            row[j] = NVB_MIN(changed, 1 + NVB_MIN(row[j], row[j - 1]));
        }
    }
    return row[length];
}

/* An option that is refused is never suggested. */
static option_name nearest_key(const char *key, int length, bool *is_exact) {
    option_name nearest = {0};
    int least = INT_MAX;
    for (option_name name = {0}; next_option_name(&name);) {
        const int distance = edit_distance(name, key, length);
        const bool is_valid =
            name.option->apply && (distance == 0 || name.option->apply != refuse_option);
        if (!is_valid || distance >= least) continue;
        least = distance;
        nearest = name;
    }
    *is_exact = least == 0;
    return nearest;
}

static bool is_one_of(const char *value, const char *a, const char *b, const char *c) {
    return strcasecmp(value, a) == 0 || strcasecmp(value, b) == 0 || strcasecmp(value, c) == 0;
}

/* Cuts off a comment, the blanks at both ends, and quotes round the whole. */
static char *trim_value(char *value) {
    for (char *mark = value; (mark = strchr(mark, '#')); mark++)
        if (mark > value && strchr(BLANKS, mark[-1])) *mark = '\0';
    value += strspn(value, BLANKS);
    if (*value == '=') value += 1 + strspn(value + 1, BLANKS);
    char *end = value + strlen(value);
    while (end > value && strchr(BLANKS, end[-1])) end--;
    if (end - value >= 2 && strchr("'\"", *value) && end[-1] == *value) value++, end--;
    *end = '\0';
    return value;
}

static nvb_status read_line(const char *path, int number, char *line, text_list *texts, command *c,
                            nvb_error *err) {
    char *key = line + strspn(line, BLANKS);
    if (*key == '\0' || *key == '#') return NVB_OK;
    key += strspn(key, "-");
    const int length = (int)strcspn(key, " \t\r=");
    bool is_exact = false;
    const option_name name = nearest_key(key, length, &is_exact);
    if (!is_exact)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "%s: line %d: unknown key '%.*s'; the nearest is '%.*s'", path, number,
                        NVB_MIN(length, LONGEST_KEY), key, name.length, name.text);

    given_option given = {.option = name.option, .value = trim_value(key + length)};
    const char *fault = given.option->argument && !*given.value ? "needs a value" : NULL;
    if (!given.option->argument) {
        given.is_off = is_one_of(given.value, "0", "false", "no");
        if (*given.value && !given.is_off && !is_one_of(given.value, "1", "true", "yes"))
            fault = "takes 0 or 1";
    }
    if (fault)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%s: line %d: %.*s %s", path, number, name.length,
                        name.text, fault);
    return add_option(c, given, texts, err, "%s: line %d: %.*s", path, number, name.length,
                      name.text);
}

static nvb_status load(const char *path, text_list *texts, nvb_error *err) {
    FILE *file = fopen(path, "r");
    char *bytes = file ? malloc(MOST_BYTES + 1) : NULL;
    const size_t size = bytes ? fread(bytes, 1, MOST_BYTES + 1, file) : 0;
    const char *fault = !bytes || ferror(file) ? strerror(errno)
                        : size > MOST_BYTES    ? "it is larger than the limit of 1M"
                        : memchr(bytes, 0, size)
                            ? "this is not plain text; if it is UTF-16, save it as UTF-8"
                            : NULL;
    const nvb_status status = fault ? nvb_fail(err, NVB_ERR_IO, "%s: %s", path, fault)
                                    : add_text(texts, bytes, size, err);
    free(bytes);
    if (file) fclose(file);
    return status;
}

nvb_status read_config(const char *path, text_list *texts, command *c, nvb_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    NVB_TRY(load(path, texts, err));
    char *text = last_text(texts);
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (int number = 1; text; number++)
        NVB_TRY(read_line(path, number, strsep(&text, line_end), texts, c, err));
    return NVB_OK;
}
