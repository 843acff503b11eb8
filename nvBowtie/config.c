#include "nvBowtie/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "nvBowtie/option_values.h"
#include "programs/nearest.h"

enum { MAX_BYTES = 1 << 20 };
static const char BLANKS[] = " \t\r";

/* An option that is refused is never suggested. */
static option_name nearest_key(nearest_name *key) {
    option_name nearest = {0};
    for (option_name name = {0}; next_option_name(&name);) {
        nearest_name trial = *key;
        if (!name.option->apply || !consider_name(&trial, name.text, name.length)) continue;
        if (trial.distance > 0 && name.option->apply == refuse_option) continue;
        *key = trial;
        nearest = name;
    }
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
    nearest_name typed = start_nearest(key);
    const option_name name = nearest_key(&typed);
    if (typed.distance > 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "%s: line %d: unknown key '%.*s'; the nearest is '%.*s'", path, number,
                        typed.typed_length, typed.typed, name.length, name.text);

    given_option given = {.option = name.option,
                          .value = trim_value(key + strspn(key, "-") + name.length)};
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
    char *bytes = file ? malloc(MAX_BYTES + 1) : NULL;
    const size_t size = bytes ? fread(bytes, 1, MAX_BYTES + 1, file) : 0;
    const char *fault = !bytes || ferror(file) ? strerror(errno)
                        : size > MAX_BYTES     ? "it is larger than the limit of 1M"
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
    NVB_TRY(add_text(&c->config_files, path, strlen(path), err));
    NVB_TRY(load(path, texts, err));
    char *text = last_text(texts);
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (int number = 1; text; number++)
        NVB_TRY(read_line(path, number, strsep(&text, line_end), texts, c, err));
    return NVB_OK;
}
