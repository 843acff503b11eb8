/* Corrects a read outwards from its longest run of trusted k-mers. Where the next k-mer is not
 * trusted, the base that would make the most of them trusted takes its place. */
#pragma once
#include "nvbio/base/bytes.h"
#include "nvbio/correct/kmer.h"
#include "nvbio/device/kernel.h"

/* One strand of a read, which can be changed. */
typedef struct {
    char *letters;
    const char *originals, *qualities;
    uint32_t length;
    bool is_reversed;
} nvb_strand_letters;

NVB_HD uint32_t nvb_place_in(nvb_strand_letters read, uint32_t at) {
    return read.is_reversed ? read.length - 1 - at : at;
}

NVB_HD uint32_t nvb_on_strand(nvb_strand_letters read, uint32_t base) {
    return read.is_reversed && base != NVB_N ? 3 - base : base;
}

NVB_HD uint32_t nvb_base_in(nvb_strand_letters read, uint32_t at) {
    return nvb_on_strand(read, nvb_base_of(read.letters[nvb_place_in(read, at)]));
}

/* Of the k-mers that cover base `at`, how many would be trusted if it were `base`. `before` ends
 * just before it. It looks at only every `stride`-th, and at none after the first `reach`. */
NVB_HD_SHARED uint32_t nvb_count_support(const nvb_spectrum *s, nvb_strand_letters read,
                                         nvb_kmer before, uint32_t at, uint32_t base,
                                         uint32_t stride, uint32_t reach) {
    const uint32_t k = s->options.k, end = NVB_MIN(at + reach, read.length);
    uint32_t support = 0;
    nvb_kmer kmer = before;
    for (uint32_t next = at, wanted = at; next < end; next++) {
        kmer = nvb_next_kmer(kmer, next == at ? base : nvb_base_in(read, next), k);
        if (next != wanted) continue;
        support += nvb_has_kmer(s->trusted, kmer, k);
        wanted += stride;
    }
    return support;
}

typedef struct {
    uint32_t base, support; /* No support if there is a tie. */
} nvb_substitute;

/* One trusted k-mer is evidence if it goes on from another. Else it may be a false positive. */
enum { NVB_FAIR_SUPPORT = 3, NVB_STRONG_SUPPORT = 6, NVB_POOR_QUALITY = '!' + 20 };

/* A base is weighed only if a glance finds support: at its first k-mer, or at a few of them. */
NVB_HD nvb_substitute nvb_best_substitute(const nvb_spectrum *s, nvb_strand_letters read,
                                          nvb_kmer before, uint32_t at, bool must_go_on) {
    const uint32_t k = s->options.k;
    nvb_substitute best = {NVB_N, 0};
    bool is_tied = false;
    for (uint32_t base = 0; base < 4; base++) {
        if (base == nvb_base_in(read, at) ||
            !nvb_count_support(s, read, before, at, base, NVB_FAIR_SUPPORT, must_go_on ? 1 : k))
            continue;
        const uint32_t support = nvb_count_support(s, read, before, at, base, 1, k);
        is_tied = support == best.support || (is_tied && support < best.support);
        if (support > best.support) best.base = base, best.support = support;
    }
    if (is_tied) best.support = 0;
    return best;
}

NVB_HD bool nvb_is_poor_base(nvb_strand_letters read, uint32_t at) {
    return read.qualities[nvb_place_in(read, at)] < NVB_POOR_QUALITY;
}

/* No support if the base should stay. */
NVB_HD nvb_substitute nvb_choose_base(const nvb_spectrum *s, nvb_strand_letters read,
                                      nvb_kmer before, uint32_t at, bool follows_trusted) {
    const uint32_t k = s->options.k;
    nvb_substitute best = {NVB_N, 0};
    if (follows_trusted) best = nvb_best_substitute(s, read, before, at, true);
    if (best.support == k || (!follows_trusted && !nvb_is_poor_base(read, at))) return best;
    const uint32_t needed = best.support ? 1 : (uint32_t)NVB_FAIR_SUPPORT;
    if (best.support == 0) best = nvb_best_substitute(s, read, before, at, false);
    if (best.support < needed ||
        best.support < needed + nvb_count_support(s, read, before, at, nvb_base_in(read, at), 1, k))
        best.support = 0;
    return best;
}

/* `changes` has a bit for each base up to `at`, the latest lowest. */
NVB_HD void nvb_take_back(nvb_strand_letters read, uint32_t at, uint32_t changes) {
    for (; changes; changes &= changes - 1) {
        const uint32_t place = nvb_place_in(read, at - nvb_lowest_bit(changes));
        read.letters[place] = read.originals[place];
    }
}

/* Corrects from base `at` on, which follows a trusted k-mer. An indel or foreign sequence shows as
 * too many corrections, or as weak ones of good bases that lead nowhere. Those are taken back, and
 * the rest is left. Returns whether every base ends up in a trusted k-mer. */
NVB_HD_SHARED bool nvb_correct_onwards(const nvb_spectrum *s, nvb_strand_letters read,
                                       uint32_t at) {
    const uint32_t k = s->options.k, window = (1U << NVB_CORRECTION_WINDOW) - 1;
    nvb_kmer kmer = nvb_no_kmer();
    for (uint32_t i = at - k; i < at; i++) kmer = nvb_next_kmer(kmer, nvb_base_in(read, i), k);
    uint32_t changes = 0, of_good = 0, weak = 0; /* The last are those since a strong one. */
    uint32_t covered = at;
    bool is_whole = true;
    for (; at < read.length; at++, changes <<= 1, of_good <<= 1, weak <<= 1) {
        const nvb_kmer before = kmer;
        kmer = nvb_next_kmer(before, nvb_base_in(read, at), k);
        if (!nvb_has_kmer(s->trusted, kmer, k)) {
            const nvb_substitute best = nvb_choose_base(s, read, before, at, covered == at);
            const uint32_t halves =
                nvb_popcount32(changes & window) + nvb_popcount32(of_good & window);
            if (best.support ? halves >= 2 * s->options.max_corrections : (weak & of_good) != 0) {
                nvb_take_back(read, at, weak);
                return false;
            }
            if (best.support == 0) continue;
            read.letters[nvb_place_in(read, at)] = nvb_letter_of(nvb_on_strand(read, best.base));
            changes |= 1;
            of_good |= !nvb_is_poor_base(read, at);
            weak = best.support < NVB_STRONG_SUPPORT ? weak | 1 : 0;
            kmer = nvb_next_kmer(before, best.base, k);
            if (!nvb_has_kmer(s->trusted, kmer, k)) continue;
        }
        is_whole &= at < covered + k;
        covered = at + 1;
    }
    return is_whole && covered == read.length;
}

typedef struct {
    uint32_t end, kmers; /* `end` is past the last one's last base. */
} nvb_trusted_run;

NVB_HD_SHARED nvb_trusted_run nvb_longest_run(const nvb_spectrum *s, nvb_strand_letters read) {
    nvb_trusted_run longest = {0, 0};
    nvb_kmer kmer = nvb_no_kmer();
    for (uint32_t at = 0, kmers = 0; at < read.length; at++) {
        kmer = nvb_next_kmer(kmer, nvb_base_in(read, at), s->options.k);
        kmers = nvb_has_kmer(s->trusted, kmer, s->options.k) ? kmers + 1 : 0;
        if (kmers > longest.kmers) longest.end = at + 1, longest.kmers = kmers;
    }
    return longest;
}

/* For a read with no run to start from: makes the one substitution that gives the best. */
NVB_HD void nvb_make_run(const nvb_spectrum *s, nvb_strand_letters read) {
    nvb_substitute best = {NVB_N, NVB_FAIR_SUPPORT - 1};
    uint32_t place = 0;
    nvb_kmer before = nvb_no_kmer();
    for (uint32_t at = 0; at < read.length; at++) {
        const nvb_substitute here = nvb_best_substitute(s, read, before, at, false);
        if (here.support > best.support) best = here, place = at;
        before = nvb_next_kmer(before, nvb_base_in(read, at), s->options.k);
    }
    if (best.base != NVB_N) read.letters[place] = nvb_letter_of(best.base);
}

NVB_HD bool nvb_correct_letters(const nvb_spectrum *s, nvb_strand_letters read) {
    const uint32_t k = s->options.k;
    if (read.length < k) return false;
    nvb_prefetch_kmers(s->trusted, read.letters, read.length, k);
    nvb_trusted_run run = nvb_longest_run(s, read);
    if (run.kmers == read.length - k + 1) return true;
    if (run.kmers < 2) {
        nvb_make_run(s, read);
        run = nvb_longest_run(s, read);
    }
    if (run.kmers < 2) return false;
    const bool is_right_whole = nvb_correct_onwards(s, read, run.end);
    read.is_reversed = true;
    return nvb_correct_onwards(s, read, read.length - (run.end - run.kmers + 1 - k)) &&
           is_right_whole;
}

typedef struct {
    nvb_spectrum spectrum;
    nvb_templates reads;
    bool as_fasta;
    uint32_t *sizes;
    const uint64_t *offsets;
    char *text;
    nvb_correction_counts *counts;
} nvb_correct_args;

/* Returns where the letters start. */
NVB_HD uint64_t nvb_copy_read_out(const nvb_correct_args *args, uint64_t i, nvb_text_sink *sink) {
    const nvb_fastq_record record = args->reads.records[0][i];
    const char *text = args->reads.text[0];
    nvb_put_char(sink, args->as_fasta ? '>' : '@');
    nvb_put_text(sink, text + record.full_name, record.full_name_length);
    nvb_put_char(sink, '\n');
    const uint64_t letters = sink->length;
    nvb_put_text(sink, text + record.sequence, record.length);
    if (!args->as_fasta) {
        NVB_PUT_LITERAL(sink, "\n+\n");
        nvb_put_text(sink, text + record.qualities, record.length);
    }
    nvb_put_char(sink, '\n');
    nvb_sink_finish(sink);
    return letters;
}

NVB_HD void nvb_measure_read(const nvb_correct_args *args, uint64_t i) {
    nvb_text_sink sink = nvb_sink_at(NULL);
    nvb_copy_read_out(args, i, &sink);
    args->sizes[i] = (uint32_t)sink.length;
}
NVB_KERNEL(nvb_measure_read, nvb_correct_args)

NVB_HD void nvb_correct_read(const nvb_correct_args *args, uint64_t i) {
    const nvb_fastq_record record = args->reads.records[0][i];
    const char *original = args->reads.text[0] + record.sequence;
    nvb_text_sink sink = nvb_sink_at(args->text + args->offsets[i]);
    const nvb_strand_letters read = {sink.start + nvb_copy_read_out(args, i, &sink), original,
                                     args->reads.text[0] + record.qualities, record.length, false};
    if (!nvb_correct_letters(&args->spectrum, read)) nvb_atomic_add(&args->counts->doubtful, 1);
    uint32_t changed = 0;
    for (uint32_t at = 0; at < record.length; at++) changed += read.letters[at] != original[at];
    if (changed == 0) return;
    nvb_atomic_add(&args->counts->bases, changed);
    nvb_atomic_add(&args->counts->reads, 1);
}
NVB_KERNEL(nvb_correct_read, nvb_correct_args)
