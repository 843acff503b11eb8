#include "nvbio/sharing/handshake.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

nvb_index_stamp nvb_stamp_index(const char *prefix) {
    static const nvb_bt2_file loaded[] = {NVB_BT2_1, NVB_BT2_2, NVB_BT2_4};
    nvb_index_stamp stamp = {0};
    char found[NVB_BT2_PATH_BYTES], path[NVB_BT2_PATH_BYTES];
    bool large = false;
    if (nvb_bt2_find(prefix, found, &large, NULL) != NVB_OK) return stamp;
    for (size_t i = 0; i < NVB_COUNT_OF(loaded); i++) {
        struct stat info;
        if (nvb_bt2_path(found, loaded[i], large, path, NULL) != NVB_OK || stat(path, &info) != 0)
            continue;
        stamp.files[i].device = info.st_dev;
        stamp.files[i].inode = info.st_ino;
        stamp.files[i].size = (uint64_t)info.st_size;
        stamp.files[i].modified = nanoseconds(info.st_mtim);
        stamp.files[i].changed = nanoseconds(info.st_ctim);
    }
    return stamp;
}

bool nvb_handshake_is_current(const nvb_handshake *handshake, const char *prefix) {
    const nvb_index_stamp now = nvb_stamp_index(prefix);
    return memcmp(&now, &handshake->terms.stamp, sizeof now) == 0;
}

static nvb_buffer *part_of(nvb_index *index, int part) {
    nvb_fm_index *fm = &index->fm;
    nvb_genome *genome = &index->genome;
    nvb_buffer *const parts[NVB_INDEX_PARTS] = {&fm->blocks,   &fm->superblocks, &fm->prefix_rows,
                                                &fm->samples,  &genome->bases,   &genome->contigs,
                                                &genome->runs, &genome->names,   &genome->guides};
    return parts[part];
}

static void point_views_at_parts(nvb_index *index) {
    nvb_fm_index *fm = &index->fm;
    fm->view.blocks = fm->blocks.data;
    fm->view.superblocks = fm->superblocks.data;
    fm->view.prefix_rows.data = fm->prefix_rows.data;
    fm->view.samples.data = fm->samples.data;
    nvb_genome *genome = &index->genome;
    const ptrdiff_t guide_entries = genome->view.position_guide - genome->view.text_guide;
    genome->view.bases = genome->bases.data;
    genome->view.contigs = genome->contigs.data;
    genome->view.runs = genome->runs.data;
    genome->view.names = genome->names.data;
    genome->view.text_guide = genome->guides.data;
    genome->view.position_guide = genome->view.text_guide + guide_entries;
}

void nvb_handshake_add(nvb_handshake *handshake, nvb_index *index) {
    const nvb_device *device = index->genome.bases.device;
    nvb_served_copy *copy = &handshake->terms.copies[handshake->terms.copy_count++];
    *copy =
        (nvb_served_copy){.key = device->key, .fm = index->fm.view, .genome = index->genome.view};
    snprintf(copy->device, sizeof copy->device, "%s", device->name);
    handshake->terms.contig_count = index->contig_count;
    for (int part = 0; part < NVB_INDEX_PARTS; part++) {
        copy->bytes[part] = part_of(index, part)->bytes;
        handshake->descriptors[handshake->descriptor_count++] = part_of(index, part)->descriptor;
    }
}

static nvb_status borrow(const nvb_handshake *handshake, size_t nth, nvb_stream *stream,
                         nvb_index *index, nvb_error *err) {
    const nvb_served_copy *copy = &handshake->terms.copies[nth];
    for (int part = 0; part < NVB_INDEX_PARTS; part++)
        NVB_TRY(nvb_buffer_borrow(stream->device,
                                  handshake->descriptors[nth * NVB_INDEX_PARTS + part],
                                  copy->bytes[part], part_of(index, part), err));
    index->fm.view = copy->fm;
    index->genome.view = copy->genome;
    point_views_at_parts(index);
    nvb_index_list_contigs(index, handshake->terms.contig_count, stream);
    return nvb_stream_finish(stream, err);
}

nvb_status nvb_handshake_take(const nvb_handshake *handshake, nvb_stream *stream, nvb_index **out,
                              nvb_error *err) {
    *out = NULL;
    size_t nth = 0;
    while (nth < handshake->terms.copy_count &&
           handshake->terms.copies[nth].key != stream->device->key)
        nth++;
    if (nth == handshake->terms.copy_count)
        return nvb_fail(err, NVB_ERR_DEVICE, "it has no copy on %s", stream->device->name);
    nvb_index *index = calloc(1, sizeof *index);
    const nvb_status status =
        index ? borrow(handshake, nth, stream, index, err) : nvb_out_of_memory(err);
    return NVB_HAND_OVER(status, index, out, nvb_index_free);
}

void nvb_handshake_close(nvb_handshake *handshake) {
    while (handshake->descriptor_count > 0)
        close(handshake->descriptors[--handshake->descriptor_count]);
}
