/* A reference in FASTA. One byte picks the options, and the rest is the file. */
#include "fuzz/fuzz.h"
#include "nvbio/index/fasta.h"

static void check(const nvb_reference *fasta) {
    uint64_t bases = 0, contigs = 0, runs = 0, names = 0;
    for (uint64_t i = 0; i < fasta->stretch_count; i++) {
        bases += fasta->stretches[i].bases;
        contigs += fasta->stretches[i].starts_contig;
        runs += fasta->stretches[i].bases > 0;
    }
    for (const char *at = fasta->names; (at = strchr(at, '\n')); at++) names++;
    REQUIRE(bases > 0 && bases == fasta->text.length && runs == fasta->runs);
    REQUIRE(contigs == fasta->contigs && names == contigs);
    const uint64_t used = bases % NVB_BASES_PER_WORD;
    REQUIRE(used == 0 || fasta->text.words[bases / NVB_BASES_PER_WORD] >> (2 * used) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 1) return 0;
    nvb_fasta_options options = {.literal = *data & 1, .n_to_a = *data & 2, .threads = 1};
    char *literal = strndup((const char *)data + 1, size - 1);
    const char *source = options.literal ? literal : fuzz_file(data + 1, size - 1);
    nvb_reference kept = {0}, measured = {0};
    nvb_error err = {""};
    if (fuzz_explained(nvb_fasta_read(&source, 1, &options, &kept, &err), &err) == NVB_OK) {
        check(&kept);
        options.memory = 1;
        REQUIRE(nvb_fasta_read(&source, 1, &options, &measured, &err) == NVB_OK);
        REQUIRE(nvb_reference_memory(&measured) == nvb_reference_memory(&kept));
    }
    nvb_reference_free(&measured);
    nvb_reference_free(&kept);
    free(literal);
    return 0;
}
