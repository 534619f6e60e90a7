/* Transcendental functions, of `n` vectors in place: see SIDE_BY_SIDE. Polynomials are minimax fits
 * of the relative error, unless they are called series. */

#define LOG2_E 1.44269504F

/* Adding this rounds to an integer, which lands in the lowest bits with the exponent's bias. */
#define ROUNDER (0x1.8p23F + 127)

/* For a quotient from -1 to 1. */
#ifndef vf_fraction
#define vf_fraction vf_div
#endif

LC_INLINE void polynomial(vf *to, const vf *x, int n, const float *coefficients, int count) {
  SIDE_BY_SIDE(to,
               vf_fma(x[i], vf_splat(coefficients[count - 1]), vf_splat(coefficients[count - 2])));
  LC_UNROLL
  for (int k = count - 3; k >= 0; k--)
    SIDE_BY_SIDE(to, vf_fma(to[i], x[i], vf_splat(coefficients[k])));
}

/* 2^x from -1/2 to 1/2, within 1e-7. */
LC_INLINE void small_exp2(vf *to, const vf *x, int n) {
  static const float terms[] = {
      1, 0.693146978F, 0.240222421F, 0.0555073375F, 0.00967151286F, 0.00132647271F};
  polynomial(to, x, n, terms, 6);
}

/* At the lower bound the whole power is 0. */
LC_INLINE void exp_of_negative(vf *x, int n) {
  vf rounded[WAYS], rest[WAYS];
  SIDE_BY_SIDE(x, vf_max(vf_splat(-88), x[i]));
  SIDE_BY_SIDE(rounded, vf_fma(x[i], vf_splat(LOG2_E), vf_splat(ROUNDER)));
  SIDE_BY_SIDE(rest, vf_fma(x[i], vf_splat(LOG2_E), vf_sub(vf_splat(ROUNDER), rounded[i])));
  small_exp2(x, rest, n);
  SIDE_BY_SIDE(x, vf_mul(x[i], vf_shift_to_exponent(rounded[i])));
}

/* Over the whole range. It takes off the multiple of ln 2 in two steps, to keep every digit. */
LC_INLINE void exponential(vf *x, int n) {
  vf rounded[WAYS], whole[WAYS], rest[WAYS];
  SIDE_BY_SIDE(x, clamp(x[i], vf_splat(-87.4F), vf_splat(88.8F)));
  SIDE_BY_SIDE(rounded, vf_fma(x[i], vf_splat(LOG2_E), vf_splat(ROUNDER - 1)));
  SIDE_BY_SIDE(whole, vf_sub(rounded[i], vf_splat(ROUNDER - 1)));
  SIDE_BY_SIDE(rest, vf_fma(whole[i], vf_splat(-0.693359375F), x[i]));
  SIDE_BY_SIDE(rest, vf_fma(whole[i], vf_splat(2.12194440e-4F), rest[i]));
  SIDE_BY_SIDE(rest, vf_mul(rest[i], vf_splat(LOG2_E)));
  small_exp2(x, rest, n);
  SIDE_BY_SIDE(x, vf_mul(vf_add(x[i], x[i]), vf_shift_to_exponent(rounded[i])));
}

/* With x = 2^e * m and m within a factor of sqrt 2 from 1, by the series of 2 artanh. */
LC_INLINE void logarithm(vf *x, int n) {
  static const float terms[] = {2, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9};
  const int32_t root_of_half = 0x3F3504F3, fraction_bits = 23;
  vf ratio[WAYS], square[WAYS], usual[WAYS];
  SIDE_BY_SIDE(ratio, (vf)((((lane_bits)vf_abs(x[i]) - root_of_half) & ((1 << fraction_bits) - 1)) +
                           root_of_half));
  SIDE_BY_SIDE(ratio, vf_fraction(vf_sub(ratio[i], vf_splat(1)), vf_add(ratio[i], vf_splat(1))));
  SIDE_BY_SIDE(square, vf_mul(ratio[i], ratio[i]));
  polynomial(usual, square, n, terms, 5);
  SIDE_BY_SIDE(usual, vf_fma(__builtin_convertvector(
                                 ((lane_bits)vf_abs(x[i]) - root_of_half) >> fraction_bits, vf),
                             vf_splat(0.693147181F), vf_mul(ratio[i], usual[i])));
  SIDE_BY_SIDE(x, vf_if_less(x[i], vf_splat(FLT_MIN),
                             vf_if_less(x[i], vf_splat(0), vf_splat(NAN), vf_splat(-INFINITY)),
                             vf_if_less(x[i], vf_splat(INFINITY), usual[i], x[i])));
}

/* For an exponent that is no integer. Of the negative numbers, only infinity has such a power. */
LC_INLINE void power(vf *x, int n, float exponent) {
  SIDE_BY_SIDE(x, vf_if_less(x[i], vf_splat(-FLT_MAX), vf_splat(INFINITY), x[i]));
  logarithm(x, n);
  SIDE_BY_SIDE(x, vf_mul(x[i], vf_splat(exponent)));
  exponential(x, n);
}

/* Beyond this, multiples of the parts of pi are no longer exact. */
#define MOST_ANGLE 12000.0F

static __attribute__((noinline, cold)) vf mend_large_angles(vf x, vf results, bool is_cosine) {
  for (int i = 0; i < VF_LANES; i++) {
    if (fabsf(x[i]) > MOST_ANGLE) results[i] = is_cosine ? cosf(x[i]) : sinf(x[i]);
  }
  return results;
}

/* The sine, at the distance from the nearest zero. */
LC_INLINE void wave(vf *x, int n, bool is_cosine) {
  static const float terms[] = {1, -0.166666592F, 0.00833305644F, -1.98088391e-4F, 2.60400442e-6F};
  static const float parts_of_pi[] = {3.140625F, 9.67502594e-4F, 1.50990672e-7F, 5.12668814e-12F};
  const vf rounder = vf_splat(0x1.8p23F), shift = vf_splat(is_cosine ? 0.5F : 0);
  vf rounded[WAYS], half_turns[WAYS], rest[WAYS], square[WAYS], results[WAYS], sizes = vf_splat(0);
  SIDE_BY_SIDE(rounded, vf_add(vf_fma(x[i], vf_splat(0.318309886F), shift), rounder));
  SIDE_BY_SIDE(half_turns, vf_sub(vf_sub(rounded[i], rounder), shift));
  LC_UNROLL
  for (int k = 0; k < 4; k++)
    SIDE_BY_SIDE(rest, vf_fma(half_turns[i], vf_splat(-parts_of_pi[k]), k ? rest[i] : x[i]));
  SIDE_BY_SIDE(square, vf_mul(rest[i], rest[i]));
  SIDE_BY_SIDE(rest, (vf)((lane_bits)rest[i] ^ (-((lane_bits)rounded[i] & 1) & INT32_MIN)));
  polynomial(results, square, n, terms, 5);
  SIDE_BY_SIDE(results, clamp(vf_mul(rest[i], results[i]), vf_splat(-1), vf_splat(1)));
  LC_UNROLL
  for (int i = 0; i < n; i++) sizes = vf_add(sizes, vf_abs(x[i]));
  const vf is_large = vf_if_less(sizes, vf_splat(MOST_ANGLE), vf_splat(0), vf_splat(1));
  if (__builtin_expect(vf_sum(is_large) > 0, 0))
    SIDE_BY_SIDE(results, mend_large_angles(x[i], results[i], is_cosine));
  SIDE_BY_SIDE(x, results[i]);
}

LC_INLINE void exponential_linear(vf *x, int n) {
  vf powers[WAYS];
  SIDE_BY_SIDE(powers, x[i]);
  exp_of_negative(powers, n);
  SIDE_BY_SIDE(x, vf_if_less(x[i], vf_splat(0), vf_sub(powers[i], vf_splat(1)), x[i]));
}

/* 2^(x * factor) = whole * (even + rest) / (even - rest), where `x` becomes `rest`, and `even` has
 * those terms in its square. That takes fewer steps than a polynomial where a division follows
 * anyway. */
LC_INLINE void exp2_as_ratio(vf *x, int n, float factor, const float *terms, int count, vf *whole,
                             vf *even) {
  vf square[WAYS];
  SIDE_BY_SIDE(whole, vf_fma(x[i], vf_splat(factor), vf_splat(ROUNDER)));
  SIDE_BY_SIDE(x, vf_fma(x[i], vf_splat(factor), vf_sub(vf_splat(ROUNDER), whole[i])));
  SIDE_BY_SIDE(square, vf_mul(x[i], x[i]));
  SIDE_BY_SIDE(whole, vf_shift_to_exponent(whole[i]));
  polynomial(even, square, n, terms, count);
}

/* At the lower bound the divisor is still finite, and the result is flushed to 0. */
LC_INLINE void logistic(vf *x, int n) {
  static const float terms[] = {2.88540816F, 0.115236051F}; /* within 5e-7 */
  vf whole[WAYS], even[WAYS], under[WAYS];
  SIDE_BY_SIDE(x, clamp(x[i], vf_splat(-87.55F), vf_splat(88)));
  exp2_as_ratio(x, n, -LOG2_E, terms, 2, whole, even);
  SIDE_BY_SIDE(under, vf_sub(even[i], x[i]));
  SIDE_BY_SIDE(x, vf_fma(whole[i], vf_add(even[i], x[i]), under[i]));
  SIDE_BY_SIDE(x, vf_fraction(under[i], x[i]));
}

/* Near 0, `whole` is 1 and nothing cancels. */
LC_INLINE void hyperbolic_tangent(vf *x, int n) {
  static const float terms[] = {2.88539008F, 0.115524247F, -9.21397645e-4F};
  vf whole[WAYS], even[WAYS];
  SIDE_BY_SIDE(x, clamp(x[i], vf_splat(-10), vf_splat(10)));
  exp2_as_ratio(x, n, 2 * LOG2_E, terms, 3, whole, even);
  LC_UNROLL
  for (int i = 0; i < n; i++) {
    const vf less = vf_sub(whole[i], vf_splat(1)), more = vf_add(whole[i], vf_splat(1));
    whole[i] = vf_fma(more, even[i], vf_mul(less, x[i]));
    x[i] = vf_fma(less, even[i], vf_mul(more, x[i]));
  }
  SIDE_BY_SIDE(x, vf_fraction(x[i], whole[i]));
}

/* The normal distribution's tail is the square of a ratio, within 2e-7 even when it is multiplied
 * by x. From 5.5 on it is 0. */
LC_INLINE void gelu(vf *x, int n) {
  static const float over[] = {0.128564849F, -0.0567525513F, 0.00822528731F, -3.64371983e-4F};
  static const float under[] = {
      1, -0.224316791F, 0.134419456F, -0.0137770846F, 0.00342455879F, 3.64297448e-4F};
  const vf end = vf_splat(5.5F);
  vf size[WAYS], root[WAYS], divisor[WAYS];
  SIDE_BY_SIDE(size, vf_min(end, vf_abs(x[i])));
  polynomial(divisor, size, n, under, 6);
  polynomial(root, size, n, over, 4);
  SIDE_BY_SIDE(root, vf_fraction(vf_mul(root[i], vf_sub(end, size[i])), divisor[i]));
  SIDE_BY_SIDE(x, vf_sub(vf_max(vf_splat(0), x[i]), vf_mul(vf_mul(size[i], root[i]), root[i])));
}

LC_INLINE void gelu_by_tanh(vf *x, int n) {
  vf gate[WAYS];
  SIDE_BY_SIDE(gate, vf_fma(vf_mul(x[i], x[i]), vf_splat(0.0713548163F), vf_splat(1.59576912F)));
  SIDE_BY_SIDE(gate, vf_mul(x[i], gate[i]));
  logistic(gate, n);
  SIDE_BY_SIDE(x, vf_mul(x[i], gate[i]));
}
