/* The functions of an lc_q8_slider. They need SLIDE_DEPTH, SLIDE_VECTORS and these:
 *
 * load_row      a group's inputs at one pixel, as they are interleaved
 * padding_row   the same for a stored byte
 * interleave    SLIDE_DEPTH of those, to SLIDE_VECTORS vectors
 * add_taps      the products of such a vector and weights, to sums
 * store_group   rounded results */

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
  const uint8_t *rows[LC_Q8_WIDEST_SLIDE];
  size_t at; /* the next column, in a row's bytes; it wraps in the padding on the left */
  size_t end;
  vb last_row; /* in the column before */
  /* The sums of the outputs under way. The first is the next to end. */
  vi sums[LC_Q8_WIDEST_SLIDE][SLIDE_VECTORS];
} slide_state;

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
    vb some[SLIDE_DEPTH], taps[SLIDE_VECTORS];
    LC_UNROLL
    for (int r = 0; r < SLIDE_DEPTH; r++)
      some[r] = rows[LC_MIN(plane * SLIDE_DEPTH + r, shape.side - 1)];
    if (is_last_row) some[0] = state->last_row;
    interleave(some, taps);
    LC_UNROLL
    for (int output = 0; output <= tap / shape.stride; output++) {
      const int x = tap - output * shape.stride;
      if (is_last_row && x % 2) continue;
      const int slot = 2 + (is_last_row ? shape.side * planes + x / 2 : x * planes + plane);
      LC_UNROLL
      for (int v = 0; v < SLIDE_VECTORS; v++) {
        vi *sums = &state->sums[output][v];
        if (x == 0 && plane == 0) *sums = slot_vector(state->weights, 0, v);
        *sums = add_taps(*sums, taps[v], slot_vector(state->weights, slot, v));
      }
    }
  }
  state->last_row = rows[shape.side - 1];
}

LC_INLINE void end_output(const lc_q8_slide *slide, slide_shape shape, slide_state *state,
                          const finish *to, uint8_t *output, int channels) {
  vf reals[SLIDE_VECTORS];
  vi rounded[SLIDE_VECTORS];
  LC_UNROLL
  for (int v = 0; v < SLIDE_VECTORS; v++)
    reals[v] = vf_mul(vi_to_float(state->sums[0][v]), (vf)slot_vector(state->weights, 1, v));
  if (__builtin_expect(slide->has_large_scale, 0)) {
    LC_UNROLL
    for (int v = 0; v < SLIDE_VECTORS; v++) reals[v] = vf_min(vf_splat(LC_Q8_SATURATED), reals[v]);
  }
  LC_UNROLL
  for (int v = 0; v < SLIDE_VECTORS; v++) {
    rounded[v] = vi_round(reals[v]);
    LC_UNROLL
    for (int i = 0; i < (shape.side - 1) / shape.stride; i++)
      state->sums[i][v] = state->sums[i + 1][v];
  }
  store_group(to, output, rounded, channels);
}

/* Where they do not fit the registers, compilers would copy them to the stack. */
LC_INLINE void keep_weights_in_memory(slide_shape shape, slide_state *state) {
  if (VF_REGISTERS < 32 || shape.side > 3) LC_OPAQUE(state->weights);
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
    for (int tap = 0; tap < shape.side - shape.stride; tap++) {
      keep_weights_in_memory(shape, &state);
      add_column(slide, shape, &state, tap);
    }
    const int channels = slide->channels - c;
    uint8_t *output = slide->output + c;
    int left = slide->pixels;
    do {
      keep_weights_in_memory(shape, &state);
      LC_UNROLL
      for (int tap = shape.side - shape.stride; tap < shape.side; tap++)
        add_column(slide, shape, &state, tap);
      end_output(slide, shape, &state, &to, output, channels);
      output += slide->output_stride;
    } while (--left);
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
