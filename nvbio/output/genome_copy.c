#include "nvbio/output/cram.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

void nvb_fetch_sequence(nvb_stream *stream, const nvb_index *index, uint64_t position, size_t count,
                        char *sequence) {
    uint64_t words[NVB_MAX_FETCHED_BASES / NVB_BASES_PER_WORD + 1];
    const uint64_t skip = position % NVB_BASES_PER_WORD;
    nvb_fetch(stream, words, index->genome.view.bases + position / NVB_BASES_PER_WORD,
              nvb_divide_up(skip + count, NVB_BASES_PER_WORD) * sizeof *words);
    for (size_t i = 0; i < count; i++) sequence[i] = "ACGT"[nvb_dna_at(words, skip + i)];
}

/* Every position in turn, with no names and no line ends: the .fai says where each contig lies. */
static nvb_status write_bases(const nvb_index *index, nvb_stream *stream, const nvb_run *runs,
                              uint64_t end, const nvb_pending_file *file, nvb_error *err) {
    char *sequence = malloc(NVB_MAX_FETCHED_BASES);
    nvb_status status = sequence ? NVB_OK : nvb_out_of_memory(err);
    const nvb_run *run = runs, *last = runs + index->genome.view.run_count;
    for (uint64_t at = 0, count; at < end && status == NVB_OK; at += count) {
        while (run < last && run->end <= at) run++;
        const bool is_known = run < last && run->begin <= at;
        const uint64_t change = run == last ? end : is_known ? run->end : run->begin;
        count = NVB_MIN(change - at, NVB_MAX_FETCHED_BASES);
        if (is_known)
            nvb_fetch_sequence(stream, index, at, count, sequence);
        else
            memset(sequence, 'N', count);
        status = nvb_pending_write(file, sequence, count, err);
    }
    free(sequence);
    return status;
}

static nvb_status write_fai(const nvb_index *index, const nvb_contig *contigs,
                            const nvb_pending_file *file, nvb_error *err) {
    for (const nvb_contig *c = contigs; c < contigs + index->contig_count; c++)
        if (dprintf(nvb_pending_descriptor(file), "%.*s\t%" PRIu64 "\t%" PRIu64 "\t80\t80\n",
                    (int)c->name_length, index->names + c->name, c->end - c->begin, c->begin) < 0)
            return nvb_fail(err, NVB_ERR_IO, "%s: %s", nvb_pending_name(file), strerror(errno));
    return NVB_OK;
}

static nvb_status create_files(const char *folder, nvb_genome_copy *copy, nvb_error *err) {
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute))
        return nvb_fail(err, NVB_ERR_IO, "%s: %s", folder, strerror(errno));
    NVB_TRY(nvb_pending_open_temporary(absolute, &copy->bases, err));
    return nvb_pending_open_beside(copy->bases, ".fai", &copy->fai, err);
}

nvb_status nvb_genome_copy_make(const nvb_index *index, nvb_device *device, const char *folder,
                                nvb_genome_copy *copy, nvb_error *err) {
    const nvb_genome_view *genome = &index->genome.view;
    nvb_run *runs = calloc(genome->run_count, sizeof *runs);
    nvb_contig *contigs = calloc(index->contig_count, sizeof *contigs);
    nvb_stream *stream = NULL;
    nvb_status status = runs && contigs ? create_files(folder, copy, err) : nvb_out_of_memory(err);
    if (status == NVB_OK) status = nvb_stream_create(device, 1, &stream, err);
    if (status != NVB_OK) goto done;
    nvb_fetch(stream, runs, genome->runs, genome->run_count * sizeof *runs);
    nvb_fetch(stream, contigs, genome->contigs, index->contig_count * sizeof *contigs);
    status =
        write_bases(index, stream, runs, contigs[index->contig_count - 1].end, copy->bases, err);
    if (status == NVB_OK) status = write_fai(index, contigs, copy->fai, err);
    if (status == NVB_OK) status = nvb_stream_finish(stream, err);
done:
    nvb_stream_free(stream);
    free(contigs);
    free(runs);
    return status;
}

void nvb_genome_copy_free(nvb_genome_copy *copy) {
    nvb_pending_free(copy->fai);
    nvb_pending_free(copy->bases);
}
