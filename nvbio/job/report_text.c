#include <inttypes.h>
#include <wchar.h>

#include "nvbio/job/report.h"

enum { REPLACEMENT = 0xfffd, LAST_CHARACTER = 0x10ffff, CONTROL_PICTURES = 0x2400, DELETE = 0x7f };

static uint32_t take_character(const char **text) {
    wchar_t code = 0;
    const size_t size = mbrtowc(&code, *text, strnlen(*text, 4), &(mbstate_t){0});
    const bool is_valid = size <= 4 && code <= LAST_CHARACTER;
    *text += is_valid ? size : 1;
    return is_valid ? (uint32_t)code : REPLACEMENT;
}

void nvb_put_json_string(FILE *to, const char *text) {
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

void nvb_put_html_text(FILE *to, const char *text) {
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

void nvb_put_code(FILE *to, const char *text) {
    fputs("<code>", to);
    nvb_put_html_text(to, text);
    fputs("</code>", to);
}

void nvb_open_section(FILE *to, const char *title) { fprintf(to, "<section><h2>%s</h2>\n", title); }

void nvb_put_meter(FILE *to, double share, double length, bool is_poor) {
    fprintf(to, "<td>%.2f%%</td><td class='meter%s'><div style='width: %.1f%%'></div></td></tr>\n",
            share, is_poor ? " poor" : "", length);
}

void nvb_put_tile(FILE *to, const char *figure, const char *meaning) {
    fprintf(to, "<div><b>%s</b> %s</div>\n", figure, meaning);
}

void nvb_put_row(FILE *to, const char *name, uint64_t count, uint64_t whole, bool is_poor) {
    fprintf(to, "<tr><td>%s</td><td>%s</td>", name, nvb_grouped(count).text);
    nvb_put_meter(to, nvb_percent(count, whole), nvb_percent(count, whole), is_poor);
}

void nvb_put_heading(FILE *to, const char *name, uint64_t whole) {
    fprintf(to, "<tr><th>%s</th><th>%s</th><th colspan='2'></th></tr>\n", name,
            nvb_grouped(whole).text);
}

void nvb_put_share_tile(FILE *to, uint64_t part, uint64_t whole, const char *meaning) {
    nvb_number_text share;
    snprintf(share.text, sizeof share.text, "%.2f%%", nvb_percent(part, whole));
    nvb_put_tile(to, share.text, meaning);
}

nvb_number_text nvb_grouped(uint64_t number) {
    nvb_number_text written = {""};
    char digits[24], *to = written.text;
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) *to++ = ',';
        *to++ = digits[i];
    }
    return written;
}
