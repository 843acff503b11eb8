#include "nvbio/index/load.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/device/backend.h"
#include "nvbio/index/reference.h"
#include "nvbio/parallel/call.h"

static uint64_t read_contigs(const nvb_bt2_header *h, nvb_contig *contigs, char *names) {
    const char *line = h->names;
    uint64_t name_bytes = 0;
    for (uint64_t c = 0; c < h->contigs; c++, line = strchr(line, '\n') + 1) {
        const char *name = nvb_contig_name(line);
        const size_t length = nvb_contig_name_length(name);
        memcpy(names + name_bytes, name, length);
        contigs[c] = (nvb_contig){.end = nvb_bt2_word(h->contig_lengths, h->word_bytes, c),
                                  .name = name_bytes,
                                  .name_length = (uint32_t)length};
        name_bytes += length + 1; /* Each ends in a zero. */
    }
    return name_bytes;
}

static void read_runs(const nvb_bt2_header *h, nvb_run *runs) {
    for (uint64_t r = h->runs, next = h->length; r-- > 0; next = runs[r].text) {
        runs[r].text = nvb_bt2_word(h->run_table, h->word_bytes, 3 * r);
        runs[r].contig = (uint32_t)nvb_bt2_word(h->run_table, h->word_bytes, 3 * r + 1);
        runs[r].begin = nvb_bt2_word(h->run_table, h->word_bytes, 3 * r + 2);
        runs[r].end = runs[r].begin + (next - runs[r].text);
    }
}

void nvb_index_list_contigs(nvb_index *index, uint64_t count, nvb_stream *stream) {
    const nvb_genome *genome = &index->genome;
    index->contigs = nvb_host_alloc(stream, count * sizeof *index->contigs);
    index->names = nvb_host_alloc(stream, genome->names.bytes);
    if (!index->contigs || !index->names) return;
    nvb_fetch(stream, index->contigs, genome->contigs.data, count * sizeof *index->contigs);
    nvb_fetch(stream, index->names, genome->names.data, genome->names.bytes);
    for (nvb_contig *c = index->contigs; c < index->contigs + count; c++) {
        c->end -= c->begin;
        c->begin = 0;
    }
    index->contig_count = count;
}

static void load_genome(const nvb_bt2_header *h, nvb_stream *stream, nvb_dna_view d_text,
                        nvb_index *index) {
    nvb_contig *contigs = nvb_host_alloc(stream, h->contigs * sizeof *contigs);
    char *names = nvb_host_alloc(stream, strlen(h->names));
    nvb_run *runs = nvb_host_alloc(stream, h->runs * sizeof *runs);
    if (contigs && names && runs) {
        const nvb_genome_layout layout = {contigs,    runs,    names,
                                          h->contigs, h->runs, read_contigs(h, contigs, names)};
        read_runs(h, runs);
        nvb_genome_init(&index->genome, stream, &layout, d_text);
        nvb_index_list_contigs(index, h->contigs, stream);
    }
    free(runs);
    free(names);
    free(contigs);
}

static nvb_fm_source describe_bwt(const nvb_bt2_header *h) {
    nvb_fm_source source = {.length = h->length,
                            .marker_row = h->marker_row,
                            .bwt = h->bwt,
                            .word_bytes = h->word_bytes,
                            .block_bytes = h->block_bytes,
                            .sample_shift = h->sample_shift};
    for (int base = 0; base < 4; base++)
        source.base_counts[base] = h->smaller[base + 1] - h->smaller[base];
    return source;
}

nvb_status nvb_index_source(const nvb_bt2_header *h, const nvb_bt2_image *samples,
                            nvb_fm_source *source, nvb_error *err) {
    *source = describe_bwt(h);
    return nvb_bt2_parse_samples(samples, h, &source->samples, err);
}

static nvb_status read_source(const nvb_bt2_image images[], bool large, nvb_bt2_header *h,
                              nvb_fm_source *source, nvb_error *err) {
    NVB_TRY(nvb_bt2_parse_header(&images[NVB_BT2_1], large, h, err));
    if (nvb_bt2_is_reversed(h))
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: this is the index of a reversed text",
                        images[NVB_BT2_1].path);
    const nvb_bt2_image *text = &images[NVB_BT2_4];
    if (text->bytes && text->size != nvb_divide_up(h->length, 4))
        return nvb_fail(err, NVB_ERR_FORMAT,
                        "%s: the file is cut short, or does not belong with %s", text->path,
                        h->path);
    return nvb_index_source(h, &images[NVB_BT2_2], source, err);
}

static nvb_status load_reverse(const nvb_bt2_image *image, const nvb_bt2_header *forward,
                               nvb_stream *stream, nvb_index *index, nvb_error *err) {
    nvb_bt2_header h;
    NVB_TRY(nvb_bt2_parse_header(image, forward->word_bytes == 8, &h, err));
    if (!nvb_bt2_is_reversed(&h) || memcmp(h.smaller, forward->smaller, sizeof h.smaller) != 0)
        return nvb_fail(err, NVB_ERR_FORMAT, "%s: this is not the reverse of %s", h.path,
                        forward->path);
    const nvb_fm_source source = describe_bwt(&h);
    if (nvb_fm_expand(&index->reverse, stream, &source, (nvb_fm_density){0}, NULL, false) !=
        NVB_FM_VALID)
        nvb_stream_fail(stream, NVB_ERR_FORMAT, "%s: the file is damaged", h.path);
    return nvb_stream_finish(stream, err);
}

static uint64_t extra_bytes(const nvb_bt2_header *h, nvb_fm_density asked) {
    return (asked.with_joins ? nvb_joins_bytes(h->length, h->runs) : 0) +
           (asked.with_reverse ? nvb_fm_rank_bytes(h->length) : 0);
}

/* What loading holds beside the text and the FM-index: the genome, or before it a GPU's copy of
 * the BWT and then of the samples. */
static uint64_t loading_bytes(const nvb_bt2_header *h, const nvb_bt2_image images[], bool on_gpu) {
    uint64_t bases = 0;
    for (uint64_t c = 0; c < h->contigs; c++)
        bases += nvb_bt2_word(h->contig_lengths, h->word_bytes, c);
    const uint64_t genome = nvb_genome_bytes(bases, h->contigs, h->runs, strlen(h->names));
    const uint64_t copy = NVB_MAX(images[NVB_BT2_1].size, images[NVB_BT2_2].size);
    return on_gpu ? NVB_MAX(genome, copy + copy / 8) : genome;
}

/* Leaves room for the `others` that loading holds, and for batches of reads. */
static nvb_status choose_density(const nvb_fm_source *source, uint64_t others,
                                 const nvb_stream *stream, nvb_fm_density *density,
                                 nvb_error *err) {
    enum { MIN_FOR_BATCHES = 2 << 20 };
    nvb_device *device = nvb_stream_device(stream);
    /* The files, which are mapped by now, count against a limit on the address space. */
    const uint64_t available = nvb_stream_on_gpu(stream) ? UINT64_MAX : nvb_available_memory();
    const uint64_t unspent = NVB_MIN(nvb_device_unspent(device), available);
    if (!density->prefix_length) {
        const uint64_t spare = unspent - NVB_MIN(unspent, others + MIN_FOR_BATCHES);
        const uint64_t reads = density->expected_reads ? density->expected_reads : UINT64_MAX;
        *density =
            nvb_fm_choose_density(source, spare - spare / 4, reads, nvb_stream_on_gpu(stream));
    }
    nvb_debug("%s: loading the index with a table of %u-mers and one row in %u: %" PRIu64 "M",
              nvb_device_name(device), density->prefix_length, 1U << density->sample_shift,
              nvb_fm_bytes(source->length, *density) >> 20);
    return nvb_device_check_room(
        device, nvb_fm_bytes(source->length, *density) + others + MIN_FOR_BATCHES, err);
}

typedef struct {
    const nvb_bt2_image *images;
    nvb_stream *stream; /* A GPU's second, to upload the text while the first walks. */
    void *d_text;
    unsigned threads;
} last_reading;

/* To set files aside is faster than munmap alone. */
static void finish_reading(void *context) {
    const last_reading *last = context;
    const nvb_bt2_image *text = &last->images[NVB_BT2_4];
    if (last->stream && last->d_text) {
        nvb_copy(last->stream, last->d_text, text->bytes, text->size);
        nvb_stream_wait(last->stream);
    }
    for (int file = NVB_BT2_1; file <= NVB_BT2_4; file++)
        nvb_bt2_set_aside(&last->images[file], last->threads);
}

static nvb_fm_result expand(nvb_index *index, nvb_stream *stream, const nvb_bt2_image images[],
                            nvb_fm_source source, nvb_fm_density form, const nvb_buffer *text) {
    const nvb_bt2_image *packed = &images[NVB_BT2_4];
    last_reading last = {images, NULL, text->data, stream->threads};
    if (text->data)
        nvb_fill(stream, (char *)text->data + packed->size, 0, text->bytes - packed->size);
    if (!nvb_stream_on_gpu(stream)) {
        nvb_copy(stream, text->data, packed->bytes, packed->size);
        nvb_bt2_set_aside(packed, stream->threads); /* To make room. */
    } else if (nvb_stream_ok(stream)) {
        stream->status =
            nvb_stream_create(stream->device, stream->threads, &last.stream, &stream->error);
    }
    source.after_reading = finish_reading;
    source.context = &last;
    const nvb_fm_result result =
        nvb_fm_expand(&index->fm, stream, &source, form, text->data, !packed->bytes);
    if (last.stream && nvb_stream_ok(stream))
        stream->status = nvb_stream_finish(last.stream, &stream->error);
    nvb_stream_free(last.stream);
    return result;
}

nvb_status nvb_index_from_images(const nvb_bt2_image images[NVB_BT2_FILES], bool large,
                                 nvb_stream *stream, const nvb_fm_density *density, nvb_index **out,
                                 nvb_error *err) {
    *out = NULL;
    nvb_bt2_header header;
    nvb_fm_source source;
    NVB_TRY(read_source(images, large, &header, &source, err));
    const uint64_t text_bytes = nvb_dna_words(source.length) * sizeof(uint64_t);
    const nvb_fm_density asked = density ? *density : (nvb_fm_density){0};
    const uint64_t others = text_bytes + extra_bytes(&header, asked) +
                            loading_bytes(&header, images, nvb_stream_on_gpu(stream));
    nvb_fm_density form = asked;
    NVB_TRY(choose_density(&source, others, stream, &form, err));
    nvb_index *index = calloc(1, sizeof *index);
    if (!index) return nvb_out_of_memory(err);

    nvb_buffer text;
    nvb_stream_alloc(stream, text_bytes, &text);
    const nvb_fm_result result = expand(index, stream, images, source, form, &text);
    if (result == NVB_FM_VALID) {
        load_genome(&header, stream, (nvb_dna_view){text.data, source.length}, index);
    } else if (result == NVB_FM_BAD_BWT) {
        nvb_stream_fail(stream, NVB_ERR_FORMAT, "%s: the file is damaged", header.path);
    } else {
        nvb_stream_fail(stream, NVB_ERR_FORMAT,
                        "%s does not match %s: one is damaged, or belongs to another index",
                        images[result == NVB_FM_BAD_SAMPLES ? NVB_BT2_2 : NVB_BT2_4].path,
                        header.path);
    }
    if (asked.with_joins)
        nvb_joins_init(&index->joins, stream, &index->fm.view, &index->genome.view);
    nvb_status status = nvb_stream_finish(stream, err);
    nvb_buffer_free(&text);
    if (status == NVB_OK && asked.with_reverse)
        status = load_reverse(&images[NVB_BT2_REV_1], &header, stream, index, err);
    return NVB_HAND_OVER(status, index, out, nvb_index_free);
}

nvb_status nvb_index_load(const char *name, nvb_stream *stream, const nvb_fm_density *density,
                          nvb_index **out, nvb_error *err) {
    *out = NULL;
    char prefix[NVB_BT2_PATH_BYTES], text_path[NVB_BT2_PATH_BYTES];
    bool large = false;
    NVB_TRY(nvb_bt2_find(name, prefix, &large, err));
    NVB_TRY(nvb_bt2_path(prefix, NVB_BT2_4, large, text_path, err));

    nvb_bt2_image images[NVB_BT2_FILES] = {0};
    nvb_status status = nvb_bt2_map(prefix, NVB_BT2_1, large, &images[NVB_BT2_1], err);
    if (status == NVB_OK) status = nvb_bt2_map(prefix, NVB_BT2_2, large, &images[NVB_BT2_2], err);
    if (status == NVB_OK && access(text_path, F_OK) == 0)
        status = nvb_bt2_map(prefix, NVB_BT2_4, large, &images[NVB_BT2_4], err);
    if (status == NVB_OK && density && density->with_reverse)
        status = nvb_bt2_map(prefix, NVB_BT2_REV_1, large, &images[NVB_BT2_REV_1], err);
    if (status == NVB_OK) status = nvb_index_from_images(images, large, stream, density, out, err);
    for (int file = 0; file < NVB_BT2_FILES; file++) nvb_bt2_unmap(&images[file]);
    return status;
}

void nvb_index_free(nvb_index *index) {
    if (!index) return;
    nvb_fm_free(&index->fm);
    nvb_fm_free(&index->reverse);
    nvb_joins_free(&index->joins);
    nvb_genome_free(&index->genome);
    free(index->contigs);
    free(index->names);
    free(index);
}

const nvb_fm_view *nvb_index_fm(const nvb_index *index) { return &index->fm.view; }

const nvb_genome_view *nvb_index_genome(const nvb_index *index) { return &index->genome.view; }

uint64_t nvb_index_contig_count(const nvb_index *index) { return index->contig_count; }

nvb_contig_info nvb_index_contig(const nvb_index *index, uint64_t contig) {
    if (contig >= index->contig_count) return (nvb_contig_info){0};
    return (nvb_contig_info){index->names + index->contigs[contig].name,
                             index->contigs[contig].end};
}

nvb_status nvb_recover_text(nvb_stream *stream, const nvb_bt2_header *header,
                            const nvb_bt2_image *samples, nvb_recovery *out, nvb_error *err) {
    enum { LONGEST_TABLE = 10 };
    nvb_fm_source source;
    NVB_TRY(nvb_index_source(header, samples, &source, err));
    const nvb_fm_density density = {.prefix_length = NVB_MIN(header->prefix_length, LONGEST_TABLE),
                                    .sample_shift = header->sample_shift,
                                    .wide = header->length >= UINT32_MAX};
    const size_t bytes = sizeof(uint64_t) * nvb_dna_words(header->length);
    nvb_fill(stream, nvb_stream_alloc(stream, bytes, &out->text), 0, bytes);
    out->result = nvb_fm_expand(&out->fm, stream, &source, density, out->text.data, true);
    return nvb_stream_finish(stream, err);
}

void nvb_recovery_free(nvb_recovery *recovery) {
    nvb_fm_free(&recovery->fm);
    nvb_buffer_free(&recovery->text);
}

nvb_status nvb_index_fetch(nvb_stream *stream, const nvb_index *index, uint64_t contig,
                           uint64_t offset, uint64_t count, char *sequence, nvb_error *err) {
    const uint64_t length = nvb_index_contig(index, contig).length;
    if (contig >= index->contig_count || offset > length || count > length - offset)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the bases to fetch are not within a contig");
    uint64_t begin = 0;
    nvb_check_device(stream, &index->genome.bases);
    nvb_fetch(stream, &begin, &index->genome.view.contigs[contig].begin, sizeof begin);
    nvb_genome_fetch(stream, &index->genome.view, begin + offset, count, sequence);
    return nvb_stream_finish(stream, err);
}
