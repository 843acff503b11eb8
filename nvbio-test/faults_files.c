/* Building, loading and verifying an index, and mapping, under failures. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio-test/codec/zipping.h"
#include "nvbio-test/faults.h"
#include "nvbio/base/error.h"
#include "nvbio/index/load.h"
#include "nvbio/output/writer.h"
#include "nvbio/sharing/handshake.h"

enum { CONTIG_LENGTH = 320, READS = 8, READ_LENGTH = 56 };

typedef struct {
    const char *contig, *fasta, *prefix, *new_prefix;
    nvb_index *index;
    nvb_sequenced_read reads[READS];
    text_buffer fastq[2];
    nvb_mapper *mapper;
    nvb_read_source source;
    nvb_pipeline_options pipeline;
    nvb_output_options output;
    nvb_writer_setup writing;
} project;

static const char *output_path(const trial *run, const char *name) {
    return test_format(run->t, "%s/%s", run->folder, name);
}

/* Some mates have a gap, some are noise, and some have too many errors for their seeds. */
static void draw_pairs(test_run *t, project *p) {
    for (size_t i = 0, at = 0; i < READS; i++) {
        at = i % 2 ? at + 90 : test_random(t, CONTIG_LENGTH - 90 - READ_LENGTH);
        char *letters = cut_sequence(t, p->contig + at, READ_LENGTH, i % 2);
        if (i % 3 == 1) memmove(letters + 30, letters + 32, READ_LENGTH - 31);
        for (size_t b = 10; i % 6 == 3 && b < READ_LENGTH; b += 15)
            letters[b] = other_base(letters[b]);
        if (i % 7 == 5) letters = test_random_text(t, "ACGT", READ_LENGTH);
        p->reads[i] = (nvb_sequenced_read){test_format(t, "r%zu", i / 2), letters, NULL};
        append_read(t, &p->fastq[i % 2], p->reads[i].name, letters, NULL);
    }
    p->source.paths[0] = save_text(t, "1.fq", &p->fastq[0]);
    p->source.paths[1] = save_text(t, "2.fq", &p->fastq[1]);
}

static nvb_build_options small_tables(void) {
    return (nvb_build_options){.sample_shift = 4, .prefix_length = 4, .threads = 2};
}

static project *make_project(const trial *run) {
    test_run *t = run->t;
    project *p = TEST_ARRAY(t, project, 1);
    p->contig = test_random_text(t, "ACGT", CONTIG_LENGTH);
    const char *contigs[] = {p->contig, test_format(t, "%.100sNNACGT", p->contig + 100)};
    p->prefix = test_build_index(t, "index", &(naive_reference){contigs, 2}, small_tables());
    p->fasta = test_path(t, "ref.fa");
    p->new_prefix = output_path(run, "index");
    CHECK_OK(t, nvb_index_load(p->prefix, run->stream, NULL, &p->index, test_error(t)));
    test_keep_index(t, p->index);
    draw_pairs(t, p);
    return p;
}

static nvb_status build_index(trial *run, nvb_error *err) {
    const project *p = run->data;
    const nvb_build_options options = small_tables();
    nvb_reference reference;
    NVB_TRY(nvb_fasta_read(&p->fasta, 1, &(nvb_fasta_options){.threads = 2}, &reference, err));
    const nvb_status status =
        nvb_index_build(&reference, &options, nvb_stream_device(run->stream), p->new_prefix, err);
    nvb_reference_free(&reference);
    return status;
}

static nvb_status verify_index(trial *run, nvb_error *err) {
    return nvb_index_verify(((const project *)run->data)->prefix, false, run->stream, err);
}

/* Frees it too. */
static void note_index(trial *run, nvb_index *index) {
    note_array(run, index->fm.blocks.data, CONTIG_LENGTH / 64 * 32);
    note_array(run, index->genome.view.bases, CONTIG_LENGTH / 4);
    note_bytes(run, &index->contigs[1].end, sizeof index->contigs[1].end);
    nvb_index_free(index);
}

static nvb_status load_index(trial *run, nvb_error *err) {
    const project *p = run->data;
    nvb_index *index = NULL;
    NVB_TRY(nvb_index_open(p->prefix, &(nvb_open_options){0}, run->stream, &index, err));
    note_index(run, index);
    return NVB_OK;
}

static nvb_status lend_index(trial *run, nvb_stream *lender, nvb_error *err) {
    nvb_index *index = NULL, *borrowed = NULL;
    nvb_handshake handshake = {0};
    NVB_TRY(nvb_device_share(nvb_stream_device(lender), err));
    NVB_TRY(nvb_index_load(((const project *)run->data)->prefix, lender, NULL, &index, err));
    nvb_handshake_add(&handshake, index);
    const nvb_status status = nvb_handshake_take(&handshake, run->stream, &borrowed, err);
    nvb_index_free(index);
    if (status == NVB_OK) note_index(run, borrowed);
    return status;
}

/* As a server and its client do. */
static nvb_status share_index(trial *run, nvb_error *err) {
    nvb_device *device = NULL;
    nvb_stream *lender = NULL;
    NVB_TRY(nvb_device_open(test_device_number(run->t), 64 << 20, &device, err));
    nvb_status status = nvb_stream_create(device, 1, &lender, err);
    if (status == NVB_OK) status = lend_index(run, lender, err);
    nvb_stream_free(lender);
    nvb_device_close(device);
    return status;
}

static void sharing(test_run *t) {
    trial *run = make_trial(t);
    check_faults(run, share_index, make_project(run));
}

static void building(test_run *t) {
    trial *run = make_trial(t);
    check_faults(run, build_index, make_project(run));
}

static void verifying(test_run *t) {
    trial *run = make_trial(t);
    check_faults(run, verify_index, make_project(run));
}

static void loading(test_run *t) {
    trial *run = make_trial(t);
    const project *p = make_project(run);
    check_faults(run, load_index, p);
    CHECK(t, remove(test_format(t, "%s.4.bt2", p->prefix)) == 0); /* The BWT then gives the text. */
    check_faults(run, load_index, p);
}

static void note_mapping(void *run, const nvb_mapping *m) {
    const uint64_t fields[] = {m->read, m->flags, m->mapq, m->contig, m->position};
    note_bytes(run, fields, sizeof fields);
    if (m->cigar_count) note_bytes(run, m->cigar, m->cigar_count * sizeof *m->cigar);
}

static void release_mapper(void *mapper) { nvb_mapper_free(mapper); }

static nvb_status map_in_memory(trial *run, nvb_error *err) {
    const project *p = run->data;
    return nvb_map_reads(run->stream, p->mapper, p->reads, READS, true, note_mapping, run, err);
}

static nvb_status map_to_table(trial *run, nvb_error *err) {
    const project *p = run->data;
    nvb_table *table = NULL;
    NVB_TRY(nvb_map_to_table(run->stream, p->mapper, p->reads, READS, true, &table, err));
    const int64_t *md_offsets = nvb_table_column(table, "md_offsets");
    note_bytes(run, nvb_table_mds(table), (size_t)md_offsets[nvb_table_rows(table)]);
    nvb_table_free(table);
    return NVB_OK;
}

static nvb_status map_fastq(trial *run, nvb_error *err) {
    const project *p = run->data;
    return nvb_map_fastq(run->stream, p->index, NULL, p->source.paths[0], p->source.paths[1],
                         p->output.path, err);
}

static void mapping_in_memory(test_run *t) {
    trial *run = make_trial(t);
    project *p = make_project(run);
    nvb_mapper_options options = NVB_MAPPER_DEFAULTS;
    options.local = true;
    options.most_reported = 3;
    CHECK_OK(t, nvb_mapper_open(run->stream, p->index, &options, &p->mapper, test_error(t)));
    test_defer(t, release_mapper, p->mapper);
    check_faults(run, map_in_memory, p);
    check_faults(run, map_to_table, p);
}

static void mapping_to_sam(test_run *t) {
    trial *run = make_trial(t);
    project *p = make_project(run);
    p->output.path = output_path(run, "out.sam");
    check_faults(run, map_fastq, p);
}

static nvb_status map_files(trial *run, nvb_error *err) {
    const project *p = run->data;
    nvb_writer *writer = NULL;
    nvb_map_stats stats;
    NVB_TRY(nvb_writer_open(&p->output, &p->writing, &writer, err));
    const nvb_status status =
        nvb_map_files(&(nvb_mappers){1, {p->mapper}}, &p->pipeline, writer, &stats, err);
    if (status == NVB_OK) return nvb_writer_close(writer, err);
    nvb_writer_abandon(writer);
    return status;
}

/* Readies map_files to write BAM or CRAM, in two batches. */
static project *plan_mapping(const trial *run, const char *output, bool sorts) {
    test_run *t = run->t;
    project *p = make_project(run);
    nvb_map_options options = nvb_map_defaults(false);
    CHECK_OK(t, nvb_mapper_create(p->index, &options, run->stream, &p->mapper, test_error(t)));
    test_defer(t, release_mapper, p->mapper);
    const nvb_header_options program = {
        .is_sorted = sorts, .program = "p", .version = "1", .arguments = (const char *[]){NULL}};
    char *header = NULL;
    CHECK_OK(t, nvb_sam_header(p->index, &program, &header, test_error(t)));
    test_defer(t, free, header);
    p->pipeline = (nvb_pipeline_options){
        .sources = &p->source, .source_count = 1, .threads = 2, .batch_reads = READS / 2};
    p->output =
        (nvb_output_options){.path = output_path(run, output), .compression = -1, .sorts = sorts};
    p->writing = (nvb_writer_setup){.header = header,
                                    .style.tags = NVB_USUAL_TAGS,
                                    .index = p->index,
                                    .device = nvb_stream_device(run->stream),
                                    .deflates_on_device = true,
                                    .threads = 2,
                                    .sort_memory = {1 << 20, 1 << 20, 0, 1 << 20}};
    return p;
}

static void mapping_to_sorted_bam(test_run *t) {
    trial *run = make_trial(t);
    project *p = plan_mapping(run, "out.bam", true);
    p->writing.sort_memory.on_device = 0; /* So it goes to the temporary file. */
    check_faults(run, map_files, p);
}

static void mapping_to_cram(test_run *t) {
    trial *run = make_trial(t);
    project *p = plan_mapping(run, "out.cram", false);
    p->output.reference = p->fasta;
    check_faults(run, map_files, p);
}

static void mapping_to_embedding_cram(test_run *t) {
    trial *run = make_trial(t);
    project *p = plan_mapping(run, "out.cram", true);
    const nvb_read_source twice[] = {p->source, p->source}; /* Deep enough to repay it. */
    p->pipeline.sources = twice;
    p->pipeline.source_count = 2;
    check_faults(run, map_files, p);
}

static void mapping_gzip_with_side_files(test_run *t) {
    trial *run = make_trial(t);
    project *p = plan_mapping(run, "out.bam", false);
    text_buffer zipped[2] = {0};
    append_member(t, &zipped[0], p->fastq[0].bytes, p->fastq[0].size, NULL);
    append_bgzf(t, &zipped[1], p->fastq[1].bytes, p->fastq[1].size, 1);
    p->source.paths[0] = save_text(t, "1.fq.gz", &zipped[0]);
    p->source.paths[1] = save_text(t, "2.fq.gz", &zipped[1]);
    p->writing.deflates_on_device = false;
    p->pipeline.inflater = (nvb_inflater_options){p->writing.device, 10 << 20, 1, 256};
    p->pipeline.side_files[NVB_SIDE_CONCORDANT].path = output_path(run, "side.fq");
    p->pipeline.side_files[NVB_SIDE_NOT_CONCORDANT] =
        (nvb_side_request){output_path(run, "side.gz"), NVB_GZIP};
    check_faults(run, map_files, p);
}

static const test_case CASES[] = {
    {"building an index", building, BOTH_BACK_ENDS},
    {"verifying an index", verifying, BOTH_BACK_ENDS},
    {"loading an index", loading, BOTH_BACK_ENDS},
    {"sharing an index", sharing, BOTH_BACK_ENDS},
    {"mapping reads in memory", mapping_in_memory, BOTH_BACK_ENDS},
    {"mapping to SAM", mapping_to_sam, BOTH_BACK_ENDS},
    {"mapping to sorted BAM", mapping_to_sorted_bam, BOTH_BACK_ENDS},
    {"mapping to CRAM", mapping_to_cram, BOTH_BACK_ENDS},
    {"mapping to CRAM that embeds the reference", mapping_to_embedding_cram, BOTH_BACK_ENDS},
    {"mapping gzip, with side files", mapping_gzip_with_side_files, BOTH_BACK_ENDS},
};
TEST_SUITE(faults_files_suite, "faults", CASES);
