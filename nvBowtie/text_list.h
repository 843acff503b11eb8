#pragma once
#include "nvbio/base.h"

/* Owns its array and its strings. Start from all zeros. */
typedef struct {
    char **items;
    size_t count;
} text_list;

/* Appends a copy of up to `length` bytes. */
NVB_NODISCARD nvb_status add_text(text_list *list, const char *text, size_t length, nvb_error *err);

/* Appends the pieces between separators. There must be at least one. */
NVB_NODISCARD nvb_status add_split(text_list *list, const char *text, const char *separator,
                                   nvb_error *err);

static inline char *last_text(const text_list *list) { return list->items[list->count - 1]; }

void text_list_free(text_list *list);
