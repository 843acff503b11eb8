#include "nvbio/index/prefixes.h"

void nvb_prefixes_start(nvb_prefix_writer *writer, uint32_t length, nvb_dna_view text,
                        bool reverse) {
    writer->length = length;
    writer->next = 1;
    writer->short_count = (uint32_t)NVB_MIN(length, text.length + 1);
    uint64_t prefix = nvb_low_mask(2 * length);
    for (uint32_t bases = 0; bases < writer->short_count; bases++) {
        if (bases > 0) {
            const uint64_t base = nvb_dna_at(text.words, reverse ? bases - 1 : text.length - bases);
            prefix = prefix >> 2 | base << (2 * length - 2);
        }
        uint32_t at = bases;
        for (; at > 0 && writer->shorts[at - 1] > prefix; at--)
            writer->shorts[at] = writer->shorts[at - 1];
        writer->shorts[at] = prefix;
    }
}

/* Short suffixes belong to the next prefix that the text has, whose entry then overflows. */
static void write_entry(nvb_prefix_writer *w, bool occurs) {
    const uint32_t waiting = w->shorts_passed - w->shorts_placed;
    if (!occurs || waiting == 0) {
        nvb_section_word(&w->section, w->first_row - waiting);
        return;
    }
    nvb_section_word(&w->section, ~(uint64_t)(w->overflow_count / 2));
    w->overflow[w->overflow_count++] = w->first_row - waiting;
    w->overflow[w->overflow_count++] = w->first_row;
    w->shorts_placed = w->shorts_passed;
}

/* Writes the entry of the prefix before `next`, given the row at which `next` starts. */
static void pass_prefix(nvb_prefix_writer *w, uint64_t next_row) {
    uint32_t passed = w->shorts_passed;
    while (passed < w->short_count && w->shorts[passed] < w->next) passed++;
    write_entry(w, next_row - w->first_row > passed - w->shorts_passed);
    w->shorts_passed = passed;
    w->first_row = next_row;
    w->next++;
}

void nvb_prefixes_add(nvb_prefix_writer *writer, nvb_stream *stream, nvb_row_piece piece) {
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    nvb_prefix_args args = {piece, writer->length, 0,
                            NVB_SCRATCH(stream, uint64_t, NVB_PREFIXES_AT_ONCE)};
    uint64_t last = 0;
    nvb_find_last_prefix_each(stream, &args, 1);
    nvb_fetch(stream, &last, args.found, sizeof last);
    while (writer->next <= last && nvb_stream_ok(stream)) {
        const uint64_t count = NVB_MIN(last + 1 - writer->next, NVB_PREFIXES_AT_ONCE);
        args.first_prefix = writer->next;
        nvb_find_prefix_each(stream, &args, count);
        nvb_fetch(stream, writer->found, args.found, sizeof *writer->found * count);
        for (uint64_t i = 0; i < count; i++) pass_prefix(writer, writer->found[i]);
    }
    nvb_scratch_release(stream, mark);
    if (piece.first_row + piece.rows <= piece.text.length) return;

    pass_prefix(writer, piece.text.length + 1);
    write_entry(writer, true);
    for (uint32_t i = 0; i < 2 * writer->length; i++)
        nvb_section_word(&writer->section, writer->overflow[i]);
}
