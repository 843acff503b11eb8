/* Bit counting, hashing and atomics, written once for the host and the device. */
#pragma once
#include "nvbio/dna.h"

#ifdef __CUDACC__
#define NVB_UNROLL_EVERYWHERE NVB_UNROLL
#define NVB_VECTORISE NVB_UNROLL
#else
#define NVB_UNROLL_EVERYWHERE _Pragma("GCC unroll 32")
/* For a loop of one vector's length, which GCC would unroll before it could vectorise it. */
#define NVB_VECTORISE _Pragma("GCC unroll 1")
#endif

NVB_HD uint32_t nvb_popcount32(uint32_t x) {
#ifdef __CUDA_ARCH__
    return __popc(x);
#else
    return (uint32_t)__builtin_popcount(x);
#endif
}

/* Requires x != 0. */
NVB_HD uint32_t nvb_lowest_bit(uint64_t x) {
#ifdef __CUDA_ARCH__
    return __ffsll((long long)x) - 1;
#else
    return (uint32_t)__builtin_ctzll(x);
#endif
}

/* The 32 bits of two words from `bit` on, which is under 32. A CPU's vectors can do it too. */
NVB_HD uint32_t nvb_bits_from(uint32_t low, uint32_t high, uint32_t bit) {
#ifdef __CUDA_ARCH__
    return __funnelshift_r(low, high, bit);
#else
    return low >> bit | high << 1 << (31 - bit);
#endif
}

/* How many bits a number takes: none for 0. */
NVB_HD uint32_t nvb_bit_width(uint64_t x) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)x);
#else
    return x ? 64 - (uint32_t)__builtin_clzll(x) : 0;
#endif
}

NVB_HD uint64_t nvb_divide_up(uint64_t x, uint64_t unit) { return (x + unit - 1) / unit; }
NVB_HD uint64_t nvb_round_up(uint64_t x, uint64_t unit) { return nvb_divide_up(x, unit) * unit; }

/* SplitMix64's finaliser: every input bit reaches every output bit. */
NVB_HD uint64_t nvb_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* These two return the old value. */
NVB_HD uint64_t nvb_atomic_add(uint64_t *target, uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicAdd((unsigned long long *)target, (unsigned long long)value);
#else
    return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
#endif
}

NVB_HD uint64_t nvb_atomic_max(uint64_t *target, uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicMax((unsigned long long *)target, (unsigned long long)value);
#else
    uint64_t seen = __atomic_load_n(target, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(target, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

NVB_HD void nvb_atomic_or(uint64_t *target, uint64_t bits) {
#ifdef __CUDA_ARCH__
    atomicOr((unsigned long long *)target, (unsigned long long)bits);
#else
    __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

NVB_HD void nvb_atomic_xor(uint64_t *target, uint64_t bits) {
#ifdef __CUDA_ARCH__
    atomicXor((unsigned long long *)target, (unsigned long long)bits);
#else
    __atomic_fetch_xor(target, bits, __ATOMIC_RELAXED);
#endif
}

/* The device hides latency with threads instead. */
NVB_HD void nvb_prefetch(const void *address) {
#ifdef __CUDA_ARCH__
    (void)address;
#else
    __builtin_prefetch(address);
    __asm__ volatile(""); /* Or GCC takes a function that only prefetches for idle, and drops it. */
#endif
}
