/* What the processor can do. */
#ifndef LC_BASE_CPU_FEATURES_H
#define LC_BASE_CPU_FEATURES_H

#include <stddef.h>
#include <stdint.h>

typedef unsigned lc_features;

enum {
  LC_FEATURE_AVX2 = 1 << 0,   /* with FMA and F16C */
  LC_FEATURE_AVX512 = 1 << 1, /* F, BW, DQ and VL */
  LC_FEATURE_AVX512_VNNI = 1 << 2,
  LC_FEATURE_AVX512_VBMI = 1 << 3,
  LC_FEATURE_NEON = 1 << 4,
  LC_FEATURE_DOTPROD = 1 << 5,
  LC_FEATURE_I8MM = 1 << 6,
  LC_FEATURE_FP16 = 1 << 7, /* Arm64's float16 arithmetic */
  LC_FEATURE_AVX512_BF16 = 1 << 8,
  LC_FEATURE_AVX_VNNI = 1 << 9,
  LC_FEATURE_ONE_MULTIPLIER = 1 << 10, /* for vectors of integers, beside three adders */
};

/* Those that both the processor and the operating system support. */
lc_features lc_cpu_features(void);

/* The big cores that the process may use, within its quota; at least 1. */
int lc_core_count(void);

/* Keeps this thread off the little cores, if the big ones suffice for that many threads. */
void lc_prefer_big_cores(int threads);

/* One core's share of the second-level cache; a modest guess where the system does not tell. */
size_t lc_cpu_cache_bytes(void);

/* Makes this thread treat subnormal floats as zero, which many processors need to keep their speed.
 * Returns the mode to restore. */
uint64_t lc_flush_subnormals(void);
void lc_restore_float_mode(uint64_t mode);

#endif
