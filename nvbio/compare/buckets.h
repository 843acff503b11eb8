/* Brings together the entries of each name, in bounded memory. Entries go into buckets by a byte of
 * their hash, and to a temporary file when the memory is full. A bucket that is too large to sort
 * is dealt out again by the next byte. */
#pragma once
#include "nvbio/base/error.h"
#include "nvbio/compare/entry.h"

enum { NVB_BUCKETS = 256 };

typedef struct {
    uint64_t offset, bytes;
} nvb_bucket_piece;

/* Set the first two, leave the rest zero, and free it whatever fails. */
typedef struct {
    uint64_t memory;
    const char *folder;

    unsigned level;
    uint64_t held, written;
    int descriptor; /* Once something is written. */
    struct {
        kstring_t held;          /* It starts with the place of the piece before it. */
        nvb_bucket_piece latest; /* In the file. */
        uint64_t bytes, entries;
    } items[NVB_BUCKETS];
} nvb_buckets;

NVB_NODISCARD nvb_status nvb_buckets_add(nvb_buckets *buckets, const nvb_compared *entry,
                                         nvb_error *err);

/* Gets one name's entries, ordered by file and slot. */
typedef nvb_status nvb_name_fn(void *context, const nvb_compared *const *entries, size_t count,
                               nvb_error *err);

/* The order of the names depends on nothing but the names. */
NVB_NODISCARD nvb_status nvb_buckets_visit(nvb_buckets *buckets, nvb_name_fn *visit, void *context,
                                           nvb_error *err);
void nvb_buckets_free(nvb_buckets *buckets);
