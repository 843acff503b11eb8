/* Deflate data with its Huffman codes undone. Making a token list needs none of the text before it,
 * and is most of the work of inflating. Applying it does need that text, but is only copying. */
#pragma once
#include "nvbio/base.h"
#include "nvbio/codec/decompress.h"

enum { NVB_WINDOW_BYTES = 32 << 10, NVB_TOKENS_SLACK = 32 };

/* Append some literals, then `length` bytes from `distance` back. A distance of 0 ends a gzip
 * member, and the next 8 literals are its trailer. */
typedef struct {
    uint8_t literals, length;
    uint16_t distance;
} nvb_token;

enum { NVB_TRAILER_BYTES = 8 };

typedef struct {
    nvb_token *copies, *end;
    uint8_t *literals; /* With NVB_TOKENS_SLACK more that may be read. */
} nvb_tokens;

/* Starts as zeros. */
typedef struct {
    uint64_t member_bytes;
    uint32_t crc;
    uint8_t window[NVB_WINDOW_BYTES]; /* The last text applied, at its end. */
} nvb_token_window;

/* Adds to the *got bytes of text in `to`, until the token list is used up or `to` is full, and
 * checks each member that ends. It may spoil the rest of `to`. */
nvb_unpack_result nvb_apply_tokens(nvb_token_window *window, nvb_tokens *tokens, uint8_t *to,
                                   size_t capacity, size_t *got);
