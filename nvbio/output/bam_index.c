#include "nvbio/output/bam_index.h"

#include <errno.h>
#include <htslib/tbx.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/error.h"
#include "nvbio/codec/bgzf.h"

enum { LEAF_SHIFT = 14, BAI_LEVELS = 5 }; /* Each level of bins is eight times as wide. */

static int levels_for(const sam_hdr_t *header) {
    int levels = BAI_LEVELS;
    for (int contig = 0; contig < sam_hdr_nref(header); contig++)
        while (sam_hdr_tid2len(header, contig) >> (LEAF_SHIFT + 3 * levels)) levels++;
    return levels;
}

bool nvb_needs_csi(const sam_hdr_t *header) { return levels_for(header) > BAI_LEVELS; }

hts_idx_t *nvb_bam_index_create(const sam_hdr_t *header, bool is_csi, uint64_t offset) {
    return hts_idx_init(sam_hdr_nref(header), is_csi ? HTS_FMT_CSI : HTS_FMT_BAI, offset << 16,
                        LEAF_SHIFT, levels_for(header));
}

hts_idx_t *nvb_tabix_create(const sam_hdr_t *header) {
    struct {
        tbx_conf_t columns;
        int32_t name_bytes;
    } meta = {tbx_conf_bed, 0};
    hts_idx_t *index = hts_idx_init(0, nvb_needs_csi(header) ? HTS_FMT_CSI : HTS_FMT_TBI, 0,
                                    LEAF_SHIFT, levels_for(header));
    if (index && hts_idx_set_meta(index, sizeof meta, (uint8_t *)&meta, true) == 0) return index;
    hts_idx_destroy(index);
    return NULL;
}

bool nvb_tabix_number(hts_idx_t *index, const sam_hdr_t *header, nvb_index_entry *entry) {
    entry->contig = hts_idx_tbi_name(index, entry->contig, sam_hdr_tid2name(header, entry->contig));
    return entry->contig >= 0;
}

bool nvb_bam_index_add(hts_idx_t *index, nvb_records records, const nvb_blocks *blocks,
                       uint64_t offset) {
    uint64_t at = 0;
    for (const nvb_index_entry *e = records.entries; e < records.entries + records.count; e++) {
        at += e->bytes;
        const uint64_t next = at == records.size
                                  ? (offset + blocks->size) << 16
                                  : (offset + blocks->offsets[at / NVB_BGZF_BLOCK_BYTES]) << 16 |
                                        at % NVB_BGZF_BLOCK_BYTES;
        const int64_t end = (int64_t)e->begin + NVB_MAX(e->span, 1);
        if (hts_idx_push(index, e->contig, e->begin, end, next, e->span > 0) != 0) return false;
    }
    return true;
}

/* Each suffix takes the place of that ending of the file's name. */
static const struct {
    const char *ending, *suffix;
} NAMES[NVB_INDEX_NAMES] = {{"", ".bai"}, {"", ".csi"},     {"", ".crai"},
                            {"", ".tbi"}, {".bam", ".bai"}, {".cram", ".crai"}};

bool nvb_name_index(const char *path, int kind, char name[NVB_INDEX_NAME_BYTES]) {
    const int stem = (int)strlen(path) - (int)strlen(NAMES[kind].ending);
    if (stem < 0 || strcmp(path + stem, NAMES[kind].ending) != 0) return false;
    snprintf(name, NVB_INDEX_NAME_BYTES, "%.*s%s", stem, path, NAMES[kind].suffix);
    return true;
}

static nvb_status remove_beside(const char *path, const char *spared, nvb_error *err) {
    for (int i = 0; i < NVB_INDEX_NAMES; i++) {
        char name[NVB_INDEX_NAME_BYTES];
        if (!nvb_name_index(path, i, name)) continue;
        if (spared && !*NAMES[i].ending && strcmp(NAMES[i].suffix, spared) == 0) continue;
        if (unlink(name) != 0 && errno != ENOENT && errno != EISDIR)
            return nvb_fail(err, NVB_ERR_IO, "%s: cannot remove this old index: %s", name,
                            strerror(errno));
    }
    return NVB_OK;
}

nvb_status nvb_remove_old_indexes(const nvb_pending_file *file, const char *replaced,
                                  nvb_error *err) {
    const char *name = nvb_pending_name(file), *target = nvb_pending_target(file);
    if (!target) return NVB_OK;
    if (strcmp(name, target) != 0) NVB_TRY(remove_beside(target, NULL, err));
    return remove_beside(name, replaced, err);
}
