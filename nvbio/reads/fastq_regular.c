#include "nvbio/reads/fastq_regular.h"

nvb_regular_records nvb_find_regular_records(nvb_stream *stream, const char *d_text, uint64_t size,
                                             uint64_t max, uint32_t group, uint32_t max_bases) {
    const uint64_t segments = nvb_divide_up(size, NVB_TEXT_SEGMENT);
    nvb_regular_args args = {.text = d_text,
                             .size = size,
                             .max_bases = max_bases,
                             .sharer_bits = nvb_stream_on_gpu(stream) ? 2 : 0,
                             .newlines = NVB_SCRATCH(stream, uint64_t, segments),
                             .newline_counts = NVB_SCRATCH(stream, uint32_t, segments),
                             .result = NVB_ZEROED(stream, nvb_regular_result, 1)};
    nvb_mark_newlines_each(stream, &args, segments);
    const nvb_groups lines = nvb_scan(stream, args.newline_counts, segments);

    args.count = NVB_MIN(lines.total / 4, max) / group * group;
    args.lines_before = lines.offsets;
    args.line_ends = NVB_SCRATCH(stream, uint32_t, 4 * args.count);
    args.records = NVB_SCRATCH(stream, nvb_fastq_record, args.count);
    nvb_list_line_ends_each(stream, &args, segments);
    nvb_check_record_each(stream, &args, args.count);
    nvb_check_bytes_each(stream, &args, args.count << args.sharer_bits);
    nvb_regular_result result;
    nvb_fetch(stream, &result, args.result, sizeof result);
    const bool is_valid = nvb_stream_ok(stream) && !result.irregular;
    return (nvb_regular_records){args.records, is_valid ? args.count : 0, result.bytes};
}
