#include "nvbio/output/cram.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/error.h"

/* Every position in turn, with no names and no line ends: the .fai says where each contig lies. */
static nvb_status write_bases(const nvb_index *index, nvb_stream *stream, uint64_t end,
                              const nvb_pending_file *file, nvb_error *err) {
    char sequence[256 << 10];
    for (uint64_t at = 0; at < end; at += sizeof sequence) {
        const uint64_t count = NVB_MIN(end - at, sizeof sequence);
        nvb_genome_fetch(stream, &index->genome.view, at, count, sequence);
        NVB_TRY(nvb_pending_write(file, sequence, count, err));
    }
    return NVB_OK;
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
    nvb_contig *contigs = calloc(index->contig_count, sizeof *contigs);
    nvb_stream *stream = NULL;
    nvb_status status = contigs ? create_files(folder, copy, err) : nvb_out_of_memory(err);
    if (status == NVB_OK) status = nvb_stream_create(device, 1, &stream, err);
    if (status != NVB_OK) goto done;
    nvb_fetch(stream, contigs, genome->contigs, index->contig_count * sizeof *contigs);
    status = write_bases(index, stream, contigs[index->contig_count - 1].end, copy->bases, err);
    if (status == NVB_OK) status = write_fai(index, contigs, copy->fai, err);
    if (status == NVB_OK) status = nvb_stream_finish(stream, err);
done:
    nvb_stream_free(stream);
    free(contigs);
    return status;
}

void nvb_genome_copy_free(nvb_genome_copy *copy) {
    nvb_pending_free(copy->fai);
    nvb_pending_free(copy->bases);
}
