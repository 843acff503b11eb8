#include "nvbio/mapper/mapper.h"

#include <inttypes.h>
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/mapper/rounds.h"

struct nvb_mapper {
    nvb_batch blank; /* All that does not depend on the reads. */
    nvb_buffer by_length, read_group, histograms;
    uint32_t read_group_length;
    uint64_t bin_count;
};

nvb_status nvb_mapper_create(const nvb_index *index, const nvb_map_options *options,
                             nvb_stream *stream, nvb_mapper **out, nvb_error *err) {
    *out = NULL;
    NVB_TRY(nvb_map_options_check(options, err));
    const size_t table_bytes = (NVB_MAX_READ_BASES + 1) * sizeof(nvb_length_rules);
    nvb_length_rules *table = malloc(table_bytes);
    nvb_mapper *mapper = calloc(1, sizeof *mapper);
    nvb_status status = NVB_OK;
    if (!table || !mapper) {
        status = nvb_out_of_memory(err);
        goto done;
    }
    mapper->blank = (nvb_batch){
        .plan = nvb_make_plan(options, table),
        .problem = {.scoring = nvb_plan_scoring(options->scoring), .genome = index->genome.view},
        .fm = index->fm.view};
    mapper->bin_count = nvb_bin_count(index->contig_count);
    mapper->blank.plan.by_length = nvb_upload(stream, table, table_bytes, &mapper->by_length);
    if (options->read_group) {
        mapper->read_group_length = (uint32_t)strlen(options->read_group);
        nvb_upload(stream, options->read_group, mapper->read_group_length, &mapper->read_group);
    }
    status = nvb_stream_finish(stream, err);
    if (status != NVB_OK) goto done;
    *out = mapper;
    mapper = NULL;
done:
    nvb_mapper_free(mapper);
    free(table);
    return status;
}

void nvb_mapper_free(nvb_mapper *mapper) {
    if (!mapper) return;
    nvb_buffer_free(&mapper->by_length);
    nvb_buffer_free(&mapper->read_group);
    nvb_buffer_free(&mapper->histograms);
    free(mapper);
}

nvb_device *nvb_mapper_device(const nvb_mapper *mapper) { return mapper->by_length.device; }

uint32_t nvb_mapper_weight(const nvb_mapper *mapper) {
    enum { HEAVIEST = 32, VARIED_SEEDS = 4 };
    const nvb_map_plan *plan = &mapper->blank.plan;
    return NVB_MAX(NVB_MIN(plan->max_reported, HEAVIEST), plan->varies_seeds ? VARIED_SEEDS : 1);
}

nvb_status nvb_mapper_start_histograms(nvb_mapper *mapper, nvb_stream *stream, nvb_error *err) {
    const size_t bytes = mapper->bin_count * sizeof(uint64_t);
    nvb_fill(stream, nvb_stream_alloc(stream, bytes, &mapper->histograms), 0, bytes);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_mapper_add_histograms(const nvb_mapper *mapper, nvb_stream *stream, uint64_t *sum,
                                     nvb_error *err) {
    const uint64_t size = mapper->bin_count;
    uint64_t *own = malloc(size * sizeof *own);
    if (!own) return nvb_out_of_memory(err);
    nvb_fetch(stream, own, mapper->histograms.data, size * sizeof *own);
    for (uint64_t i = 0; i < size; i++) sum[i] += own[i];
    free(own);
    return nvb_stream_finish(stream, err);
}

void nvb_end_lap(nvb_worker *worker, nvb_stage stage) {
    if (!worker->is_timed) return;
    nvb_stream_wait(worker->stream);
    const double now = nvb_seconds();
    worker->stats->seconds[stage] += now - worker->lap_start;
    worker->lap_start = now;
}

static nvb_status map_part(const nvb_mapper *mapper, nvb_worker *worker, const nvb_templates *part,
                           nvb_mapped *mapped, nvb_error *err) {
    const nvb_scratch_level mark = nvb_scratch_mark(worker->stream);
    const nvb_map_stats before = *worker->stats;
    const nvb_report_request request = {part, mapper->read_group.data, mapper->read_group_length,
                                        mapper->histograms.data};
    nvb_batch batch = mapper->blank;
    worker->stats->batches++;
    nvb_pack_reads(worker, part, &batch);
    nvb_run_rounds(worker, &batch, part->count);
    nvb_report_batch(worker, &batch, &request, mapped);
    const nvb_status status = nvb_stream_finish(worker->stream, err);
    nvb_scratch_release(worker->stream, mark);
    if (status != NVB_OK) *worker->stats = before;
    return status;
}

nvb_status nvb_mapper_map(const nvb_mapper *mapper, nvb_worker *worker,
                          const nvb_templates *templates, nvb_mapped *mapped, nvb_error *err) {
    nvb_templates part = *templates;
    if (worker->part_size) part.count = NVB_MIN(part.count, worker->part_size);
    for (;; worker->part_size = part.count = nvb_divide_up(part.count, 2)) {
        const nvb_status status = map_part(mapper, worker, &part, mapped, err);
        /* The next reads may need less. */
        if (status == NVB_OK && part.count == worker->part_size)
            worker->part_size += part.count / 4 + 1;
        if (status != NVB_ERR_MEMORY || part.count == 1) return status;
        nvb_debug("halving a batch of %" PRIu64 " for want of memory", part.count);
        nvb_scratch_trim(worker->stream);
    }
}
