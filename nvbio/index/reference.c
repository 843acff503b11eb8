#include "nvbio/index/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/device/stream.h"

enum { NAME_SLOTS_PER_CONTIG = 2 };

uint64_t nvb_reference_memory(const nvb_reference *reference) {
    return sizeof(uint64_t) * nvb_dna_words(reference->text.length) + reference->name_bytes +
           sizeof(nvb_stretch) * reference->stretch_count +
           sizeof(char *) * NAME_SLOTS_PER_CONTIG * reference->contigs;
}

static void discard(kstring_t *array) {
    free(array->s);
    *array = (kstring_t){.l = array->l};
}

static void stop_keeping(nvb_reference_builder *b) {
    b->only_measuring = true;
    discard(&b->words);
    discard(&b->stretches);
    discard(&b->names);
}

nvb_status nvb_reference_limit(nvb_reference_builder *b, uint64_t memory, nvb_error *err) {
    b->result.name_bytes = b->names.l;
    if (memory && nvb_reference_memory(&b->result) > memory) stop_keeping(b);
    return b->out_of_memory ? nvb_out_of_memory(err) : NVB_OK;
}

void nvb_reference_append(nvb_reference_builder *b, kstring_t *array, const void *bytes,
                          size_t size) {
    if (!b->only_measuring && kputsn_(bytes, size, array) < 0) {
        b->out_of_memory = true;
        stop_keeping(b);
    }
    if (b->only_measuring) array->l += size;
}

void nvb_reference_add_bases(nvb_reference_builder *b, uint64_t packed, uint32_t count) {
    const uint32_t used = b->result.text.length % NVB_BASES_PER_WORD;
    b->partial_word |= packed << (2 * used);
    b->result.text.length += count;
    if (used + count < NVB_BASES_PER_WORD) return;
    nvb_reference_append(b, &b->words, &b->partial_word, sizeof b->partial_word);
    b->partial_word = packed >> 1 >> (63 - 2 * used);
}

static void end_stretch(nvb_reference_builder *b) {
    b->stretch.bases = b->result.text.length - b->stretch_start;
    nvb_reference_append(b, &b->stretches, &b->stretch, sizeof b->stretch);
    b->result.stretch_count++;
    b->result.runs += b->stretch.bases > 0;
    b->stretch = (nvb_stretch){0};
    b->stretch_start = b->result.text.length;
}

void nvb_reference_add_words(nvb_reference_builder *b, uint64_t *words, uint64_t count) {
    const uint64_t whole = count / NVB_BASES_PER_WORD;
    const uint32_t shift = 2 * (b->result.text.length % NVB_BASES_PER_WORD);
    uint64_t carried = b->partial_word;
    for (uint64_t w = 0; w < whole; w++) {
        const uint64_t word = words[w];
        words[w] = carried | word << shift;
        carried = word >> 1 >> (63 - shift);
    }
    if (whole) nvb_reference_append(b, &b->words, words, whole * sizeof *words);
    b->partial_word = carried;
    b->result.text.length += whole * NVB_BASES_PER_WORD;
    if (count % NVB_BASES_PER_WORD)
        nvb_reference_add_bases(b, words[whole], count % NVB_BASES_PER_WORD);
}

void nvb_reference_add_n(nvb_reference_builder *b) {
    if (nvb_reference_follows_base(b)) end_stretch(b);
    b->stretch.gap++;
}

void nvb_reference_end_contig(nvb_reference_builder *b) {
    char number[24];
    const int digits = snprintf(number, sizeof number, "%" PRIu64, b->result.contigs++);
    if (b->names.l == b->name_start) nvb_reference_append(b, &b->names, number, (size_t)digits);
    nvb_reference_append(b, &b->names, "\n", 1);
    b->name_start = b->names.l;
    end_stretch(b);
}

static const char *find_repeated_name(const nvb_reference *reference, const char **slots,
                                      uint64_t count) {
    for (const char *header = reference->names; *header; header = strchr(header, '\n') + 1) {
        const char *name = nvb_contig_name(header);
        const size_t length = nvb_contig_name_length(name);
        uint64_t hash = 0;
        for (size_t i = 0; i < length; i++) hash = nvb_mix(hash + (unsigned char)name[i]);
        uint64_t slot = hash % count;
        for (; slots[slot]; slot = (slot + 1) % count)
            if (nvb_contig_name_length(slots[slot]) == length &&
                memcmp(slots[slot], name, length) == 0)
                return name;
        slots[slot] = name;
    }
    return NULL;
}

static nvb_status check_names(const nvb_reference *reference, const char *source, nvb_error *err) {
    const uint64_t count = NAME_SLOTS_PER_CONTIG * reference->contigs;
    const char **slots = calloc(count, sizeof *slots);
    if (!slots) return nvb_out_of_memory(err);
    const char *name = find_repeated_name(reference, slots, count);
    free(slots);
    if (!name) return NVB_OK;
    return nvb_fail(err, NVB_ERR_FORMAT,
                    "%s: two contigs are named '%.*s' (a name ends at the first blank)", source,
                    (int)NVB_MIN(nvb_contig_name_length(name), 200), name);
}

static nvb_status finish(nvb_reference_builder *b, const char *source, uint64_t memory,
                         nvb_error *err) {
    if (b->result.text.length == 0)
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: there is no A, C, G or T to index", source);
    while (b->words.l < sizeof(uint64_t) * nvb_dna_words(b->result.text.length)) {
        nvb_reference_append(b, &b->words, &b->partial_word, sizeof b->partial_word);
        b->partial_word = 0;
    }
    nvb_reference_append(b, &b->names, "", 1);
    NVB_TRY(nvb_reference_limit(b, memory, err));
    b->result.text.words = (const uint64_t *)b->words.s;
    b->result.stretches = (const nvb_stretch *)b->stretches.s;
    b->result.names = b->names.s;
    return b->only_measuring ? NVB_OK : check_names(&b->result, source, err);
}

nvb_status nvb_reference_finish(nvb_reference_builder *b, nvb_status status, const char *source,
                                uint64_t memory, nvb_reference *out, nvb_error *err) {
    if (status == NVB_OK) status = finish(b, source, memory, err);
    if (status != NVB_OK) stop_keeping(b);
    *out = status == NVB_OK ? b->result : (nvb_reference){0};
    return status;
}

/* `set` is on the host. */
static nvb_status add_contigs(nvb_reference_builder *b, const nvb_strings *set,
                              const char *const *names, nvb_error *err) {
    for (uint64_t c = 0; c < set->count; c++) {
        if (names && (!*names[c] || names[c][nvb_contig_name_length(names[c])]))
            return nvb_fail(err, NVB_ERR_ARGUMENT, "the name of contig %" PRIu64 " is not one word",
                            c);
        if (names) nvb_reference_append(b, &b->names, names[c], strlen(names[c]));
        const nvb_text contig = nvb_strings_at(set, c);
        b->stretch.starts_contig = true;
        for (uint64_t i = 0; i < contig.length; i++) {
            const uint32_t base = nvb_text_at(contig, i);
            base == NVB_N ? nvb_reference_add_n(b) : nvb_reference_add_bases(b, base, 1);
        }
        nvb_reference_end_contig(b);
    }
    b->result.source_bytes = set->d_bounds[set->count] + b->names.l;
    return NVB_OK;
}

nvb_status nvb_reference_of_strings(nvb_stream *stream, const nvb_strings *contigs,
                                    const char *const *names, nvb_reference *out, nvb_error *err) {
    *out = (nvb_reference){0};
    if (contigs->alphabet == NVB_PROTEIN)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "protein needs a wavelet index");
    nvb_owned_strings copy;
    NVB_TRY(nvb_strings_convert(stream, contigs, NVB_DNA_N, NVB_CONCATENATED, &copy, err));
    uint64_t *words = nvb_host_alloc(stream, copy.words.bytes);
    uint64_t *bounds = nvb_host_alloc(stream, copy.bounds.bytes);
    nvb_copy(stream, words, copy.words.data, copy.words.bytes);
    nvb_copy(stream, bounds, copy.bounds.data, copy.bounds.bytes);
    nvb_status status = nvb_stream_finish(stream, err);
    nvb_owned_strings_free(&copy);
    const nvb_strings on_host = {words, bounds, contigs->count, 0, NVB_DNA_N, NVB_CONCATENATED};
    nvb_reference_builder builder = {0};
    if (status == NVB_OK && words && bounds) status = add_contigs(&builder, &on_host, names, err);
    free(bounds);
    free(words);
    return nvb_reference_finish(&builder, status, "the reference", 0, out, err);
}

void nvb_reference_free(nvb_reference *reference) {
    free((void *)reference->text.words);
    free((void *)reference->stretches);
    free((void *)reference->names);
    *reference = (nvb_reference){0};
}
