/* Depthwise convolution. A run of neighbouring output pixels is summed in registers, one vector of
 * channels at a time, so that each input is loaded once for all the taps that meet it. */

enum { LONGEST_RUN = 12, WIDEST_TAPS = 5, COLUMNS_PER_STEP = 4 };

/* Constants at each call. A `size` of 0 stands for any window. */
typedef struct run_shape {
  int size;
  int stride;
  int run;      /* in pixels */
  bool at_edge; /* some input columns may be padding, and some output pixels may not exist */
  bool whole;   /* the vector of channels is */
} run_shape;

/* Columns count from the first under the run. */
typedef struct run_place {
  ptrdiff_t offset; /* of that column in an input row */
  int first_column; /* these two bound the columns that exist, and are needed */
  int end_column;
  int pixels;
  lc_real *output;
} run_place;

/* In order where registers are few, or Clang spills. */
LC_INLINE vf add_tap(vf input, vf weight, vf sum) {
#if VF_REGISTERS == 16 && !VF_LANE_FMA
  return vf_accumulate(input, weight, sum);
#else
  return vf_fma(input, weight, sum);
#endif
}

/* For the taps from `first` to `end` of one row. */
LC_INLINE void slide_taps(run_shape shape, run_place at, vf *sums, uintptr_t from, size_t pitch,
                          const lc_real *taps, vf_part part, int first, int end) {
  vf weights[WIDEST_TAPS];
  LC_UNROLL
  for (int tap = first; tap < end; tap++) weights[tap] = vf_load(taps + tap * VF_LANES);
  /* Compilers would otherwise store the outcome of each comparison. */
  if (shape.at_edge) LC_OPAQUE(at.end_column);
  LC_UNROLL
  for (int column = first; column < (shape.run - 1) * shape.stride + end; column++) {
    if (shape.at_edge && column >= at.end_column) LC_SKIP_THE_REST;
    if (column && column % COLUMNS_PER_STEP == 0) {
      from += COLUMNS_PER_STEP * pitch;
      LC_OPAQUE(from);
    }
    if (shape.at_edge && column < shape.size - 1 && column < at.first_column) continue;
    vf input = load((const lc_real *)(from + column % COLUMNS_PER_STEP * pitch), shape.whole, part);
    if (shape.stride == 1 && !VF_LANE_FMA) VF_KEEP(input);
    LC_UNROLL
    for (int tap = first; tap < end; tap++) {
      const int start = column - tap, pixel = start / shape.stride;
      if (start < 0 || start % shape.stride || pixel >= shape.run) continue;
      sums[pixel] = add_tap(input, weights[tap], sums[pixel]);
    }
  }
}

LC_INLINE void apply_any_taps(const lc_f32_window *w, run_shape shape, run_place at, vf *sums,
                              uintptr_t from, size_t pitch, const lc_real *taps, vf_part part) {
  for (int tap = 0; tap < w->size; tap++) {
    const vf weight = vf_load(taps + tap * VF_LANES);
    LC_UNROLL
    for (int pixel = 0; pixel < shape.run; pixel++) {
      const int column = pixel * w->stride + tap * w->dilation;
      if (shape.at_edge && column >= at.end_column) LC_SKIP_THE_REST;
      if (shape.at_edge && column < at.first_column) continue;
      const vf input = load((const lc_real *)(from + (size_t)column * pitch), shape.whole, part);
      sums[pixel] = vf_fma(input, weight, sums[pixel]);
    }
  }
}

LC_INLINE void sum_run(const lc_f32_window *w, run_shape shape, run_place at, const lc_real *taps,
                       size_t first_tap, size_t c) {
  const vf_part part = part_of(w->output.channels - c);
  const size_t pitch = (size_t)w->input_stride * sizeof(lc_real);
  const uintptr_t offset = ((uintptr_t)at.offset + c) * sizeof(lc_real);
  vf sums[LONGEST_RUN];
  LC_UNROLL
  for (int pixel = 0; pixel < shape.run; pixel++) sums[pixel] = vf_load(taps);
  taps += (1 + first_tap) * VF_LANES;
  for (const lc_real *const *row = w->rows; row != w->rows + w->row_count; row++) {
    uintptr_t from = (uintptr_t)*row + offset;
    if (shape.run == LONGEST_RUN) { /* the registers hold only three weights beside the sums */
      slide_taps(shape, at, sums, from, pitch, taps, part, 0, 3);
      LC_OPAQUE(from);
      slide_taps(shape, at, sums, from, pitch, taps, part, 3, shape.size);
    } else if (shape.size) {
      slide_taps(shape, at, sums, from, pitch, taps, part, 0, shape.size);
    } else {
      apply_any_taps(w, shape, at, sums, from, pitch, taps, part);
    }
    taps += (size_t)(shape.size ? shape.size : w->size) * VF_LANES;
  }
  if (w->is_bounded) {
    const vf min = vf_splat(w->min), max = vf_splat(w->max);
    LC_UNROLL
    for (int pixel = 0; pixel < shape.run; pixel++) sums[pixel] = clamp(sums[pixel], min, max);
  }
  const lc_real *to = at.output + c;
  if (shape.at_edge) LC_OPAQUE(at.pixels);
  LC_UNROLL
  for (int pixel = 0; pixel < shape.run; pixel++) {
    if (shape.at_edge && pixel >= at.pixels) LC_SKIP_THE_REST;
    if (pixel) step(&to, w->output.stride);
    store((lc_real *)to, sums[pixel], shape.whole, part);
  }
}

LC_INLINE void depthwise_row(const lc_f32_window *window, const lc_f32_taps *t, int size,
                             int stride) {
  /* With five taps in a row on each sum, eight sums do not hide the latency of AVX2. */
  const bool is_long =
      size == 5 && stride == 1 && VF_IS_NATIVE && VF_REGISTERS == 16 && !VF_LANE_FMA;
  const int usual = VF_IS_NATIVE ? 8 : 4, run = is_long ? LONGEST_RUN : usual;
  const lc_f32_window w = *window;
  const int width = (int)w.output.pixels, span = (w.size - 1) * w.dilation + 1;
  const size_t end = w.output.channels / VF_LANES * VF_LANES;
  for (int first = 0; first < width; first += run) {
    const int x = first * w.stride - w.pad_before, pixels = LC_MIN(width - first, run);
    const int needed = (pixels - 1) * w.stride + span;
    const run_place at = {x * w.input_stride, -x, LC_MIN(w.input_width - x, needed), pixels,
                          w.output.data + (size_t)first * w.output.stride};
    const bool at_edge = !VF_IS_NATIVE || pixels < run || x < 0 || at.end_column < needed;
    const lc_real *taps = t->data;
    for (size_t c = 0; at_edge && c < end; c += VF_LANES, taps += t->stride) {
      sum_run(&w, (run_shape){size, stride, run, true, true}, at, taps, t->first_tap, c);
    }
    for (size_t c = 0; !at_edge && c < end; c += VF_LANES, taps += t->stride) {
      sum_run(&w, (run_shape){size, stride, run, false, true}, at, taps, t->first_tap, c);
    }
    if (end == w.output.channels) continue;
    sum_run(&w, (run_shape){size, stride, run, true, false}, at, taps, t->first_tap, end);
  }
}

#define DEFINE_DEPTHWISE(size, stride)                                                         \
  static __attribute__((noinline)) void depthwise_##size##_by_##stride(const lc_f32_window *w, \
                                                                       const lc_f32_taps *t) { \
    depthwise_row(w, t, size, stride);                                                         \
  }
DEFINE_DEPTHWISE(3, 1)
DEFINE_DEPTHWISE(3, 2)
DEFINE_DEPTHWISE(5, 1)
DEFINE_DEPTHWISE(5, 2)
DEFINE_DEPTHWISE(0, 0)

static void depthwise(const lc_f32_window *w, const lc_f32_taps *t) {
  if (w->dilation > 1 || w->stride > 2 || (w->size != 3 && (w->size != 5 || !VF_IS_NATIVE))) {
    depthwise_0_by_0(w, t);
  } else if (w->size == 3) {
    (w->stride == 1 ? depthwise_3_by_1 : depthwise_3_by_2)(w, t);
  } else {
    (w->stride == 1 ? depthwise_5_by_1 : depthwise_5_by_2)(w, t);
  }
}
