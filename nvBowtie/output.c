#include "nvBowtie/output.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/file/pending_file.h"
#include "nvbio/output/writer.h"

memory_shares share_memory(const settings *s, const nvb_device *device) {
    const uint64_t available = nvb_available_memory();
    const uint64_t allowed =
        nvb_device_is_card(device) ? s->device.memory : nvb_device_unspent(device) + 1;
    const uint64_t left = allowed ? NVB_MIN(allowed, available) : available;
    const uint64_t sort = s->output.sorts ? left / 2 : 0;
    const uint64_t cram = s->output.format == NVB_OUTPUT_CRAM ? (left - sort) / 2 + 1 : 0;
    return (memory_shares){sort, cram, NVB_MAX(left - sort, cram + 1) - cram};
}

nvb_status open_output(const settings *s, char **argv, const char *read_groups,
                       const nvb_index *index, nvb_device *device, memory_shares memory,
                       nvb_writer **out, nvb_error *err) {
    nvb_pending_remove_on_signals();
    const nvb_header_options options = {
        .read_groups = read_groups,
        .is_sorted = s->output.sorts,
        .program = "nvBowtie",
        .version = NVB_VERSION,
        .arguments = (const char *const *)argv,
    };
    char *header = NULL;
    NVB_TRY(nvb_sam_header(index, &options, &header, err));
    const nvb_writer_setup setup = {.header = header,
                                    .hides_header = s->no_header,
                                    .hides_contigs = s->no_contig_lines,
                                    .index = index,
                                    .device = device,
                                    .deflates_on_device = nvb_device_is_card(device),
                                    .threads = s->threads,
                                    .sort_memory = memory.sort,
                                    .cram_memory = memory.cram};
    const nvb_status status = nvb_writer_open(&s->output, &setup, out, err);
    free(header);
    return status;
}
