/* Deflate data with its Huffman codes undone. Making a script needs none of the text before it, and
 * is most of the work of inflating. Playing it does need that text, but is only copying. */
#pragma once
#include "nvbio/base.h"
#include "nvbio/codec/inflate_result.h"

enum { NVB_WINDOW_BYTES = 32 << 10, NVB_SCRIPT_SLACK = 32 };

/* Append some literals, then `length` bytes from `distance` back. A distance of 0 ends a gzip
 * member, and the next 8 literals are its trailer. */
typedef struct {
    uint8_t literals, length;
    uint16_t distance;
} nvb_copy;

enum { NVB_TRAILER_BYTES = 8 };

typedef struct {
    nvb_copy *copies, *end;
    uint8_t *literals; /* With NVB_SCRIPT_SLACK more that may be read. */
} nvb_script;

/* Starts as zeros. */
typedef struct {
    uint64_t member_bytes;
    uint32_t crc;
    uint8_t window[NVB_WINDOW_BYTES]; /* The last text played, at its end. */
} nvb_script_player;

/* Adds to the *got bytes of text in `to`, until the script is used up or `to` is full, and checks
 * each member that ends. It may spoil the rest of `to`. */
nvb_unpack_result nvb_play_script(nvb_script_player *player, nvb_script *script, uint8_t *to,
                                  size_t capacity, size_t *got);
