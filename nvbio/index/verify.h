#pragma once
#include "nvbio/device/stream.h"
#include "nvbio/index/bt2.h"

/* Proves that an index's six files are whole and agree: each BWT is walked from end to end, must
 * give the text in .4, and must meet every sample and prefix where the files say. None of the
 * builder's sorting is involved. Damage is NVB_ERR_FORMAT, and the message begins with the file. */
NVB_NODISCARD nvb_status nvb_index_verify(const char *prefix, bool large, nvb_stream *stream,
                                          nvb_error *err);
