/* Reads in every format. Two bytes pick the format and its options, and the rest is the file. */
#include "fuzz/fuzz.h"
#include "nvbio/base/bits.h"
#include "nvbio/reads/fastq_regular.h"
#include "nvbio/reads/read_file.h"

static uint64_t hash_text(uint64_t hash, nvb_line text) {
    for (size_t at = 0; at < text.length; at++)
        hash = hash * 1099511628211 + (uint8_t)text.start[at];
    return nvb_mix(hash + text.length);
}

static uint64_t hash_read(uint64_t hash, const char *text, nvb_fastq_record read) {
    REQUIRE(read.length <= NVB_MAX_READ_BASES && read.full_name_length <= NVB_MAX_NAME_BYTES);
    REQUIRE(!memchr(text + read.full_name, '\n', read.full_name_length));
    for (uint32_t i = 0; i < read.length; i++) {
        const char letter = text[read.sequence + i], quality = text[read.qualities + i];
        REQUIRE((nvb_is_read_letter(letter) || letter == '.') && quality >= '!' && quality <= '~');
    }
    hash = hash_text(hash, nvb_trim_end((nvb_line){text + read.full_name, read.full_name_length}));
    hash = hash_text(hash, (nvb_line){text + read.sequence, read.length});
    return hash_text(hash + read.failed_qc, (nvb_line){text + read.qualities, read.length});
}

static uint64_t hash_chunk(uint64_t hash, const nvb_read_chunk *chunk) {
    uint64_t next[2] = {2 * chunk->pairs, 0};
    for (uint64_t i = 0; i < nvb_chunk_templates(chunk); i++) {
        const bool is_pair = chunk->is_pair ? chunk->is_pair[i] : chunk->pairs > 0;
        for (int mate = 0; mate <= is_pair; mate++) {
            const uint64_t r = next[is_pair]++;
            const nvb_extent original = chunk->originals[r];
            REQUIRE(original.start + original.length <= chunk->raw_bytes);
            hash = hash_read(hash + is_pair, chunk->text, chunk->records[r]);
            hash = hash_text(hash, (nvb_line){chunk->raw + original.start, original.length});
        }
    }
    return hash;
}

/* Of the reads and the warning, or else of the error. */
static uint64_t hash_file(const nvb_read_source *source, const nvb_read_options *options,
                          nvb_chunk_request request) {
    static nvb_read_chunk chunk;
    nvb_stream *stream = fuzz_stream();
    nvb_read_file *file = NULL;
    nvb_error err = {""};
    uint64_t hash = 0;
    nvb_status status = nvb_read_file_open(source, 0, options, (nvb_input_options){0}, &file, &err);
    for (chunk.is_last = false; status == NVB_OK && !chunk.is_last;) {
        status = nvb_read_file_next(file, stream, request, &chunk, &err);
        if (status == NVB_OK) status = nvb_chunk_fetch(&chunk, stream, &err);
        if (status == NVB_OK) hash = hash_chunk(hash, &chunk);
        request.first_number += nvb_chunk_templates(&chunk);
        nvb_scratch_release(stream, (nvb_scratch_level){0});
    }
    nvb_error messages[NVB_FILE_WARNINGS] = {err};
    if (fuzz_explained(status, &err) == NVB_OK)
        nvb_read_file_warnings(file, messages);
    else
        hash = 0;
    nvb_read_file_close(file);
    for (const nvb_error *m = messages; m < messages + NVB_FILE_WARNINGS; m++)
        hash = hash_text(hash, (nvb_line){m->message, strlen(m->message)});
    return hash;
}

/* What the device's parser takes, the host's must take alike. */
static void compare_fastq_parsers(const char *text, size_t size) {
    static char parsed[NVB_PARSED_BYTES(NVB_MAX_READ_BASES)];
    static nvb_parser p = {.text = parsed};
    if (!p.phred33['!']) nvb_parser_init(&p, NVB_FASTQ, &(nvb_read_options){0}, false);
    const nvb_regular_records found =
        nvb_find_regular_records(fuzz_stream(), text, size, 8, 1, NVB_MAX_READ_BASES);
    nvb_lines lines = {text, text + size, true};
    for (uint64_t r = 0; r < found.count; r++) {
        p.size = p.read_count = 0;
        REQUIRE(nvb_parse(&p, &lines, NULL) == NVB_PARSED_SOME && p.read_count == 1);
        REQUIRE(hash_read(0, parsed, p.reads[0]) == hash_read(0, text, found.d_records[r]));
    }
    REQUIRE(found.count == 0 || lines.at == text + found.bytes);
    nvb_scratch_release(fuzz_stream(), (nvb_scratch_level){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) return 0;
    const uint8_t format = data[0] % (NVB_BAM + 1), bits = data[1];
    char *literal = strndup((const char *)data + 2, size - 2);
    const nvb_read_source source = {
        {format == NVB_LITERAL ? literal : fuzz_file(data + 2, size - 2)},
        format,
        .is_interleaved = bits & 1};
    const nvb_read_options options = {.quality_scale = (bits >> 1) % 4 % 3,
                                      .has_integer_qualities = bits & 8,
                                      .takes_bam_pairs = bits & 16,
                                      .keeps_bam_tags = bits & 32,
                                      .kmer_length = 1 + bits % 16,
                                      .kmer_step = 1 + bits / 16};
    const nvb_chunk_request whole = {1000, 1 << 20, false, 0};
    const nvb_chunk_request pieces = {1 + size % 3, 1 + size % 61, size & 4, 0};
    REQUIRE(hash_file(&source, &options, whole) == hash_file(&source, &options, pieces));
    if (format == NVB_FASTQ) compare_fastq_parsers((const char *)data + 2, size - 2);
    free(literal);
    return 0;
}
