#include "nvbio/job/side_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "nvbio/base/bytes.h"
#include "nvbio/base/error.h"
#include "nvbio/base/threads.h"
#include "nvbio/file/write_behind.h"

enum { MAX_FILES = 2 * NVB_SIDE_KINDS };
enum { SLICE_TEMPLATES = 4096 };      /* What one thread compresses at once. */
enum { MAX_QUEUED_BYTES = 64 << 20 }; /* How far a reader may lag on one mate's pipe. */

typedef struct {
    nvb_side_kind kind;
    int mate;
    nvb_compression compression;
    char *path;
    nvb_write_behind *writer;
    bool has_bytes;
} side_file;

struct nvb_side_files {
    unsigned threads;
    bool are_trimmed;
    size_t count;
    side_file files[MAX_FILES];
};

static char *name_mate(const char *given, int mate) {
    const char *slash = strrchr(given, '/'), *base = slash ? slash + 1 : given;
    char *path = NULL;
    if (strchr(base, '%')) {
        if (!(path = strdup(given))) return NULL;
        for (char *c = path + (base - given); (c = strchr(c, '%'));) *c = (char)('1' + mate);
        return path;
    }
    const char *dot = strrchr(base, '.'), *extension = dot ? dot : base + strlen(base);
    const int stem = (int)(extension - given);
    return asprintf(&path, "%.*s.%d%s", stem, given, mate + 1, extension) < 0 ? NULL : path;
}

char *nvb_side_path(const char *given, nvb_side_kind kind, int mate) {
    static const char *const in_folder[NVB_SIDE_KINDS] = {
        "un-seqs", "al-seqs", "un-conc-mate", "al-conc-mate", "un-mates-mate", "un-pairs-mate"};
    const bool has_mates = nvb_side_mates(kind) == 2;
    struct stat info;
    const mode_t mode = stat(given, &info) == 0 ? info.st_mode : 0;
    if (!S_ISDIR(mode)) return has_mates && !S_ISCHR(mode) ? name_mate(given, mate) : strdup(given);
    char *path = NULL;
    const char *suffix = !has_mates ? "" : mate ? ".2" : ".1";
    return asprintf(&path, "%s/%s%s", given, in_folder[kind], suffix) < 0 ? NULL : path;
}

static nvb_status open_files(nvb_side_files *files, const nvb_side_request *requests,
                             nvb_error *err) {
    for (nvb_side_kind kind = 0; kind < NVB_SIDE_KINDS; kind++) {
        for (int mate = 0; requests[kind].path && mate < nvb_side_mates(kind); mate++) {
            side_file *file = &files->files[files->count++];
            *file = (side_file){kind, mate, requests[kind].compression,
                                .path = nvb_side_path(requests[kind].path, kind, mate)};
            if (!file->path) return nvb_out_of_memory(err);
            NVB_TRY(nvb_write_behind_open(file->path, &file->writer, err));
        }
    }
    return NVB_OK;
}

nvb_status nvb_side_files_open(const nvb_side_request *requests, unsigned threads, bool are_trimmed,
                               nvb_side_files **out, nvb_error *err) {
    nvb_side_files *files = calloc(1, sizeof *files);
    const nvb_status status = files ? open_files(files, requests, err) : nvb_out_of_memory(err);
    if (files) {
        files->threads = threads;
        files->are_trimmed = are_trimmed;
    }
    return NVB_HAND_OVER(status, files, out, nvb_side_files_free);
}

void nvb_side_files_free(nvb_side_files *files) {
    if (!files) return;
    for (size_t i = 0; i < files->count; i++) {
        nvb_write_behind_free(files->files[i].writer);
        free(files->files[i].path);
    }
    free(files);
}

static bool takes(const side_file *file, const nvb_outcome *outcome) {
    const bool is_concordant = outcome->pairing == NVB_CONCORDANT;
    if (outcome->fate == NVB_DROPPED) return false;
    switch (file->kind) {
    case NVB_SIDE_ALIGNED: return outcome->times[0] > 0;
    case NVB_SIDE_NOT_CONCORDANT: return !is_concordant;
    case NVB_SIDE_CONCORDANT: return is_concordant;
    case NVB_SIDE_UNALIGNED_PAIRS: return !outcome->aligns[0] && !outcome->aligns[1];
    default: return !is_concordant && outcome->times[file->mate] == 0;
    }
}

static void put_fastq(nvb_text_sink *s, const char *text, const nvb_fastq_record *record,
                      uint32_t length, uint64_t number) {
    const nvb_line full_name =
        nvb_trim_end((nvb_line){text + record->full_name, record->full_name_length});
    nvb_put_char(s, '@');
    nvb_put_text(s, full_name.start, (uint32_t)full_name.length);
    if (full_name.length == 0) nvb_put_number(s, (int64_t)number);
    nvb_put_char(s, '\n');
    nvb_put_text(s, text + record->sequence, length);
    NVB_PUT_LITERAL(s, "\n+\n");
    nvb_put_text(s, text + record->qualities, length);
    nvb_put_char(s, '\n');
}

/* The last line of a file may lack its end. */
static void put_original(nvb_text_sink *s, const char *raw, nvb_extent original) {
    nvb_put_text(s, raw + original.start, original.length);
    if (original.length > 0 && raw[original.start + original.length - 1] != '\n')
        nvb_put_char(s, '\n');
}

typedef struct {
    const nvb_input_batch *input;
    const nvb_templates *part;
    const nvb_outcome *outcomes;
    const side_file *files[MAX_FILES];
    size_t file_count;
    bool are_trimmed;
    nvb_bytes **pieces; /* For each slice, one for each file. */
} compressing;

/* A tabbed pair's line is its first mate's original, and the second has none. */
static bool writes_fastq(const side_file *file, nvb_read_format format) {
    const bool shares_line = format == NVB_TAB5 || format == NVB_TAB6;
    return format == NVB_LITERAL || format == NVB_KMERS || format == NVB_BAM ||
           file->kind == NVB_SIDE_UNALIGNED_PAIRS ||
           (file->kind == NVB_SIDE_UNALIGNED_MATES && shares_line);
}

static size_t format_slice(const compressing *p, const side_file *file, uint64_t slice, char *to) {
    const nvb_read_chunk *chunk = nvb_input_batch_chunk(p->input, file->mate);
    const uint64_t first = (uint64_t)(p->part->records[file->mate] - chunk->d_records);
    const uint64_t end = NVB_MIN((slice + 1) * SLICE_TEMPLATES, p->part->count);
    const bool is_fastq = p->are_trimmed || writes_fastq(file, p->input->source->format);
    nvb_text_sink s = nvb_sink_at(to);
    for (uint64_t i = slice * SLICE_TEMPLATES; i < end; i++) {
        if (!takes(file, &p->outcomes[i])) continue;
        const uint64_t r = first + i * p->part->stride;
        if (is_fastq)
            put_fastq(&s, chunk->text, &chunk->records[r], p->outcomes[i].lengths[file->mate],
                      p->part->first_number + i);
        else
            put_original(&s, chunk->raw, chunk->originals[r]);
    }
    nvb_sink_finish(&s);
    return s.length;
}

static void pack_slices(const void *context, uint64_t task, uint64_t end) {
    const compressing *p = context;
    for (; task < end; task++) {
        const side_file *file = p->files[task % p->file_count];
        const uint64_t slice = task / p->file_count;
        nvb_bytes *text = nvb_bytes_alloc(format_slice(p, file, slice, NULL));
        if (text && text->size > 0) {
            format_slice(p, file, slice, text->bytes);
            text = nvb_compress(text, file->compression);
        }
        p->pieces[task] = text;
    }
}

nvb_status nvb_side_files_pack(const nvb_side_files *files, nvb_input_batch *input,
                               const nvb_templates *part, const nvb_outcome *outcomes,
                               nvb_side_load *load, nvb_error *err) {
    compressing p = {
        .input = input, .part = part, .outcomes = outcomes, .are_trimmed = files->are_trimmed};
    for (const side_file *file = files->files; file < files->files + files->count; file++)
        if (nvb_side_mates(file->kind) == (int)part->mates) p.files[p.file_count++] = file;
    if (p.file_count == 0) return NVB_OK;
    NVB_TRY(nvb_input_batch_fetch(input, err));

    const uint64_t tasks = nvb_divide_up(part->count, SLICE_TEMPLATES) * p.file_count;
    if (!(p.pieces = calloc(tasks, sizeof(nvb_bytes *)))) return nvb_out_of_memory(err);
    nvb_parallel_for(files->threads, tasks, pack_slices, &p);
    nvb_status status = NVB_OK;
    for (uint64_t task = 0; task < tasks; task++) {
        const side_file *file = p.files[task % p.file_count];
        nvb_bytes *piece = p.pieces[task], **latest = &load->pieces[file->kind][file->mate];
        if (!piece) status = nvb_out_of_memory(err);
        if (!piece || piece->size == 0) {
            free(piece);
            continue;
        }
        piece->next = *latest;
        *latest = piece;
    }
    free((void *)p.pieces);
    return status;
}

static nvb_bytes *pop(nvb_bytes **list) {
    nvb_bytes *piece = *list;
    if (piece) *list = piece->next;
    return piece;
}

/* Every file gets its share before any is waited for, since one reader may want them in step. */
nvb_status nvb_side_files_send(nvb_side_files *files, nvb_side_load *load, nvb_error *err) {
    for (side_file *file = files->files; file < files->files + files->count; file++) {
        nvb_bytes *in_order = NULL, *piece = NULL;
        for (; (piece = pop(&load->pieces[file->kind][file->mate])); in_order = piece)
            piece->next = in_order;
        file->has_bytes |= in_order != NULL;
        while ((piece = pop(&in_order))) nvb_write_behind_add(file->writer, piece);
    }
    for (size_t i = 0; i < files->count; i++)
        NVB_TRY(nvb_write_behind_wait(files->files[i].writer, MAX_QUEUED_BYTES, err));
    return NVB_OK;
}

void nvb_side_load_free(nvb_side_load *load) {
    for (int i = 0; i < MAX_FILES; i++)
        while (load->pieces[i / 2][i % 2]) free(pop(&load->pieces[i / 2][i % 2]));
}

nvb_status nvb_side_files_publish(nvb_side_files *files, nvb_error *err) {
    for (const side_file *file = files->files; file < files->files + files->count; file++) {
        if (!file->has_bytes) { /* Compressed, even nothing takes some bytes. */
            nvb_bytes *nothing = nvb_compress(nvb_bytes_alloc(0), file->compression);
            if (!nothing) return nvb_out_of_memory(err);
            nvb_write_behind_add(file->writer, nothing);
        }
        nvb_write_behind_end(file->writer);
    }
    nvb_pending_file *pending[MAX_FILES];
    for (size_t i = 0; i < files->count; i++)
        NVB_TRY(nvb_write_behind_finish(files->files[i].writer, &pending[i], err));
    return nvb_pending_publish(pending, files->count, err);
}
