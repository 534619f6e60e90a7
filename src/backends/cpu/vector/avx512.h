/* Vectors of floats on AVX-512. See portable.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_AVX512_H
#define LC_BACKENDS_CPU_VECTOR_AVX512_H

#include <immintrin.h>

#include "backends/cpu/vector/target.h"

#define VF_LANES 16
#define VF_REGISTERS 32
#define VF_IS_NATIVE 1
#define VF_FREE_MASKS 1
#define VF_LANE_FMA 0
#define VF_KEEP(x) __asm__ volatile("" : "+v"(x))

LC_TARGET_BEGIN(LC_TARGET_AVX512)

typedef __m512 vf;
typedef __mmask16 vf_part;
LC_INLINE vf_part vf_first(int count) { return (vf_part)((1U << count) - 1); }

LC_INLINE vf vf_splat(float x) { return _mm512_set1_ps(x); }
LC_INLINE vf vf_load(const float *from) { return _mm512_loadu_ps(from); }
LC_INLINE void vf_store(float *to, vf x) { _mm512_storeu_ps(to, x); }
LC_INLINE vf vf_load_part(const float *from, vf_part p) { return _mm512_maskz_loadu_ps(p, from); }
LC_INLINE void vf_store_part(float *to, vf x, vf_part part) { _mm512_mask_storeu_ps(to, part, x); }

LC_INLINE vf vf_load_halves(const void *from) { return _mm512_cvtph_ps(_mm256_loadu_si256(from)); }
LC_INLINE void vf_store_halves(void *to, vf x) {
  _mm256_storeu_si256(to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

LC_INLINE vf vf_add(vf a, vf b) { return _mm512_add_ps(a, b); }
LC_INLINE vf vf_sub(vf a, vf b) { return _mm512_sub_ps(a, b); }
LC_INLINE vf vf_mul(vf a, vf b) { return _mm512_mul_ps(a, b); }
LC_INLINE vf vf_div(vf a, vf b) { return _mm512_div_ps(a, b); }
LC_INLINE vf vf_fma(vf a, vf b, vf c) { return _mm512_fmadd_ps(a, b, c); }
LC_INLINE vf vf_sqrt(vf x) { return _mm512_sqrt_ps(x); }
LC_INLINE vf vf_abs(vf x) { return _mm512_abs_ps(x); }
LC_INLINE vf vf_min(vf bound, vf x) { return _mm512_min_ps(bound, x); }
LC_INLINE vf vf_max(vf bound, vf x) { return _mm512_max_ps(bound, x); }

LC_INLINE vf vf_minimum(vf a, vf b) {
  return _mm512_mask_min_ps(a, _mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), a, b);
}

LC_INLINE vf vf_maximum(vf a, vf b) {
  return _mm512_mask_max_ps(a, _mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), a, b);
}

LC_INLINE vf vf_accumulate(vf a, vf b, vf sum) {
  sum = vf_fma(a, b, sum);
  VF_KEEP(sum);
  return sum;
}

#define vf_nonzero_lanes(x) _mm512_cmp_ps_mask(x, vf_splat(0), _CMP_NEQ_UQ)
#define vf_nearest(x) _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define vf_floor(x) _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)

LC_INLINE vf vf_if_less(vf a, vf b, vf yes, vf no) {
  return _mm512_mask_mov_ps(no, _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), yes);
}

LC_INLINE vf vf_shift_to_exponent(vf x) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23));
}

LC_INLINE void vf_zip(vf a, vf b, vf zipped[2]) {
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  zipped[0] = _mm512_permutex2var_ps(a, low, b);
  zipped[1] = _mm512_permutex2var_ps(a, _mm512_add_epi32(low, _mm512_set1_epi32(8)), b);
}

LC_INLINE float vf_sum(vf x) { return _mm512_reduce_add_ps(x); }
LC_INLINE float vf_largest(vf x) { return _mm512_reduce_max_ps(x); }

LC_TARGET_END

#endif
