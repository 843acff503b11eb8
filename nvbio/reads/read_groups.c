#include "nvbio/reads/read_groups.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

static const char LINE_START[] = "@RG\tID:";

static bool is_one_field(const char *text) {
    for (const char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c)) return false;
    return *text != '\0';
}

static nvb_status check_field(const char *field, nvb_error *err) {
    if (!is_one_field(field))
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "a read group's field is empty, or holds a control byte");
    if (isalpha((unsigned char)field[0]) && isalnum((unsigned char)field[1]) && field[2] == ':' &&
        field[3] != '\0')
        return NVB_OK;
    return nvb_fail(err, NVB_ERR_ARGUMENT,
                    "the read group's field '%s' is not of the form XX:value", field);
}

static bool comes_again(const char *const *field, const char *const *end) {
    for (const char *const *later = field + 1; later < end; later++)
        if (memcmp(*field, *later, 2) == 0) return true;
    return false;
}

static int compare_ids(const void *a, const void *b) { return strcmp(a, b); }

bool nvb_read_groups_have(const nvb_read_groups *groups, const char *id) {
    return tfind(id, &groups->ids, compare_ids) != NULL;
}

/* Keeps the line that follows the text, and ends at `end`. */
static nvb_status keep_line(nvb_read_groups *groups, const char *id, const char *end,
                            nvb_error *err) {
    char *line = groups->text + groups->size;
    if (nvb_read_groups_have(groups, id)) {
        const bool is_same = memmem(groups->text, groups->size, line, (size_t)(end - line));
        *line = '\0';
        if (is_same) return NVB_OK;
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "two different read groups have the ID '%s'; give --rg-id, or align them "
                        "in separate runs",
                        id);
    }
    char *key = strdup(id);
    if (!key || !tsearch(key, &groups->ids, compare_ids)) {
        free(key);
        return nvb_out_of_memory(err);
    }
    groups->size += (size_t)(end - line);
    return NVB_OK; /* NOLINT(clang-analyzer-unix.Malloc): the tree has the key. */
}

nvb_status nvb_read_groups_add(nvb_read_groups *groups, const char *id, const char *const *fields,
                               size_t count, nvb_error *err) {
    if (!is_one_field(id))
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the read group's ID is empty, or holds a tab or another control byte");
    size_t size = groups->size + sizeof LINE_START + strlen(id) + 1;
    for (size_t i = 0; i < count; i++) {
        NVB_TRY(check_field(fields[i], err));
        size += 1 + strlen(fields[i]);
    }
    char *text = realloc(groups->text, size);
    if (!text) return nvb_out_of_memory(err);
    groups->text = text;
    char *to = stpcpy(stpcpy(text + groups->size, LINE_START), id);
    for (size_t i = 0; i < count; i++)
        if (!comes_again(fields + i, fields + count)) to = stpcpy(stpcpy(to, "\t"), fields[i]);
    return keep_line(groups, id, stpcpy(to, "\n"), err);
}

/* A field with no value says nothing, and SAM forbids it. */
static nvb_status copy_line(nvb_read_groups *groups, char *rest, nvb_error *err) {
    const char **fields = calloc(strlen(rest) + 1, sizeof *fields), *id = "";
    if (!fields) return nvb_out_of_memory(err);
    size_t count = 0;
    for (const char *field; (field = strsep(&rest, "\t"));) {
        if (strncmp(field, "ID:", 3) == 0)
            id = field + 3;
        else if (strlen(field) > 3)
            fields[count++] = field;
    }
    const nvb_status status = nvb_read_groups_add(groups, id, fields, count, err);
    free((void *)fields);
    return status;
}

nvb_status nvb_read_groups_copy(nvb_read_groups *groups, const char *header, nvb_error *err) {
    char *copy = strdup(header), *rest = copy;
    nvb_status status = copy ? NVB_OK : nvb_out_of_memory(err);
    for (char *line; status == NVB_OK && (line = strsep(&rest, "\r\n"));)
        if (strncmp(line, "@RG\t", 4) == 0) status = copy_line(groups, line + 4, err);
    free(copy);
    return status;
}

void nvb_read_groups_free(nvb_read_groups *groups) {
    tdestroy(groups->ids, free);
    free(groups->text);
}
