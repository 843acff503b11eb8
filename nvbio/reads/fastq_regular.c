#include "nvbio/reads/fastq_regular.h"

nvb_regular_records nvb_find_regular_records(nvb_stream *stream, const char *d_text, uint64_t size,
                                             uint64_t most, uint32_t group, uint32_t most_bases) {
    const uint64_t segments = nvb_divide_up(size, NVB_TEXT_SEGMENT);
    nvb_regular_args args = {.text = d_text,
                             .size = size,
                             .most_bases = most_bases,
                             .newlines = NVB_SCRATCH(stream, uint64_t, segments),
                             .newline_counts = NVB_SCRATCH(stream, uint32_t, segments),
                             .verdict = NVB_SCRATCH(stream, nvb_regular_verdict, 1)};
    nvb_fill(stream, args.verdict, 0, sizeof *args.verdict);
    nvb_mark_newlines_each(stream, &args, segments);
    const nvb_groups lines = nvb_scan(stream, args.newline_counts, segments);

    args.count = NVB_MIN(lines.total / 4, most) / group * group;
    args.lines_before = lines.offsets;
    args.line_ends = NVB_SCRATCH(stream, uint32_t, 4 * args.count);
    args.records = NVB_SCRATCH(stream, nvb_fastq_record, args.count);
    nvb_list_line_ends_each(stream, &args, segments);
    nvb_check_record_each(stream, &args, args.count);
    nvb_regular_verdict verdict;
    nvb_fetch(stream, &verdict, args.verdict, sizeof verdict);
    const bool is_sound = nvb_stream_ok(stream) && !verdict.irregular;
    return (nvb_regular_records){args.records, is_sound ? args.count : 0, verdict.bytes};
}
