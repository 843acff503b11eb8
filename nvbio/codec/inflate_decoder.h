/* Turns a gzip file into token lists, from any block onward. Positions are in bits. */
#pragma once
#include "nvbio/codec/inflate_tokens.h"

typedef struct nvb_decoder nvb_decoder;

#define NVB_NO_BLOCK UINT64_MAX

/* Its token lists have room for what `chunk_bytes` of the file usually hold. Release it with
 * free(). Returns NULL if memory is short. */
nvb_decoder *nvb_decoder_create(int descriptor, size_t chunk_bytes);

void nvb_decoder_seek_member(nvb_decoder *decoder, uint64_t position);

/* Goes to the first position in [from, to) that reads as the start of a dynamic block, and returns
 * it or NVB_NO_BLOCK. It is a guess until a decoder from a true start arrives there. */
uint64_t nvb_decoder_seek_block(nvb_decoder *decoder, uint64_t from, uint64_t to);

/* Goes on to the first dynamic block that starts at or after `stop`, unless the token list fills or
 * the file ends or fails first. The token list lasts until the next call. */
nvb_tokens nvb_decoder_run(nvb_decoder *decoder, uint64_t stop);

/* The start of the dynamic block at which the last run stopped, or else NVB_NO_BLOCK. */
uint64_t nvb_decoder_block(const nvb_decoder *decoder);

/* What follows the last token list. */
nvb_unpack_result nvb_decoder_result(const nvb_decoder *decoder);
