/* The run of a job that writes the BWT of a set of reads (docs/nvSetBWT.md). */
#include "nvbio/base/memory.h"
#include "nvbio/file/pending_file.h"
#include "nvbio/job/read_passes.h"
#include "nvbio/sufsort.h"
#include "nvbio/sufsort/encoding.h"

enum { SYMBOLS_PER_WORD = 16, SYMBOL_BITS = 4 };
enum { FOR_READING = 24 << 20 }; /* And for the program itself. */

typedef struct {
    nvb_job *job;
    nvb_job_files files;
    nvb_pending_file *output;
    uint64_t symbols, strings;
    uint64_t room;           /* For the next two. A set that outgrows it is only counted. */
    kstring_t words, bounds; /* A concatenated set. */
    nvb_stream *stream;
    nvb_buffer bwt;
} run;

static uint64_t word_bytes(uint64_t symbols) {
    return (symbols / SYMBOLS_PER_WORD + 2) * sizeof(uint64_t);
}

static uint64_t set_bytes(const run *r) {
    return word_bytes(r->symbols) + (r->strings + 1) * sizeof(uint64_t);
}

static bool add_string(run *r, const char *letters, uint32_t length, bool is_reversed) {
    uint64_t at = r->symbols;
    r->symbols += length;
    r->strings++;
    if (set_bytes(r) > r->room) return true;
    const size_t more = word_bytes(r->symbols) - r->words.l;
    if (ks_expand(&r->words, more) < 0 || kputsn_(&r->symbols, sizeof r->symbols, &r->bounds) < 0)
        return false;
    memset(r->words.s + r->words.l, 0, more);
    r->words.l += more;
    uint64_t *words = (uint64_t *)r->words.s;
    for (uint32_t i = 0; i < length; i++, at++) {
        const uint64_t base = nvb_base_of(letters[is_reversed ? length - 1 - i : i]);
        words[at / SYMBOLS_PER_WORD] |= (is_reversed && base != NVB_N ? 3 - base : base)
                                        << at % SYMBOLS_PER_WORD * SYMBOL_BITS;
    }
    return true;
}

static nvb_status add_reads(void *context, nvb_pass_batch *b, nvb_error *err) {
    run *r = context;
    const int strands = r->job->settings.strands;
    for (uint64_t i = 0; i < b->reads.count; i++) {
        const nvb_fastq_record *read = &b->reads.records[0][i];
        for (int strand = NVB_FORWARD_STRAND; strand <= NVB_REVERSE_STRAND; strand++)
            if ((strands == strand || strands == NVB_BOTH_STRANDS) &&
                !add_string(r, b->reads.text[0] + read->sequence, read->length,
                            strand == NVB_REVERSE_STRAND))
                return nvb_out_of_memory(err);
    }
    return NVB_OK;
}

/* On the host, so that the device can be chosen by what the set needs. */
static nvb_status read_set(run *r, nvb_error *err) {
    const uint64_t allowed = r->job->settings.device.memory, available = nvb_available_memory();
    r->room =
        (allowed ? NVB_MIN(allowed, available) : available) / 2; /* The arrays grow in steps. */
    if (kputsn_(&r->symbols, sizeof r->symbols, &r->bounds) < 0) return nvb_out_of_memory(err);
    nvb_read_passes passes = {r->job, &r->files, .context = r};
    NVB_TRY(nvb_device_open(NVB_DEVICE_CPU, 0, &passes.device, err));
    const nvb_status status = nvb_pass_over_reads(&passes, "reading", NULL, add_reads, err);
    nvb_read_passes_free(&passes);
    nvb_device_close(passes.device);
    nvb_job_note(r->job, NULL, "reads", (double)passes.reads);
    return status;
}

static void free_bwt(run *r) {
    nvb_buffer_free(&r->bwt);
    nvb_stream_free(r->stream);
    r->stream = NULL;
}

static nvb_status sort_set(run *r, nvb_error *err) {
    nvb_device *device = nvb_stream_device(r->stream);
    NVB_TRY(nvb_device_check_room(
        device, FOR_READING + set_bytes(r) + nvb_bwt_memory(NVB_DNA_N, r->symbols, r->strings),
        err));
    NVB_TRY(nvb_check_room("memory", 2 * set_bytes(r), 2 * r->room, err));
    NVB_TRY(nvb_tell_progress(&r->job->listener, "sorting", 0, 0, err));
    nvb_buffer words = {0}, bounds = {0};
    const bool on_gpu = nvb_device_is_card(device);
    /* On the CPU a buffer is only held, so that the budget counts the set. */
    const nvb_strings set = {on_gpu ? nvb_upload(r->stream, r->words.s, r->words.l, &words)
                                    : (const void *)r->words.s,
                             nvb_upload(r->stream, r->bounds.s, r->bounds.l, &bounds),
                             r->strings,
                             0,
                             NVB_DNA_N,
                             NVB_CONCATENATED};
    if (!on_gpu) nvb_stream_alloc(r->stream, r->words.l, &words);
    nvb_status status = nvb_stream_finish(r->stream, err);
    if (status == NVB_OK) status = nvb_bwt(r->stream, &set, &r->bwt, NULL, err);
    nvb_buffer_free(&words);
    nvb_buffer_free(&bounds);
    return status;
}

static nvb_status sort_on(void *context, unsigned nth, nvb_device *device, nvb_error *err) {
    (void)nth;
    run *r = context;
    NVB_TRY(nvb_stream_create(device, r->job->settings.threads, &r->stream, err));
    const nvb_status status = r->strings ? sort_set(r, err) : NVB_OK;
    if (status != NVB_OK) free_bwt(r);
    return status;
}

static nvb_status write_bwt(run *r, nvb_error *err) {
    enum { PIECE = 4 << 20 };
    const uint64_t rows = r->symbols + r->strings;
    if (ks_resize(&r->words, PIECE) < 0) return nvb_out_of_memory(err);
    for (uint64_t at = 0; at < rows; at += PIECE) {
        const size_t size = NVB_MIN(rows - at, PIECE);
        NVB_TRY(nvb_tell_progress(&r->job->listener, "writing", at, rows, err));
        NVB_TRY(nvb_stream_copy(r->stream, r->words.s, (const char *)r->bwt.data + at, size, err));
        NVB_TRY(nvb_pending_write(r->output, r->words.s, size, err));
    }
    NVB_TRY(nvb_pending_write(r->output, "\n", 1, err));
    nvb_job_note(r->job, NULL, "strings", (double)r->strings);
    nvb_job_note(r->job, NULL, "bases", (double)r->symbols);
    return nvb_pending_publish(&r->output, 1, err);
}

nvb_status nvb_run_set_bwt(nvb_job *job, nvb_error *err) {
    run r = {.job = job};
    nvb_device_set devices = {0};
    nvb_status status = nvb_list_files(job, &r.files, err);
    if (status == NVB_OK) status = nvb_pending_open(job->settings.output.path, &r.output, err);
    if (status == NVB_OK) status = read_set(&r, err);
    if (status == NVB_OK)
        status = nvb_job_open_devices(job, (nvb_preparation){sort_on, &r}, &devices, err);
    if (status == NVB_OK) status = write_bwt(&r, err);
    free_bwt(&r);
    nvb_devices_close(&devices);
    ks_free(&r.words);
    ks_free(&r.bounds);
    nvb_pending_free(r.output);
    nvb_job_files_free(&r.files);
    return status;
}
