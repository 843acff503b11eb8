#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

NVB_PRINTF(2) void nvb_explain(nvb_error *err, const char *format, ...);

/* Explains a failure in `err` and yields `status`. */
#define nvb_fail(err, status, ...) (nvb_explain(err, __VA_ARGS__), status)
#define nvb_out_of_memory(err) nvb_fail(err, NVB_ERR_MEMORY, "out of memory")

/* For functions that hold nothing to release: returns the status of a call that fails. */
#define NVB_TRY(call)                                                                              \
    do {                                                                                           \
        const nvb_status tried = (call);                                                           \
        if (tried != NVB_OK) return tried;                                                         \
    } while (0)

NVB_END_DECLS
