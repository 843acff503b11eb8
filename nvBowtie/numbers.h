/* Numbers as people read them. */
#pragma once
#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char text[32];
} spelled_number;

/* Such as 1,234,567, whatever the locale. */
static inline spelled_number grouped(uint64_t number) {
    spelled_number spelled = {""};
    char digits[24], *to = spelled.text;
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) *to++ = ',';
        *to++ = digits[i];
    }
    return spelled;
}
