#include "nvbio/job/pipeline.h"

#include <inttypes.h>
#include <malloc.h>

#include "nvbio/base/memory.h"
#include "nvbio/job/look_ahead.h"
#include "nvbio/output/encoder.h"
#include "nvbio/output/histograms.h"
#include "nvbio/stages.h"

/* A GPU needs large batches, and enough in flight to hide copies, stragglers and the time that a
 * thread takes to wake. On a small one, the size of batches comes first. A core wants its batch in
 * the cache. */
enum { GPU_THREADS = 12, MIN_GPU_THREADS = 6, GPU_THREAD_MEMORY = 1024 << 20 };
enum { GPU_BATCH_READS = 128 << 10, HOST_BATCH_READS = 1 << 10 };
/* Larger batches yet are a twentieth faster, but more memory must be pinned for them first. */
enum { LONG_RUN_BATCH_READS = 192 << 10, LONG_RUN_READS = 256 << 20 };
enum { CORES_FOR_POLLING = GPU_THREADS + 4 }; /* The rest read the files. */
enum { SCRATCH_BYTES_PER_READ = 12 << 10, RECORD_BYTES_PER_READ = 1 << 9 };
enum { MIN_THREAD_MEMORY = 16 << 20 }; /* Less memory goes to fewer threads. */
enum { MIN_RECORD_BYTES = 256 << 10 }; /* Enough for the longest read. */

enum { READ_SECOND_FILE, MAP, WRITE }; /* The stages, after the source has read the first file. */

/* A mapper, and what its device's threads share. */
typedef struct {
    const nvb_mapper *mapper;
    unsigned threads, started;
    uint64_t scratch, record_bytes; /* For all of them. */
    uint64_t batch_reads;
    nvb_formatter formatter;
    nvb_buffer counts;
} device_share;

typedef struct {
    device_share shares[NVB_MAX_DEVICES];
    unsigned share_count;
    const nvb_pipeline_options *options;
    nvb_writer *writer;
    nvb_side_files *side_files;

    /* Each of these belongs to one ordered stage. */
    unsigned next_share;
    nvb_reader reader;
    nvb_map_stats stats;
    const nvb_read_source *out_of_step; /* The latest whose mates' names were warned of. */
} pipeline;

/* A thread's batch. Arrays of two are for single reads, and for pairs. */
typedef struct {
    const device_share *share;
    nvb_worker worker;
    nvb_map_stats stats;
    bool has_all_memory;
    nvb_input_batch input;
    nvb_templates left[2], part[2];
    nvb_alignment_batch alignments;
    nvb_formatted formatted[2];
    nvb_buffer interleaved;
    nvb_encoded output;
    nvb_side_load side_load;
} batch;

static void trim_scratch(void *item) {
    const batch *b = item;
    if (b->worker.stream) nvb_scratch_trim(b->worker.stream);
}

static void set_memory(batch *b, bool takes_all) {
    trim_scratch(b);
    malloc_trim(0); /* Or each thread's heap would keep the most that it ever held. */
    b->has_all_memory = takes_all;
    nvb_scratch_limit(b->worker.stream, b->share->scratch / (takes_all ? 1 : b->share->threads));
}

static void free_records(batch *b) {
    nvb_alignment_batch_free(&b->alignments);
    for (int kind = 0; kind < 2; kind++) nvb_formatted_free(&b->formatted[kind]);
    nvb_buffer_free(&b->interleaved);
    nvb_encoded_free(&b->output);
}

/* On the CPU, a thread with all the memory may also use what its scratch memory leaves. */
static uint64_t room_for_records(const batch *b) {
    const nvb_stream *stream = b->worker.stream;
    const uint64_t own = b->share->record_bytes / (b->has_all_memory ? 1 : b->share->threads);
    const uint64_t lent =
        b->has_all_memory && !nvb_stream_on_gpu(stream) ? nvb_scratch_room(stream) : 0;
    return NVB_MAX(own, MIN_RECORD_BYTES) + lent / NVB_COPIES_OF_RECORDS;
}

static void count(nvb_stream *stream, const device_share *share, const nvb_read_batch *reads,
                  const nvb_alignment_batch *alignments) {
    nvb_run_counts *d_counts = share->counts.data;
    nvb_count_trimming(stream, reads, d_counts->trimming);
    const nvb_symptom_args sampling = {*reads,
                                       alignments->d_records,
                                       alignments->count,
                                       nvb_probes_for_kits(),
                                       share->mapper->options.pairs,
                                       d_counts->symptoms};
    nvb_count_symptoms_each(
        stream, &sampling,
        nvb_divide_up(NVB_MAX(alignments->count, reads->templates * reads->mates),
                      NVB_WARP_SAMPLES));
    if (share->counts.bytes == sizeof *d_counts) return;
    nvb_histogram_args args = {share->formatter.context, alignments->d_records, alignments->count,
                               d_counts->histograms};
    args.context.reads = *reads;
    nvb_count_records_each(stream, &args, nvb_divide_up(args.record_count, NVB_BLOCK_RECORDS));
}

/* Counting comes last, since a batch that runs out of memory comes again. */
static void format(void *item, const nvb_read_batch *reads, const nvb_alignment_batch *alignments) {
    batch *b = item;
    nvb_formatter formatter = b->share->formatter;
    formatter.request.room = room_for_records(b);
    formatter.request.stays_on_device &=
        !b->input.chunks[0].is_pair; /* A mixture is interleaved. */
    nvb_format_for_writer(b->worker.stream, &formatter, reads, alignments,
                          &b->formatted[reads->mates - 1]);
    if (b->share->counts.data) count(b->worker.stream, b->share, reads, alignments);
}

/* A read that outgrows its thread's share gets all the memory, so that what it may have does not
 * depend on the number of threads. */
static nvb_status map_part(const pipeline *p, batch *b, int kind, nvb_error *err) {
    const nvb_mapper mapper = nvb_mapper_for(b->share->mapper, &b->input.learned.inserts);
    nvb_status status;
    while ((status = nvb_map_some(&mapper, &b->worker, b->left[kind], &b->alignments, format, b,
                                  err)) == NVB_ERR_MEMORY &&
           !b->has_all_memory) {
        NVB_TRY(nvb_enter_stage(b, WRITE));
        nvb_debug("a read has outgrown its thread's share of the memory, and waits for all of it");
        nvb_pause_others(b, trim_scratch);
        set_memory(b, true);
    }
    NVB_TRY(status);
    const nvb_formatted *done = &b->formatted[kind];
    nvb_count_outcomes(&b->stats, done->outcomes, done->templates);
    nvb_writer_count(p->writer, done, b->left[kind].first_number);
    b->part[kind] = b->left[kind];
    b->part[kind].count = done->templates;
    nvb_drop_templates(&b->left[kind], done->templates);
    return nvb_side_files_pack(p->side_files, &b->input, &b->part[kind], done->outcomes,
                               &b->side_load, err);
}

static nvb_status check_names(pipeline *p, batch *b, nvb_error *err) {
    const nvb_formatted *pairs = &b->formatted[1];
    for (uint64_t i = 0; i < pairs->templates && p->out_of_step != b->input.source; i++) {
        if (!pairs->outcomes[i].names_differ) continue;
        nvb_error warning;
        NVB_TRY(nvb_input_batch_name_pair(&b->input, &b->part[1], i, &warning, err));
        nvb_warn(p->options->listener, "%s", warning.message);
        p->out_of_step = b->input.source;
    }
    return NVB_OK;
}

static nvb_status send(pipeline *p, batch *b, nvb_records records, nvb_error *err) {
    nvb_start_lap(&b->worker, NVB_STAGE_WRITE);
    NVB_TRY(nvb_writer_prepare(p->writer, b->worker.stream, records, &b->output, err));
    nvb_end_lap(&b->worker);
    NVB_TRY(nvb_enter_stage(b, WRITE));
    nvb_start_lap(&b->worker, NVB_STAGE_WRITE);
    NVB_TRY(check_names(p, b, err));
    NVB_TRY(nvb_writer_send(p->writer, b->worker.stream, &b->output, err));
    for (int kind = 0; kind < 2; kind++)
        NVB_TRY(nvb_writer_take_items(p->writer, b->worker.stream, &b->formatted[kind], err));
    NVB_TRY(nvb_side_files_send(p->side_files, &b->side_load, err));
    nvb_end_lap(&b->worker);
    return NVB_OK;
}

static nvb_status map_mixture(pipeline *p, batch *b, const bool *is_pair, nvb_error *err) {
    for (const bool *end = is_pair + b->left[0].count + b->left[1].count; is_pair < end;) {
        for (int kind = 0; kind < 2; kind++)
            if (b->formatted[kind].taken == b->formatted[kind].templates && b->left[kind].count > 0)
                NVB_TRY(map_part(p, b, kind, err));
        nvb_records records;
        NVB_TRY(nvb_interleave(b->formatted, &is_pair, end, b->share->mapper->device,
                               &b->interleaved, &records, err));
        NVB_TRY(send(p, b, records, err));
    }
    return NVB_OK;
}

/* What is too large to map at once is mapped and written in parts. */
static nvb_status map(void *context, void *item, nvb_error *err) {
    batch *b = item;
    nvb_input_batch_templates(&b->input, b->left);
    for (int kind = 0; kind < 2; kind++)
        b->formatted[kind].templates = b->formatted[kind].taken = 0;
    if (b->input.chunks[0].is_pair) return map_mixture(context, b, b->input.chunks[0].is_pair, err);
    for (const int kind = b->left[1].count > 0; b->left[kind].count > 0;) {
        NVB_TRY(map_part(context, b, kind, err));
        NVB_TRY(send(context, b, b->formatted[kind].records, err));
    }
    return NVB_OK;
}

static nvb_status join_a_device(pipeline *p, batch *b, nvb_error *err) {
    device_share *s = NULL;
    do s = &p->shares[p->next_share++ % p->share_count];
    while (s->started == s->threads);
    s->started++;
    b->share = s;
    b->worker = (nvb_worker){.stats = &b->stats, .is_timed = p->options->is_timed};
    const bool polls = p->options->threads >= CORES_FOR_POLLING * p->share_count;
    NVB_TRY(nvb_stream_open(s->mapper->device, 1, polls ? NVB_STREAM_POLLS : NVB_STREAM_SLEEPS,
                            &b->worker.stream, err));
    b->input.stream = b->worker.stream;
    nvb_scratch_limit(b->worker.stream, s->scratch / s->threads);
    return NVB_OK;
}

static nvb_status read_first_file(void *context, void *item, bool *has_ended, nvb_error *err) {
    pipeline *p = context;
    batch *b = item;
    if ((*has_ended = nvb_reader_has_ended(&p->reader))) return NVB_OK;
    if (!b->share) NVB_TRY(join_a_device(p, b, err));
    nvb_start_lap(&b->worker, NVB_STAGE_READ);
    const nvb_pipeline_options *o = p->options;
    const size_t source = p->reader.next_source;
    const bool looks =
        nvb_looks_ahead(&b->share->mapper->options, &o->sources[source], &o->reading);
    if (looks && !p->reader.files[0])
        NVB_TRY(nvb_look_ahead(&p->reader, &b->input, b->share->mapper,
                               nvb_temporary_folder(o->temporary_folder), &o->learned[source],
                               err));
    b->input.learned = looks ? o->learned[source] : (nvb_learned){0};
    /* A batch that is mapped in parts holds up the writing of all later ones. */
    b->input.max_templates = b->worker.part_size;
    NVB_TRY(nvb_reader_first(&p->reader, &b->input, err));
    nvb_end_lap(&b->worker);
    return NVB_OK;
}

/* Second mates too long to hold at once are mapped as they come, all but the last in this stage. */
static nvb_status read_second_file(void *context, void *item, nvb_error *err) {
    pipeline *p = context;
    batch *b = item;
    while (b->input.wants_second) {
        nvb_start_lap(&b->worker, NVB_STAGE_READ);
        NVB_TRY(nvb_reader_second(&p->reader, &b->input, err));
        nvb_end_lap(&b->worker);
        if (b->input.wants_second) NVB_TRY(map(p, b, err));
    }
    return NVB_OK;
}

/* Warnings come here, and so in the order of the input. */
static nvb_status finish(void *context, void *item, nvb_error *err) {
    pipeline *p = context;
    batch *b = item;
    nvb_input_batch_warn(&b->input, p->options->listener);
    nvb_map_stats_add(&p->stats, &b->stats);
    b->stats = (nvb_map_stats){0};
    const uint64_t reads = nvb_reads_in(&p->stats) + p->stats.fates[NVB_DROPPED];
    const double total = b->input.reach > 0 ? (double)reads / b->input.reach : 0;
    nvb_input_batch_finish(&b->input);
    if (b->has_all_memory) {
        free_records(b);
        set_memory(b, false);
        nvb_resume_others(b);
    }
    return nvb_tell_progress(p->options->listener, "aligning", reads,
                             (uint64_t)NVB_MIN(total, 1e18), err);
}

static void release(void *context, void *item) {
    (void)context;
    batch *b = item;
    nvb_end_lap(&b->worker);
    nvb_input_batch_finish(&b->input);
    nvb_stream_free(b->worker.stream);
    nvb_input_batch_free(&b->input);
    free_records(b);
    nvb_side_load_free(&b->side_load);
}

/* On the CPU, scratch memory has five eighths of the whole and records one. The rest is for the
 * reads, and for what the other threads still hold when one takes all that it may. A GPU keeps a
 * sixteenth for alignment batches, and its records have half of the host's memory. */
static device_share plan_share(const nvb_mappers *mappers, unsigned nth,
                               const nvb_pipeline_options *options) {
    const nvb_mapper *mapper = mappers->items[nth];
    const nvb_device *device = mapper->device;
    unsigned sharers = 1;
    for (unsigned i = 0; i < mappers->count; i++)
        sharers += i != nth && mappers->items[i]->device == device;
    const bool on_gpu = nvb_device_is_card(device);
    const uint64_t reserved = device == mappers->items[0]->device ? options->reserved : 0;
    const uint64_t unspent = (NVB_MAX(nvb_device_unspent(device), reserved) - reserved) / sharers;
    const uint64_t host =
        (options->memory ? options->memory : nvb_available_memory()) / mappers->count;
    const uint64_t memory = on_gpu ? unspent : NVB_MIN(unspent, host);
    const uint64_t wanted =
        on_gpu ? NVB_MAX(NVB_MIN(memory / GPU_THREAD_MEMORY, GPU_THREADS), MIN_GPU_THREADS)
               : options->threads;
    const uint64_t min = (uint64_t)MIN_THREAD_MEMORY * (1 + nvb_mapper_weight(mapper) / 4);
    const unsigned threads = (unsigned)NVB_MAX(NVB_MIN(wanted, memory / min), 1);
    const uint64_t scratch = on_gpu ? memory : memory / 8 * 5;
    const uint64_t records = (on_gpu ? host / 2 : memory / 8) / NVB_COPIES_OF_RECORDS;
    const uint64_t affordable =
        NVB_MIN(scratch / SCRATCH_BYTES_PER_READ, records / RECORD_BYTES_PER_READ) / threads;
    const uint64_t gpu_reads = options->expected_reads / mappers->count >= LONG_RUN_READS
                                   ? LONG_RUN_BATCH_READS
                                   : GPU_BATCH_READS;
    const uint64_t suitable = (on_gpu ? gpu_reads : HOST_BATCH_READS) / nvb_mapper_weight(mapper);
    const device_share planned = {mapper,
                                  threads,
                                  0,
                                  on_gpu ? scratch / 16 * 15 : scratch,
                                  records,
                                  .batch_reads = options->batch_reads
                                                     ? options->batch_reads
                                                     : NVB_MIN(suitable, affordable + 1)};
    nvb_debug("%s: %u threads, with %" PRIu64 "M each for batches of up to %" PRIu64 " reads",
              nvb_device_name(device), threads, scratch / threads >> 20, planned.batch_reads);
    return planned;
}

static nvb_status equip(device_share *s, const pipeline *p, nvb_error *err) {
    const nvb_pipeline_options *o = p->options;
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(s->mapper->device, 1, &stream, err));
    nvb_formatter_init(&s->formatter, p->writer, stream, s->mapper->index);
    if (o->counts)
        nvb_fill(stream, nvb_stream_alloc(stream, o->count_bytes, &s->counts), 0, o->count_bytes);
    const nvb_status status = nvb_stream_finish(stream, err);
    nvb_stream_free(stream);
    return status;
}

static nvb_status add_counts(const device_share *s, uint64_t *sum, nvb_error *err) {
    nvb_stream *stream = NULL;
    uint64_t *own = malloc(s->counts.bytes);
    nvb_status status =
        own ? nvb_stream_create(s->mapper->device, 1, &stream, err) : nvb_out_of_memory(err);
    if (status == NVB_OK)
        status = nvb_stream_copy(stream, own, s->counts.data, s->counts.bytes, err);
    for (size_t i = 0; status == NVB_OK && i < s->counts.bytes / sizeof *own; i++) sum[i] += own[i];
    nvb_stream_free(stream);
    free(own);
    return status;
}

static nvb_status run(pipeline *p, const nvb_mappers *mappers, unsigned side_threads,
                      nvb_error *err) {
    static const nvb_host_stage stages[] = {[READ_SECOND_FILE] = {read_second_file, true},
                                            [MAP] = {map, false},
                                            [WRITE] = {finish, true}};
    nvb_host_pipeline host = {
        sizeof host, p, 0, sizeof(batch), read_first_file, stages, NVB_COUNT_OF(stages), release};
    const nvb_pipeline_options *options = p->options;
    for (unsigned i = 0; i < p->share_count; i++) {
        p->shares[i] = plan_share(mappers, i, options);
        NVB_TRY(equip(&p->shares[i], p, err));
        host.threads += p->shares[i].threads;
        p->reader.batch_reads = NVB_MIN(p->reader.batch_reads, p->shares[i].batch_reads);
    }
    NVB_TRY(nvb_side_files_open(options->side_files, side_threads,
                                mappers->items[0]->options.trimming.is_on, &p->side_files, err));
    NVB_TRY(nvb_tell_progress(options->listener, "aligning", 0, 0, err));
    NVB_TRY(nvb_run_stages(&host, err));
    for (unsigned i = 0; i < p->share_count && options->counts; i++)
        NVB_TRY(add_counts(&p->shares[i], (uint64_t *)options->counts, err));
    return nvb_side_files_publish(p->side_files, err);
}

nvb_status nvb_map_files(const nvb_mappers *mappers, const nvb_pipeline_options *options,
                         nvb_writer *writer, nvb_map_stats *stats, nvb_error *err) {
    const bool on_gpu = nvb_device_is_card(mappers->items[0]->device);
    const unsigned spare = NVB_MAX(on_gpu ? options->threads : options->threads / 8, 1);
    pipeline p = {
        .share_count = mappers->count,
        .options = options,
        .writer = writer,
        .reader = {.sources = options->sources,
                   .source_count = options->source_count,
                   .options = options->reading,
                   .batch_reads = UINT64_MAX,
                   .gauges = options->listener && options->listener->progress,
                   .inputs = {{spare, .inflater = options->inflater},
                              {on_gpu ? NVB_MAX(spare / 2, 1) : spare,
                               .inflater = options->inflater}}},
    };
    p.reader.inputs[1].inflater.memory /= 2;
    const nvb_status status = run(&p, mappers, on_gpu ? spare : 1, err);
    nvb_reader_close(&p.reader);
    nvb_side_files_free(p.side_files);
    for (device_share *s = p.shares; s < p.shares + p.share_count; s++) {
        nvb_formatter_free(&s->formatter);
        nvb_buffer_free(&s->counts);
    }
    *stats = p.stats;
    return status;
}
