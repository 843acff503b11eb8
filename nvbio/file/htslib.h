/* What every use of htslib has to allow for. */
#pragma once
#include <errno.h>
#include <fcntl.h>
#include <htslib/hfile.h>
#include <string.h>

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
