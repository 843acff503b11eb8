#include "nvbio/io/index_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"

#define REPLACED_SUFFIX ".replaced"

typedef struct {
    char text[NVB_BT2_PATH_BYTES + sizeof REPLACED_SUFFIX];
} path_name;

static path_name name_of(const nvb_index_files *files, int file, const char *suffix) {
    path_name name;
    snprintf(name.text, sizeof name.text, "%s%s", files->paths[file], suffix);
    return name;
}

static nvb_status fail_on(const nvb_index_files *files, int file, int cause, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", files->paths[file], strerror(cause));
}

/* The name is fixed, so that a new build clears away a killed one; the lock parts two live ones. */
static nvb_status create_on_disk(nvb_index_files *files, int file, nvb_error *err) {
    struct stat old;
    if (stat(files->paths[file], &old) == 0 && S_ISDIR(old.st_mode))
        return fail_on(files, file, EISDIR, err);
    const path_name partial = name_of(files, file, NVB_PARTIAL_SUFFIX);
    const int descriptor = open(partial.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return fail_on(files, file, errno, err);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        return nvb_fail(err, NVB_ERR_IO, "%s: another process is building this index",
                        files->paths[file]);
    }
    files->descriptors[file] = descriptor;
    /* Truncating a new file too would make ext4 flush it when it is closed. */
    const bool stale = lseek(descriptor, 0, SEEK_END) > 0;
    return stale && ftruncate(descriptor, 0) != 0 ? fail_on(files, file, errno, err) : NVB_OK;
}

nvb_status nvb_index_files_create(const char *prefix, bool large, unsigned wanted,
                                  nvb_index_files *files, nvb_error *err) {
    files->on_disk = prefix != NULL;
    for (int file = 0; file < NVB_BT2_FILES; file++) files->descriptors[file] = -1;
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (!(wanted >> file & 1)) continue;
        NVB_TRY(
            nvb_bt2_path(prefix ? prefix : "(in memory)", file, large, files->paths[file], err));
        if (prefix)
            NVB_TRY(create_on_disk(files, file, err));
        else if ((files->descriptors[file] = memfd_create("nvbio-index", MFD_CLOEXEC)) < 0)
            return fail_on(files, file, errno, err);
    }
    return NVB_OK;
}

typedef struct {
    int file;
    const char *from, *to;
} move;

static int make_move(const nvb_index_files *files, move m) {
    return rename(name_of(files, m.file, m.from).text, name_of(files, m.file, m.to).text);
}

/* Readers look for .1, so the old one goes first and the new one comes last: at no moment does a
 * mixture of old and new files load. */
static nvb_status swap_in(const nvb_index_files *files, nvb_error *err) {
    move moves[2 * NVB_BT2_FILES];
    int count = 0;
    for (int file = 0; file < NVB_BT2_FILES; file++)
        if (files->descriptors[file] >= 0 && access(files->paths[file], F_OK) == 0)
            moves[count++] = (move){file, "", REPLACED_SUFFIX};
    for (int file = NVB_BT2_FILES - 1; file >= 0; file--)
        if (files->descriptors[file] >= 0) moves[count++] = (move){file, NVB_PARTIAL_SUFFIX, ""};

    int made = 0;
    while (made < count && make_move(files, moves[made]) == 0) made++;
    if (made == count) return NVB_OK;
    const nvb_status status = fail_on(files, moves[made].file, errno, err);
    while (made-- > 0) make_move(files, (move){moves[made].file, moves[made].to, moves[made].from});
    return status;
}

nvb_status nvb_index_files_publish(nvb_index_files *files, nvb_error *err) {
    /* Network file systems report failed writes on closing. Closing a copy keeps the lock. */
    for (int file = 0; file < NVB_BT2_FILES; file++)
        if (files->descriptors[file] >= 0 && close(dup(files->descriptors[file])) != 0)
            return fail_on(files, file, errno, err);

    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    const nvb_status status = swap_in(files, err);
    for (int file = 0; file < NVB_BT2_FILES && status == NVB_OK; file++) {
        if (files->descriptors[file] < 0) continue;
        unlink(name_of(files, file, REPLACED_SUFFIX).text);
        close(files->descriptors[file]);
        files->descriptors[file] = -1;
    }
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return status;
}

void nvb_index_files_close(nvb_index_files *files) {
    for (int file = 0; file < NVB_BT2_FILES; file++) {
        if (files->descriptors[file] < 0) continue;
        if (files->on_disk) unlink(name_of(files, file, NVB_PARTIAL_SUFFIX).text);
        close(files->descriptors[file]);
        files->descriptors[file] = -1;
    }
}
