/* Suffix arrays and Burrows-Wheeler transforms, in any alphabet.
 *
 * The order is the textbook's: symbols compare by number, and a suffix comes before every longer
 * one that begins with it. Sorting goes block by block in the memory that the device has left. */
#pragma once
#include "nvbio/strings.h"
NVB_BEGIN_DECLS

/* Writes where each of the text's `length` suffixes starts, smallest first. */
NVB_API NVB_NODISCARD nvb_status nvb_suffix_array(nvb_stream *stream, nvb_text text,
                                                  uint64_t *d_starts, nvb_error *err);

/* The BWT of a set, which may be of one string. Each string ends in a marker of its own; markers
 * sort before all symbols, in the order of their strings. There is a row for every symbol and every
 * marker, and *out gets a byte for each: the letter before the row's suffix, or '$' if that is a
 * whole string. The caller releases it.
 *
 * `d_marker_rows` may be NULL. Otherwise it gets, for each string, the row of its '$'. */
NVB_API NVB_NODISCARD nvb_status nvb_bwt(nvb_stream *stream, const nvb_strings *set,
                                         nvb_buffer *out, uint64_t *d_marker_rows, nvb_error *err);

NVB_END_DECLS
