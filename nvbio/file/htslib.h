/* What every use of htslib has to allow for. */
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <htslib/hfile.h>
#include <htslib/hts_log.h>
#include <string.h>
#include <unistd.h>

#include "nvbio/base/error.h"

/* htslib fails in the same way on a bad file as when the system runs short. Only errno tells them
 * apart, so clear it before the call. This fails, naming the shortage, if errno shows one. */
static inline nvb_status nvb_check_shortage(const char *path, nvb_error *err) {
    if (errno != ENOMEM && errno != EMFILE && errno != ENFILE) return NVB_OK;
    const nvb_status status = errno == ENOMEM ? NVB_ERR_MEMORY : NVB_ERR_IO;
    return nvb_fail(err, status, "%s: %s", path, strerror(errno));
}

/* As hdopen. htslib does not wait for a non-blocking descriptor, so it is made to block. */
static inline hFILE *nvb_hts_adopt(int descriptor, const char *mode) {
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) & ~O_NONBLOCK);
    return hdopen(descriptor, mode);
}

/* Opens a local file for reading, where hopen would take a URL too. "-" is standard input. */
static inline nvb_status nvb_hts_open(const char *path, hFILE **out, nvb_error *err) {
    hts_set_log_level(HTS_LOG_OFF); /* This library never prints. */
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (descriptor >= 0 && (*out = nvb_hts_adopt(descriptor, "r"))) return NVB_OK;
    const int cause = errno;
    if (descriptor >= 0) close(descriptor);
    return nvb_fail(err, NVB_ERR_IO, "%s: %s", path, strerror(cause));
}
