/* Makes and reads gzip test files with libraries. */
#pragma once
#include <zlib.h>

#include "nvbio-test/mapper/mapping.h"

/* A named member also gets an extra field, a comment and a header checksum. */
void append_member(test_run *t, text_buffer *file, const char *text, size_t size, const char *name);

void append_member_by(test_run *t, text_buffer *file, const char *text, size_t size, int level,
                      int strategy);

/* A member of `own` and then `text`, in small blocks. It is not valid: it copies from `text` as if
 * that came before it too. */
void append_member_after(test_run *t, text_buffer *file, const char *text, size_t size,
                         const char *own);

/* One member by zlib, which changes its level and strategy, and flushes, at random points. */
void append_varied_member(test_run *t, text_buffer *file, const char *text, size_t size);

/* At a level from 0 to 3, and from 0 to 9. */
void append_isal_member(test_run *t, text_buffer *file, const char *text, size_t size, int level);
void append_bgzf(test_run *t, text_buffer *file, const char *text, size_t size, int level);

typedef struct {
    text_buffer text;   /* As far as the first fault. */
    text_buffer blocks; /* A uint64_t for each: the bit at which it starts. */
    bool is_valid;
} zlib_reading;

zlib_reading read_with_zlib(test_run *t, const text_buffer *file);
