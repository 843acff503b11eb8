#include "nvBowtie/text_list.h"

#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

nvb_status add_text(text_list *list, const char *text, size_t length, nvb_error *err) {
    char **items = realloc((void *)list->items, (list->count + 1) * sizeof *items);
    if (!items) return nvb_out_of_memory(err);
    list->items = items;
    if (!(items[list->count] = strndup(text, length))) return nvb_out_of_memory(err);
    list->count++;
    return NVB_OK;
}

nvb_status add_split(text_list *list, const char *text, const char *separator, nvb_error *err) {
    const size_t before = list->count;
    for (text += strspn(text, separator); *text; text += strspn(text, separator)) {
        const size_t length = strcspn(text, separator);
        NVB_TRY(add_text(list, text, length, err));
        text += length;
    }
    return list->count > before ? NVB_OK : nvb_fail(err, NVB_ERR_ARGUMENT, "the value is empty");
}

void text_list_free(text_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
}
