#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

bool nvb_is_alphabet(nvb_alphabet alphabet);
const char *nvb_alphabet_name(nvb_alphabet alphabet);

/* Of an upper-case IUPAC code. */
char nvb_complement_letter(char letter);

/* Fails the stream if a caller's set has no known alphabet or layout, or more than 2^32 strings. */
void nvb_check_strings(nvb_stream *stream, const nvb_strings *set);

NVB_END_DECLS
