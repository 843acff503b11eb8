#include "nvbio/index/build.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/base/memory.h"
#include "nvbio/base/threads.h"
#include "nvbio/index/direction.h"

enum {
    FORWARD_FILES = 1 << NVB_BT2_1 | 1 << NVB_BT2_2,
    REVERSE_FILES = 1 << NVB_BT2_REV_1 | 1 << NVB_BT2_REV_2,
    TEXT_FILES = 1 << NVB_BT2_3 | 1 << NVB_BT2_4,
};

nvb_build_options nvb_build_defaults(void) {
    return (nvb_build_options){.sample_shift = 4, .prefix_length = 10};
}

/* bowtie2-build's rule, which goes by the size of the FASTA text. */
bool nvb_index_is_large(const nvb_reference *reference, const nvb_build_options *options) {
    return options->large || reference->source_bytes > (UINT64_C(1) << 32) - 200;
}

static nvb_status make_plan(const nvb_reference *reference, const nvb_build_options *options,
                            nvb_index_plan *plan, nvb_error *err) {
    const bool large = nvb_index_is_large(reference, options);
    const uint32_t usual_block = large ? 7 : 6;
    *plan = (nvb_index_plan){
        .reference = reference,
        .word_bytes = large ? 8 : 4,
        .block_shift = options->block_shift ? options->block_shift : usual_block,
        .sample_shift = options->sample_shift,
        .prefix_length = options->prefix_length,
        .listener = options->listener,
    };
    if (plan->sample_shift > NVB_SPARSEST_SAMPLES)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the sampling rate must be 0 to %d",
                        NVB_SPARSEST_SAMPLES);
    if (plan->prefix_length < 1 || plan->prefix_length > NVB_LONGEST_PREFIX)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the prefix length must be 1 to %d",
                        NVB_LONGEST_PREFIX);
    if (plan->block_shift < usual_block - 1 || plan->block_shift > NVB_LARGEST_BWT_BLOCK)
        return nvb_fail(err, NVB_ERR_ARGUMENT, "the line rate of a %s index must be %u to %d",
                        large ? "large" : "small", usual_block - 1, NVB_LARGEST_BWT_BLOCK);
    return NVB_OK;
}

/* At least the size of .1, .2 and .4, in which the BWT and the text take up to 6 bits a base. */
static uint64_t image_bytes(const nvb_index_plan *plan) {
    const nvb_reference *reference = plan->reference;
    const uint64_t words = reference->contigs + 3 * reference->runs +
                           (UINT64_C(1) << (2 * plan->prefix_length)) +
                           (reference->text.length >> plan->sample_shift);
    return words * plan->word_bytes + reference->text.length / 4 * 3 + reference->name_bytes;
}

/* `held` is host memory that the finished files will take. */
static nvb_status share_memory(nvb_index_plan *plan, uint64_t limit, uint64_t held,
                               nvb_device *device, bool sorts, nvb_error *err) {
    enum { PROGRAM_MEMORY = 24 << 20, WRITER_SHARE = 64 };
    const bool on_gpu = nvb_device_is_card(device);
    const uint64_t available = nvb_available_memory();
    const uint64_t host = limit ? NVB_MIN(limit, available) : available;
    const uint64_t min = sorts ? nvb_direction_min_memory(plan) : 0;
    const uint64_t needed = nvb_reference_memory(plan->reference) + held + PROGRAM_MEMORY +
                            NVB_WRITER_MIN_MEMORY + (on_gpu ? 0 : min);
    NVB_TRY(nvb_check_room("memory", needed, host, err));
    NVB_TRY(nvb_device_check_room(device, min, err));
    if (!plan->reference->text.words)
        return nvb_fail(err, NVB_ERR_MEMORY, "too little memory: the reference was not kept");

    const uint64_t spare = host - needed;
    const uint64_t for_writer =
        NVB_MIN(on_gpu ? spare / 2 : spare / WRITER_SHARE, 2 * image_bytes(plan));
    plan->writer_memory = NVB_WRITER_MIN_MEMORY + for_writer;
    plan->device_memory = nvb_device_unspent(device);
    if (!on_gpu) plan->device_memory = NVB_MIN(plan->device_memory, min + spare - for_writer);
    return NVB_OK;
}

static void write_stretches(const nvb_index_plan *plan, nvb_index_writer *writer) {
    const nvb_reference *reference = plan->reference;
    nvb_section out = {.writer = writer, .file = NVB_BT2_3, .word_bytes = plan->word_bytes};
    nvb_section_integer(&out, 1, 4);
    nvb_section_word(&out, reference->stretch_count);
    for (uint64_t i = 0; i < reference->stretch_count; i++) {
        nvb_section_word(&out, reference->stretches[i].gap);
        nvb_section_word(&out, reference->stretches[i].bases);
        nvb_section_integer(&out, reference->stretches[i].starts_contig, 1);
    }
    nvb_section_flush(&out);
}

static void write_text(nvb_dna_view text, nvb_index_writer *writer) {
    nvb_section out = {.writer = writer, .file = NVB_BT2_4};
    nvb_section_lend(&out, text.words, nvb_divide_up(text.length, 4));
}

static void write_files(nvb_stream *stream, const nvb_index_plan *plan,
                        const nvb_index_files *files) {
    nvb_index_writer *writer = nvb_index_writer_start(stream, files, plan->writer_memory);
    if (!writer) return;
    if (files->descriptors[NVB_BT2_3] >= 0) write_stretches(plan, writer);
    if (files->descriptors[NVB_BT2_4] >= 0) write_text(plan->reference->text, writer);
    if (files->descriptors[NVB_BT2_1] >= 0) nvb_build_direction(stream, plan, false, writer);
    if (files->descriptors[NVB_BT2_REV_1] >= 0) nvb_build_direction(stream, plan, true, writer);
    nvb_index_writer_finish(writer);
}

static nvb_status fill_files(const nvb_index_plan *plan, unsigned threads, nvb_device *device,
                             const nvb_index_files *files, nvb_error *err) {
    nvb_stream *stream = NULL;
    NVB_TRY(nvb_stream_create(device, threads ? threads : nvb_usable_cores(), &stream, err));
    write_files(stream, plan, files);
    const nvb_status status = nvb_stream_finish(stream, err);
    nvb_stream_free(stream);
    return status;
}

nvb_status nvb_index_build(const nvb_reference *reference, const nvb_build_options *options,
                           nvb_device *device, const char *prefix, nvb_error *err) {
    const unsigned wanted = (options->skip_bwt ? 0 : FORWARD_FILES | REVERSE_FILES) |
                            (options->skip_text ? 0 : TEXT_FILES);
    nvb_index_plan plan;
    NVB_TRY(make_plan(reference, options, &plan, err));
    NVB_TRY(share_memory(&plan, options->memory, 0, device, !options->skip_bwt, err));
    nvb_index_files files;
    nvb_status status = nvb_index_files_create(prefix, plan.word_bytes == 8, wanted, &files, err);
    if (status == NVB_OK) status = fill_files(&plan, options->threads, device, &files, err);
    if (status == NVB_OK) status = nvb_pending_publish(files.on_disk, NVB_BT2_FILES, err);
    nvb_index_files_close(&files);
    return status;
}

static nvb_status map_image(const nvb_index_files *files, int file, nvb_bt2_image *image,
                            nvb_error *err) {
    const size_t size = (size_t)lseek(files->descriptors[file], 0, SEEK_END);
    const void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, files->descriptors[file], 0);
    if (bytes == MAP_FAILED)
        return nvb_fail(err, NVB_ERR_MEMORY, "%s: %s", files->paths[file], strerror(errno));
    memcpy(image->path, files->paths[file], sizeof image->path);
    image->bytes = bytes;
    image->size = size;
    return NVB_OK;
}

nvb_status nvb_index_build_images(const nvb_reference *reference, const nvb_build_options *options,
                                  nvb_device *device, nvb_bt2_image images[NVB_BT2_FILES],
                                  nvb_error *err) {
    const unsigned wanted =
        FORWARD_FILES | 1 << NVB_BT2_4 | (options->reverse_images ? REVERSE_FILES : 0);
    const uint64_t directions = options->reverse_images ? 2 : 1;
    memset(images, 0, sizeof *images * NVB_BT2_FILES);
    nvb_index_plan plan;
    NVB_TRY(make_plan(reference, options, &plan, err));
    NVB_TRY(
        share_memory(&plan, options->memory, directions * image_bytes(&plan), device, true, err));
    nvb_index_files files;
    nvb_status status = nvb_index_files_create(NULL, plan.word_bytes == 8, wanted, &files, err);
    if (status == NVB_OK) status = fill_files(&plan, options->threads, device, &files, err);
    for (int file = 0; file < NVB_BT2_FILES && status == NVB_OK; file++)
        if (wanted >> file & 1) status = map_image(&files, file, &images[file], err);
    for (int file = 0; file < NVB_BT2_FILES && status != NVB_OK; file++)
        nvb_bt2_unmap(&images[file]);
    nvb_index_files_close(&files);
    return status;
}
