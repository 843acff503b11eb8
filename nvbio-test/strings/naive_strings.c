#include "nvbio-test/strings/naive_strings.h"

#include <string.h>

uint32_t naive_base(char letter) {
    switch (letter) {
    case 'A':
    case 'a': return NVB_A;
    case 'C':
    case 'c': return NVB_C;
    case 'G':
    case 'g': return NVB_G;
    case 'T':
    case 'U':
    case 'u':
    case 't': return NVB_T;
    default: return NVB_N;
    }
}

char *naive_reversed(test_run *t, const char *text) {
    const size_t length = strlen(text);
    char *reversed = test_alloc(t, length + 1);
    for (size_t i = 0; i < length; i++) reversed[i] = text[length - 1 - i];
    return reversed;
}

char *naive_reverse_complement(test_run *t, const char *letters) {
    char *reversed = naive_reversed(t, letters);
    for (char *at = reversed; *at; at++) *at = "TGCAN"[naive_base(*at)];
    return reversed;
}

const uint64_t *naive_packed(test_run *t, const char *letters) {
    uint64_t *words = TEST_ARRAY(t, uint64_t, nvb_dna_words(strlen(letters)));
    for (size_t i = 0; letters[i]; i++)
        words[i / 32] |= (uint64_t)(naive_base(letters[i]) % 4) << (2 * (i % 32));
    return words;
}

naive_string naive_other_strand(test_run *t, naive_string string) {
    return (naive_string){naive_reverse_complement(t, string.letters),
                          naive_reversed(t, string.qualities)};
}

nvb_strands upload_strings(test_run *t, const naive_string *strings, size_t count) {
    nvb_stream *stream = test_stream(t);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) bytes += 2 * strlen(strings[i].letters) + 1;
    char *text = test_alloc(t, bytes), *d_text = nvb_scratch(stream, nvb_round_up(bytes + 1, 8));
    CHECK(t, d_text);
    nvb_text_span *spans = TEST_ARRAY(t, nvb_text_span, count);
    for (size_t i = 0, at = 0; i < count; i++) {
        const size_t length = strlen(strings[i].letters);
        memcpy(text + at, strings[i].letters, length);
        memcpy(text + at + length, strings[i].qualities, length);
        spans[i] = (nvb_text_span){d_text + at, d_text + at + length, (uint32_t)length};
        at += 2 * length + 1;
    }
    nvb_copy(stream, d_text, text, bytes);
    return nvb_pack_strands(stream, nvb_share(stream, spans, count * sizeof *spans), count);
}
