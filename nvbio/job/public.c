/* Opens the mapper for a program that uses the library, and maps its files. */
#include <stdlib.h>

#include "nvbio/base/error.h"
#include "nvbio/device/backend.h"
#include "nvbio/job/pipeline.h"
#include "nvbio/output/writer.h"

static nvb_status create(nvb_stream *stream, const nvb_index *index,
                         const nvb_mapper_options *given, bool is_bam, nvb_mapper **out,
                         nvb_error *err) {
    nvb_mapper_options o = NVB_MAPPER_DEFAULTS;
    NVB_TRY(nvb_take_options(&o, given, err));
    if ((unsigned)o.preset > NVB_VERY_SENSITIVE || (unsigned)o.orientation > NVB_FORWARD_FORWARD)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the preset or the orientation is unknown");
    if (index->genome.bases.device != nvb_stream_device(stream))
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the index is on another device than the stream");
    nvb_map_options options = nvb_map_defaults(o.local);
    options.preset = o.preset;
    options.max_reported = o.most_reported;
    options.pairs = (nvb_pair_rules){.shortest = o.shortest_fragment,
                                     .longest = o.longest_fragment,
                                     .orientation = o.orientation};
    options.random_seed = o.random_seed;
    options.style.is_bam = is_bam;
    return nvb_mapper_create(index, &options, stream, out, err);
}

nvb_status nvb_mapper_open(nvb_stream *stream, const nvb_index *index,
                           const nvb_mapper_options *options, nvb_mapper **out, nvb_error *err) {
    *out = NULL;
    for (uint64_t contig = 0; contig < index->contig_count; contig++)
        if (nvb_index_contig(index, contig).length > INT32_MAX)
            return nvb_fail(err, NVB_ERR_ARGUMENT,
                            "reads in memory need contigs of under 2^31 bases");
    return create(stream, index, options, true, out, err);
}

static nvb_status spare_reads(const nvb_read_source *source, nvb_output_options output,
                              nvb_error *err) {
    nvb_destinations outputs = {0};
    nvb_status status = nvb_writer_destinations(output, &outputs, err);
    for (int mate = 0; mate < 2 && source->paths[mate] && status == NVB_OK; mate++)
        status = nvb_destinations_spare(&outputs, source->paths[mate], err);
    nvb_destinations_free(&outputs);
    return status;
}

nvb_status nvb_map_fastq(nvb_stream *stream, const nvb_index *index,
                         const nvb_mapper_options *options, const char *first_path,
                         const char *second_path, const char *output_path, nvb_error *err) {
    nvb_device *device = nvb_stream_device(stream);
    const nvb_header_options program = {.program = "nvbio",
                                        .version = NVB_VERSION,
                                        .arguments = (const char *[]){"nvb_map_fastq", NULL}};
    const nvb_read_source source = {.paths = {first_path, second_path}};
    const nvb_pipeline_options pipeline = {
        .sources = &source, .source_count = 1, .threads = stream->threads};
    const nvb_output_options output = {.path = output_path, .compression = -1};
    NVB_TRY(spare_reads(&source, output, err));
    char *header = NULL;
    NVB_TRY(nvb_sam_header(index, &program, &header, err));
    const nvb_writer_setup setup = {.header = header,
                                    .index = index,
                                    .device = device,
                                    .deflates_on_device = nvb_device_is_card(device),
                                    .threads = stream->threads};
    nvb_writer *writer = NULL;
    nvb_mapper *mapper = NULL;
    nvb_map_stats stats;
    nvb_status status = nvb_writer_open(&output, &setup, &writer, err);
    if (status == NVB_OK)
        status = create(stream, index, options, nvb_writer_takes_bam(writer), &mapper, err);
    if (status == NVB_OK)
        status = nvb_map_files(&(nvb_mappers){1, {mapper}}, &pipeline, writer, &stats, err);
    if (status == NVB_OK)
        status = nvb_writer_close(writer, err);
    else
        nvb_writer_abandon(writer);
    nvb_mapper_free(mapper);
    free(header);
    return status;
}
