/* Vectors of floats in plain C, which compilers map to whatever the target has. This header is also
 * the manual of its siblings, which define the same names. A file includes only one of them.
 * Where one instruction does it, a sibling may also define the macros vf_nearest with vf_floor,
 * vf_fraction, vf_if_negative and vf_nonzero_lanes, which the kernels otherwise do without. */
#ifndef LC_BACKENDS_CPU_VECTOR_PORTABLE_H
#define LC_BACKENDS_CPU_VECTOR_PORTABLE_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "backends/cpu/vector/target.h"
#include "base/half.h"

#define VF_LANES 4
#define VF_REGISTERS 16
#define VF_IS_NATIVE 0  /* whether kernels repay many unrolled variants */
#define VF_FREE_MASKS 0 /* whether a partial load or store costs no more than a whole one */
#define VF_LANE_FMA 0   /* whether VF_ACCUMULATE_LANE exists */
/* Keeps a loaded vector in a register, where each use might otherwise load it again. */
#define VF_KEEP(x) (void)(x)

typedef float vf __attribute__((vector_size(16)));
typedef int32_t vf_bits __attribute__((vector_size(16)));

/* The first `count` lanes, from 0 to VF_LANES. Other lanes load as 0, and their memory is not
 * touched. */
typedef int vf_part;
LC_INLINE vf_part vf_first(int count) { return count; }

LC_INLINE vf vf_splat(float x) { return (vf){x, x, x, x}; }

LC_INLINE vf vf_load(const float *from) {
  vf x;
  memcpy(&x, from, sizeof x);
  return x;
}

LC_INLINE void vf_store(float *to, vf x) { memcpy(to, &x, sizeof x); }

LC_INLINE vf vf_load_part(const float *from, vf_part part) {
  if (part == VF_LANES) return vf_load(from);
  return (vf){part > 0 ? from[0] : 0, part > 1 ? from[1] : 0, part > 2 ? from[2] : 0, 0};
}

LC_INLINE void vf_store_part(float *to, vf x, vf_part part) {
  if (part > 0) to[0] = x[0];
  if (part > 1) to[1] = x[1];
  if (part > 2) to[2] = x[2];
  if (part > 3) to[3] = x[3];
}

/* vf_load_halves(from) and vf_store_halves(to, x) convert VF_LANES float16 values, as base/half.h
 * does. A NaN stays one, with any payload. */
#include "backends/cpu/vector/halves.inc"

LC_INLINE vf vf_add(vf a, vf b) { return a + b; }
LC_INLINE vf vf_sub(vf a, vf b) { return a - b; }
LC_INLINE vf vf_mul(vf a, vf b) { return a * b; }
LC_INLINE vf vf_div(vf a, vf b) { return a / b; }
/* a * b + c, rounded once or twice. */
LC_INLINE vf vf_fma(vf a, vf b, vf c) { return a * b + c; }
/* The same, in the order written and in the register of `sum`, for loops that have none to spare.
 */
#define vf_accumulate(a, b, sum) vf_fma(a, b, sum)
LC_INLINE vf vf_sqrt(vf x) { return (vf){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }

LC_INLINE vf vf_abs(vf x) { return (vf)((vf_bits)x & INT32_MAX); }

/* a < b ? yes : no */
LC_INLINE vf vf_if_less(vf a, vf b, vf yes, vf no) {
  const vf_bits less = a < b;
  return (vf)((less & (vf_bits)yes) | (~less & (vf_bits)no));
}

/* Both give a NaN if `x` is one. If only `bound` is, they give either. */
LC_INLINE vf vf_min(vf bound, vf x) { return vf_if_less(bound, x, bound, x); }
LC_INLINE vf vf_max(vf bound, vf x) { return vf_if_less(x, bound, bound, x); }

/* `x`, or a NaN where `other` is one: a comparison's mask of ones is a NaN. */
LC_INLINE vf vf_or_nan(vf x, vf other) {
  /* NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself */
  const __typeof__(x < x) is_nan = other != other;
  return (vf)((__typeof__(is_nan))x | is_nan);
}

/* These give a NaN if either is one. */
LC_INLINE vf vf_minimum(vf a, vf b) { return vf_or_nan(vf_min(a, b), a); }
LC_INLINE vf vf_maximum(vf a, vf b) { return vf_or_nan(vf_max(a, b), a); }

/* Shifts each lane's lowest bits into its exponent. */
LC_INLINE vf vf_shift_to_exponent(vf x) {
  typedef uint32_t unsigned_bits __attribute__((vector_size(16)));
  return (vf)((unsigned_bits)x << 23);
}

/* Interleaves the lanes of a and b. */
LC_INLINE void vf_zip(vf a, vf b, vf zipped[2]) {
  zipped[0] = (vf){a[0], b[0], a[1], b[1]};
  zipped[1] = (vf){a[2], b[2], a[3], b[3]};
}

LC_INLINE float vf_sum(vf x) { return (x[0] + x[2]) + (x[1] + x[3]); }

LC_INLINE float vf_largest(vf x) {
  x = vf_max(x, (vf){x[2], x[3], x[0], x[1]});
  return x[0] < x[1] ? x[1] : x[0];
}

#endif
