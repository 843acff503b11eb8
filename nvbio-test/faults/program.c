/* Makes a whole program one run, if NVBIO_FAULT_FILE names a file to keep the history in. The file
 * starts with what failed, if anything, and a zero byte. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "nvbio-test/faults/injector.h"

typedef struct {
    fault_report report;
    fault_history history;
} fault_file;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_main(int argc, char **argv), __wrap_main(int argc, char **argv);

/* The run starts no earlier, since CUDA's runtime does not check what it allocates before main. */
int __wrap_main(int argc, char **argv) {
    const char *path = getenv("NVBIO_FAULT_FILE");
    if (!path) return __real_main(argc, argv);
    const int descriptor = open(path, O_RDWR | O_CREAT, 0600);
    if (ftruncate(descriptor, sizeof(fault_file)) != 0) abort();
    fault_file *file = mmap(NULL, sizeof *file, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (file == MAP_FAILED || close(descriptor) != 0) abort();
    const fault_plan quick = {FAULT_MEMORY | FAULT_THREAD | FAULT_DESCRIPTOR, 1, 1};
    fault_start(fault_choose_plan(quick), &file->history, &file->report);
    const int status = __real_main(argc, argv);
    fault_stop();
    if (!*file->report.leak) return status;
    fprintf(stderr, "%s\n", file->report.leak);
    abort();
}
/* NOLINTEND(bugprone-reserved-identifier) */
