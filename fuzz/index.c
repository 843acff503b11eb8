/* An index: a byte of options, then the .1, .2 and .4 files with the word FILE between them. */
#include "fuzz/fuzz.h"
#include "nvbio/index/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const nvb_bt2_file files[] = {NVB_BT2_1, NVB_BT2_2, NVB_BT2_4};
    static const char between[4] = "FILE";
    static nvb_bt2_image images[NVB_BT2_FILES];
    if (size < 1) return 0;
    /* Each file gets a block of its own, so that reading past it is seen. */
    const uint8_t *at = data + 1, *end = data + size;
    for (size_t i = 0; i < NVB_COUNT_OF(files); i++) {
        const uint8_t *next = memmem(at, (size_t)(end - at), between, sizeof between);
        const size_t bytes = (size_t)((next ? next : end) - at);
        images[files[i]].bytes = bytes ? memcpy(malloc(bytes), at, bytes) : NULL;
        images[files[i]].size = bytes;
        at = next ? next + sizeof between : end;
    }
    const nvb_fm_density density = {.expected_reads = *data & 2};
    nvb_index *index = NULL;
    nvb_error err = {""};
    if (fuzz_explained(
            nvb_index_from_images(images, *data & 1, fuzz_stream(), &density, &index, &err),
            &err) == NVB_OK)
        for (const nvb_contig *c = index->contigs; c < index->contigs + index->contig_count; c++)
            REQUIRE(!memchr(index->names + c->name, '\n', c->name_length));
    nvb_index_free(index);
    for (size_t i = 0; i < NVB_COUNT_OF(files); i++) free((void *)images[files[i]].bytes);
    return 0;
}
