#include "nvBowtie/output.h"

#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/io/pending_file.h"
#include "nvbio/io/sam_header.h"

nvb_status open_output(const settings *s, char **argv, const nvb_index *index, nvb_device *device,
                       nvb_writer **out, nvb_error *err) {
    (void)device;
    nvb_pending_remove_on_signals();
    const nvb_header_options options = {
        .read_group_id = s->read_group_id,
        .read_group_fields = (const char *const *)s->read_group_fields.items,
        .read_group_field_count = s->read_group_fields.count,
        .program = "nvBowtie",
        .version = NVB_VERSION,
        .arguments = (const char *const *)argv,
    };
    char *header = NULL;
    NVB_TRY(nvb_sam_header(index, &options, &header, err));
    const bool has_header = !s->no_header || nvb_is_bam_path(s->output.path);
    const nvb_status status =
        nvb_writer_open(s->output.path, has_header ? header : "", s->threads, out, err);
    free(header);
    return status;
}
