/* Fourier transforms of one frame in each lane, and the sizes of complex numbers. */

typedef struct complex_lanes {
  vf re;
  vf im;
} complex_lanes;

LC_INLINE complex_lanes complex_sum(complex_lanes a, complex_lanes b) {
  return (complex_lanes){vf_add(a.re, b.re), vf_add(a.im, b.im)};
}

LC_INLINE complex_lanes complex_difference(complex_lanes a, complex_lanes b) {
  return (complex_lanes){vf_sub(a.re, b.re), vf_sub(a.im, b.im)};
}

LC_INLINE complex_lanes turned(complex_lanes a, const float *twiddle) {
  const vf re = vf_splat(twiddle[0]), im = vf_splat(twiddle[1]);
  return (complex_lanes){vf_sub(vf_mul(a.re, re), vf_mul(a.im, im)),
                         vf_fma(a.re, im, vf_mul(a.im, re))};
}

/* Splits each transform of 4 * `span` values into four, as two halvings would leave them. */
static void split_in_four(const lc_f32_fft *fft, complex_lanes *values, size_t span) {
  const size_t count = fft->length / 2, step = count / span;
  for (complex_lanes *first = values; first < values + count; first += 4 * span) {
    for (size_t k = 0; k < span; k++) {
      complex_lanes *x = first + k;
      const complex_lanes even = complex_sum(x[0], x[2 * span]),
                          odd = complex_sum(x[span], x[3 * span]);
      const complex_lanes a = complex_difference(x[0], x[2 * span]),
                          b = complex_difference(x[span], x[3 * span]);
      x[0] = complex_sum(even, odd);
      x[span] = turned(complex_difference(even, odd), fft->twiddles + 2 * k * step);
      x[2 * span] =
          turned((complex_lanes){vf_add(a.re, b.im), vf_sub(a.im, b.re)}, fft->twiddles + k * step);
      x[3 * span] = turned((complex_lanes){vf_sub(a.re, b.im), vf_add(a.im, b.re)},
                           fft->twiddles + 3 * k * step);
    }
  }
}

/* The even and the odd samples go through one transform of half the length, as its real and
 * imaginary parts, and are then told apart by their symmetry. */
static void real_fft(const lc_f32_fft *fft, float *samples, float *spectrum) {
  complex_lanes *values = (complex_lanes *)samples, *bins = (complex_lanes *)spectrum;
  const size_t count = fft->length / 2;
  size_t left = count;
  for (; left >= 4; left /= 4) split_in_four(fft, values, left / 4);
  for (complex_lanes *x = values; left == 2 && x < values + count; x += 2) {
    const complex_lanes first = x[0];
    x[0] = complex_sum(first, x[1]);
    x[1] = complex_difference(first, x[1]);
  }
  const vf half = vf_splat(0.5F), zero = vf_splat(0);
  bins[0] = (complex_lanes){vf_add(values[0].re, values[0].im), zero};
  bins[count] = (complex_lanes){vf_sub(values[0].re, values[0].im), zero};
  for (size_t k = 1; k <= count / 2; k++) {
    const complex_lanes own = values[fft->reversed[k]], mirror = values[fft->reversed[count - k]];
    const complex_lanes even = {vf_add(own.re, mirror.re), vf_sub(own.im, mirror.im)};
    const complex_lanes odd =
        turned((complex_lanes){vf_add(own.im, mirror.im), vf_sub(mirror.re, own.re)},
               fft->twiddles + 2 * k);
    bins[k] = (complex_lanes){vf_mul(vf_add(even.re, odd.re), half),
                              vf_mul(vf_add(even.im, odd.im), half)};
    bins[count - k] = (complex_lanes){vf_mul(vf_sub(even.re, odd.re), half),
                                      vf_mul(vf_sub(odd.im, even.im), half)};
  }
}

/* Where a square might overflow or vanish, the C library takes over. */
static void complex_sizes(const float *from, float *to, size_t count) {
  for (size_t first = 0; first < count; first += VF_LANES, from += 2 * VF_LANES) {
    if (first + VF_LANES <= count) {
      vf parts[2] = {vf_load(from), vf_load(from + VF_LANES)};
      /* log2(lanes) zips separate the real parts from the imaginary ones. */
      LC_UNROLL
      for (int round = 0; round < __builtin_ctz(VF_LANES); round++)
        vf_zip(parts[0], parts[1], parts);
      const vf size = vf_add(vf_abs(parts[0]), vf_abs(parts[1]));
      const vf unusual = vf_if_less(size, vf_splat(0x1p-50F), size,
                                    vf_if_less(size, vf_splat(0x1p60F), vf_splat(0), vf_splat(1)));
      vf_store(to + first, vf_sqrt(vf_fma(parts[0], parts[0], vf_mul(parts[1], parts[1]))));
      if (__builtin_expect(vf_sum(unusual) == 0, 1)) continue;
    }
    for (size_t i = 0; i < LC_MIN(count - first, VF_LANES); i++)
      to[first + i] = hypotf(from[2 * i], from[2 * i + 1]);
  }
}
