/* Maps a caller's reads, and hands back each BAM record as a struct. */
#include <inttypes.h>

#include "nvbio/base/error.h"
#include "nvbio/mapper/mapper.h"
#include "nvbio/output/bam_bytes.h"

enum { GPU_BATCH_READS = 1 << 17, HOST_BATCH_READS = 1 << 14, MAX_BATCH_BYTES = 64 << 20 };

typedef struct {
    const nvb_mapper *mapper;
    nvb_worker worker;
    uint32_t mates;
    nvb_mapping_fn *take;
    void *context;
    kstring_t text, records;
    nvb_mapped mapped;
    bam1_t *record;
} job;

static nvb_status add_read(job *j, const nvb_sequenced_read *read, uint64_t number,
                           nvb_error *err) {
    const size_t full_name = read->name ? strnlen(read->name, NVB_MAX_NAME_BYTES) : 0;
    const size_t length = strnlen(read->letters, NVB_MAX_READ_BASES + 1);
    if (length > NVB_MAX_READ_BASES)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "read %" PRIu64 " is longer than the limit of %d bases", number,
                        NVB_MAX_READ_BASES);
    size_t valid = 0;
    while (read->qualities && valid <= length && read->qualities[valid] >= '!' &&
           read->qualities[valid] <= '~')
        valid++;
    if (read->qualities && (valid != length || read->qualities[length] != '\0'))
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "read %" PRIu64 " needs a quality from '!' to '~' for each base", number);

    const uint32_t at = (uint32_t)j->text.l;
    const nvb_fastq_record record = {at,
                                     (uint32_t)full_name,
                                     at + (uint32_t)full_name,
                                     at + (uint32_t)(full_name + length),
                                     (uint32_t)length,
                                     false};
    if (ks_expand(&j->text, full_name + 2 * length + 1) < 0 ||
        kputsn_(&record, sizeof record, &j->records) < 0)
        return nvb_out_of_memory(err);
    char *to = mempcpy(mempcpy(j->text.s + at, full_name ? read->name : "", full_name),
                       read->letters, length);
    read->qualities ? memcpy(to, read->qualities, length) : memset(to, 'I', length);
    j->text.l += full_name + 2 * length;
    return NVB_OK;
}

static nvb_mapping mapping_of(const bam1_t *record, uint64_t first_read) {
    const bam1_core_t *core = &record->core;
    const uint64_t read = first_read + !!(core->flag & BAM_FREAD2);
    if (core->flag & BAM_FUNMAP) return (nvb_mapping){.read = read, .flags = core->flag};
    return (nvb_mapping){read,
                         core->flag,
                         core->qual,
                         (uint64_t)core->tid,
                         (uint64_t)core->pos,
                         bam_get_cigar(record),
                         core->n_cigar,
                         (uint32_t)bam_aux2i(bam_aux_get(record, "NM")),
                         (int32_t)bam_aux2i(bam_aux_get(record, "AS")),
                         core->isize};
}

static nvb_status hand_over(const job *j, uint64_t first_template, nvb_error *err) {
    const char *at = j->mapped.records.bytes;
    for (uint64_t i = 0; i < j->mapped.templates; i++) {
        for (uint32_t r = 0; r < j->mapped.outcomes[i].records; r++) {
            if (!nvb_bam_load(at, j->record)) return nvb_out_of_memory(err);
            const nvb_mapping mapping = mapping_of(j->record, (first_template + i) * j->mates);
            j->take(j->context, &mapping);
            at += nvb_bam_bytes(nvb_bam_fields_at(at));
        }
    }
    return NVB_OK;
}

static nvb_status map_batch(job *j, uint64_t first, uint64_t count, nvb_error *err) {
    nvb_stream *stream = j->worker.stream;
    const char *d_text = nvb_share(stream, j->text.s, j->text.l);
    const nvb_fastq_record *d_records = nvb_share(stream, j->records.s, j->records.l);
    NVB_TRY(nvb_stream_finish(stream, err));
    nvb_templates left = {{d_text, d_text}, {d_records, d_records + 1}, j->mates,
                          j->mates,         count / j->mates,           first / j->mates};
    for (; left.count > 0; nvb_drop_templates(&left, j->mapped.templates)) {
        NVB_TRY(nvb_mapper_map(j->mapper, &j->worker, &left, &j->mapped, err));
        NVB_TRY(hand_over(j, left.first_number, err));
    }
    return NVB_OK;
}

static nvb_status map_all(job *j, const nvb_sequenced_read *reads, uint64_t count, nvb_error *err) {
    nvb_stream *stream = j->worker.stream;
    const uint64_t max = (nvb_stream_on_gpu(stream) ? GPU_BATCH_READS : HOST_BATCH_READS) /
                         nvb_mapper_weight(j->mapper);
    for (uint64_t first = 0, end = 0; first < count; first = end) {
        j->text.l = j->records.l = 0;
        for (; end % j->mates || (end < count && end - first < max && j->text.l < MAX_BATCH_BYTES);
             end++)
            NVB_TRY(add_read(j, &reads[end], end, err));
        const nvb_scratch_level mark = nvb_scratch_mark(stream);
        const nvb_status status = map_batch(j, first, end - first, err);
        nvb_scratch_release(stream, mark);
        NVB_TRY(status);
    }
    return NVB_OK;
}

nvb_status nvb_map_reads(nvb_stream *stream, const nvb_mapper *mapper,
                         const nvb_sequenced_read *reads, uint64_t count, bool are_pairs,
                         nvb_mapping_fn *take, void *context, nvb_error *err) {
    if (are_pairs && count % 2)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the last read lacks its mate");
    if (nvb_mapper_device(mapper) != nvb_stream_device(stream))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the mapper is on another device than the stream");
    nvb_map_stats stats = {0};
    job j = {.mapper = mapper,
             .worker = {.stream = stream, .stats = &stats, .record_bytes = UINT64_MAX},
             .mates = are_pairs ? 2 : 1,
             .take = take,
             .context = context,
             .record = bam_init1()};
    const nvb_status status = j.record ? map_all(&j, reads, count, err) : nvb_out_of_memory(err);
    bam_destroy1(j.record);
    nvb_buffer_free(&j.mapped.staging);
    ks_free(&j.records);
    ks_free(&j.text);
    return status;
}
