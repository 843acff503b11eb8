#include "nvbio/file/parallel_read.h"

#include <sys/stat.h>
#include <unistd.h>

#include "nvbio/base/bits.h"
#include "nvbio/base/threads.h"

enum { PIECE_BYTES = 512 << 10, PIECES_PER_THREAD = 2 };

typedef struct {
    int descriptor;
    char *to;
    off_t start;
    size_t bytes;
    uint64_t *failures;
} file_range;

static void read_pieces(const void *context, uint64_t begin, uint64_t end) {
    const file_range *range = context;
    const size_t at = begin * PIECE_BYTES, bytes = NVB_MIN(end * PIECE_BYTES, range->bytes) - at;
    if (pread(range->descriptor, range->to + at, bytes, range->start + (off_t)at) != (ssize_t)bytes)
        nvb_atomic_add(range->failures, 1);
}

size_t nvb_parallel_read(int descriptor, void *to, size_t bytes, unsigned threads) {
    threads = (unsigned)NVB_MIN(threads, bytes / PIECE_BYTES / PIECES_PER_THREAD);
    struct stat info;
    if (threads < 2 || fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) return 0;
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    if (start < 0 || start >= info.st_size) return 0;

    uint64_t failures = 0;
    const file_range range = {descriptor, to, start, NVB_MIN(bytes, (size_t)(info.st_size - start)),
                              &failures};
    nvb_parallel_for(threads, nvb_divide_up(range.bytes, PIECE_BYTES), read_pieces, &range);
    return failures || lseek(descriptor, (off_t)range.bytes, SEEK_CUR) < 0 ? 0 : range.bytes;
}
