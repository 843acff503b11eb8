#include "nvbio/compare/buckets.h"

#include <errno.h>
#include <unistd.h>

#include "nvbio/file/pending_file.h"

static nvb_status fail_in_folder(const nvb_buckets *b, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO,
                    "a temporary file in %s: %s; choose another folder with --temp-directory",
                    b->folder, strerror(errno));
}

static nvb_status spill(nvb_buckets *b, nvb_error *err) {
    if (b->held && !b->written) NVB_TRY(nvb_open_unnamed(b->folder, &b->descriptor, err));
    for (int i = 0; i < NVB_BUCKETS; i++) {
        kstring_t *held = &b->items[i].held;
        if (held->l == 0) continue;
        b->items[i].latest = (nvb_bucket_piece){b->written, held->l};
        b->written += held->l;
        if (nvb_write_all(b->descriptor, held->s, held->l) < held->l) return fail_in_folder(b, err);
        ks_free(held);
    }
    b->held = 0;
    return NVB_OK;
}

/* Growing arrays have up to half again, and sorting takes the rest. */
nvb_status nvb_buckets_add(nvb_buckets *b, const nvb_compared *entry, nvb_error *err) {
    if (b->held > b->memory / 2) NVB_TRY(spill(b, err));
    __typeof__(*b->items) *bucket = &b->items[entry->hash >> (56 - 8 * b->level) & 0xff];
    if ((bucket->held.l == 0 &&
         kputsn_(&bucket->latest, sizeof bucket->latest, &bucket->held) < 0) ||
        kputsn_(entry, entry->bytes, &bucket->held) < 0)
        return nvb_out_of_memory(err);
    bucket->bytes += entry->bytes;
    bucket->entries++;
    b->held += entry->bytes;
    return NVB_OK;
}

void nvb_buckets_free(nvb_buckets *b) {
    for (int i = 0; i < NVB_BUCKETS; i++) ks_free(&b->items[i].held);
    if (b->written) close(b->descriptor);
}

/* Appends a piece's entries to `to`, and moves on to the piece before it. */
static nvb_status read_piece(const nvb_buckets *b, nvb_bucket_piece *piece, kstring_t *to,
                             nvb_error *err) {
    const nvb_bucket_piece own = *piece;
    const size_t bytes = own.bytes - sizeof own;
    if (ks_expand(to, bytes) < 0) return nvb_out_of_memory(err);
    errno = EIO;
    if (pread(b->descriptor, piece, sizeof own, (off_t)own.offset) != sizeof own ||
        pread(b->descriptor, to->s + to->l, bytes, (off_t)(own.offset + sizeof own)) !=
            (ssize_t)bytes)
        return fail_in_folder(b, err);
    to->l += bytes;
    return NVB_OK;
}

static int compare_names(const nvb_compared *a, const nvb_compared *b) {
    return a->hash != b->hash ? (a->hash < b->hash ? -1 : 1)
                              : strcmp(nvb_compared_name(a), nvb_compared_name(b));
}

static int compare_entries(const void *first, const void *second) {
    const nvb_compared *a = *(const nvb_compared *const *)first,
                       *b = *(const nvb_compared *const *)second;
    const int by_name = compare_names(a, b);
    return by_name ? by_name : a->file != b->file ? a->file - b->file : a->slot - b->slot;
}

static nvb_status visit_entries(const char *bytes, uint64_t count, nvb_name_fn *visit,
                                void *context, nvb_error *err) {
    const nvb_compared **sorted = calloc(count, sizeof(nvb_compared *));
    if (!sorted) return nvb_out_of_memory(err);
    for (uint64_t i = 0; i < count; bytes += sorted[i++]->bytes)
        sorted[i] = (const nvb_compared *)bytes;
    qsort((void *)sorted, count, sizeof(nvb_compared *), compare_entries);
    nvb_status status = NVB_OK;
    for (uint64_t first = 0, end = 0; first < count && status == NVB_OK; first = end) {
        while (end < count && compare_names(sorted[first], sorted[end]) == 0) end++;
        status = visit(context, sorted + first, end - first, err);
    }
    free((void *)sorted);
    return status;
}

static nvb_status deal_piece(const kstring_t *text, nvb_buckets *finer, nvb_error *err) {
    for (size_t at = 0; at < text->l; at += ((const nvb_compared *)(text->s + at))->bytes) {
        const nvb_compared *entry = (const nvb_compared *)(text->s + at);
        if (finer->level == sizeof entry->hash)
            return nvb_fail(err, NVB_ERR_FORMAT, "too many reads are called '%s'",
                            nvb_compared_name(entry));
        NVB_TRY(nvb_buckets_add(finer, entry, err));
    }
    return NVB_OK;
}

static nvb_status deal_again(const nvb_buckets *b, nvb_bucket_piece piece, nvb_buckets *finer,
                             nvb_error *err) {
    kstring_t text = {0};
    nvb_status status = NVB_OK;
    while (piece.bytes && status == NVB_OK) {
        status = read_piece(b, &piece, ks_clear(&text), err);
        if (status == NVB_OK) status = deal_piece(&text, finer, err);
    }
    ks_free(&text);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than a hash has bytes.
nvb_status nvb_buckets_visit(nvb_buckets *b, nvb_name_fn *visit, void *context, nvb_error *err) {
    nvb_status status = b->written ? spill(b, err) : NVB_OK;
    for (int i = 0; i < NVB_BUCKETS && status == NVB_OK; i++) {
        __typeof__(*b->items) *bucket = &b->items[i];
        kstring_t *text = &bucket->held;
        if (bucket->entries == 0) continue;
        if (!b->written) {
            status = visit_entries(text->s + sizeof bucket->latest, bucket->entries, visit, context,
                                   err);
        } else if (bucket->bytes <= b->memory / 2) {
            while (bucket->latest.bytes && status == NVB_OK)
                status = read_piece(b, &bucket->latest, text, err);
            if (status == NVB_OK)
                status = visit_entries(text->s, bucket->entries, visit, context, err);
        } else {
            nvb_buckets finer = {b->memory, b->folder, .level = b->level + 1};
            status = deal_again(b, bucket->latest, &finer, err);
            if (status == NVB_OK) status = nvb_buckets_visit(&finer, visit, context, err);
            nvb_buckets_free(&finer);
        }
        ks_free(text);
    }
    return status;
}
