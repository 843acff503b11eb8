/* Turns packed records back into what the formatter takes. */
#pragma once
#include "nvbio/device/kernel.h"
#include "nvbio/output/packed.h"
#include "nvbio/parallel/groups.h"

typedef struct {
    const uint32_t *const *packed;
    uint64_t count;
    nvb_genome_view genome;
    nvb_model_name model;
    uint32_t *base_words, *text_words, *mate_quality_sums;
    const uint64_t *base_offsets, *text_offsets;

    nvb_record *records; /* And after them, their mates. */
    uint64_t *bounds, *bases, *unknown, *text, *numbers;
    const char **qualities;
    const uint32_t **other_parts;
    nvb_read_info *info;
} nvb_unpacking;

NVB_HD void nvb_size_unpacked(const nvb_unpacking *args, uint64_t i) {
    const uint32_t length = nvb_packed_bases(args->packed[i]);
    args->base_words[i] = (uint32_t)nvb_divide_up(length, NVB_BASES_PER_WORD);
    args->text_words[i] = (length + nvb_packed_name_bytes(args->packed[i])) / 8 + 1;
}
NVB_KERNEL(nvb_size_unpacked, nvb_unpacking)

/* Each record gets a read of its own, with only the strand that it shows. */
NVB_HD void nvb_unpack_record(const nvb_unpacking *args, uint64_t i) {
    const uint32_t *packed = args->packed[i];
    const uint64_t position = nvb_position_of_key(nvb_item_key(packed)),
                   first = args->base_offsets[i];
    const uint32_t length = nvb_packed_bases(packed), name_bytes = nvb_packed_name_bytes(packed);
    nvb_bit_reader r = nvb_bit_reader_at(packed + 3, 0);

    const uint32_t part_words = nvb_take_bits(&r, 1) ? (uint32_t)nvb_take_number(&r) : 0;
    const uint32_t *parts = packed + nvb_item_words(packed) - part_words;
    args->other_parts[i] = part_words ? parts : NULL;

    nvb_record mate;
    memset(&mate, 0, sizeof mate);
    mate.core.cigar_count = (uint32_t)nvb_take_number(&r);
    mate.core.cigar = parts - mate.core.cigar_count;
    nvb_record record = nvb_unpack_fields(&r, position, length, mate.core.cigar);
    record.read = (uint32_t)i;
    if (nvb_unpack_mate(&r, &record, position, &mate)) {
        record.mate = (int32_t)args->count;
        args->records[i + args->count] = mate;
    }
    args->records[i] = record;
    args->numbers[i] = nvb_take_number(&r);
    args->mate_quality_sums[i] = (uint32_t)nvb_take_number(&r);
    const uint16_t group = (uint16_t)nvb_take_number(&r);

    nvb_text_sink sink = nvb_sink_at((char *)(args->text + args->text_offsets[i]));
    const nvb_read_info info = {sink.start, 0,
                                length,     (uint16_t)name_bytes,
                                group,      (uint8_t)(name_bytes - nvb_take_number(&r)),
                                false,      false};
    const uint32_t shared = nvb_take_bits(&r, 6);
    for (uint32_t k = 0; k < shared; k++) nvb_put_char(&sink, args->model.bytes[k]);
    nvb_unpack_text(&r, &sink, name_bytes - shared);
    nvb_unpack_text(&r, &sink, length);
    nvb_put_bytes(&sink, 0, 8 - sink.length % 8);
    args->info[i] = info;
    args->qualities[i] = sink.start + name_bytes;

    nvb_unpack_bases(&r, &args->genome, &record.core, length, args->bases + first,
                     args->unknown + first);
    uint64_t *bounds = args->bounds + 2 * (uint64_t)nvb_record_string(&record);
    bounds[0] = first * NVB_BASES_PER_WORD;
    bounds[1] = first * NVB_BASES_PER_WORD + length;
}
NVB_KERNEL(nvb_unpack_record, nvb_unpacking)

#ifndef __CUDACC__
/* Sets context->reads, and returns their records. Both are in scratch memory, and borrow from the
 * packed records. */
static inline nvb_record *nvb_unpack_records(nvb_stream *stream, const uint32_t *const *d_packed,
                                             uint64_t count, const nvb_model_name *model,
                                             nvb_record_context *context) {
    nvb_unpacking args = {d_packed,
                          count,
                          context->genome,
                          *model,
                          NVB_SCRATCH(stream, uint32_t, count),
                          NVB_SCRATCH(stream, uint32_t, count),
                          NVB_SCRATCH(stream, uint32_t, count),
                          .records = NVB_SCRATCH(stream, nvb_record, 2 * count),
                          .bounds = NVB_SCRATCH(stream, uint64_t, 4 * count),
                          .numbers = NVB_SCRATCH(stream, uint64_t, count),
                          .qualities = NVB_SCRATCH(stream, const char *, count),
                          .other_parts = NVB_SCRATCH(stream, const uint32_t *, count),
                          .info = NVB_SCRATCH(stream, nvb_read_info, count)};
    nvb_size_unpacked_each(stream, &args, count);
    const nvb_groups bases = nvb_scan(stream, args.base_words, count);
    const nvb_groups text = nvb_scan(stream, args.text_words, count);
    args.base_offsets = bases.offsets;
    args.text_offsets = text.offsets;
    args.bases = NVB_ZEROED(stream, uint64_t, bases.total + 1); /* One more may be read. */
    args.unknown = NVB_ZEROED(stream, uint64_t, bases.total + 1);
    args.text = NVB_SCRATCH(stream, uint64_t, text.total);
    nvb_unpack_record_each(stream, &args, count);
    const nvb_strands strands = {{args.bases, args.bounds, 2 * count, 0, NVB_DNA, NVB_SPARSE},
                                 args.unknown,
                                 args.qualities,
                                 bases.total,
                                 NULL};
    context->reads = (nvb_read_batch){
        strands,         args.info, 1, count, .numbers = args.numbers, args.mate_quality_sums,
        args.other_parts};
    return args.records;
}
#endif
