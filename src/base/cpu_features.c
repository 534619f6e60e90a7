#include "base/cpu_features.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "base/cores.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <xmmintrin.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#include <unistd.h>
#endif

enum { GUESSED_CACHE_BYTES = 256 * 1024 };

#if defined(__x86_64__)

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* AMD's Zen and Zen 2, and Hygon's copy. No other maker has these families. */
static bool has_one_multiplier(unsigned signature) {
  const unsigned family = (signature >> 8 & 0xF) + (signature >> 20 & 0xFF);
  return family == 0x17 || family == 0x18;
}

static lc_features detect_features(void) {
  enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 };
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d)) return 0;
  if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return 0;
  const lc_features kind = has_one_multiplier(a) ? LC_FEATURE_ONE_MULTIPLIER : 0;
  __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!has_all(saved, SAVES_YMM) || !__get_cpuid_count(7, 0, &a, &b, &c, &d)) return 0;
  if (!has_all(b, bit_AVX2)) return 0;
  enum { LATER_VNNI = 1 << 4, LATER_BF16 = 1 << 5 }; /* in the second part of that leaf */
  unsigned later = 0, unused[3];
  if (a >= 1) __cpuid_count(7, 1, later, unused[0], unused[1], unused[2]);
  const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
  const lc_features avx2 = LC_FEATURE_AVX2 | kind | (later & LATER_VNNI ? LC_FEATURE_AVX_VNNI : 0);
  if (!has_all(saved, SAVES_ZMM) || !has_all(b, avx512)) return avx2;
  return avx2 | LC_FEATURE_AVX512 | (c & bit_AVX512VNNI ? LC_FEATURE_AVX512_VNNI : 0) |
         (c & bit_AVX512VBMI ? LC_FEATURE_AVX512_VBMI : 0) |
         (later & LATER_BF16 ? LC_FEATURE_AVX512_BF16 : 0);
}

size_t lc_cpu_cache_bytes(void) {
  unsigned a, b, c, d;
  /* Leaf 4 is Intel's, and is right in virtual machines where the older leaf is not. */
  for (unsigned index = 0; index < 8 && __get_cpuid_count(4, index, &a, &b, &c, &d); index++) {
    if ((a & 0x1F) == 0 || (a >> 5 & 7) != 2) continue;
    const size_t ways = (b >> 22) + 1, partitions = (b >> 12 & 0x3FF) + 1, line = (b & 0xFFF) + 1;
    return ways * partitions * line * ((size_t)c + 1);
  }
  const bool told = __get_cpuid(0x80000006, &a, &b, &c, &d) && c >> 16;
  return told ? (size_t)(c >> 16) * 1024 : GUESSED_CACHE_BYTES;
}

#elif defined(__APPLE__)

static uint32_t system_value(const char *name) {
  uint32_t value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, NULL, 0) == 0 ? value : 0;
}

static lc_features detect_features(void) {
  /* These options came with iOS 15, after the A13 and the A14. */
  const uint32_t a13 = 0x462504D2, a14 = 0x1B588BB3, family = system_value("hw.cpufamily");
  const bool has_dot =
      system_value("hw.optional.arm.FEAT_DotProd") || family == a13 || family == a14;
  return LC_FEATURE_NEON | (has_dot ? LC_FEATURE_DOTPROD : 0) |
         (has_dot || system_value("hw.optional.neon_fp16") ? LC_FEATURE_FP16 : 0) |
         (system_value("hw.optional.arm.FEAT_I8MM") ? LC_FEATURE_I8MM : 0);
}

/* Apple's cores share several megabytes. */
size_t lc_cpu_cache_bytes(void) { return (size_t)4 * GUESSED_CACHE_BYTES; }

#else

static lc_features detect_features(void) {
#if defined(__aarch64__) && defined(__linux__)
  enum { HWCAP_BIT_FP16 = 1 << 10, HWCAP_BIT_DOTPROD = 1 << 20, HWCAP2_BIT_I8MM = 1 << 13 };
  const lc_features dot = getauxval(AT_HWCAP) & HWCAP_BIT_DOTPROD
                              ? LC_FEATURE_DOTPROD
                              : lc_arm_features_by_make("", (int)sysconf(_SC_NPROCESSORS_CONF));
  /* The Exynos 9810 reports float16, which only its little cores have. It lacks the dot product. */
  if (!dot) return LC_FEATURE_NEON;
  return LC_FEATURE_NEON | dot | (getauxval(AT_HWCAP) & HWCAP_BIT_FP16 ? LC_FEATURE_FP16 : 0) |
         (getauxval(AT_HWCAP2) & HWCAP2_BIT_I8MM ? LC_FEATURE_I8MM : 0);
#elif defined(__arm__) && defined(__linux__)
  enum { HWCAP_BIT_NEON = 1 << 12 };
  return getauxval(AT_HWCAP) & HWCAP_BIT_NEON ? LC_FEATURE_NEON : 0;
#elif defined(__ARM_NEON)
  return LC_FEATURE_NEON;
#else
  return 0;
#endif
}

size_t lc_cpu_cache_bytes(void) { return GUESSED_CACHE_BYTES; }

#endif

/* Asking is slow, above all in a virtual machine. */
lc_features lc_cpu_features(void) {
  const lc_features known = 1U << 31;
  static _Atomic lc_features features;
  if (!features) features = detect_features() | known;
  return features & ~known;
}

#if defined(__x86_64__)

enum { FLUSH_BITS = 0x8040 }; /* MXCSR's FTZ and DAZ */
static uint64_t float_mode(void) { return _mm_getcsr(); }
void lc_restore_float_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }

#elif defined(__aarch64__)

enum { FLUSH_BITS = 1 << 24 }; /* FPCR's FZ */
static uint64_t float_mode(void) {
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void lc_restore_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#else

enum { FLUSH_BITS = 0 }; /* 32-bit NEON always flushes. */
static uint64_t float_mode(void) { return 0; }
void lc_restore_float_mode(uint64_t mode) { (void)mode; }

#endif

uint64_t lc_flush_subnormals(void) {
  const uint64_t mode = float_mode();
  lc_restore_float_mode(mode | FLUSH_BITS);
  return mode;
}
