/* The functions that keep nearly all of float16's digits when they are computed in it. */

LC_INLINE vf negated(vf x) { return (vf)veorq_u16((uint16x8_t)x, vdupq_n_u16(0x8000)); }

/* As f32/kernels/functions.inc does it. Below -10 the power of two has no normal form, and is 0. */
LC_INLINE void exp_of_negative(vf *x, int n) {
  const vf rounder = vf_splat(0x1.8p10F + 15);
  vf rounded[WAYS], whole[WAYS], series[WAYS];
  SIDE_BY_SIDE(x, vf_max(vf_splat(-10.4F), x[i]));
  SIDE_BY_SIDE(rounded, vf_fma(x[i], vf_splat(1.44269504F), rounder));
  SIDE_BY_SIDE(whole, vf_sub(rounded[i], rounder));
  SIDE_BY_SIDE(x, vf_fma(whole[i], vf_splat(-0.693359375F), x[i]));
  SIDE_BY_SIDE(x, vf_fma(whole[i], vf_splat(2.12194440e-4F), x[i]));
  SIDE_BY_SIDE(series, vf_fma(x[i], vf_splat(1.0F / 6), vf_splat(0.504F)));
  SIDE_BY_SIDE(series, vf_fma(series[i], x[i], vf_splat(1)));
  SIDE_BY_SIDE(series, vf_fma(series[i], x[i], vf_splat(1)));
  SIDE_BY_SIDE(x, vf_mul(vf_shift_to_exponent(rounded[i]), series[i]));
}

/* Of the lower tail, so that nothing overflows. */
LC_INLINE void logistic(vf *x, int n) {
  vf tail[WAYS];
  SIDE_BY_SIDE(tail, negated(vf_abs(x[i])));
  exp_of_negative(tail, n);
  SIDE_BY_SIDE(tail, vf_mul(tail[i], vf_reciprocal(vf_add(tail[i], vf_splat(1)))));
  SIDE_BY_SIDE(x, vf_if_less(x[i], vf_splat(0), tail[i], vf_sub(vf_splat(1), tail[i])));
}
