/* Types and macros that every module shares. Compiles as C17 and as CUDA C++. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define NVB_BEGIN_DECLS extern "C" {
#define NVB_END_DECLS }
#else
#define NVB_BEGIN_DECLS
#define NVB_END_DECLS
#endif

#define NVB_API __attribute__((visibility("default")))
#define NVB_NODISCARD __attribute__((warn_unused_result))
#define NVB_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* A primitive that is written once for the host and the device. */
#ifdef __CUDACC__
#define NVB_HD static inline __host__ __device__
#else
#define NVB_HD static inline
#endif

/* One with many callers, which the host would be slow to compile inline. */
#ifdef __CUDACC__
#define NVB_HD_SHARED NVB_HD
#else
#define NVB_HD_SHARED static __attribute__((noinline, unused))
#endif

#ifdef __CUDA_ARCH__
#define NVB_UNROLL _Pragma("unroll")
#else
#define NVB_UNROLL
#endif

#define NVB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NVB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define NVB_MAX(a, b) ((a) > (b) ? (a) : (b))

typedef enum {
    NVB_OK = 0,
    NVB_ERR_ARGUMENT,  /* The caller asked for something that cannot be done. */
    NVB_ERR_IO,        /* A file could not be opened, read or written. */
    NVB_ERR_FORMAT,    /* A file's content is malformed. */
    NVB_ERR_MEMORY,    /* Host or device memory, or its budget, ran out. */
    NVB_ERR_DEVICE,    /* There is no usable GPU, or it failed. */
    NVB_ERR_CANCELLED, /* By nvb_job_cancel. */
} nvb_status;

/* Why a call failed, in one line for a person. Functions take it last, and accept NULL. */
typedef struct {
    char message[1024];
} nvb_error;

NVB_BEGIN_DECLS
/* Such as "0.1.0". */
NVB_API const char *nvb_version(void);
NVB_END_DECLS
