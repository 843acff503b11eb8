#include "nvbio/file/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <mntent.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/error.h"

struct nvb_pending_file {
    int descriptor;
    int draft;       /* In memory, for a library that opens the file itself; else -1. */
    bool is_listed;  /* `partial` exists, and is ours. */
    bool is_exposed; /* An older file is being overwritten, and is not yet whole. */
    nvb_pending_file *next;
    char name[PATH_MAX], target[PATH_MAX];
    char partial[PATH_MAX + sizeof NVB_PARTIAL_SUFFIX],
        replaced[PATH_MAX + sizeof NVB_REPLACED_SUFFIX];
};

/* The files that a signal must remove. Whoever holds the list has signals blocked, so a handler,
 * which is then on another thread, can wait for it. */
static nvb_pending_file *listed;
static atomic_flag list_is_held = ATOMIC_FLAG_INIT;

static sigset_t hold_list(void) {
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    while (atomic_flag_test_and_set(&list_is_held)) continue;
    return usual;
}

static void release_list(const sigset_t *usual) {
    atomic_flag_clear(&list_is_held);
    pthread_sigmask(SIG_SETMASK, usual, NULL);
}

static void list(nvb_pending_file *file) {
    file->is_listed = true;
    file->next = listed;
    listed = file;
}

static void unlist(nvb_pending_file *file) {
    nvb_pending_file **link = &listed;
    while (*link != file) link = &(*link)->next;
    *link = file->next;
    file->is_listed = false;
}

static void remove_listed_and_end(int number) {
    hold_list();
    for (const nvb_pending_file *file = listed; file; file = file->next) unlink(file->partial);
    signal(number, SIG_DFL);
    raise(number); /* Delivered as this handler returns. */
}

void nvb_pending_remove_on_signals(void) {
    /* Schedulers end jobs with the last three. */
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2};
    struct sigaction action = {.sa_handler = remove_listed_and_end}, old;
    for (size_t i = 0; i < NVB_COUNT_OF(numbers); i++) sigaddset(&action.sa_mask, numbers[i]);
    for (size_t i = 0; i < NVB_COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

static nvb_status fail_on(const char *path, int cause, nvb_error *err) {
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(cause));
}

static bool is_open_as(int descriptor, const char *path) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

int nvb_follow_links(char path[PATH_MAX]) {
    enum { MAX_LINKS = 40 };
    char link[PATH_MAX], *end = NULL;
    for (int links = 0; links < MAX_LINKS; links++) {
        const ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0) break;
        link[length] = '\0';
        char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
        const int number = (int)strtol(base, &end, 10);
        if (end > base && !*end && is_open_as(number, path)) return number;
        if (*link == '/') base = path;
        if (base - path + length >= PATH_MAX) break;
        memcpy(base, link, (size_t)length + 1);
    }
    return -1;
}

/* The name is fixed, so that a new run clears away a killed one; the lock parts two live ones. */
static nvb_status create_partial(nvb_pending_file *file, nvb_error *err) {
    snprintf(file->partial, sizeof file->partial, "%s" NVB_PARTIAL_SUFFIX, file->target);
    snprintf(file->replaced, sizeof file->replaced, "%s" NVB_REPLACED_SUFFIX, file->target);
    file->descriptor = open(file->partial, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return fail_on(errno == ENOENT ? file->name : file->partial, errno, err);
    if ((flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        !is_open_as(file->descriptor, file->partial))
        return nvb_fail(err, NVB_ERR_IO, "%s: another process is writing it, or it is named twice",
                        file->name);
    list(file);
    /* Truncating a new file too would make ext4 flush it when it is closed. */
    struct stat left;
    if (fstat(file->descriptor, &left) != 0 || (left.st_size && ftruncate(file->descriptor, 0)))
        return fail_on(file->partial, errno, err);
    return NVB_OK;
}

static nvb_status use_directly(nvb_pending_file *file, int descriptor, nvb_error *err) {
    file->descriptor = descriptor;
    *file->target = '\0';
    return descriptor < 0 ? fail_on(file->name, errno, err) : NVB_OK;
}

static bool is_mount_point(const char *path) {
    char absolute[PATH_MAX], line[3 * PATH_MAX];
    FILE *mounts = realpath(path, absolute) ? setmntent("/proc/self/mounts", "r") : NULL;
    if (!mounts) return false;
    bool is_mounted = false;
    for (struct mntent entry; !is_mounted && getmntent_r(mounts, &entry, line, sizeof line);)
        is_mounted = strcmp(entry.mnt_dir, absolute) == 0;
    endmntent(mounts);
    return is_mounted;
}

/* Not a file that is mounted into a container, one in a folder that we may not change, or another
 * user's in a folder like /tmp. */
static bool can_be_replaced(const char *target, const struct statx *old) {
    enum { MOUNT_ROOT = 0x2000 }; /* STATX_ATTR_MOUNT_ROOT, which Linux has from 5.8. */
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", target);
    const char *folder = dirname(copy);
    struct stat info;
    if (!S_ISREG(old->stx_mode) || old->stx_attributes & MOUNT_ROOT || access(folder, W_OK) != 0 ||
        stat(folder, &info) != 0)
        return false;
    if (!(old->stx_attributes_mask & MOUNT_ROOT) && is_mount_point(target)) return false;
    return !(info.st_mode & S_ISVTX) || geteuid() == old->stx_uid || geteuid() == info.st_uid;
}

static nvb_status open_file(nvb_pending_file *file, const char *path, nvb_error *err) {
    const bool is_standard = strcmp(path, "-") == 0;
    if (!*path || strlen(path) >= PATH_MAX)
        return fail_on(path, *path ? ENAMETOOLONG : ENOENT, err);
    snprintf(file->name, PATH_MAX, "%s", is_standard ? "standard output" : path);
    snprintf(file->target, PATH_MAX, "%s", path);
    const int inherited = is_standard ? STDOUT_FILENO : nvb_follow_links(file->target);
    if (inherited >= 0) return use_directly(file, fcntl(inherited, F_DUPFD_CLOEXEC, 0), err);

    struct statx old;
    const bool exists = statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_MODE | STATX_UID, &old) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) return fail_on(path, errno, err);
    if (exists && !can_be_replaced(file->target, &old)) {
        file->is_exposed = S_ISREG(old.stx_mode);
        return use_directly(file, open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), err);
    }

    const sigset_t usual = hold_list();
    const nvb_status status = create_partial(file, err);
    release_list(&usual);
    if (status == NVB_OK && exists) fchmod(file->descriptor, old.stx_mode & ACCESSPERMS);
    return status;
}

nvb_status nvb_pending_open(const char *path, nvb_pending_file **out, nvb_error *err) {
    *out = NULL;
    nvb_pending_file *file = calloc(1, sizeof *file);
    if (!file) return nvb_out_of_memory(err);
    file->descriptor = file->draft = -1;
    const nvb_status status = open_file(file, path, err);
    return NVB_HAND_OVER(status, file, out, nvb_pending_free);
}

static nvb_status open_temporary(const char *start, const char *ending, bool is_pattern,
                                 nvb_pending_file **out, nvb_error *err) {
    *out = NULL;
    nvb_pending_file *file = calloc(1, sizeof *file);
    if (!file) return nvb_out_of_memory(err);
    file->draft = -1;
    snprintf(file->partial, sizeof file->partial, "%s%s", start, ending);
    const sigset_t usual = hold_list();
    file->descriptor = is_pattern
                           ? mkostemp(file->partial, O_CLOEXEC)
                           : open(file->partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const int cause = errno;
    if (file->descriptor >= 0) list(file);
    release_list(&usual);
    if (file->descriptor < 0) {
        free(file);
        return nvb_fail(err, NVB_ERR_IO, "cannot make a temporary file %s %s: %s",
                        is_pattern ? "in" : "beside", start, strerror(cause));
    }
    memcpy(file->name, file->partial, sizeof file->name);
    *out = file;
    return NVB_OK;
}

nvb_status nvb_pending_open_temporary(const char *folder, nvb_pending_file **out, nvb_error *err) {
    return open_temporary(folder, "/nvbio.XXXXXX", true, out, err);
}

nvb_status nvb_pending_open_beside(const nvb_pending_file *temporary, const char *suffix,
                                   nvb_pending_file **out, nvb_error *err) {
    return open_temporary(temporary->name, suffix, false, out, err);
}

nvb_status nvb_open_unnamed(const char *folder, int *descriptor, nvb_error *err) {
    nvb_pending_file *named = NULL;
    *descriptor = -1;
    NVB_TRY(nvb_pending_open_temporary(folder, &named, err));
    *descriptor = named->descriptor;
    named->descriptor = -1;
    nvb_pending_free(named);
    return NVB_OK;
}

const char *nvb_temporary_folder(const char *given) {
    if (!given) given = getenv("TMPDIR");
    return given && *given ? given : "/tmp";
}

int nvb_pending_descriptor(const nvb_pending_file *file) { return file->descriptor; }

const char *nvb_pending_name(const nvb_pending_file *file) { return file->name; }

const char *nvb_pending_target(const nvb_pending_file *file) {
    return *file->target ? file->target : NULL;
}

nvb_status nvb_pending_draft(nvb_pending_file *file, nvb_descriptor_path *path, nvb_error *err) {
    if ((file->draft = memfd_create("nvbio-draft", MFD_CLOEXEC)) < 0)
        return fail_on(file->name, errno, err);
    snprintf(path->text, sizeof path->text, "/proc/self/fd/%d", file->draft);
    return NVB_OK;
}

static nvb_status write_draft(const nvb_pending_file *file, nvb_error *err) {
    char bytes[1 << 16];
    ssize_t got = 0;
    while ((got = read(file->draft, bytes, sizeof bytes)) > 0)
        NVB_TRY(nvb_pending_write(file, bytes, (size_t)got, err));
    return got == 0 ? NVB_OK : fail_on(file->name, errno, err);
}

size_t nvb_write_all(int descriptor, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written > 0) done += (size_t)written;
        if (written >= 0 || errno == EINTR) continue;
        if (errno != EAGAIN) break;
        poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
    }
    return done;
}

static ssize_t write_for_stdio(void *descriptor, const char *bytes, size_t size) {
    return (ssize_t)nvb_write_all((int)(intptr_t)descriptor, bytes, size);
}

FILE *nvb_waiting_stream(int descriptor) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return fopencookie((void *)(intptr_t)descriptor, "w",
                       (cookie_io_functions_t){.write = write_for_stdio});
}

nvb_status nvb_pending_write(const nvb_pending_file *file, const void *bytes, size_t size,
                             nvb_error *err) {
    if (nvb_write_all(file->descriptor, bytes, size) == size) return NVB_OK;
    return fail_on(file->name, errno, err);
}

/* The first `count` moves take the old files away, in order; the rest bring the new, in reverse. */
static nvb_status make_move(nvb_pending_file *const *files, size_t count, size_t move, bool undoes,
                            nvb_error *err) {
    const bool is_old = move < count;
    const nvb_pending_file *file = files[is_old ? move : 2 * count - 1 - move];
    if (!file || !file->is_listed) return NVB_OK;
    const char *const names[] = {is_old ? file->target : file->partial,
                                 is_old ? file->replaced : file->target};
    if (rename(names[undoes], names[!undoes]) == 0 || (is_old && errno == ENOENT)) return NVB_OK;
    return fail_on(file->name, errno, err);
}

nvb_status nvb_pending_publish(nvb_pending_file *const *files, size_t count, nvb_error *err) {
    /* Network file systems report failed writes on closing. Closing a copy keeps the lock. */
    for (size_t i = 0; i < count; i++) {
        if (!files[i]) continue;
        if (files[i]->draft >= 0) NVB_TRY(write_draft(files[i], err));
        const int copy = dup(files[i]->descriptor);
        if (copy < 0 || close(copy) != 0) return fail_on(files[i]->name, errno, err);
    }

    const sigset_t usual = hold_list();
    nvb_status status = NVB_OK;
    size_t made = 0;
    while (made < 2 * count && (status = make_move(files, count, made, false, err)) == NVB_OK)
        made++;
    while (status != NVB_OK && made > 0) make_move(files, count, --made, true, NULL);
    for (size_t i = 0; i < count && status == NVB_OK; i++) {
        if (files[i]) files[i]->is_exposed = false;
        if (!files[i] || !files[i]->is_listed) continue;
        unlink(files[i]->replaced);
        unlist(files[i]);
    }
    release_list(&usual);
    return status;
}

void nvb_pending_free(nvb_pending_file *file) {
    if (!file) return;
    if (file->is_listed) {
        const sigset_t usual = hold_list();
        unlink(file->partial);
        unlist(file);
        release_list(&usual);
    }
    if (file->is_exposed) (void)!ftruncate(file->descriptor, 0);
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->draft >= 0) close(file->draft);
    free(file);
}
