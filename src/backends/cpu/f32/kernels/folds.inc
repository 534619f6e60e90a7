/* Kernels that combine many elements: reductions, softmax and normalisation. */

enum { CHAINS = 4 }; /* of sums that do not wait for each other */

/* Folds `count` vectors that are `stride` apart. */
LC_INLINE vf fold_vectors(lc_f32_fold fold, const float *from, size_t stride, size_t count,
                          bool whole, vf_part part) {
  vf chains[CHAINS];
  LC_UNROLL
  for (int i = 0; i < CHAINS; i++) chains[i] = vf_splat(neutral(fold));
  size_t at = 0;
  for (; at + CHAINS <= count; at += CHAINS) {
    LC_UNROLL
    for (int i = 0; i < CHAINS; i++) {
      chains[i] = combine(fold, chains[i], load(from + (at + i) * stride, whole, part));
    }
  }
  for (; at < count; at++)
    chains[0] = combine(fold, chains[0], load(from + at * stride, whole, part));
  return combine(fold, combine(fold, chains[0], chains[1]), combine(fold, chains[2], chains[3]));
}

/* In slabs that stay in the first-level cache while each vector of channels goes down them. */
LC_INLINE void fold_pixels_by(lc_f32_fold fold, lc_f32_source input, size_t pixels, float scale,
                              const lc_f32_block *output) {
  /* Lines that are a multiple of a kilobyte apart share few of its sets. */
  const size_t slab = input.stride % 256 ? 64 : 8;
  for (size_t first = 0; first < pixels; first += slab) {
    const size_t count = LC_MIN(pixels - first, slab);
    const vf factor = vf_splat(first + count == pixels ? scale : 1);
    for (size_t c = 0; c < output->channels; c += VF_LANES) {
      const vf_part part = part_of(output->channels - c);
      vf result = fold_vectors(fold, input.data + first * input.stride + c, input.stride, count,
                               false, part);
      if (first) result = combine(fold, vf_load_part(output->data + c, part), result);
      vf_store_part(output->data + c, vf_mul(result, factor), part);
    }
  }
}

static void fold_pixels(lc_f32_fold fold, lc_f32_source input, size_t pixels, float scale,
                        const lc_f32_block *output) {
  switch (fold) {
    case LC_F32_SUM: fold_pixels_by(LC_F32_SUM, input, pixels, scale, output); break;
    case LC_F32_PRODUCT: fold_pixels_by(LC_F32_PRODUCT, input, pixels, scale, output); break;
    case LC_F32_LARGEST: fold_pixels_by(LC_F32_LARGEST, input, pixels, scale, output); break;
    case LC_F32_SMALLEST: fold_pixels_by(LC_F32_SMALLEST, input, pixels, scale, output); break;
  }
}

static const float lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* Keeps the first `count` lanes. */
LC_INLINE vf first_lanes(vf x, size_t count, float otherwise) {
  return vf_if_less(vf_load(lane_numbers), vf_splat((float)count), x, vf_splat(otherwise));
}

LC_INLINE float fold_run(lc_f32_fold fold, const float *from, size_t count) {
  const size_t rest = count % VF_LANES;
  vf result = fold_vectors(fold, from, VF_LANES, count / VF_LANES, true, vf_first(0));
  if (rest) {
    const vf last = vf_load_part(from + count - rest, part_of(rest));
    result = combine(fold, result, first_lanes(last, rest, neutral(fold)));
  }
  if (fold == LC_F32_SUM) return vf_sum(result);
  if (fold == LC_F32_PRODUCT) {
    float products[2] = {1, 1};
    LC_UNROLL
    for (int i = 0; i < VF_LANES; i++) products[i % 2] *= result[i];
    return products[0] * products[1];
  }
  /* vf_largest may drop a NaN. Sizes cannot cancel, so their sum is one only if a lane is. */
  if (isnan(vf_sum(vf_abs(result)))) return NAN;
  return fold == LC_F32_LARGEST ? vf_largest(result) : -vf_largest(vf_mul(result, vf_splat(-1)));
}

/* For a softmax, whose sum spreads a NaN whether this finds it or not. */
LC_INLINE float peak_of(const float *from, size_t count) {
  vf peaks[2] = {vf_splat(-INFINITY), vf_splat(-INFINITY)};
  size_t c = 0;
  for (; c + 2 * VF_LANES <= count; c += 2 * VF_LANES) {
    peaks[0] = vf_max(vf_load(from + c), peaks[0]);
    peaks[1] = vf_max(vf_load(from + c + VF_LANES), peaks[1]);
  }
  for (; c < count; c += VF_LANES) {
    const vf last = vf_load_part(from + c, part_of(count - c));
    peaks[0] = vf_max(first_lanes(last, count - c, -INFINITY), peaks[0]);
  }
  return vf_largest(vf_max(peaks[0], peaks[1]));
}

static void fold_channels(lc_f32_fold fold, lc_f32_source input, size_t channels, float scale,
                          const lc_f32_block *output) {
  for (size_t pixel = 0; pixel < output->pixels; pixel++) {
    const float *from = input.data + pixel * input.stride;
    const float result = fold == LC_F32_SUM       ? fold_run(LC_F32_SUM, from, channels)
                         : fold == LC_F32_PRODUCT ? fold_run(LC_F32_PRODUCT, from, channels)
                         : fold == LC_F32_LARGEST ? fold_run(LC_F32_LARGEST, from, channels)
                                                  : fold_run(LC_F32_SMALLEST, from, channels);
    output->data[pixel * output->stride] = result * scale;
  }
}

/* to = (from - centre) * factor */
LC_INLINE void rescale(const float *from, float centre, float factor, float *to, size_t count) {
  const vf_part tail = part_of(count % VF_LANES);
  size_t c = 0;
  for (; c + VF_LANES <= count; c += VF_LANES) {
    vf_store(to + c, vf_mul(vf_sub(vf_load(from + c), vf_splat(centre)), vf_splat(factor)));
  }
  if (c == count) return;
  const vf last = vf_sub(vf_load_part(from + c, tail), vf_splat(centre));
  vf_store_part(to + c, vf_mul(last, vf_splat(factor)), tail);
}

/* Of `n` vectors that are `stride` apart, to the same places at `to`. Returns their sum. */
LC_INLINE vf store_some_powers(const float *from, size_t stride, int n, vf top, float beta,
                               float *to) {
  vf x[WAYS];
  SIDE_BY_SIDE(x, vf_mul(vf_sub(vf_load(from + i * stride), top), vf_splat(beta)));
  exp_of_negative(x, n);
  LC_UNROLL
  for (int i = 0; i < n; i++) {
    vf_store(to + i * stride, x[i]);
    if (i) x[0] = vf_add(x[0], x[i]);
  }
  return x[0];
}

static vf store_vectors_of_powers(const float *from, size_t stride, size_t count, vf top,
                                  float beta, float *to) {
  vf sum = vf_splat(0);
  size_t at = 0;
  for (; count >= WAYS; count -= WAYS, at += WAYS * stride)
    sum = vf_add(sum, store_some_powers(from + at, stride, WAYS, top, beta, to + at));
  for (; count > 0; count--, at += stride)
    sum = vf_add(sum, store_some_powers(from + at, stride, 1, top, beta, to + at));
  return sum;
}

/* Returns the sum of the powers. `beta` is positive. */
LC_INLINE float store_powers(const float *from, float largest, float beta, float *to,
                             size_t count) {
  const vf top = vf_splat(largest);
  const size_t rest = count % VF_LANES, c = count - rest;
  const vf sum =
      c ? store_vectors_of_powers(from, VF_LANES, c / VF_LANES, top, beta, to) : vf_splat(0);
  if (!rest) return vf_sum(sum);
  vf last = vf_mul(vf_sub(vf_load_part(from + c, part_of(rest)), top), vf_splat(beta));
  exp_of_negative(&last, 1);
  vf_store_part(to + c, last, part_of(rest));
  return vf_sum(vf_add(sum, first_lanes(last, rest, 0)));
}

static void softmax(lc_f32_source input, float beta, const lc_f32_block *output) {
  const lc_f32_block out = *output;
  for (size_t pixel = 0; pixel < out.pixels; pixel++) {
    float *to = out.data + pixel * out.stride;
    const float *from = input.data + pixel * input.stride;
    const float largest = peak_of(from, out.channels);
    rescale(to, 0, 1 / store_powers(from, largest, beta, to, out.channels), to, out.channels);
  }
}

/* The two are taken off one after the other, since their sum would lose the logarithm's digits. */
static void log_softmax(lc_f32_source input, const lc_f32_block *output) {
  const lc_f32_block out = *output;
  for (size_t pixel = 0; pixel < out.pixels; pixel++) {
    float *to = out.data + pixel * out.stride;
    const float *from = input.data + pixel * input.stride;
    const float largest = peak_of(from, out.channels);
    vf shift = vf_splat(store_powers(from, largest, 1, to, out.channels));
    logarithm(&shift, 1);
    for (size_t c = 0; c < out.channels; c += VF_LANES) {
      const vf_part part = part_of(out.channels - c);
      vf_store_part(to + c, vf_sub(vf_sub(vf_load_part(from + c, part), vf_splat(largest)), shift),
                    part);
    }
  }
}

LC_INLINE float sum_of_squares(const float *from, float centre, size_t count) {
  vf sums[CHAINS] = {0};
  size_t c = 0;
  for (; c + CHAINS * VF_LANES <= count; c += CHAINS * VF_LANES) {
    LC_UNROLL
    for (int i = 0; i < CHAINS; i++) {
      const vf x = vf_sub(vf_load(from + c + i * VF_LANES), vf_splat(centre));
      sums[i] = vf_fma(x, x, sums[i]);
    }
  }
  vf sum = vf_add(vf_add(sums[0], sums[1]), vf_add(sums[2], sums[3]));
  for (; c + VF_LANES <= count; c += VF_LANES) {
    const vf x = vf_sub(vf_load(from + c), vf_splat(centre));
    sum = vf_fma(x, x, sum);
  }
  if (c == count) return vf_sum(sum);
  const vf last = vf_sub(vf_load_part(from + c, part_of(count - c)), vf_splat(centre));
  return vf_sum(vf_add(sum, first_lanes(vf_mul(last, last), count - c, 0)));
}

static void l2_normalize(lc_f32_source input, const lc_f32_block *output) {
  const lc_f32_block out = *output;
  const float least_norm = 1e-6F;
  for (size_t pixel = 0; pixel < out.pixels; pixel++) {
    const float *from = input.data + pixel * input.stride;
    const float norm = sqrtf(sum_of_squares(from, 0, out.channels));
    rescale(from, 0, 1 / (norm < least_norm ? least_norm : norm), out.data + pixel * out.stride,
            out.channels);
  }
}

/* Each stage goes over a few pixels, whose long chains of latencies then overlap. */
static void normalize(lc_f32_source input, float epsilon, bool centres,
                      const lc_f32_block *output) {
  const lc_f32_block out = *output;
  const float share = 1 / (float)out.channels;
  for (size_t first = 0; first < out.pixels; first += CHAINS) {
    const size_t count = LC_MIN(out.pixels - first, CHAINS);
    const float *from = input.data + first * input.stride;
    float means[CHAINS], factors[CHAINS];
    for (size_t i = 0; i < count; i++) {
      means[i] = centres ? fold_run(LC_F32_SUM, from + i * input.stride, out.channels) * share : 0;
    }
    for (size_t i = 0; i < count; i++) {
      const float variance =
          sum_of_squares(from + i * input.stride, means[i], out.channels) * share;
      factors[i] = 1 / sqrtf(variance + epsilon);
    }
    for (size_t i = 0; i < count; i++) {
      rescale(from + i * input.stride, means[i], factors[i], out.data + (first + i) * out.stride,
              out.channels);
    }
  }
}
