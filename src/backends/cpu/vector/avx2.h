/* Vectors of floats on AVX2. See portable.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_AVX2_H
#define LC_BACKENDS_CPU_VECTOR_AVX2_H

#include <immintrin.h>

#include "backends/cpu/vector/target.h"

#define VF_LANES 8
#define VF_REGISTERS 16
#define VF_IS_NATIVE 1
#define VF_FREE_MASKS 0
#define VF_LANE_FMA 0
#define VF_KEEP(x) __asm__ volatile("" : "+x"(x))

LC_TARGET_BEGIN(LC_TARGET_AVX2)

typedef __m256 vf;
typedef int vf_part;
LC_INLINE vf_part vf_first(int count) { return count; }

LC_INLINE vf vf_splat(float x) { return _mm256_set1_ps(x); }
LC_INLINE vf vf_load(const float *from) { return _mm256_loadu_ps(from); }
LC_INLINE void vf_store(float *to, vf x) { _mm256_storeu_ps(to, x); }

LC_INLINE vf vf_load_part(const float *from, vf_part part) {
  static const int masks[2 * VF_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return _mm256_maskload_ps(from, _mm256_loadu_si256((const __m256i *)(masks + VF_LANES - part)));
}

/* In pieces, since a masked store is very slow on AMD's processors. */
LC_INLINE void vf_store_part(float *to, vf x, vf_part part) {
  if (part == VF_LANES) {
    vf_store(to, x);
    return;
  }
  __m128 rest = _mm256_castps256_ps128(x);
  if (part & 4) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(x, 1);
  }
  if (part & 2) {
    _mm_storeu_si64(to + (part & 4), _mm_castps_si128(rest));
    rest = _mm_movehl_ps(rest, rest);
  }
  if (part & 1) _mm_store_ss(to + part - 1, rest);
}

LC_INLINE vf vf_load_halves(const void *from) { return _mm256_cvtph_ps(_mm_loadu_si128(from)); }
LC_INLINE void vf_store_halves(void *to, vf x) {
  _mm_storeu_si128(to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

LC_INLINE vf vf_add(vf a, vf b) { return _mm256_add_ps(a, b); }
LC_INLINE vf vf_sub(vf a, vf b) { return _mm256_sub_ps(a, b); }
LC_INLINE vf vf_mul(vf a, vf b) { return _mm256_mul_ps(a, b); }
LC_INLINE vf vf_div(vf a, vf b) { return _mm256_div_ps(a, b); }
LC_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm256_fmadd_ps(a, b, c); }
LC_INLINE vf vf_sqrt(vf x) { return _mm256_sqrt_ps(x); }
#define vf_nearest(x) _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define vf_floor(x) _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)
LC_INLINE vf vf_abs(vf x) { return _mm256_andnot_ps(vf_splat(-0.0F), x); }
LC_INLINE vf vf_min(vf bound, vf x) { return _mm256_min_ps(bound, x); }
LC_INLINE vf vf_max(vf bound, vf x) { return _mm256_max_ps(bound, x); }

LC_INLINE vf vf_or_nan(vf x, vf other) {
  return _mm256_or_ps(x, _mm256_cmp_ps(other, other, _CMP_UNORD_Q));
}

LC_INLINE vf vf_minimum(vf a, vf b) { return vf_or_nan(vf_min(a, b), a); }
LC_INLINE vf vf_maximum(vf a, vf b) { return vf_or_nan(vf_max(a, b), a); }

LC_INLINE vf vf_accumulate(vf a, vf b, vf sum) {
  __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
  return sum;
}

/* Adds a float times three vectors to three sums. A tile of four such rows needs every register,
 * and GCC 12 keeps some of its sums on the stack unless the last one is taken out of its hands. */
#ifndef LC_SANITIZED
#define VF_ACCUMULATES_THREE
LC_INLINE void vf_accumulate_three(const float *x, const vf *by, vf *sums) {
  __asm__ volatile(
      "vbroadcastss %6, %%ymm15\n\t"
      "vfmadd231ps %3, %%ymm15, %0\n\t"
      "vfmadd231ps %4, %%ymm15, %1\n\t"
      "vfmadd231ps %5, %%ymm15, %2"
      : "+&x"(sums[0]), "+&x"(sums[1]), "+&x"(sums[2])
      : "x"(by[0]), "x"(by[1]), "x"(by[2]), "m"(*x)
      : "xmm15");
}
#endif

LC_INLINE vf vf_if_less(vf a, vf b, vf yes, vf no) {
  return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

#define vf_nonzero_lanes(x) _mm256_movemask_ps(_mm256_cmp_ps(x, vf_splat(0), _CMP_NEQ_UQ))
#define vf_if_negative(x, yes, no) _mm256_blendv_ps(no, yes, x)

LC_INLINE vf vf_shift_to_exponent(vf x) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23));
}

LC_INLINE void vf_zip(vf a, vf b, vf zipped[2]) {
  const vf low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
  zipped[0] = _mm256_permute2f128_ps(low, high, 0x20);
  zipped[1] = _mm256_permute2f128_ps(low, high, 0x31);
}

/* Four columns of eight rows. Loads cross the vector's halves for free, which shuffles do not. */
#define VF_LOADS_COLUMNS
LC_INLINE void vf_load_four_columns(const float *from, size_t stride, vf *columns) {
  vf rows[4];
  LC_UNROLL
  for (size_t i = 0; i < 4; i++)
    rows[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from + i * stride)),
                                   _mm_loadu_ps(from + (i + 4) * stride), 1);
  const vf low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
  const vf high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
  columns[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
  columns[1] = _mm256_shuffle_ps(low[0], low[1], 0xEE);
  columns[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
  columns[3] = _mm256_shuffle_ps(high[0], high[1], 0xEE);
}

LC_INLINE float vf_sum(vf x) {
  const __m128 four = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
  const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

LC_INLINE float vf_largest(vf x) {
  const __m128 four = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
  const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

LC_TARGET_END

#endif
