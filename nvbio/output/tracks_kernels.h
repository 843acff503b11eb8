#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/item.h"
#include "nvbio/output/items.h"
#include "nvbio/output/template.h"
#include "nvbio/parallel/sort.h"

typedef struct {
    nvb_item_list list;
    const uint64_t *removed;
    uint64_t *keys;

    nvb_genome_view genome;
    const char *barcode;
    uint32_t barcode_length;
    uint32_t *flags, *sizes;
    const uint32_t *starts; /* Of each line's fragments. */
    const uint64_t *offsets;
    char *text;
    nvb_index_entry *entries;
} nvb_track_args;

NVB_HD bool nvb_is_removed(const nvb_track_args *args, uint64_t i) {
    return nvb_is_marked(args->removed, nvb_item_field(args->list.d_items[i], NVB_TRACK_NUMBER));
}

/* No step's key is 0. */
NVB_HD void nvb_drop_step(const nvb_track_args *args, uint64_t i) {
    if (nvb_is_removed(args, i)) args->list.d_keys[i] = 0;
}
NVB_KERNEL(nvb_drop_step, nvb_track_args)

/* By start and then by length, with those that are removed last. */
NVB_HD void nvb_key_fragment(const nvb_track_args *args, uint64_t i) {
    const uint64_t first = nvb_first_from(args->list.d_keys, 0, i, args->list.d_keys[i]);
    const uint64_t length = nvb_item_field(args->list.d_items[i], NVB_FRAGMENT_SPAN) >> 32;
    args->keys[i] = nvb_is_removed(args, i) ? UINT64_MAX : first << 32 | length;
}
NVB_KERNEL(nvb_key_fragment, nvb_track_args)

NVB_HD void nvb_flag_line(const nvb_track_args *args, uint64_t i) {
    args->flags[i] = args->keys[i] != UINT64_MAX && (i == 0 || args->keys[i - 1] != args->keys[i]);
}
NVB_KERNEL(nvb_flag_line, nvb_track_args)

/* Without `text` it only measures. */
NVB_HD void nvb_format_fragment(const nvb_track_args *args, uint64_t line) {
    const uint64_t first = args->starts[line];
    const uint32_t *item = args->list.d_items[first];
    const uint64_t span = nvb_item_field(item, NVB_FRAGMENT_SPAN);
    const nvb_contig *contig = &args->genome.contigs[(uint32_t)span];
    const uint64_t begin = nvb_position_of_key(nvb_item_key(item)) - contig->begin;
    uint64_t end = first + 1;
    if (end < args->list.count && args->keys[end] == args->keys[first])
        end = nvb_first_above(args->keys, end, args->list.count, args->keys[first]);

    nvb_text_sink sink = nvb_sink_at(args->text ? args->text + args->offsets[line] : NULL);
    nvb_put_text(&sink, args->genome.names + contig->name, contig->name_length);
    nvb_put_char(&sink, '\t');
    nvb_put_number(&sink, (int64_t)begin);
    nvb_put_char(&sink, '\t');
    nvb_put_number(&sink, (int64_t)(begin + (span >> 32)));
    nvb_put_char(&sink, '\t');
    nvb_put_text(&sink, args->barcode, args->barcode_length);
    nvb_put_char(&sink, '\t');
    nvb_put_number(&sink, (int64_t)(end - first));
    nvb_put_char(&sink, '\n');
    nvb_sink_finish(&sink);
    const nvb_index_entry entry = {(int32_t)span, (int32_t)begin, (uint32_t)(span >> 32),
                                   (uint32_t)sink.length};
    args->sizes[line] = entry.bytes;
    args->entries[line] = entry;
}
NVB_KERNEL(nvb_format_fragment, nvb_track_args)
