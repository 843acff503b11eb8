/* Lists what the sort needs of a batch besides its records: for duplicates, and for tracks. */
#pragma once
#include "nvbio/output/format.h"

typedef struct {
    bool signatures, depth_steps, fragments;
    uint32_t
        extension; /* Of a read without a concordant mate, for its depth. 0 leaves it as it is. */
    bool shifts;   /* Fragments, for Tn5. */
} nvb_item_request;

/* A depth step's strand is 1 where a span starts, and 0 just after it. A fragment's key is its
 * start. Their fields after the head: */
enum { NVB_TRACK_NUMBER = 1, NVB_FRAGMENT_SPAN /* Its contig, and above it its length. */ };

/* Sets out->items, on the device and in no set order. Templates that a filter has taken out of the
 * batch still get signatures. */
void nvb_list_items(nvb_stream *stream, const nvb_record_context *context,
                    const nvb_alignment_batch *all, const nvb_outcome *d_filtered,
                    nvb_item_request request, nvb_formatted *out);
