/* Any bytes as text. Each byte that is not valid in the locale's encoding becomes U+FFFD. */
#pragma once
#include <stdio.h>

void put_json_string(FILE *to, const char *text); /* With its quotes. */

/* Control bytes become Unicode's pictures of them. */
void put_html_text(FILE *to, const char *text);
