/* BGZF compression on a device, tuned for BAM records. Both back ends give the same bytes.
 *
 *   Hint    A block to a block notes where each position's next 10 or 4 bytes were last seen.
 *   Parse   A warp to a segment, a 32nd of a block, follows the hints and counts its symbols.
 *   Plan    A warp to a block builds its Huffman codes. These and the counts give the place of
 *           every segment to the bit, and the block's size; a block that would grow is stored.
 *   Write   After a scan of the sizes, each segment's warp writes straight into the result.
 *   Frame   A warp to a block adds its headers and CRC-32. */
#pragma once
#include "nvbio/device/stream.h"
NVB_BEGIN_DECLS

enum { NVB_BGZF_BLOCK_BYTES = 65280, NVB_BGZF_MAX_BLOCK_BYTES = 1 << 16 };

typedef struct {
    const char *d_bytes;
    const uint64_t *d_offsets; /* Where each block starts, and then `size`. */
    uint64_t blocks, size;
} nvb_bgzf_blocks;

/* Cuts d_bytes[0, size) every NVB_BGZF_BLOCK_BYTES and makes a whole BGZF block of each piece, back
 * to back, with no end-of-file block. Kernels load whole aligned words of the input. The result is
 * in scratch memory, of which the call takes 2.4 times `size` besides. Waits for the stream. A
 * failure is the stream's, and gives no blocks. */
nvb_bgzf_blocks nvb_bgzf_compress(nvb_stream *stream, const char *d_bytes, uint64_t size);

/* Whether the last bytes of a file end with a BGZF block that holds data. The end marker is an
 * empty block, which a writer that is killed between blocks leaves out. */
bool nvb_bgzf_lacks_end_marker(const uint8_t *tail, size_t size);

NVB_END_DECLS
