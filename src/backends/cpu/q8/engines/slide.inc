/* The functions of an lc_q8_slider. They need SLIDE_DEPTH, SLIDE_VECTORS and these:
 *
 * load_row      a group's inputs at one pixel, as they are interleaved
 * padding_row   the same for a stored byte
 * interleave    SLIDE_DEPTH of those, to SLIDE_VECTORS vectors
 * add_taps      the products of such a vector and weights, to sums
 * narrow_group  rounded results, to levels
 * store_group   those, for that many channels or more */

enum {
  GROUP = SLIDE_VECTORS * VF_LANES,
  SLOT_BYTES = SLIDE_VECTORS * VB_LANES,
  PAIRS_LAST_ROW = SLIDE_DEPTH == 2,
};

/* Constants at each call. */
typedef struct slide_shape {
  int side;
  int stride;
  bool is_uint8;
} slide_shape;

typedef struct slide_state {
  const uint8_t *weights;
  vi taps[3][SLIDE_VECTORS]; /* the same, if they fit the registers */
  const uint8_t *rows[LC_Q8_WIDEST_SLIDE];
  size_t at; /* the next column, in a row's bytes; it wraps in the padding on the left */
  size_t end;
  vb last_row; /* in the column before */
  /* The sums of the outputs under way. The first is the next to end. */
  vi sums[LC_Q8_WIDEST_SLIDE][SLIDE_VECTORS];
} slide_state;

LC_INLINE bool holds_taps(slide_shape shape) { return VF_REGISTERS == 32 && shape.side == 3; }

LC_INLINE vi slot_vector(const uint8_t *weights, int slot, int v) {
  return vi_load(weights + slot * SLOT_BYTES + v * VB_LANES);
}

/* `tap` is where the column lies in the window of the first output under way. */
LC_INLINE void add_column(const lc_q8_slide *slide, slide_shape shape, slide_state *state,
                          int tap) {
  const int planes = lc_q8_slide_planes(SLIDE_DEPTH, shape.side);
  vb rows[LC_Q8_WIDEST_SLIDE];
  if (__builtin_expect(state->at < state->end, 1)) {
    LC_UNROLL
    for (int r = 0; r < shape.side; r++)
      rows[r] = load_row(state->rows[r] + state->at, shape.is_uint8);
  } else {
    LC_UNROLL
    for (int r = 0; r < shape.side; r++) rows[r] = padding_row(slide->padding);
  }
  state->at += slide->input_stride;
  LC_OPAQUE(state->at);

  LC_UNROLL
  for (int plane = 0; plane < planes + PAIRS_LAST_ROW; plane++) {
    const bool is_last_row = plane == planes;
    vb some[SLIDE_DEPTH], inputs[SLIDE_VECTORS];
    LC_UNROLL
    for (int r = 0; r < SLIDE_DEPTH; r++)
      some[r] = rows[LC_MIN(plane * SLIDE_DEPTH + r, shape.side - 1)];
    if (is_last_row) some[0] = state->last_row;
    interleave(some, inputs);
    LC_UNROLL
    for (int output = 0; output <= tap / shape.stride; output++) {
      const int x = tap - output * shape.stride;
      if (is_last_row && x % 2) continue;
      const int slot = 2 + (is_last_row ? shape.side * planes + x / 2 : x * planes + plane);
      LC_UNROLL
      for (int v = 0; v < SLIDE_VECTORS; v++) {
        vi *sums = &state->sums[output][v];
        if (x == 0 && plane == 0) *sums = slot_vector(state->weights, 0, v);
        *sums =
            add_taps(*sums, inputs[v],
                     holds_taps(shape) ? state->taps[x][v] : slot_vector(state->weights, slot, v));
      }
    }
  }
  state->last_row = rows[shape.side - 1];
}

/* Adds the next output's last columns, and takes its sums. */
LC_INLINE void end_output(const lc_q8_slide *slide, slide_shape shape, slide_state *state,
                          vi *sums) {
  LC_OPAQUE(state->weights);
  LC_UNROLL
  for (int tap = shape.side - shape.stride; tap < shape.side; tap++)
    add_column(slide, shape, state, tap);
  LC_UNROLL
  for (int v = 0; v < SLIDE_VECTORS; v++) {
    sums[v] = state->sums[0][v];
    LC_UNROLL
    for (int i = 0; i < (shape.side - 1) / shape.stride; i++)
      state->sums[i][v] = state->sums[i + 1][v];
  }
}

LC_INLINE void requantize(const lc_q8_slide *slide, const uint8_t *weights, const finish *to,
                          int pixels, vi *sums, vb *levels) {
  vf reals[2 * SLIDE_VECTORS];
  LC_UNROLL
  for (int i = 0; i < pixels * SLIDE_VECTORS; i++)
    reals[i] = vf_mul(vi_to_float(sums[i]), (vf)slot_vector(weights, 1, i % SLIDE_VECTORS));
  if (__builtin_expect(slide->has_large_scale, 0)) {
    LC_UNROLL
    for (int i = 0; i < pixels * SLIDE_VECTORS; i++)
      reals[i] = vf_min(vf_splat(LC_Q8_SATURATED), reals[i]);
  }
  LC_UNROLL
  for (int i = 0; i < pixels * SLIDE_VECTORS; i++) sums[i] = vi_round(reals[i]);
  LC_UNROLL
  for (int p = 0; p < pixels; p++)
    levels[p] = narrow_group(sums + p * SLIDE_VECTORS, to->zero_point);
  if (to->saturates_only) return;
  LC_UNROLL
  for (int p = 0; p < pixels; p++) levels[p] = store_levels(to, levels[p]);
}

/* Small windows go two at a time, so that a core that runs in order waits less for the rounding. */
LC_INLINE void slide_group(const lc_q8_slide *slide, slide_shape shape, slide_state *state,
                           const finish *to, int channel) {
  const int pixels = shape.side == 3 ? 2 : 1, channels = slide->channels - channel;
  uint8_t *output = slide->output + channel;
  int left = slide->pixels;
  do {
    vi sums[2 * SLIDE_VECTORS];
    vb levels[2];
    end_output(slide, shape, state, sums);
    LC_UNROLL
    for (int v = 0; v < SLIDE_VECTORS; v++) sums[SLIDE_VECTORS + v] = sums[v];
    if (pixels == 2 && __builtin_expect(left > 1, 1))
      end_output(slide, shape, state, sums + SLIDE_VECTORS);
    requantize(slide, state->weights, to, pixels, sums, levels);
    store_group(output, levels[0], channels);
    if (pixels == 2 && __builtin_expect(left > 1, 1))
      store_group(output + slide->output_stride, levels[1], channels);
    output += pixels * slide->output_stride;
  } while ((left -= pixels) > 0);
}

LC_INLINE void slide_row(const lc_q8_slide *slide, slide_shape shape) {
  const finish to = finish_of(slide->encoding);
  const uint8_t *weights = slide->weights;
  for (int c = 0; c < slide->channels; c += GROUP) {
    slide_state state = {.weights = weights,
                         .at = (size_t)slide->first_column * slide->input_stride,
                         .end = (size_t)slide->columns * slide->input_stride,
                         .last_row = vb_splat(0)};
    LC_UNROLL
    for (int r = 0; r < shape.side; r++) {
      state.rows[r] = slide->rows[r] + c;
      LC_OPAQUE(state.rows[r]);
    }
    LC_UNROLL
    for (int i = 0; i < 3 * SLIDE_VECTORS; i++)
      state.taps[i / SLIDE_VECTORS][i % SLIDE_VECTORS] =
          slot_vector(weights, 2 + i / SLIDE_VECTORS, i % SLIDE_VECTORS);
    LC_UNROLL
    for (int tap = 0; tap < shape.side - shape.stride; tap++) {
      LC_OPAQUE(state.weights); /* or compilers copy them to the stack */
      add_column(slide, shape, &state, tap);
    }
    slide_group(slide, shape, &state, &to, c);
    weights = state.weights + lc_q8_slide_slots(SLIDE_DEPTH, shape.side) * SLOT_BYTES;
  }
}

#define DEFINE_SLIDE(type, is_uint8, side, stride)                            \
  static void slide_##type##_##side##_by_##stride(const lc_q8_slide *slide) { \
    slide_row(slide, (slide_shape){side, stride, is_uint8});                  \
  }
#define DEFINE_SLIDES(type, is_uint8, side) \
  DEFINE_SLIDE(type, is_uint8, side, 1) DEFINE_SLIDE(type, is_uint8, side, 2)
#define SLIDES(type, side) \
  { slide_##type##_##side##_by_1, slide_##type##_##side##_by_2 }
#define SLIDER_FIELDS .lanes = VF_LANES, .vectors = SLIDE_VECTORS, .depth = SLIDE_DEPTH
