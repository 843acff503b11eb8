#include "nvBowtie/output.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/io/pending_file.h"
#include "nvbio/io/sam_header.h"

/* Half of what the index has left: the rest is for batches, and for the machine's other work. */
static uint64_t memory_for_sorting(const settings *s, const nvb_device *device) {
    const uint64_t available = nvb_available_memory();
    const uint64_t allowed =
        nvb_device_is_card(device) ? s->device.memory : nvb_device_unspent(device) + 1;
    return (allowed ? NVB_MIN(allowed, available) : available) / 2;
}

nvb_status open_output(const settings *s, char **argv, const char *read_groups,
                       const nvb_index *index, nvb_device *device, nvb_writer **out,
                       nvb_error *err) {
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
                                    .sort_memory = memory_for_sorting(s, device)};
    const nvb_status status = nvb_writer_open(&s->output, &setup, out, err);
    free(header);
    return status;
}
