#include "nvbio/job/pipeline.h"

#include <inttypes.h>
#include <malloc.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/job/turns.h"
#include "nvbio/output/interleave.h"

/* A GPU needs large batches, and a few in flight to hide copies and stragglers. A core wants its
 * batch in the cache. */
enum { GPU_THREADS = 6, GPU_BATCH_READS = 1 << 17, HOST_BATCH_READS = 1 << 10 };
enum { SCRATCH_BYTES_PER_READ = 10 << 10, RECORD_BYTES_PER_READ = 1 << 9 };
enum { MIN_THREAD_MEMORY = 16 << 20 }; /* Less memory goes to fewer threads. */
enum { MIN_RECORD_BYTES = 256 << 10 }; /* Enough for the longest read. */

/* A mapper, and the threads that feed its device. */
typedef struct {
    const nvb_mapper *mapper;
    unsigned threads;               /* That have yet to take it. */
    uint64_t scratch, record_bytes; /* For all its threads... */
    unsigned sharers;               /* ...which are this many. */
    uint64_t batch_reads;
} lane;

typedef struct {
    lane lanes[NVB_MAX_DEVICES];
    unsigned lane_count;
    const nvb_pipeline_options *options;
    nvb_writer *writer;
    nvb_side_files *side_files;

    nvb_turn_order order; /* Its lock guards this group. */
    unsigned lane_turn;
    nvb_map_stats stats;

    /* Each of these belongs to whoever has the turn. */
    nvb_reader reader;
    uint64_t reads_written;
    bool second_file_failed;
    const nvb_read_source *out_of_step; /* The latest whose mates' names were warned of. */
    nvb_status status;
    nvb_error error;
} pipeline;

/* A thread's batch. */
typedef struct {
    const lane *lane;
    nvb_worker worker;
    nvb_turn_taker taker;
    bool has_all_memory;
    nvb_input_batch input;
    uint64_t reads_written;         /* By this thread. */
    nvb_templates left[2], part[2]; /* These and the cursors are of single reads, and of pairs. */
    nvb_cursor cursors[2];
    nvb_buffer interleaved;
    nvb_output_batch output;
    nvb_side_load side_load;
    nvb_status status;
    nvb_error error;
} job;

static void share_memory(job *j, unsigned sharers) {
    nvb_scratch_limit(j->worker.stream, j->lane->scratch / sharers);
    j->worker.record_bytes = NVB_MAX(j->lane->record_bytes / sharers, MIN_RECORD_BYTES);
    j->worker.lends_scratch = j->has_all_memory && !nvb_stream_on_gpu(j->worker.stream);
}

/* What a read may have then does not depend on the number of threads. */
static nvb_status take_all_memory(pipeline *p, job *j) {
    nvb_await_turn(&p->order, NVB_OUTPUT, &j->taker);
    NVB_TRY(p->status);
    nvb_debug("a read has outgrown its thread's share of the memory, and waits for all of it");
    nvb_stop_others(&p->order, &j->taker);
    j->has_all_memory = true;
    nvb_scratch_trim(j->worker.stream);
    malloc_trim(0); /* Or each thread's heap would keep the most that it ever held. */
    share_memory(j, 1);
    return NVB_OK;
}

static void free_records(job *j) {
    for (int kind = 0; kind < 2; kind++) nvb_buffer_free(&j->cursors[kind].mapped.staging);
    nvb_buffer_free(&j->interleaved);
    nvb_output_batch_free(&j->output);
}

static void return_memory(pipeline *p, job *j) {
    free_records(j);
    nvb_scratch_trim(j->worker.stream);
    malloc_trim(0);
    j->has_all_memory = false;
    share_memory(j, j->lane->sharers);
    nvb_resume_others(&p->order);
}

static void warn(const pipeline *p, const nvb_error *warning) {
    if (p->options->warn && *warning->message) p->options->warn(warning->message);
}

static nvb_status map_part(pipeline *p, job *j, int kind) {
    nvb_cursor *cursor = &j->cursors[kind];
    nvb_status status;
    while ((status = nvb_mapper_map(j->lane->mapper, &j->worker, &j->left[kind], &cursor->mapped,
                                    &j->error)) == NVB_ERR_MEMORY &&
           !j->has_all_memory)
        NVB_TRY(take_all_memory(p, j));
    NVB_TRY(status);
    cursor->taken = cursor->taken_bytes = 0;
    j->part[kind] = j->left[kind];
    j->part[kind].count = cursor->mapped.templates;
    nvb_drop_templates(&j->left[kind], cursor->mapped.templates);
    return nvb_side_files_pack(p->side_files, &j->input, &j->part[kind], cursor->mapped.outcomes,
                               &j->side_load, &j->error);
}

static nvb_status check_names(pipeline *p, job *j) {
    const nvb_mapped *pairs = &j->cursors[1].mapped;
    for (uint64_t i = 0; i < pairs->templates && p->out_of_step != j->input.source; i++) {
        if (!pairs->outcomes[i].names_differ) continue;
        nvb_error warning;
        NVB_TRY(nvb_input_batch_name_pair(&j->input, &j->part[1], i, &warning, &j->error));
        warn(p, &warning);
        p->out_of_step = j->input.source;
    }
    return NVB_OK;
}

/* Keeps the turn at the output. After an earlier batch's failure, it fails with no message. */
static nvb_status send(pipeline *p, job *j, nvb_records records) {
    NVB_TRY(nvb_writer_pack(p->writer, j->worker.stream, records, &j->output, &j->error));
    nvb_end_lap(&j->worker, NVB_STAGE_WRITE);
    nvb_await_turn(&p->order, NVB_OUTPUT, &j->taker);
    NVB_TRY(p->status);
    j->worker.lap_start = nvb_seconds();
    NVB_TRY(check_names(p, j));
    NVB_TRY(nvb_writer_send(p->writer, &j->output, &j->error));
    NVB_TRY(nvb_side_files_send(p->side_files, &j->side_load, &j->error));
    nvb_end_lap(&j->worker, NVB_STAGE_WRITE);
    return NVB_OK;
}

static nvb_status map_mixture(pipeline *p, job *j, const bool *is_pair, const bool *end) {
    while (is_pair < end) {
        for (int kind = 0; kind < 2; kind++) {
            const nvb_cursor *cursor = &j->cursors[kind];
            if (cursor->taken == cursor->mapped.templates && j->left[kind].count > 0)
                NVB_TRY(map_part(p, j, kind));
        }
        nvb_records interleaved;
        NVB_TRY(nvb_interleave(j->cursors, &is_pair, end, nvb_mapper_device(j->lane->mapper),
                               &j->interleaved, &interleaved, &j->error));
        NVB_TRY(send(p, j, interleaved));
    }
    return NVB_OK;
}

/* What is too large to map at once is mapped and written in parts. */
static nvb_status map_input(pipeline *p, job *j) {
    nvb_input_batch_templates(&j->input, j->left);
    for (int kind = 0; kind < 2; kind++)
        j->cursors[kind].mapped.templates = j->cursors[kind].taken = 0;
    const bool *is_pair = j->input.chunks[0].is_pair;
    if (is_pair) return map_mixture(p, j, is_pair, is_pair + j->left[0].count + j->left[1].count);
    for (const int kind = j->left[1].count > 0; j->left[kind].count > 0;) {
        NVB_TRY(map_part(p, j, kind));
        NVB_TRY(send(p, j, j->cursors[kind].mapped.records));
    }
    return NVB_OK;
}

static void read_first_file(pipeline *p, job *j) {
    const bool is_closing = nvb_await_turn(&p->order, NVB_FIRST_FILE, &j->taker);
    if (!is_closing && j->status == NVB_OK) {
        j->worker.lap_start = nvb_seconds();
        j->status = nvb_reader_first(&p->reader, &j->input, &j->error);
        nvb_end_lap(&j->worker, NVB_STAGE_READ);
    }
    nvb_end_turn(&p->order, NVB_FIRST_FILE,
                 j->status != NVB_OK || nvb_reader_has_ended(&p->reader));
}

/* Second mates too long to hold at once are mapped as they come, all but the last within the turn.
 */
static nvb_status read_second_mates(pipeline *p, job *j) {
    while (j->input.wants_second) {
        j->worker.lap_start = nvb_seconds();
        NVB_TRY(nvb_reader_second(&p->reader, &j->input, &j->error));
        nvb_end_lap(&j->worker, NVB_STAGE_READ);
        if (j->input.wants_second) NVB_TRY(map_input(p, j));
    }
    return NVB_OK;
}

static void read_second_file(pipeline *p, job *j) {
    nvb_await_turn(&p->order, NVB_SECOND_FILE, &j->taker);
    j->worker.lap_start = nvb_seconds();
    if (p->second_file_failed)
        j->input.source = NULL;
    else if (j->status == NVB_OK)
        j->status = read_second_mates(p, j);
    p->second_file_failed |= j->status != NVB_OK;
    nvb_end_turn(&p->order, NVB_SECOND_FILE, j->status != NVB_OK);
}

static void tell_progress(pipeline *p, job *j) {
    const uint64_t reads = nvb_reads_in(j->worker.stats);
    p->reads_written += reads - j->reads_written;
    j->reads_written = reads;
    const double total = j->input.reach > 0 ? (double)p->reads_written / j->input.reach : 0;
    nvb_tell_progress(p->options->progress, "aligning", p->reads_written,
                      (uint64_t)NVB_MIN(total, 1e18));
}

static void warn_of_files(const pipeline *p, nvb_input_batch *input) {
    for (int mate = 0; mate < 2; mate++) {
        warn(p, &input->chunks[mate].warning);
        *input->chunks[mate].warning.message = '\0';
        if (!input->closes_files || !input->files[mate]) continue;
        nvb_error warnings[NVB_FILE_WARNINGS];
        nvb_read_file_warnings(input->files[mate], warnings);
        for (int i = 0; i < NVB_FILE_WARNINGS; i++) warn(p, &warnings[i]);
    }
}

/* Failures and warnings take their turn too, so that they come in the order of the input. */
static void finish(pipeline *p, job *j) {
    nvb_await_turn(&p->order, NVB_OUTPUT, &j->taker);
    if (p->status == NVB_OK && j->status != NVB_OK) {
        p->status = j->status;
        p->error = j->error;
    }
    if (p->status == NVB_OK) warn_of_files(p, &j->input);
    if (j->input.source) tell_progress(p, j);
    nvb_end_turn(&p->order, NVB_OUTPUT, p->status != NVB_OK);
    nvb_input_batch_finish(&j->input);
    if (j->has_all_memory) return_memory(p, j);
}

static const lane *take_lane(pipeline *p) {
    pthread_mutex_lock(&p->order.lock);
    lane *taken = NULL;
    do taken = &p->lanes[p->lane_turn++ % p->lane_count];
    while (taken->threads == 0);
    taken->threads--;
    pthread_mutex_unlock(&p->order.lock);
    return taken;
}

static void work(void *context) {
    pipeline *p = context;
    nvb_map_stats stats = {0};
    job j = {.lane = take_lane(p), .worker = {.stats = &stats, .is_timed = p->options->is_timed}};
    nvb_count_running(&p->order, 1);
    j.status = nvb_stream_create(nvb_mapper_device(j.lane->mapper), 1, &j.worker.stream, &j.error);
    if (j.worker.stream) share_memory(&j, j.lane->sharers);
    j.taker.stream = j.input.stream = j.worker.stream;
    while (nvb_take_ticket(&p->order, &j.taker)) {
        read_first_file(p, &j);
        read_second_file(p, &j);
        if (j.input.source && j.status == NVB_OK) j.status = map_input(p, &j);
        finish(p, &j);
    }
    nvb_stream_free(j.worker.stream);
    nvb_input_batch_free(&j.input);
    free_records(&j);
    nvb_side_load_free(&j.side_load);
    nvb_count_running(&p->order, -1);
    pthread_mutex_lock(&p->order.lock);
    nvb_map_stats_add(&p->stats, &stats);
    pthread_mutex_unlock(&p->order.lock);
}

/* On the CPU, scratch memory has five eighths of the whole and records one. The rest is for the
 * reads, and for what the other threads still hold when one takes all that it may. With a GPU,
 * records have half of the host's. */
static lane plan_lane(const nvb_mappers *mappers, unsigned nth,
                      const nvb_pipeline_options *options) {
    const nvb_mapper *mapper = mappers->items[nth];
    const nvb_device *device = nvb_mapper_device(mapper);
    unsigned sharers = 1;
    for (unsigned i = 0; i < mappers->count; i++)
        sharers += i != nth && nvb_mapper_device(mappers->items[i]) == device;
    const bool on_gpu = nvb_device_is_card(device);
    const uint64_t unspent = nvb_device_unspent(device) / sharers;
    const uint64_t host =
        (options->memory ? options->memory : nvb_available_memory()) / mappers->count;
    const uint64_t memory = on_gpu ? unspent : NVB_MIN(unspent, host);
    const unsigned wanted = on_gpu ? GPU_THREADS : options->threads;
    const uint64_t min = (uint64_t)MIN_THREAD_MEMORY * (1 + nvb_mapper_weight(mapper) / 4);
    const unsigned threads = (unsigned)NVB_MAX(NVB_MIN(wanted, memory / min), 1);
    const uint64_t scratch = on_gpu ? memory : memory / 8 * 5;
    const uint64_t records = (on_gpu ? host / 2 : memory / 8) / NVB_COPIES_OF_RECORDS;
    const uint64_t affordable =
        NVB_MIN(scratch / SCRATCH_BYTES_PER_READ, records / RECORD_BYTES_PER_READ) / threads;
    const uint64_t suitable =
        (on_gpu ? GPU_BATCH_READS : HOST_BATCH_READS) / nvb_mapper_weight(mapper);
    const lane planned = {
        mapper,  threads,
        scratch, records,
        threads, options->batch_reads ? options->batch_reads : NVB_MIN(suitable, affordable + 1)};
    nvb_debug("%s: %u threads, with %" PRIu64 "M each for batches of up to %" PRIu64 " reads",
              nvb_device_name(device), threads, scratch / threads >> 20, planned.batch_reads);
    return planned;
}

nvb_status nvb_map_files(const nvb_mappers *mappers, const nvb_pipeline_options *options,
                         nvb_writer *writer, nvb_map_stats *stats, nvb_error *err) {
    const bool on_gpu = nvb_device_is_card(nvb_mapper_device(mappers->items[0]));
    const unsigned spare = NVB_MAX(on_gpu ? options->threads : options->threads / 8, 1);
    pipeline p = {
        .lane_count = mappers->count,
        .options = options,
        .writer = writer,
        .order = {.lock = PTHREAD_MUTEX_INITIALIZER,
                  .changed = PTHREAD_COND_INITIALIZER,
                  .is_closing = options->source_count == 0},
        .reader = {.sources = options->sources,
                   .source_count = options->source_count,
                   .options = options->reading,
                   .batch_reads = UINT64_MAX,
                   .gauges = options->progress.report != NULL,
                   .threads = {spare, on_gpu ? NVB_MAX(spare / 2, 1) : spare}},
    };
    unsigned threads = 0;
    for (unsigned i = 0; i < p.lane_count; i++) {
        p.lanes[i] = plan_lane(mappers, i, options);
        threads += p.lanes[i].threads;
        p.reader.batch_reads = NVB_MIN(p.reader.batch_reads, p.lanes[i].batch_reads);
    }
    *stats = p.stats;
    NVB_TRY(nvb_side_files_open(options->side_files, on_gpu ? spare : 1, &p.side_files, err));
    nvb_tell_progress(options->progress, "aligning", 0, 0);
    nvb_run_threads(threads, work, &p);
    nvb_reader_close(&p.reader);
    if (p.status == NVB_OK) p.status = nvb_side_files_publish(p.side_files, &p.error);
    nvb_side_files_free(p.side_files);
    *stats = p.stats;
    if (p.status != NVB_OK && err) *err = p.error;
    return p.status;
}
