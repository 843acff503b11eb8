#include "nvbio/base/options.h"

#include <string.h>

#include "nvbio/base/error.h"

nvb_status nvb_take_options(void *ours, const void *given, nvb_error *err) {
    if (!given) return NVB_OK;
    const size_t *size = given;
    if (*size < sizeof *size)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the options lack their size: start from the defaults");
    if (*size > *(const size_t *)ours)
        return nvb_fail(err, NVB_ERR_ARGUMENT,
                        "the options are from a later release than this library, " NVB_VERSION);
    memcpy((size_t *)ours + 1, size + 1, *size - sizeof *size);
    return NVB_OK;
}

const char *nvb_version(void) { return NVB_VERSION; }
