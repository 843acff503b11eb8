/* Numbers as people read them. */
#pragma once
#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[32];
} number_text;

/* Such as 1,234,567, whatever the locale. */
static inline number_text grouped(uint64_t number) {
    number_text written = {""};
    char digits[24], *to = written.text;
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) *to++ = ',';
        *to++ = digits[i];
    }
    return written;
}
