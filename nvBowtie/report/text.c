#include "nvBowtie/report/text.h"

#include <stdint.h>
#include <string.h>

enum { REPLACEMENT = 0xfffd, CONTROL_PICTURES = 0x2400, DELETE = 0x7f };

static uint32_t take_character(const char **text) {
    static const uint32_t least[] = {0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (*bytes < 0x80) return *bytes;
    if (*bytes < 0xc0 || *bytes >= 0xf8) return REPLACEMENT;
    const int more = 1 + (*bytes >= 0xe0) + (*bytes >= 0xf0);
    uint32_t code = *bytes & 0x3f >> more;
    for (int i = 1; i <= more; i++) {
        if (bytes[i] >> 6 != 2) return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[more - 1] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return REPLACEMENT;
    *text += more;
    return code;
}

void put_json_string(FILE *to, const char *text) {
    fputc('"', to);
    while (*text) {
        const char *start = text;
        const uint32_t code = take_character(&text);
        if (code == '"' || code == '\\') fputc('\\', to);
        if (code < ' ' || code == DELETE || code == REPLACEMENT)
            fprintf(to, "\\u%04x", code);
        else
            fwrite(start, 1, (size_t)(text - start), to);
    }
    fputc('"', to);
}

void put_html_text(FILE *to, const char *text) {
    while (*text) {
        uint32_t code = take_character(&text);
        if (code < ' ') code += CONTROL_PICTURES;
        if (code == DELETE) code = CONTROL_PICTURES + 0x21;
        if ((code > DELETE && code < 0xa0) || (code & 0xfffe) == 0xfffe) code = REPLACEMENT;
        if (code > DELETE || strchr("<>&\"'", (int)code))
            fprintf(to, "&#%u;", code);
        else
            fputc((int)code, to);
    }
}
