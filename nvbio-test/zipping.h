/* Makes compressed test files with zlib. */
#pragma once
#include <zlib.h>

#include "nvbio-test/mapping.h"

/* A named member also gets an extra field, a comment and a header checksum. */
void append_member(test_run *t, text_buffer *file, const char *text, size_t size, const char *name);
