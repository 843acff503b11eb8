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

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const nvb_read_group *)a)->id, ((const nvb_read_group *)b)->id);
}

uint16_t nvb_find_read_group(const nvb_read_groups *groups, const char *id) {
    nvb_read_group *const *found =
        (void *)tfind(&(nvb_read_group){.id = (char *)id}, &groups->by_id, compare_ids);
    return found ? (*found)->number : 0;
}

const char *nvb_only_sample(const nvb_read_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        if (!groups->items[i]->sample ||
            strcmp(groups->items[i]->sample, groups->items[0]->sample) != 0)
            return NULL;
    return groups->count ? groups->items[0]->sample : NULL;
}

/* It holds a copy of the line, cut into its fields. */
static nvb_read_group *make_group(const char *line, uint16_t number) {
    nvb_read_group *group = calloc(1, sizeof *group + strlen(line) + 1);
    if (!group) return NULL;
    group->number = number;
    char *rest = memcpy(group + 1, line, strlen(line) + 1);
    for (char *field; (field = strsep(&rest, "\t\n"));) {
        if (strncmp(field, "ID:", 3) == 0) group->id = field + 3;
        if (strncmp(field, "LB:", 3) == 0) group->library = field + 3;
        if (strncmp(field, "SM:", 3) == 0) group->sample = field + 3;
    }
    return group;
}

/* One of the groups has it. */
static uint16_t number_library(nvb_read_group *const *group, const char *library) {
    if (!library || strcmp(library, NVB_UNKNOWN_LIBRARY) == 0) return 0;
    while (!(*group)->library || strcmp((*group)->library, library) != 0) group++;
    return (*group)->number;
}

/* Keeps the line that follows the text, and ends at `end`. */
static nvb_status keep_line(nvb_read_groups *groups, const char *id, const char *end,
                            nvb_error *err) {
    char *line = groups->text + groups->size;
    if (nvb_find_read_group(groups, id)) {
        const bool is_same = memmem(groups->text, groups->size, line, (size_t)(end - line));
        *line = '\0';
        if (is_same) return NVB_OK;
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "two different read groups have the ID '%s'; give each input a "
                        "--read-group with an ID of its own, or all one --rg-id",
                        id);
    }
    if (groups->count == NVB_MAX_READ_GROUPS)
        return nvb_fail(err, NVB_ERR_FORMAT, "the limit is %d read groups", NVB_MAX_READ_GROUPS);
    nvb_read_group **items =
        (void *)reallocarray((void *)groups->items, groups->count + 1U, sizeof(nvb_read_group *));
    if (!items) return nvb_out_of_memory(err);
    groups->items = items;
    nvb_read_group *group = items[groups->count] = make_group(line, groups->count + 1);
    if (!group || !tsearch(group, &groups->by_id, compare_ids)) {
        free(group);
        return nvb_out_of_memory(err);
    }
    group->library_number = number_library(items, group->library);
    groups->count++;
    groups->size += (size_t)(end - line);
    return NVB_OK;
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

/* Takes the fields after "@RG". One with no value says nothing, and SAM forbids it. A header may
 * have such fields, but in a typed line they are a mistake, such as a variable that was not set. */
static nvb_status add_line(nvb_read_groups *groups, char *rest, bool is_typed, uint16_t *number,
                           nvb_error *err) {
    const char **fields = calloc(strlen(rest) + 1, sizeof *fields), *id = NULL;
    if (!fields) return nvb_out_of_memory(err);
    size_t count = 0, ids = 0;
    for (const char *field; (field = strsep(&rest, "\t"));) {
        if (strncmp(field, "ID:", 3) == 0)
            id = field + 3, ids++;
        else if (strlen(field) > (is_typed ? 0 : 3))
            fields[count++] = field;
    }
    const nvb_status status =
        is_typed && ids != 1
            ? nvb_fail(err, NVB_ERR_ARGUMENT, "the line needs one ID field, and has %zu", ids)
            : nvb_read_groups_add(groups, id ? id : "", fields, count, err);
    if (status == NVB_OK) *number = nvb_find_read_group(groups, id);
    free((void *)fields);
    return status;
}

static void unescape(char *text) {
    char *to = text;
    for (const char *at = text; *at; at++)
        *to++ = (char)(*at != '\\' || (at[1] != 't' && at[1] != '\\') ? *at
                       : *++at == 't'                                 ? '\t'
                                                                      : '\\');
    while (to > text && isspace((unsigned char)to[-1])) to--;
    *to = '\0';
}

/* Blanks in place of tabs would put all the fields into one. */
static bool has_field_after_blank(const char *line) {
    static const char *const starts[] = {" ID:", " SM:", " LB:", " PL:", " PU:"};
    for (size_t i = 0; i < NVB_COUNT_OF(starts); i++)
        if (strstr(line, starts[i])) return true;
    return false;
}

nvb_status nvb_read_groups_parse(nvb_read_groups *groups, const char *typed, uint16_t *number,
                                 nvb_error *err) {
    char *line = strdup(typed);
    if (!line) return nvb_out_of_memory(err);
    unescape(line);
    const char *fault = strncmp(line, "@RGt", 4) == 0
                            ? "the shell has removed its backslashes; put it in quotes"
                        : has_field_after_blank(line)    ? "put \\t between its fields, not blanks"
                        : strncmp(line, "@RG\t", 4) != 0 ? "it must start with @RG\\t"
                                                         : NULL;
    const nvb_status status = fault ? nvb_fail(err, NVB_ERR_ARGUMENT, "%s", fault)
                                    : add_line(groups, line + 4, true, number, err);
    free(line);
    return status;
}

nvb_status nvb_read_groups_copy(nvb_read_groups *groups, const char *header, nvb_error *err) {
    char *copy = strdup(header), *rest = copy;
    nvb_status status = copy ? NVB_OK : nvb_out_of_memory(err);
    for (char *line; status == NVB_OK && (line = strsep(&rest, "\r\n"));)
        if (strncmp(line, "@RG\t", 4) == 0)
            status = add_line(groups, line + 4, false, &(uint16_t){0}, err);
    free(copy);
    return status;
}

void nvb_read_groups_free(nvb_read_groups *groups) {
    tdestroy(groups->by_id, free);
    free((void *)groups->items);
    free(groups->text);
}
