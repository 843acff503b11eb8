#include "nvbio/compare/comparison.h"

#include <inttypes.h>

#include "nvbio/base/error.h"

enum { TOLERANCE = 20 }; /* Bases by which two starts may differ at the same place. */
enum { SLOTS = NVB_SINGLE_SLOTS + 2 };

static const nvb_compared MISSING = {.flags = BAM_FUNMAP};

/* With its clipped bases. */
static int64_t start_of(const nvb_compared *e) {
    const uint32_t first = e->cigar_count ? *nvb_compared_cigar(e) : 0;
    return e->position - (bam_cigar_op(first) == BAM_CSOFT_CLIP ? bam_cigar_oplen(first) : 0);
}

static bool share_place(const nvb_compared *a, const nvb_compared *b) {
    return nvb_has_place(a) && nvb_has_place(b) && a->contig == b->contig &&
           llabs(start_of(a) - start_of(b)) <= TOLERANCE;
}

static bool share_alignment(const nvb_compared *a, const nvb_compared *b) {
    return share_place(a, b) && a->position == b->position && a->cigar_count == b->cigar_count &&
           memcmp(nvb_compared_cigar(a), nvb_compared_cigar(b),
                  a->cigar_count * sizeof(uint32_t)) == 0;
}

static bool is_sure(const nvb_compared *e) { return e->mapq >= NVB_SURE_MAPQ; }

/* The offset from a count of "higher" to the one that applies. */
static int order(int64_t a, int64_t b) { return a > b ? 0 : a == b ? 1 : 2; }

static void count_read(nvb_comparison *c, const nvb_compared *a, const nvb_compared *b) {
    uint64_t *n = c->counts;
    n[NVB_ALL_READS]++;
    n[NVB_ALIGNED_IN_BOTH + !nvb_has_place(b) + 2 * !nvb_has_place(a)]++;
    for (int file = 0; file < 2; file++) {
        const nvb_compared *e = file ? b : a;
        c->mapqs[file][e->mapq] += nvb_has_place(e);
        c->disputed[file][e->mapq] += nvb_has_place(e) && !share_place(a, b);
    }
    if (!nvb_has_place(a) || !nvb_has_place(b)) return;
    n[share_alignment(a, b)      ? NVB_SAME_ALIGNMENT
      : share_place(a, b)        ? NVB_SAME_PLACE
      : is_sure(a) && is_sure(b) ? NVB_MOVED_THOUGH_SURE
                                 : NVB_MOVED_IN_DOUBT]++;
    n[NVB_MAPQ_HIGHER + order(a->mapq, b->mapq)]++;
    if (!a->has_score || !b->has_score) return;
    n[NVB_SCORED]++;
    n[NVB_SCORE_HIGHER + order(a->score, b->score)]++;
    const int64_t lead = (int64_t)a->score - b->score;
    if (lead) c->leads[lead < 0][NVB_MIN(llabs(lead), NVB_SCORE_LEADS - 1)]++;
}

static void count_agreement(uint64_t *n, const nvb_compared *a, const nvb_compared *b) {
    n[NVB_NOT_BETTER]++;
    n[NVB_AGREE_IN_MAPQ] += a->mapq == b->mapq;
    n[NVB_AGREE_IN_XS] += a->has_rival == b->has_rival;
    n[NVB_AGREE_IN_SURENESS] += is_sure(a) == is_sure(b);
    n[NVB_ONLY_A_IS_SURE] += is_sure(a) && !is_sure(b);
    if (!nvb_has_place(b) || !is_sure(b)) return;
    n[NVB_B_IS_SURE]++;
    n[NVB_AGREE_IN_PLACE] += share_place(a, b);
    n[NVB_AGREE_IN_CIGAR] += share_alignment(a, b);
}

/* Concordant comes first, then the number of mates aligned, and then the score. */
static int64_t rank(const nvb_compared *const *mates, int count) {
    int64_t sum = mates[0]->flags & BAM_FPROPER_PAIR ? INT64_C(1) << 50 : 0;
    for (int m = 0; m < count; m++)
        sum += nvb_has_place(mates[m]) ? (INT64_C(1) << 40) + mates[m]->score : 0;
    return sum;
}

/* The first that applies, or NULL. */
static const char *name_difference(const nvb_compared *a, const nvb_compared *b) {
    if (!nvb_has_place(a)) return nvb_has_place(b) ? "only_B" : NULL;
    if (!nvb_has_place(b)) return "only_A";
    if (!share_place(a, b)) return "place";
    if (!share_alignment(a, b) || (a->flags ^ b->flags) & BAM_FREVERSE) return "alignment";
    if ((a->flags ^ b->flags) & BAM_FPROPER_PAIR) return "pairing";
    if (a->has_score && b->has_score && a->score != b->score) return "score";
    return a->mapq != b->mapq ? "mapq" : NULL;
}

static void list_entry(const nvb_comparison *c, const nvb_compared *e) {
    FILE *to = c->differences;
    const bool has_place = nvb_has_place(e);
    fprintf(to, "\t%u\t%s\t%" PRId64 "\t%u\t%s", e->flags,
            has_place ? sam_hdr_tid2name(c->files->header, e->contig) : "*",
            has_place ? e->position + 1 : 0, e->mapq, e->cigar_count ? "" : "*");
    for (const uint32_t *op = nvb_compared_cigar(e); op < nvb_compared_cigar(e) + e->cigar_count;
         op++)
        fprintf(to, "%u%c", bam_cigar_oplen(*op), bam_cigar_opchr(*op));
    e->has_score ? fprintf(to, "\t%d", e->score) : fputs("\t*", to);
}

static void list_read(const nvb_comparison *c, const nvb_compared *a, const nvb_compared *b) {
    const char *difference = c->differences ? name_difference(a, b) : NULL;
    if (!difference) return;
    const nvb_compared *e = a == &MISSING ? b : a;
    const bool is_mate = e->slot >= NVB_SINGLE_SLOTS;
    const char *suffix = is_mate || !e->slot ? "" : e->slot == 1 ? "/1" : "/2";
    fprintf(c->differences, "%s%s\t%d\t%s", nvb_compared_name(e), suffix,
            is_mate ? e->slot - NVB_SINGLE_SLOTS + 1 : 0, difference);
    list_entry(c, a);
    list_entry(c, b);
    fputc('\n', c->differences);
}

static nvb_status check_read(const nvb_comparison *c, const nvb_compared *a, const nvb_compared *b,
                             nvb_error *err) {
    const nvb_compared *e = a == &MISSING ? b : a;
    static const char *const kinds[SLOTS] = {"single read", "single read", "single read",
                                             "first mate of", "second mate of"};
    if ((a == &MISSING) != (b == &MISSING) && !c->allows_missing)
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "the reads differ: %s has the %s '%s', and %s does not; if it only leaves "
                        "some out, give --allow-missing",
                        c->files[e->file].path, kinds[e->slot], nvb_compared_name(e),
                        c->files[!e->file].path);
    for (int shift = 0; shift < 4 * NVB_COMPARED_BASES; shift += 4) {
        const uint64_t own = a->first_bases >> shift & 15, other = b->first_bases >> shift & 15;
        if (own && other && own != other)
            return nvb_fail(
                err, NVB_ERR_FORMAT,
                "the reads differ: the %s '%s' starts with other bases in %s than in %s",
                kinds[e->slot], nvb_compared_name(e), c->files[0].path, c->files[1].path);
    }
    return NVB_OK;
}

static nvb_status compare_template(nvb_comparison *c, const nvb_compared *const *a,
                                   const nvb_compared *const *b, int mates, nvb_error *err) {
    const int outcome = order(rank(a, mates), rank(b, mates));
    bool is_there = false;
    for (int m = 0; m < mates; m++) {
        if (a[m] == &MISSING && b[m] == &MISSING) continue;
        is_there = true;
        c->shared += a[m] != &MISSING && b[m] != &MISSING;
        NVB_TRY(check_read(c, a[m], b[m], err));
        count_read(c, a[m], b[m]);
        if (outcome > 0) count_agreement(c->counts, a[m], b[m]);
        list_read(c, a[m], b[m]);
    }
    c->counts[NVB_TEMPLATES] += is_there;
    c->counts[NVB_RANK_HIGHER + outcome] += is_there;
    return NVB_OK;
}

/* Only some aligners keep the /1 or /2 of a single read's name. */
static void give_suffix(const nvb_compared **own, const nvb_compared *const *other) {
    for (int slot = 1; slot < NVB_SINGLE_SLOTS && other[0] == &MISSING; slot++) {
        if (own[slot] != &MISSING || other[slot] == &MISSING) continue;
        own[slot] = own[0];
        own[0] = &MISSING;
    }
}

nvb_status nvb_compare_name(nvb_comparison *c, const nvb_compared *const *entries, size_t count,
                            nvb_error *err) {
    const nvb_compared *slots[2][SLOTS];
    for (int i = 0; i < 2 * SLOTS; i++) slots[i / SLOTS][i % SLOTS] = &MISSING;
    for (size_t i = 0; i < count; i++) {
        const nvb_compared *e = entries[i];
        if (i > 0 && e->file == entries[i - 1]->file && e->slot == entries[i - 1]->slot)
            return nvb_fail(
                err, NVB_ERR_FORMAT,
                "%s: two reads are called '%s', so they cannot be matched with the other file's",
                c->files[e->file].path, nvb_compared_name(e));
        slots[e->file][e->slot] = e;
    }
    for (int file = 0; file < 2; file++) give_suffix(slots[file], slots[!file]);
    for (int s = 0; s <= NVB_SINGLE_SLOTS; s++)
        NVB_TRY(compare_template(c, slots[0] + s, slots[1] + s, s < NVB_SINGLE_SLOTS ? 1 : 2, err));
    return NVB_OK;
}
