#include "nvbio/mapper/pipeline.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/timer.h"

enum { FIRST_FILE, SECOND_FILE, OUTPUT, TURNSTILES };

/* A card needs large batches, and a few in flight to hide copies and stragglers. A core wants its
 * batch in the cache. */
enum {
    CARD_THREADS = 6,
    READING_THREADS = 6,
    CARD_BATCH_READS = 1 << 17,
    HOST_BATCH_READS = 1 << 10
};
enum { SCRATCH_BYTES_PER_READ = 10 << 10, STAGING_BYTES_PER_READ = 4 << 10 };
enum { LEAST_THREAD_SCRATCH = 16 << 20 }; /* Less memory goes to fewer threads. */

typedef struct {
    const nvb_mapper *mapper;
    nvb_device *device;
    const nvb_pipeline_options *options;
    nvb_writer *writer;
    uint64_t batch_reads, thread_scratch;
    unsigned reading_threads;

    pthread_mutex_t lock; /* Guards this group. */
    pthread_cond_t turned;
    uint64_t tickets, turns[TURNSTILES];
    bool is_closing; /* No further batch is started. */
    nvb_map_stats stats;

    /* Each of these belongs to whoever has the turn. */
    nvb_fastq *files[2]; /* Of the next batch's source. */
    size_t next_source;
    uint64_t templates;
    bool second_file_failed;
    nvb_status status;
    nvb_error error;
} pipeline;

/* A thread's batch. */
typedef struct {
    nvb_stream *stream;
    uint64_t ticket, first_number;
    const nvb_read_source *source; /* NULL if the input had ended. */
    nvb_fastq *files[2];
    bool closes_files; /* It has their last batch. */
    nvb_fastq_chunk chunks[2];
    nvb_mapped mapped;
    nvb_parcel parcel;
    nvb_status status;
    nvb_error error;
} job;

static bool take_ticket(pipeline *p, job *j) {
    pthread_mutex_lock(&p->lock);
    const bool is_open = !p->is_closing;
    if (is_open) j->ticket = p->tickets++;
    pthread_mutex_unlock(&p->lock);
    return is_open;
}

/* Returns whether the pipeline is closing. */
static bool await_turn(pipeline *p, int turnstile, const job *j) {
    pthread_mutex_lock(&p->lock);
    while (p->turns[turnstile] != j->ticket) pthread_cond_wait(&p->turned, &p->lock);
    const bool is_closing = p->is_closing;
    pthread_mutex_unlock(&p->lock);
    return is_closing;
}

static void end_turn(pipeline *p, int turnstile, bool closes) {
    pthread_mutex_lock(&p->lock);
    p->turns[turnstile]++;
    p->is_closing |= closes;
    pthread_cond_broadcast(&p->turned);
    pthread_mutex_unlock(&p->lock);
}

static nvb_status read_chunk(job *j, int mate, nvb_fastq_request request) {
    return nvb_fastq_read(j->files[mate], j->stream, request, &j->chunks[mate], &j->error);
}

static void close_files(nvb_fastq *files[2]) {
    for (int mate = 0; mate < 2; mate++) nvb_fastq_close(files[mate]);
}

static nvb_status read_first_file(pipeline *p, job *j) {
    j->source = &p->options->sources[p->next_source];
    j->first_number = p->templates;
    for (int mate = 0; mate < 2 && j->source->paths[mate]; mate++) {
        if (!p->files[mate])
            NVB_TRY(nvb_fastq_open(j->source->paths[mate], p->reading_threads, &p->files[mate],
                                   &j->error));
    }
    memcpy(j->files, p->files, sizeof j->files);
    const uint64_t records = nvb_divide_up(p->batch_reads, j->source->paths[1] ? 2 : 1);
    NVB_TRY(read_chunk(j, 0, (nvb_fastq_request){records, false}));
    p->templates += j->chunks[0].count;
    j->closes_files = j->chunks[0].is_last;
    if (j->closes_files) {
        p->files[0] = p->files[1] = NULL;
        p->next_source++;
    }
    return NVB_OK;
}

/* At the end of the first file it asks for one record more, which must not be there. */
static nvb_status read_second_file(job *j) {
    const nvb_fastq_chunk *first = &j->chunks[0], *second = &j->chunks[1];
    NVB_TRY(read_chunk(j, 1, (nvb_fastq_request){first->count + first->is_last, true}));
    if (second->count != first->count) {
        const int shorter = second->count < first->count;
        return nvb_fail(&j->error, NVB_ERR_FORMAT,
                        "%s: record %" PRIu64 ": the file has ended, but its mate file %s goes on",
                        j->source->paths[shorter], nvb_fastq_records_read(j->files[1]) + shorter,
                        j->source->paths[!shorter]);
    }
    return NVB_OK;
}

static void read_batch(pipeline *p, job *j, nvb_worker *worker) {
    j->source = NULL;
    j->closes_files = false;
    const bool is_closing = await_turn(p, FIRST_FILE, j);
    worker->lap_start = nvb_seconds();
    if (!is_closing && j->status == NVB_OK) j->status = read_first_file(p, j);
    if (j->source) nvb_end_lap(worker, NVB_STAGE_READ);
    end_turn(p, FIRST_FILE, j->status != NVB_OK || p->next_source == p->options->source_count);

    await_turn(p, SECOND_FILE, j);
    worker->lap_start = nvb_seconds();
    if (p->second_file_failed) j->source = NULL;
    if (j->source && j->source->paths[1] && j->status == NVB_OK) {
        j->status = read_second_file(j);
        p->second_file_failed = j->status != NVB_OK;
        nvb_end_lap(worker, NVB_STAGE_READ);
    }
    end_turn(p, SECOND_FILE, j->status != NVB_OK);
    if (j->closes_files) close_files(j->files);
}

static nvb_status map_part(const pipeline *p, job *j, nvb_worker *worker, nvb_templates *left) {
    NVB_TRY(nvb_mapper_map(p->mapper, worker, left, &j->mapped, &j->error));
    nvb_drop_templates(left, j->mapped.templates);
    NVB_TRY(nvb_writer_pack(p->writer, j->stream, j->mapped.records, &j->parcel, &j->error));
    nvb_end_lap(worker, NVB_STAGE_WRITE);
    return NVB_OK;
}

/* A batch too large to map at once keeps its turn at the output until its last part is written.
 * Failures take their turn too, so that the one reported is the first in the input. */
static void map_and_write(pipeline *p, job *j, nvb_worker *worker) {
    nvb_templates left = {0};
    if (j->source && j->status == NVB_OK)
        left = (nvb_templates){{j->chunks[0].d_text, j->chunks[1].d_text},
                               {j->chunks[0].d_records, j->chunks[1].d_records},
                               j->source->paths[1] ? 2 : 1,
                               1,
                               j->chunks[0].count,
                               j->first_number};
    j->mapped.templates = 0;
    while (left.count && (j->status = map_part(p, j, worker, &left)) == NVB_OK) {
        await_turn(p, OUTPUT, j);
        if (p->status != NVB_OK) break;
        worker->lap_start = nvb_seconds();
        j->status = nvb_writer_send(p->writer, &j->parcel, &j->error);
        nvb_end_lap(worker, NVB_STAGE_WRITE);
        if (j->status != NVB_OK) break;
    }
    await_turn(p, OUTPUT, j);
    if (p->status == NVB_OK && j->status != NVB_OK) {
        p->status = j->status;
        p->error = j->error;
    }
    end_turn(p, OUTPUT, p->status != NVB_OK);
}

static void work(void *context) {
    pipeline *p = context;
    nvb_map_stats stats = {0};
    nvb_worker worker = {.stats = &stats, .is_timed = p->options->is_timed};
    job j = {0};
    j.status = nvb_stream_create(p->device, 1, &j.stream, &j.error);
    if (j.stream) nvb_scratch_limit(j.stream, p->thread_scratch);
    worker.stream = j.stream;
    while (take_ticket(p, &j)) {
        read_batch(p, &j, &worker);
        map_and_write(p, &j, &worker);
        if (j.stream) nvb_scratch_release(j.stream, (nvb_scratch_level){0});
    }
    nvb_stream_free(worker.stream);
    nvb_fastq_chunk_free(&j.chunks[0]);
    nvb_fastq_chunk_free(&j.chunks[1]);
    nvb_buffer_free(&j.mapped.staging);
    nvb_parcel_free(&j.parcel);
    pthread_mutex_lock(&p->lock);
    nvb_map_stats_add(&p->stats, &stats);
    pthread_mutex_unlock(&p->lock);
}

nvb_status nvb_map_files(const nvb_mapper *mapper, nvb_device *device,
                         const nvb_pipeline_options *options, nvb_writer *writer,
                         nvb_map_stats *stats, nvb_error *err) {
    const bool on_card = nvb_device_is_card(device);
    const uint64_t unspent = nvb_device_unspent(device);
    const unsigned wanted = on_card ? CARD_THREADS : options->threads;
    const unsigned threads = (unsigned)NVB_MAX(NVB_MIN(wanted, unspent / LEAST_THREAD_SCRATCH), 1);
    const uint64_t memory = options->memory ? options->memory : nvb_available_memory();
    const uint64_t affordable =
        NVB_MIN(unspent / SCRATCH_BYTES_PER_READ, memory / STAGING_BYTES_PER_READ) / threads;
    const uint64_t suitable = on_card ? CARD_BATCH_READS : HOST_BATCH_READS;
    pipeline p = {
        .mapper = mapper,
        .device = device,
        .options = options,
        .writer = writer,
        .batch_reads =
            options->batch_reads ? options->batch_reads : NVB_MIN(suitable, affordable + 1),
        .thread_scratch = unspent / threads,
        .reading_threads = on_card ? NVB_MIN(options->threads / 2, READING_THREADS) : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turned = PTHREAD_COND_INITIALIZER,
        .is_closing = options->source_count == 0,
    };
    nvb_run_threads(threads, work, &p);
    close_files(p.files);
    *stats = p.stats;
    if (p.status != NVB_OK && err) *err = p.error;
    return p.status;
}
