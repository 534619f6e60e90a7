/* Attention's kernels besides its products, and rotary positions. */

/* A NaN counts as infinitely large. */
LC_INLINE vf magnitude_of(vf x) {
  const vf size = vf_abs(x), infinity = vf_splat(INFINITY);
  return vf_if_less(size, infinity, size, infinity);
}

static float magnitude(lc_f32_source input, size_t pixels, size_t channels) {
  vf largest = vf_splat(0);
  for (size_t pixel = 0; pixel < pixels; pixel++) {
    vf own = vf_splat(0);
    for (size_t c = 0; c < channels; c += VF_LANES) {
      const vf x = vf_load_part(input.data + pixel * input.stride + c, part_of(channels - c));
      own = vf_max(own, magnitude_of(x));
    }
    largest = vf_max(largest, own);
  }
  return vf_largest(largest);
}

static lc_f32_extent find_extent(const float *mask, size_t count, float gap) {
  const vf bound = vf_splat(fold_run(LC_F32_LARGEST, mask, count) - gap),
           none = vf_splat(-INFINITY);
  const vf zero = vf_splat(0), one = vf_splat(1);
  vf first = none, last = none, hidden = none, zeros = zero, at = vf_load(lane_numbers);
  for (size_t c = 0; c < count; c += VF_LANES, at = vf_add(at, vf_splat(VF_LANES))) {
    const bool whole = c + VF_LANES <= count;
    const vf x = load(mask + c, whole, part_of(count - c));
    vf shown = vf_if_less(x, bound, zero, one), low = vf_if_less(x, bound, x, none);
    if (!whole) {
      shown = first_lanes(shown, count - c, 0);
      low = first_lanes(low, count - c, -INFINITY);
    }
    first = vf_max(first, vf_if_less(zero, shown, negated(at), none));
    last = vf_max(last, vf_if_less(zero, shown, at, none));
    hidden = vf_max(hidden, low);
    zeros = vf_add(zeros, vf_if_less(vf_abs(x), vf_splat(FLT_MIN), shown, zero));
  }
  lc_f32_extent extent = {(int32_t)-vf_largest(first), (int32_t)vf_largest(last) + 1,
                          vf_largest(hidden), false};
  extent.is_plain = vf_sum(zeros) == (float)(extent.end - extent.first);
  return extent;
}

static float mask_scores(const lc_f32_masking *masking, const float *mask, float *scores,
                         size_t count) {
  const lc_f32_masking how = *masking;
  vf largest = vf_splat(0);
  for (size_t c = 0; c < count; c += VF_LANES) {
    const bool whole = c + VF_LANES <= count;
    const vf_part part = part_of(count - c);
    vf x = load(scores + c, whole, part);
    if (how.cap != 0) {
      hyperbolic_tangent(&x, 1);
      x = vf_mul(x, vf_splat(how.cap));
    }
    largest = vf_max(largest, magnitude_of(x));
    if (mask) {
      const vf y = load(mask + c, whole, part);
      x = how.replaces ? vf_if_less(y, vf_splat(0), vf_splat(how.fill), x) : vf_add(x, y);
    }
    store(scores + c, x, whole, part);
  }
  return vf_largest(largest);
}

static void soften(const lc_f32_softening *state) {
  const lc_f32_softening s = *state;
  const vf beta = vf_splat(s.beta);
  for (size_t c = 0; c < s.width; c += VF_LANES) {
    float *scores = s.scores + c;
    const vf old_top = vf_load(s.tops + c);
    const vf top =
        vf_max(old_top, fold_vectors(LC_F32_LARGEST, scores, s.width, s.count, true, vf_first(0)));
    vf decay = vf_mul(vf_sub(old_top, top), beta);
    exp_of_negative(&decay, 1);
    const vf sum = store_vectors_of_powers(scores, s.width, s.count, top, s.beta, scores);
    vf_store(s.tops + c, top);
    vf_store(s.sums + c, vf_fma(vf_load(s.sums + c), decay, sum));
    for (size_t i = c; i < s.result_count * s.width; i += s.width) {
      vf_store(s.decayed + i, vf_mul(vf_load(s.results + i), decay));
    }
  }
}

static void rotate(const lc_f32_source factors[4], float sign, const lc_f32_block *output) {
  const lc_f32_block out = *output;
  const lc_f32_source own = factors[0], cosines = factors[1], other = factors[2],
                      sines = factors[3];
  for (size_t p = 0; p < out.pixels; p++) {
    for (size_t c = 0; c < out.channels; c += VF_LANES) {
      const bool whole = c + VF_LANES <= out.channels;
      const vf_part part = part_of(out.channels - c);
      const vf kept = vf_mul(load(own.data + p * own.stride + c, whole, part),
                             load(cosines.data + p * cosines.stride + c, whole, part));
      const vf turned = vf_mul(load(other.data + p * other.stride + c, whole, part),
                               load(sines.data + p * sines.stride + c, whole, part));
      store(out.data + p * out.stride + c, vf_fma(turned, vf_splat(sign), kept), whole, part);
    }
  }
}

static void widen(const uint16_t *halves, float *to, size_t count) {
  size_t i = 0;
  for (; i + VF_LANES <= count; i += VF_LANES) vf_store(to + i, vf_load_halves(halves + i));
  for (; i < count; i++) to[i] = lc_half_to_float(halves[i]);
}

static void widen_booleans(const uint8_t *restrict from, bool shown, float *restrict to,
                           size_t count) {
  const float set = shown ? 0 : -INFINITY, clear = shown ? -INFINITY : 0;
  size_t i = 0;
  for (; i + 16 <= count; i += 16) {
    for (size_t k = 0; k < 16; k++) to[i + k] = from[i + k] ? set : clear;
  }
  for (; i < count; i++) to[i] = from[i] ? set : clear;
}
