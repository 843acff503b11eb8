#include "nvbio/job/look_ahead.h"

#include "nvbio/parallel/call.h"

enum { TEMPLATES = 1000000 }; /* As in Trim Galore. */

typedef struct {
    const nvb_mapper *mapper;
    bool wants_kit, wants_inserts;
    uint64_t kit_counts[NVB_DETECTED_KITS];
    nvb_insert_sample sample;
} evidence;

static bool wants_inserts(const nvb_map_options *map, const nvb_read_source *source,
                          const nvb_read_options *options) {
    return nvb_learns_inserts(map) &&
           (source->paths[1] || nvb_reads_per_template(source, options) == 2);
}

bool nvb_looks_ahead(const nvb_map_options *map, const nvb_read_source *source,
                     const nvb_read_options *options) {
    return nvb_detects_kit(&map->trimming) || wants_inserts(map, source, options);
}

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

static nvb_status examine(const nvb_input_batch *input, evidence *s, nvb_error *err) {
    if (s->wants_kit) NVB_TRY(count_kits(input, s->kit_counts, err));
    if (!s->wants_inserts) return NVB_OK;
    nvb_templates by_mates[2];
    nvb_input_batch_templates(input, by_mates);
    NVB_TRY(nvb_sample_inserts(s->mapper, input->stream, by_mates[1], &s->sample, err));
    s->wants_inserts = !nvb_has_enough_inserts(&s->sample);
    return NVB_OK;
}

static nvb_status read_batch(nvb_reader *ahead, nvb_input_batch *input, evidence *s,
                             nvb_error *err) {
    NVB_TRY(nvb_reader_first(ahead, input, err));
    if (!input->wants_second) return examine(input, s, err);
    while (input->wants_second) {
        NVB_TRY(nvb_reader_second(ahead, input, err));
        NVB_TRY(examine(input, s, err));
    }
    return NVB_OK;
}

nvb_status nvb_look_ahead(nvb_reader *reader, nvb_input_batch *input, const nvb_mapper *mapper,
                          const char *folder, nvb_learned *learned, nvb_error *err) {
    nvb_reader ahead = {&reader->sources[reader->next_source], 1, reader->options,
                        reader->batch_reads, .inputs = {reader->inputs[0], reader->inputs[1]}};
    ahead.options.skipped = 0;
    ahead.options.max = TEMPLATES;
    ahead.inputs[0].rewinding_folder = ahead.inputs[1].rewinding_folder = folder;
    evidence s = {mapper, nvb_detects_kit(&mapper->options.trimming),
                  .wants_inserts = wants_inserts(&mapper->options, ahead.sources, &ahead.options)};
    nvb_status status = NVB_OK;
    while (status == NVB_OK && !nvb_reader_has_ended(&ahead) && (s.wants_kit || s.wants_inserts)) {
        status = read_batch(&ahead, input, &s, err);
        for (int mate = 0; mate < 2; mate++) {
            if (input->files[mate]) reader->files[mate] = input->files[mate];
            *input->chunks[mate].warning.message = '\0';
        }
        input->closes_files = false;
        nvb_input_batch_finish(input);
    }
    *learned = (nvb_learned){nvb_commonest_kit(s.kit_counts), nvb_learn_inserts(mapper, &s.sample)};
    /* The run will meet a faulty record again, if it reads that far. */
    if (status != NVB_ERR_FORMAT) NVB_TRY(status);
    for (int mate = 0; mate < 2 && reader->files[mate]; mate++)
        NVB_TRY(nvb_read_file_rewind(reader->files[mate], err));
    return NVB_OK;
}
