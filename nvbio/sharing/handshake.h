/* The one message that a server sends each client, with a descriptor for every buffer. */
#pragma once
#include "nvbio/index/load.h"
#include "nvbio/sharing/request.h"

/* Change the number with the layout of this message or of an index in memory. */
#define NVB_HANDSHAKE_RELEASE NVB_VERSION " (layout 2)"

enum { NVB_INDEX_PARTS = 9, NVB_MAX_COPIES = NVB_MAX_DEVICES + 1, NVB_LONGEST_SERVED_NAME = 64 };

/* Of the three files that loading reads. All zeros for one that is not there. */
typedef struct {
    struct {
        uint64_t device, inode, size, modified, changed;
    } files[3];
} nvb_index_stamp;

/* The views hold the server's addresses. */
typedef struct {
    uint64_t key;
    char device[256];
    nvb_fm_view fm;
    nvb_genome_view genome;
    uint64_t bytes[NVB_INDEX_PARTS];
} nvb_served_copy;

typedef struct {
    char release[64]; /* First in every release. */
    char name[NVB_LONGEST_SERVED_NAME + 1], prefix[NVB_BT2_PATH_BYTES];
    nvb_index_stamp stamp;
    uint64_t contig_count;
    bool is_loading; /* There are no copies yet. */
    unsigned copy_count;
    nvb_served_copy copies[NVB_MAX_COPIES];
} nvb_handshake_terms;

/* Start from all zeros. */
typedef struct {
    nvb_handshake_terms terms;
    int server; /* Its process, as the client sees it. */
    unsigned descriptor_count;
    int descriptors[NVB_MAX_COPIES * NVB_INDEX_PARTS];
} nvb_handshake;

nvb_index_stamp nvb_stamp_index(const char *prefix);

/* Whether the files at `prefix` are the ones that were loaded, and unchanged. */
bool nvb_handshake_is_current(const nvb_handshake *handshake, const char *prefix);

/* The index must be on a device that shares its memory, and keeps its descriptors. */
void nvb_handshake_add(nvb_handshake *handshake, nvb_index *index);

/* Makes an index of the copy on the stream's device. It outlasts the handshake and the server. */
NVB_NODISCARD nvb_status nvb_handshake_take(const nvb_handshake *handshake, nvb_stream *stream,
                                            nvb_index **out, nvb_error *err);

/* For a client, which owns the descriptors. */
void nvb_handshake_close(nvb_handshake *handshake);
