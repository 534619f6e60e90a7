/* Vectors of floats on NEON, 64-bit and 32-bit. See portable.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_NEON_H
#define LC_BACKENDS_CPU_VECTOR_NEON_H

#include <arm_neon.h>
#include <math.h>

#include "backends/cpu/vector/target.h"
#include "base/half.h"

#define VF_LANES 4
#define VF_IS_NATIVE 1
#define VF_FREE_MASKS 0
#define VF_LANE_FMA 1
#define VF_KEEP(x) __asm__("" : "+w"(x))

LC_NEON_BEGIN

typedef float32x4_t vf;
typedef int vf_part;
LC_INLINE vf_part vf_first(int count) { return count; }

LC_INLINE vf vf_splat(float x) { return vdupq_n_f32(x); }
LC_INLINE vf vf_load(const float *from) { return vld1q_f32(from); }
LC_INLINE void vf_store(float *to, vf x) { vst1q_f32(to, x); }

LC_INLINE vf vf_load_part(const float *from, vf_part part) {
  if (part == VF_LANES) return vf_load(from);
  vf x = vf_splat(0);
  if (part > 0) x = vld1q_lane_f32(from, x, 0);
  if (part > 1) x = vld1q_lane_f32(from + 1, x, 1);
  return part > 2 ? vld1q_lane_f32(from + 2, x, 2) : x;
}

LC_INLINE void vf_store_part(float *to, vf x, vf_part part) {
  if (part == VF_LANES) {
    vf_store(to, x);
    return;
  }
  if (part > 0) vst1q_lane_f32(to, x, 0);
  if (part > 1) vst1q_lane_f32(to + 1, x, 1);
  if (part > 2) vst1q_lane_f32(to + 2, x, 2);
}

LC_INLINE vf vf_add(vf a, vf b) { return vaddq_f32(a, b); }
LC_INLINE vf vf_sub(vf a, vf b) { return vsubq_f32(a, b); }
LC_INLINE vf vf_mul(vf a, vf b) { return vmulq_f32(a, b); }
LC_INLINE vf vf_abs(vf x) { return vabsq_f32(x); }
LC_INLINE vf vf_min(vf bound, vf x) { return vminq_f32(bound, x); }
LC_INLINE vf vf_max(vf bound, vf x) { return vmaxq_f32(bound, x); }
LC_INLINE vf vf_minimum(vf a, vf b) { return vminq_f32(a, b); }
LC_INLINE vf vf_maximum(vf a, vf b) { return vmaxq_f32(a, b); }
LC_INLINE vf vf_if_less(vf a, vf b, vf yes, vf no) { return vbslq_f32(vcltq_f32(a, b), yes, no); }

LC_INLINE void vf_zip(vf a, vf b, vf zipped[2]) {
  const float32x4x2_t both = vzipq_f32(a, b);
  zipped[0] = both.val[0];
  zipped[1] = both.val[1];
}

LC_INLINE vf vf_shift_to_exponent(vf x) {
  return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x), 23));
}

#if defined(__aarch64__)

#define VF_REGISTERS 32

/* Neither of these lets a load move past it, so kernels can be ordered for in-order cores. */
LC_INLINE vf vf_accumulate(vf a, vf b, vf sum) {
  __asm__ volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b) : "memory");
  return sum;
}

/* sum += a * b[lane], for a literal lane. */
#define VF_ACCUMULATE_LANE(a, b, pixel, lane, sum) \
  __asm__ volatile("fmla %0.4s, %1.4s, %2.s[" #lane "]" : "+w"(sum) : "w"(a), "w"(b) : "memory")

LC_INLINE vf vf_fma(vf a, vf b, vf c) { return vfmaq_f32(c, a, b); }
#define vf_nearest vrndnq_f32
#define vf_floor vrndmq_f32
LC_INLINE vf vf_div(vf a, vf b) { return vdivq_f32(a, b); }
LC_INLINE vf vf_sqrt(vf x) { return vsqrtq_f32(x); }
LC_INLINE float vf_sum(vf x) { return vaddvq_f32(x); }
LC_INLINE float vf_largest(vf x) { return vmaxvq_f32(x); }

LC_INLINE vf vf_load_halves(const void *from) {
  return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

LC_INLINE void vf_store_halves(void *to, vf x) {
  vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(x)));
}

#else

#define VF_REGISTERS 16
#define vf_accumulate(a, b, sum) vf_fma(a, b, sum)
#define VF_ACCUMULATE_LANE(a, b, pixel, lane, sum) \
  sum = vmlaq_lane_f32(sum, a, (lane) < 2 ? vget_low_f32(b) : vget_high_f32(b), (lane) % 2)
LC_INLINE vf vf_fma(vf a, vf b, vf c) { return vmlaq_f32(c, a, b); }
LC_INLINE vf vf_reciprocal(vf x) {
  vf estimate = vrecpeq_f32(x);
  estimate = vf_mul(estimate, vrecpsq_f32(x, estimate));
  return vf_mul(estimate, vrecpsq_f32(x, estimate));
}

/* It has no division of vectors. */
#define vf_fraction(a, b) vf_min(vf_splat(1), vf_max(vf_splat(-1), vf_mul(a, vf_reciprocal(b))))

LC_INLINE vf vf_div(vf a, vf b) { return (vf){a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]}; }
LC_INLINE vf vf_sqrt(vf x) { return (vf){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }
LC_INLINE float vf_sum(vf x) { return (x[0] + x[2]) + (x[1] + x[3]); }
LC_INLINE float vf_largest(vf x) { return fmaxf(fmaxf(x[0], x[2]), fmaxf(x[1], x[3])); }

#include "backends/cpu/vector/halves.inc"

#endif

LC_NEON_END

#endif
