/* How a step of any decompressor went. */
#pragma once

typedef enum {
    NVB_UNPACK_GOES_ON,
    NVB_UNPACK_ENDED, /* And the checksums hold. */
    NVB_UNPACK_CUT_SHORT,
    NVB_UNPACK_DAMAGED,
    NVB_UNPACK_WRONG_CHECKSUM,
    NVB_UNPACK_OTHER_BYTES,
    NVB_UNPACK_NO_MEMORY,
    NVB_UNPACK_UNREADABLE, /* errno says why. */
} nvb_unpack_result;
