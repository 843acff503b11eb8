#include "nvbio/job/look_ahead.h"

#include "nvbio/parallel/call.h"

enum { TEMPLATES = 1000000 }; /* As in Trim Galore. */

static nvb_status count_kits(const nvb_input_batch *input, uint64_t *sums, nvb_error *err) {
    nvb_stream *stream = input->stream;
    const nvb_scratch_level mark = nvb_scratch_mark(stream);
    uint64_t counts[NVB_DETECTED_KITS], *d_counts = nvb_zeroed_scratch(stream, sizeof counts);
    nvb_templates by_mates[2];
    nvb_input_batch_templates(input, by_mates);
    for (nvb_templates *t = by_mates; t < by_mates + 2; t++) {
        if (t->count == 0) continue;
        t->mates = 1;
        const nvb_read_batch first_mates = nvb_pack_reads(stream, t, (nvb_trimming){0});
        nvb_count_kits(stream, &first_mates, d_counts);
    }
    nvb_fetch(stream, counts, d_counts, sizeof counts);
    for (int kit = 0; kit < NVB_DETECTED_KITS; kit++) sums[kit] += counts[kit];
    return nvb_end_call(stream, mark, err);
}

static nvb_status read_batch(nvb_reader *ahead, nvb_input_batch *input, uint64_t *sums,
                             nvb_error *err) {
    NVB_TRY(nvb_reader_first(ahead, input, err));
    if (!input->wants_second) return count_kits(input, sums, err);
    while (input->wants_second) {
        NVB_TRY(nvb_reader_second(ahead, input, err));
        NVB_TRY(count_kits(input, sums, err));
    }
    return NVB_OK;
}

nvb_status nvb_look_ahead(nvb_reader *reader, nvb_input_batch *input, const char *folder,
                          nvb_kit *kit, nvb_error *err) {
    nvb_reader ahead = {&reader->sources[reader->next_source], 1, reader->options,
                        reader->batch_reads, .inputs = {reader->inputs[0], reader->inputs[1]}};
    ahead.options.skipped = 0;
    ahead.options.max = TEMPLATES;
    ahead.inputs[0].rewinding_folder = ahead.inputs[1].rewinding_folder = folder;
    uint64_t sums[NVB_DETECTED_KITS] = {0};
    nvb_status status = NVB_OK;
    while (status == NVB_OK && !nvb_reader_has_ended(&ahead)) {
        status = read_batch(&ahead, input, sums, err);
        for (int mate = 0; mate < 2; mate++) {
            if (input->files[mate]) reader->files[mate] = input->files[mate];
            *input->chunks[mate].warning.message = '\0';
        }
        input->closes_files = false;
        nvb_input_batch_finish(input);
    }
    *kit = nvb_commonest_kit(sums);
    /* The run will meet a faulty record again, if it reads that far. */
    if (status != NVB_ERR_FORMAT) NVB_TRY(status);
    for (int mate = 0; mate < 2 && reader->files[mate]; mate++)
        NVB_TRY(nvb_read_file_rewind(reader->files[mate], err));
    return NVB_OK;
}
