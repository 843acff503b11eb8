/* Options by name, as nvb_job_set takes them, and as a --config file has one on each line. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "nvbio/job/job.h"

enum { MAX_BYTES = 1 << 20, LONGEST_NAME = 64 };
static const char BLANKS[] = " \t\r";

/* A name that begins with what was typed is one edit away. */
static int edit_distance(const char *typed, int length, nvb_option_name name) {
    int row[LONGEST_NAME + 1];
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 0; i < name.length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int changed = diagonal + (name.text[i] != typed[j - 1]);
            diagonal = row[j];
            row[j] = NVB_MIN(changed, 1 + NVB_MIN(row[j], row[j - 1]));
        }
    }
    return strncmp(name.text, typed, length) == 0 ? NVB_MIN(row[length], 1) : row[length];
}

/* Options that are refused are never suggested, nor on the command line those that do nothing. */
nvb_option_name nvb_nearest_option(const nvb_option *table, const char *typed, int length,
                                   bool wants_keys, int *distance) {
    nvb_option_name nearest = {0};
    *distance = INT_MAX;
    for (nvb_option_name name = {.option = table}; nvb_next_option_name(&name);) {
        const nvb_option *o = name.option;
        const int edits = edit_distance(typed, NVB_MIN(length, LONGEST_NAME), name);
        const bool is_idle = o->apply == nvb_accept_option && !o->help;
        if (edits >= *distance || (edits > 0 && o->apply == nvb_refuse_option) ||
            (!wants_keys && (o->is_key || name.length == 1 || is_idle)))
            continue;
        *distance = edits;
        nearest = name;
    }
    return nearest;
}

static bool is_one_of(const char *value, const char *a, const char *b, const char *c) {
    return strcasecmp(value, a) == 0 || strcasecmp(value, b) == 0 || strcasecmp(value, c) == 0;
}

nvb_status nvb_job_add_key(nvb_job *job, const char *key, int length, const char *value,
                           const char *origin, nvb_error *err) {
    int distance = 0;
    const nvb_option_name name =
        nvb_nearest_option(NVB_OPTIONS[job->kind], key, length, true, &distance);
    nvb_error named;
    nvb_explain(&named, "%s%.*s", origin ? origin : "", length, key);
    if (distance > 0)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "%sunknown %s '%.*s'; the nearest is '%.*s'",
                        origin ? origin : "", origin ? "key" : "option",
                        NVB_MIN(length, LONGEST_NAME), key, name.length, name.text);
    nvb_given_option given = {name.option, name.option->argument ? value : NULL, named.message,
                              false};
    const char *fault = origin && !name.option->apply     ? "cannot be in a file"
                        : name.option->argument && !value ? "needs a value"
                                                          : NULL;
    if (!name.option->argument && value) {
        given.is_off = is_one_of(value, "0", "false", "no");
        if (!given.is_off && !is_one_of(value, "1", "true", "yes")) fault = "takes 0 or 1";
    }
    if (fault) return nvb_fail(err, NVB_ERR_ARGUMENT, "%s %s", named.message, fault);
    return nvb_job_add(job, given, origin != NULL, err);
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

static nvb_status read_line(nvb_job *job, const char *path, int number, char *line,
                            nvb_error *err) {
    char *key = line + strspn(line, BLANKS);
    if (*key == '\0' || *key == '#') return NVB_OK;
    key += strspn(key, "-");
    const int length = (int)strcspn(key, " \t\r=");
    const char *value = trim_value(key + length);
    nvb_error origin;
    nvb_explain(&origin, "%s: line %d: ", path, number);
    return nvb_job_add_key(job, key, length, *value ? value : NULL, origin.message, err);
}

static nvb_status load(const char *path, nvb_text_list *texts, nvb_error *err) {
    FILE *file = fopen(path, "r");
    char *bytes = file ? malloc(MAX_BYTES + 1) : NULL;
    const size_t size = bytes ? fread(bytes, 1, MAX_BYTES + 1, file) : 0;
    const char *fault = !bytes || ferror(file) ? strerror(errno)
                        : size > MAX_BYTES     ? "it is larger than the limit of 1M"
                        : memchr(bytes, 0, size)
                            ? "this is not plain text; if it is UTF-16, save it as UTF-8"
                            : NULL;
    const nvb_status status = fault ? nvb_fail(err, NVB_ERR_IO, "%s: %s", path, fault)
                                    : nvb_add_text(texts, bytes, size, err);
    free(bytes);
    if (file) fclose(file);
    return status;
}

nvb_status nvb_job_add_config(nvb_job *job, const char *path, nvb_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    NVB_TRY(nvb_add_text(&job->config_files, path, strlen(path), err));
    NVB_TRY(load(path, &job->texts, err));
    char *text = nvb_last_text(&job->texts);
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    for (int number = 1; text; number++)
        NVB_TRY(read_line(job, path, number, strsep(&text, line_end), err));
    return NVB_OK;
}
