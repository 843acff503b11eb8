#include "nvbio/index/literals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/device/stream.h"
#include "nvbio/index/fasta.h"

/* `set` is on the host. */
static nvb_status format_contigs(const nvb_strings *set, const char *const *names,
                                 const char ***out, nvb_error *err) {
    size_t bytes = set->d_bounds[set->count] + set->count;
    for (uint64_t c = 0; names && c < set->count; c++) {
        if (!*names[c] || names[c][nvb_contig_name_length(names[c])])
            return nvb_fail(err, NVB_ERR_ARGUMENT, "the name of contig %" PRIu64 " is not one word",
                            c);
        bytes += strlen(names[c]) + strlen(">\n");
    }
    const char **literals = malloc(set->count * sizeof *literals + bytes + 1);
    if (!literals) return nvb_out_of_memory(err);
    char *at = (char *)(literals + set->count);
    for (uint64_t c = 0; c < set->count; c++) {
        const nvb_text contig = nvb_strings_at(set, c);
        literals[c] = at;
        if (names) at += sprintf(at, ">%s\n", names[c]);
        for (uint64_t i = 0; i < contig.length; i++) *at++ = nvb_letter_of(nvb_text_at(contig, i));
        *at++ = '\0';
    }
    *out = literals;
    return NVB_OK;
}

nvb_status nvb_contig_literals(nvb_stream *stream, const nvb_strings *contigs,
                               const char *const *names, const char ***out, nvb_error *err) {
    if (contigs->alphabet == NVB_PROTEIN)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "protein needs a wavelet index");
    nvb_owned_strings copy;
    NVB_TRY(nvb_strings_convert(stream, contigs, NVB_DNA_N, NVB_CONCATENATED, &copy, err));
    uint64_t *words = malloc(copy.words.bytes), *bounds = malloc(copy.bounds.bytes);
    if (!words || !bounds) nvb_stream_fail(stream, NVB_ERR_MEMORY, "out of memory");
    nvb_copy(stream, words, copy.words.data, copy.words.bytes);
    nvb_copy(stream, bounds, copy.bounds.data, copy.bounds.bytes);
    nvb_status status = nvb_stream_finish(stream, err);
    nvb_owned_strings_free(&copy);
    const nvb_strings on_host = {words, bounds, contigs->count, 0, NVB_DNA_N, NVB_CONCATENATED};
    if (status == NVB_OK && words && bounds) status = format_contigs(&on_host, names, out, err);
    free(bounds);
    free(words);
    return status;
}
