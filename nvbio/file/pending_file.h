/* An output that takes its name only when it is complete. Until then it is NAME.partial, and an
 * older file of that name is untouched. A symbolic link is followed. What cannot be replaced is
 * written directly: a device, a pipe, /dev/stdout and its like, "-" for standard output, and a
 * file that may be written but not renamed, which a failure leaves empty. */
#pragma once
#include <linux/limits.h>
#include <stdio.h>

#include "nvbio/base.h"

/* An output has these names too, for a while. */
#define NVB_PARTIAL_SUFFIX ".partial"
#define NVB_REPLACED_SUFFIX ".replaced"

typedef struct nvb_pending_file nvb_pending_file;

/* Refuses a file that is already being written, by this process or another. */
NVB_NODISCARD nvb_status nvb_pending_open(const char *path, nvb_pending_file **out, nvb_error *err);

/* Files that are never published: one with a name of its own in a folder, and one whose name is
 * that of such a file and a suffix. */
NVB_NODISCARD nvb_status nvb_pending_open_temporary(const char *folder, nvb_pending_file **out,
                                                    nvb_error *err);
NVB_NODISCARD nvb_status nvb_pending_open_beside(const nvb_pending_file *temporary,
                                                 const char *suffix, nvb_pending_file **out,
                                                 nvb_error *err);

/* A temporary file that has lost its name, and so cannot be left behind. The caller closes it. */
NVB_NODISCARD nvb_status nvb_open_unnamed(const char *folder, int *descriptor, nvb_error *err);

/* `given` unless that is NULL, or else TMPDIR or /tmp. */
const char *nvb_temporary_folder(const char *given);

int nvb_pending_descriptor(const nvb_pending_file *file);
const char *nvb_pending_name(const nvb_pending_file *file); /* For messages. */

/* The name that it will take, with links followed; NULL if it is written directly. */
const char *nvb_pending_target(const nvb_pending_file *file);

typedef struct {
    char text[32];
} nvb_descriptor_path;

/* For a library that wants to open the file itself: the path of a file in memory, which publishing
 * copies. SMB mounts refuse writes to a locked file through a second descriptor (flock(2)). */
NVB_NODISCARD nvb_status nvb_pending_draft(nvb_pending_file *file, nvb_descriptor_path *path,
                                           nvb_error *err);

NVB_NODISCARD nvb_status nvb_pending_write(const nvb_pending_file *file, const void *bytes,
                                           size_t size, nvb_error *err);

/* Gives the files their names, all or none; NULLs are skipped. Put first the one that readers look
 * for: it is never found beside a mixture of old and new files. */
NVB_NODISCARD nvb_status nvb_pending_publish(nvb_pending_file *const *files, size_t count,
                                             nvb_error *err);

/* Removes the file unless it was published. Accepts NULL. */
void nvb_pending_free(nvb_pending_file *file);

/* For programs: the signals that users and schedulers end a process with remove the pending files
 * first, unless they are ignored or handled. */
void nvb_pending_remove_on_signals(void);

/* Follows links, dangling ones too. Returns N on meeting one like /proc/self/fd/N, or else -1. */
int nvb_follow_links(char path[PATH_MAX]);

/* Returns the bytes written, which are fewer than `size` only if errno says why. It waits for a
 * non-blocking descriptor. */
size_t nvb_write_all(int descriptor, const void *bytes, size_t size);

/* A stream that writes so. Closing it leaves the descriptor open. NULL if memory runs out. */
FILE *nvb_waiting_stream(int descriptor);
