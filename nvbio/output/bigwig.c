#include "nvbio/output/bigwig.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "nvbio/output/bigwig_frame.h"

/* The first zoom level has bins of at least 1,024 bases, and of 16 of the track's own. */
enum { MIN_SHIFT = 10, MAX_SHIFT = 30, SHIFT_STEP = 2, BINS_TO_A_RECORD = 16 };

struct nvb_bigwig {
    const nvb_pending_file *file;
    const char *folder;
    int draft, error;
    bigWigFile_t *frame;
    uint32_t contig;
    nvb_bigwig_interval latest; /* It may yet grow. */
    nvb_bigwig_sections data;
    nvb_zoom_level levels[NVB_ZOOM_LEVELS];
    uint16_t level_count;
    nvb_depth_summary all;
};

static void note(nvb_bigwig *b, bool has_failed) {
    if (has_failed && !b->error) b->error = errno ? errno : EIO;
}

nvb_status nvb_bigwig_check(const nvb_bigwig *b, nvb_error *err) {
    int error = b->error ? b->error : b->data.error;
    for (uint16_t i = 0; i < b->level_count && !error; i++) error = b->levels[i].sections.error;
    if (!error) return NVB_OK;
    return nvb_fail(err, error == ENOMEM ? NVB_ERR_MEMORY : NVB_ERR_IO,
                    "%s: its temporary file in %s: %s", nvb_pending_name(b->file), b->folder,
                    strerror(error));
}

static nvb_status add_level(nvb_bigwig *b, uint32_t shift, nvb_error *err) {
    int descriptor = -1;
    NVB_TRY(nvb_open_unnamed(b->folder, &descriptor, err));
    FILE *file = fdopen(descriptor, "w+");
    if (!file) return close(descriptor), nvb_out_of_memory(err);
    b->levels[b->level_count++] =
        (nvb_zoom_level){{file, b->data.threads, .is_zoom = true}, .shift = shift};
    return NVB_OK;
}

nvb_status nvb_bigwig_open(const nvb_index *index, nvb_bigwig_options options,
                           const nvb_pending_file *file, nvb_bigwig **out, nvb_error *err) {
    nvb_bigwig *b = *out = calloc(1, sizeof *b);
    if (!b) return nvb_out_of_memory(err);
    *b = (nvb_bigwig){file, .folder = options.folder};
    NVB_TRY(nvb_open_unnamed(b->folder, &b->draft, err));
    note(b, !nvb_frame_open(b->draft, index, &b->frame));
    NVB_TRY(nvb_bigwig_check(b, err));
    b->data = (nvb_bigwig_sections){b->frame->URL->x.fp, .threads = options.threads};
    uint32_t shift = NVB_MAX(nvb_bit_width(BINS_TO_A_RECORD * options.bin_bases - 1), MIN_SHIFT);
    for (shift = NVB_MIN(shift, MAX_SHIFT); shift <= MAX_SHIFT && b->level_count < NVB_ZOOM_LEVELS;
         shift += SHIFT_STEP)
        NVB_TRY(add_level(b, shift, err));
    return NVB_OK;
}

void nvb_bigwig_free(nvb_bigwig *b) {
    if (!b) return;
    for (uint16_t i = 0; i < b->level_count; i++) {
        fclose(b->levels[i].sections.file);
        nvb_sections_free(&b->levels[i].sections);
    }
    nvb_sections_free(&b->data);
    nvb_frame_free(b->frame);
    if (b->draft >= 0) close(b->draft);
    free(b);
}

static inline void merge(nvb_depth_summary *to, const nvb_depth_summary *later) {
    if (to->bases == 0) {
        *to = *later;
        return;
    }
    to->end = later->end;
    to->bases += later->bases;
    to->min = NVB_MIN(to->min, later->min);
    to->max = NVB_MAX(to->max, later->max);
    to->sum += later->sum;
    to->sum_of_squares += later->sum_of_squares;
}

static bool is_beyond(const nvb_zoom_level *level, const nvb_depth_summary *part) {
    return part->contig != level->latest.contig ||
           (part->begin ^ level->latest.begin) >> level->shift;
}

/* Writes the latest record of each level that `next` lies beyond, or with NULL of all levels. */
static void close_records(nvb_bigwig *b, const nvb_depth_summary *next) {
    for (uint16_t i = 0; i < b->level_count; i++) {
        nvb_depth_summary *s = &b->levels[i].latest;
        if (s->bases == 0 || (next && !is_beyond(&b->levels[i], next))) return;
        nvb_sections_add_zoom(&b->levels[i].sections,
                              (nvb_zoom_record){s->contig, s->begin, s->end, (uint32_t)s->bases,
                                                (float)s->min, (float)s->max, (float)s->sum,
                                                (float)s->sum_of_squares});
        merge(i + 1 < b->level_count ? &b->levels[i + 1].latest : &b->all, s);
        s->bases = 0;
    }
}

static void close_interval(nvb_bigwig *b) {
    const nvb_bigwig_interval item = b->latest;
    if (item.begin == item.end) return;
    nvb_sections_add_interval(&b->data, b->contig, item);
    const double value = item.value;
    for (uint32_t at = item.begin, end; at < item.end; at = end) {
        end = NVB_MIN((at | ((1U << b->levels->shift) - 1)) + 1, item.end);
        const double sum = value * (end - at);
        const nvb_depth_summary part = {b->contig, at,    end, end - at,
                                        value,     value, sum, value * sum};
        if (is_beyond(b->levels, &part)) close_records(b, &part);
        merge(&b->levels->latest, &part);
    }
}

void nvb_bigwig_add(nvb_bigwig *b, uint32_t contig, uint64_t begin, uint64_t end, double value) {
    if (contig != b->contig || begin != b->latest.end || (float)value != b->latest.value) {
        close_interval(b);
        b->contig = contig;
        b->latest = (nvb_bigwig_interval){(uint32_t)begin, .value = (float)value};
    }
    b->latest.end = (uint32_t)end;
}

nvb_status nvb_bigwig_finish(nvb_bigwig *b, nvb_error *err) {
    close_interval(b);
    close_records(b, NULL);
    nvb_sections_flush(&b->data);
    uint16_t useful = 0; /* A level that has no fewer records than the last adds nothing. */
    for (uint64_t before = 0; useful < b->level_count && b->levels[useful].sections.items != before;
         before = b->levels[useful++].sections.items)
        nvb_sections_flush(&b->levels[useful].sections);
    NVB_TRY(nvb_bigwig_check(b, err));
    note(b, !nvb_frame_finish(b->frame, &b->data, b->levels, useful, b->all));
    char bytes[1 << 16];
    for (ssize_t got = 1; !b->error && got > 0;) {
        note(b, (got = read(b->draft, bytes, sizeof bytes)) < 0);
        if (got > 0) NVB_TRY(nvb_pending_write(b->file, bytes, (size_t)got, err));
    }
    return nvb_bigwig_check(b, err);
}
