/* Opens the mapper for a caller, and maps reads that are in memory. */
#include <inttypes.h>

#include "nvbio/device/backend.h"
#include "nvbio/mapper/inserts.h"
#include "nvbio/output/table.h"
#include "nvbio/parallel/call.h"
#include "nvbio/stages.h"

nvb_status nvb_mapper_open(nvb_stream *stream, const nvb_index *index,
                           const nvb_mapper_options *options, nvb_mapper **out, nvb_error *err) {
    *out = NULL;
    nvb_mapper_options o = NVB_MAPPER_DEFAULTS;
    NVB_TRY(nvb_take_options(&o, options, err));
    if ((unsigned)o.preset > NVB_VERY_SENSITIVE || (unsigned)o.orientation > NVB_FORWARD_FORWARD)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the preset or the orientation is unknown");
    nvb_map_options settings = nvb_map_defaults(o.local);
    settings.preset = o.preset;
    settings.max_reported = o.most_reported;
    settings.pairs = (nvb_pair_rules){.shortest = o.shortest_fragment,
                                      .longest = o.longest_fragment,
                                      .orientation = o.orientation};
    settings.random_seed = o.random_seed;
    return nvb_mapper_create(index, &settings, stream, out, err);
}

enum { GPU_BATCH_READS = 1 << 17, HOST_BATCH_READS = 1 << 14, MAX_BATCH_BYTES = 64 << 20 };
enum { GPU_SHARE_READS = 1 << 16, HOST_SHARE_READS = 1 << 10, GPU_THREADS = 6 };

typedef struct {
    const nvb_mapper *mapper;
    nvb_worker worker;
    uint32_t mates;
    nvb_insert_sample *sample; /* While the insert size is being learned. */
    nvb_mapping_fn *take;      /* NULL keeps the rows in the table. */
    void *context;
    kstring_t text, records;
    nvb_alignment_batch alignments;
    nvb_map_stats stats;
    nvb_table *table;
} job;

static nvb_status add_read(job *j, const nvb_sequenced_read *read, uint64_t number,
                           nvb_error *err) {
    const size_t full_name = read->name ? strnlen(read->name, NVB_MAX_NAME_BYTES) : 0;
    const uint32_t max = nvb_longest_untrimmed(&j->mapper->options.trimming);
    const size_t length = strnlen(read->letters, max + 1);
    if (length > max)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "read %" PRIu64 " is longer than the limit of %u bases", number, max);
    size_t valid = 0;
    while (read->qualities && valid <= length && read->qualities[valid] >= '!' &&
           read->qualities[valid] <= '~')
        valid++;
    if (read->qualities && (valid != length || read->qualities[length] != '\0'))
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "read %" PRIu64 " needs a quality from '!' to '~' for each base", number);

    const uint32_t at = (uint32_t)j->text.l;
    const nvb_fastq_record record = {at, (uint32_t)full_name, at + (uint32_t)full_name,
                                     at + (uint32_t)(full_name + length),
                                     .length = (uint32_t)length};
    if (ks_expand(&j->text, full_name + 2 * length + 1) < 0 ||
        kputsn_(&record, sizeof record, &j->records) < 0)
        return nvb_out_of_memory(err);
    char *to = mempcpy(mempcpy(j->text.s + at, full_name ? read->name : "", full_name),
                       read->letters, length);
    read->qualities ? memcpy(to, read->qualities, length) : memset(to, 'I', length);
    j->text.l += full_name + 2 * length;
    return NVB_OK;
}

static void append_rows(void *context, const nvb_read_batch *reads,
                        const nvb_alignment_batch *alignments) {
    const job *j = context;
    const nvb_record_context about = {*reads, j->mapper->index->genome.view,
                                      .marks_mismatches = j->mapper->options.marks_mismatches};
    nvb_table_append(j->table, j->worker.stream, &about, alignments);
}

static nvb_status map_batch(job *j, uint64_t first, uint64_t count, nvb_error *err) {
    nvb_stream *stream = j->worker.stream;
    const char *d_text = nvb_share(stream, j->text.s, j->text.l);
    const nvb_fastq_record *d_records = nvb_share(stream, j->records.s, j->records.l);
    NVB_TRY(nvb_stream_finish(stream, err));
    nvb_templates left = {{d_text, d_text}, {d_records, d_records + 1},      j->mates, j->mates,
                          count / j->mates, .first_number = first / j->mates};
    if (j->sample) return nvb_sample_inserts(j->mapper, stream, left, j->sample, err);
    for (; left.count > 0; nvb_drop_templates(&left, j->alignments.templates)) {
        NVB_TRY(nvb_map_some(j->mapper, &j->worker, left, &j->alignments, append_rows, j, err));
        if (j->take) nvb_table_drain(j->table, j->take, j->context);
    }
    return NVB_OK;
}

/* Takes the reads from `from` up to `count`. */
static nvb_status map_range(job *j, const nvb_sequenced_read *reads, uint64_t from, uint64_t count,
                            nvb_error *err) {
    nvb_stream *stream = j->worker.stream;
    const uint64_t max = (nvb_stream_on_gpu(stream) ? GPU_BATCH_READS : HOST_BATCH_READS) /
                         nvb_mapper_weight(j->mapper);
    for (uint64_t first = from, end = from; first < count; first = end) {
        if (j->sample && nvb_has_enough_inserts(j->sample)) break;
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

static void free_buffers(job *j) {
    nvb_alignment_batch_free(&j->alignments);
    ks_free(&j->records);
    ks_free(&j->text);
}

/* A call that several threads share. */
typedef struct {
    job *whole;
    const nvb_sequenced_read *reads;
    uint64_t next, count, share_reads;
} shared_call;

typedef struct {
    job own;
    uint64_t first, end;
} share;

static nvb_status take_share(void *context, void *item, bool *has_ended, nvb_error *err) {
    (void)err;
    shared_call *call = context;
    share *s = item;
    *has_ended = call->next == call->count;
    s->first = call->next;
    s->end = call->next = NVB_MIN(call->next + call->share_reads, call->count);
    return NVB_OK;
}

static nvb_status map_share(void *context, void *item, nvb_error *err) {
    const shared_call *call = context;
    share *s = item;
    job *j = &s->own;
    if (!j->table) {
        *j = (job){call->whole->mapper, {.stats = &j->stats}, .mates = call->whole->mates};
        if (!(j->table = calloc(1, sizeof *j->table))) return nvb_out_of_memory(err);
        NVB_TRY(nvb_stream_create(j->mapper->device, 1, &j->worker.stream, err));
    }
    return map_range(j, call->reads, s->first, s->end, err);
}

static nvb_status keep_share(void *context, void *item, nvb_error *err) {
    const bool fits =
        nvb_table_take(((shared_call *)context)->whole->table, ((share *)item)->own.table);
    return fits ? NVB_OK : nvb_out_of_memory(err);
}

static void release_share(void *context, void *item) {
    (void)context;
    job *j = &((share *)item)->own;
    free_buffers(j);
    nvb_table_free(j->table);
    nvb_stream_free(j->worker.stream);
}

/* Threads that each take whole batches do better than threads that share each step. A callback
 * must stay on the caller's thread, though. */
static nvb_status map_all(job *j, const nvb_sequenced_read *reads, uint64_t count, nvb_error *err) {
    static const nvb_host_stage stages[] = {{map_share, false}, {keep_share, true}};
    const nvb_stream *stream = j->worker.stream;
    const bool on_gpu = nvb_stream_on_gpu(stream);
    shared_call call = {j, reads, 0, count, on_gpu ? GPU_SHARE_READS : HOST_SHARE_READS};
    const uint64_t threads = NVB_MIN(NVB_MIN(stream->threads, count / call.share_reads),
                                     on_gpu ? GPU_THREADS : UINT32_MAX);
    if (j->take || j->sample || threads < 2) return map_range(j, reads, 0, count, err);
    const nvb_host_pipeline pipeline = {sizeof pipeline,      &call,        (unsigned)threads,
                                        sizeof(share),        take_share,   stages,
                                        NVB_COUNT_OF(stages), release_share};
    return nvb_run_stages(&pipeline, err);
}

static nvb_status learn_and_map(job *j, const nvb_sequenced_read *reads, uint64_t count,
                                nvb_error *err) {
    if (j->mates == 1 || !nvb_learns_inserts(&j->mapper->options) ||
        count / 2 < NVB_MIN_INSERT_SAMPLES)
        return map_all(j, reads, count, err);
    nvb_insert_sample sample = {0};
    job own = *j;
    own.sample = &sample;
    nvb_status status = map_all(&own, reads, count, err);
    const nvb_inserts inserts = nvb_learn_inserts(j->mapper, &sample);
    const nvb_mapper mapper = nvb_mapper_for(j->mapper, &inserts);
    own.mapper = &mapper;
    own.sample = NULL;
    if (status == NVB_OK) status = map_all(&own, reads, count, err);
    free_buffers(&own);
    return status;
}

static nvb_status run(job *j, const nvb_sequenced_read *reads, uint64_t count, nvb_error *err) {
    enum { READS_WORTH_WAKING = 64 };
    nvb_stream *stream = j->worker.stream;
    if (count % j->mates) return nvb_fail(err, NVB_ERR_ARGUMENT, "the last read lacks its mate");
    NVB_TRY(nvb_check_owner(stream, &j->mapper->by_length, "mapper", err));
    j->worker.stats = &j->stats;
    if (!(j->table = calloc(1, sizeof *j->table))) return nvb_out_of_memory(err);
    j->table->omits_md = j->take != NULL;
    if (!j->take) nvb_table_expect(j->table, count);
    const unsigned threads = stream->threads;
    stream->threads = (unsigned)NVB_MIN(threads, 1 + count / READS_WORTH_WAKING);
    const nvb_status status = learn_and_map(j, reads, count, err);
    stream->threads = threads;
    free_buffers(j);
    return status;
}

nvb_status nvb_map_reads(nvb_stream *stream, const nvb_mapper *mapper,
                         const nvb_sequenced_read *reads, uint64_t count, bool are_pairs,
                         nvb_mapping_fn *take, void *context, nvb_error *err) {
    job j = {mapper, {.stream = stream}, 1 + are_pairs, .take = take, .context = context};
    const nvb_status status = run(&j, reads, count, err);
    nvb_table_free(j.table);
    return status;
}

nvb_status nvb_map_to_table(nvb_stream *stream, const nvb_mapper *mapper,
                            const nvb_sequenced_read *reads, uint64_t count, bool are_pairs,
                            nvb_table **out, nvb_error *err) {
    job j = {mapper, {.stream = stream}, .mates = 1 + are_pairs};
    const nvb_status status = run(&j, reads, count, err);
    return NVB_HAND_OVER(status, j.table, out, nvb_table_free);
}
