/* The core of convolutions and matrix products: a tile of pixels by vectors of channels is summed
 * in registers. */

/* X(vectors, pixels of the large tile, of the small one) for each width of a panel. */
#if VF_REGISTERS == 32 && VF_LANE_FMA
#define TILES(X) X(1, 8, 4) X(2, 8, 4) X(3, 6, 4)
#define PANEL_VECTORS 3
#elif VF_REGISTERS == 32
#define TILES(X) X(1, 8, 4) X(2, 8, 4) X(3, 8, 4) X(4, 6, 4)
#define PANEL_VECTORS 4
#elif VF_LANE_FMA || !VF_IS_NATIVE
#define TILES(X) X(1, 4, 1) X(2, 4, 1)
#define PANEL_VECTORS 2
#else
#define TILES(X) X(1, 8, 4) X(2, 6, 4) X(3, 4, 2)
#define PANEL_VECTORS 3
#endif

enum { MOST_TILE_PIXELS = 8, CACHE_LINE = 64 };

typedef vf tile[MOST_TILE_PIXELS][PANEL_VECTORS];

#define FOR_TILE(pixels, vectors) \
  LC_UNROLL for (int m = 0; m < (pixels); m++) LC_UNROLL for (int v = 0; v < (vectors); v++)

/* Where the kernel is in the input, in the output, and in what it fetches ahead. */
typedef struct tile_cursor {
  const lc_real *line;
  size_t column;
  size_t pixel;
  uintptr_t ahead;
} tile_cursor;

LC_INLINE void take_inputs(const lc_f32_product *p, tile_cursor *at, int pixels,
                           const lc_real **inputs) {
  const size_t stride = p->input.stride;
  if (__builtin_expect(at->column + pixels <= p->line_pixels, 1)) {
    const lc_real *input = at->line + at->column * stride;
    LC_UNROLL
    for (int m = 0; m < pixels; m++) inputs[m] = m ? step(&input, stride) : input;
    at->column += pixels;
    return;
  }
  LC_UNROLL
  for (int m = 0; m < pixels; m++) {
    if (at->column == p->line_pixels) {
      at->column = 0;
      at->line += p->line_stride;
    }
    inputs[m] = at->line + at->column++ * stride;
  }
}

LC_INLINE void multiply_value(tile sums, int pixels, int vectors, const lc_real *const *inputs,
                              size_t k, const lc_real *weights) {
  vf w[PANEL_VECTORS];
  LC_UNROLL
  for (int v = 0; v < vectors; v++) {
    w[v] = vf_load(weights + v * VF_LANES);
    VF_KEEP(w[v]);
  }
#ifdef VF_ACCUMULATES_THREE
  if (vectors == 3) {
    LC_UNROLL
    for (int m = 0; m < pixels; m++) vf_accumulate_three(inputs[m] + k, w, sums[m]);
    return;
  }
#endif
  LC_UNROLL
  for (int m = 0; m < pixels; m++) {
    const vf x = vf_splat(inputs[m][k]); /* once, or Clang loads it again after each assembly */
    LC_UNROLL
    for (int v = 0; v < vectors; v++) sums[m][v] = vf_accumulate(x, w[v], sums[m][v]);
  }
}

#if VF_LANE_FMA

enum { TURN = VF_LANES }; /* input values in one turn of the inner loop */

/* Each value is multiplied straight from its lane. Loads come singly and well ahead of their use,
 * since the small cores of phones run them in order. */
LC_INLINE void multiply_turn(tile sums, int pixels, int vectors, const lc_real *const *inputs,
                             size_t k, const lc_real *weights) {
  const int lead = LC_MIN(vectors > 1 ? 2 : 4, pixels);
  vf x[MOST_TILE_PIXELS], w[TURN * PANEL_VECTORS];
  LC_UNROLL
  for (int i = 0; i < 4; i++) { /* with a literal bound, or Clang 14 leaves `w` in memory */
    if (i < vectors) w[i] = vf_load(weights + i * VF_LANES);
    if (i < lead) x[i] = vf_load(inputs[i] + k);
    __asm__ volatile("" ::: "memory");
  }
#define MULTIPLY_LANE(lane)                                                                       \
  FOR_TILE(pixels, vectors) {                                                                     \
    VF_ACCUMULATE_LANE(w[(lane)*vectors + v], x[m], m, lane, sums[m][v]);                         \
    if ((lane) == 0 && v == 0 && m + lead < pixels) x[m + lead] = vf_load(inputs[m + lead] + k);  \
    const int next = ((lane) + 1) * vectors + v;                                                  \
    if ((lane) < TURN - 1 && m == LC_MAX(pixels - lead - vectors + 1, 0) + LC_MIN(v, pixels - 1)) \
      w[next] = vf_load(weights + next * VF_LANES);                                               \
  }
  MULTIPLY_LANE(0)
  MULTIPLY_LANE(1)
  MULTIPLY_LANE(2)
  MULTIPLY_LANE(3)
#if VF_LANES == 8
  MULTIPLY_LANE(4)
  MULTIPLY_LANE(5)
  MULTIPLY_LANE(6)
  MULTIPLY_LANE(7)
#endif
}

#else

enum { TURN = VF_IS_NATIVE ? 4 : 1 };

LC_INLINE void multiply_turn(tile sums, int pixels, int vectors, const lc_real *const *inputs,
                             size_t k, const lc_real *weights) {
  LC_UNROLL
  for (int i = 0; i < TURN; i++) {
    multiply_value(sums, pixels, vectors, inputs, k + i, weights + i * vectors * VF_LANES);
  }
}

#endif

/* AVX-512 splats an input as part of a multiplication, but only for free if its address has no
 * index. So a tile of one vector moves its pointers instead. */
LC_INLINE void advance(int pixels, int vectors, const lc_real **inputs, size_t *k, size_t count) {
  if (!VF_FREE_MASKS || vectors > 1) {
    *k += count;
    return;
  }
  LC_UNROLL
  for (int m = 0; m < pixels; m++) step(&inputs[m], count);
}

/* Sums of float16 values are carried into float32 totals every so many turns, and get their
 * biases last. */
#if LC_REAL_IS_HALF
#include "backends/cpu/f16/kernels/totals.inc"
#else
#define START_TOTALS(name)
#define next_stop(totals, sums, pixels, vectors, weights, end) (end)
#define finish_sums(totals, sums, pixels, vectors, biases)
#endif

LC_INLINE void start_sums(const lc_f32_product *p, tile sums, int pixels, int vectors) {
  LC_UNROLL
  for (int v = 0; v < vectors; v++) {
    vf bias = LC_REAL_IS_HALF ? vf_splat(0) : vf_load(p->panel + v * VF_LANES);
    VF_KEEP(bias); /* or Clang makes a memcpy of this, and leaves the sums in memory */
    LC_UNROLL
    for (int m = 0; m < pixels; m++) sums[m][v] = bias;
  }
}

LC_INLINE void sum_tile(const lc_f32_product *p, tile_cursor *at, tile sums, int pixels,
                        int vectors) {
  const size_t width = (size_t)vectors * VF_LANES;
  const lc_real *inputs[MOST_TILE_PIXELS], *weights = p->panel + width;
  take_inputs(p, at, pixels, inputs);
  start_sums(p, sums, pixels, vectors);
  /* Only layers with the widest panels have many weights. */
  const bool is_wide = vectors > 1 && vectors + 1 >= PANEL_VECTORS;
  const int lines = is_wide && pixels > 1 ? 1 + VF_LANES / 16 : 0;
  uintptr_t ahead = at->ahead;
  const size_t pace = ahead < p->ahead_end ? (size_t)lines * CACHE_LINE : 0;
  size_t k = 0;
  START_TOTALS(totals);
  for (const size_t *gap = p->gaps;; gap++) {
    const lc_real *end = weights + p->depth / TURN * TURN * width;
    do {
      const lc_real *stop = next_stop(&totals, sums, pixels, vectors, weights, end);
      for (; weights != stop; weights += TURN * width) {
        LC_UNROLL
        for (int i = 0; i < lines; i++) __builtin_prefetch((char *)ahead + i * CACHE_LINE, 0, 2);
        ahead += pace;
        multiply_turn(sums, pixels, vectors, inputs, k, weights);
        advance(pixels, vectors, inputs, &k, TURN);
      }
    } while (LC_REAL_IS_HALF && weights != end);
    for (end += p->depth % TURN * width; weights != end; weights += width) {
      multiply_value(sums, pixels, vectors, inputs, k, weights);
      advance(pixels, vectors, inputs, &k, 1);
    }
    if (gap == p->gaps_end) break;
    advance(pixels, vectors, inputs, &k, *gap);
  }
  finish_sums(&totals, sums, pixels, vectors, p->panel);
  at->ahead = ahead;
}

LC_INLINE void add_residual(const lc_f32_product *p, tile sums, int pixels, int vectors,
                            size_t pixel) {
  const size_t stride = p->residual.stride;
  const lc_real *first = p->residual.data + pixel * stride, *from = first;
  if (p->residual_channels == (size_t)vectors * VF_LANES) {
    FOR_TILE(pixels, vectors) {
      if (m && !v) step(&from, stride);
      sums[m][v] = vf_add(sums[m][v], vf_load(from + v * VF_LANES));
    }
    return;
  }
  size_t rest = p->residual_channels;
  LC_UNROLL
  for (int v = 0; v < vectors; v++) {
    const vf_part part = part_of(rest);
    rest -= LC_MIN(rest, VF_LANES);
    from = first + v * VF_LANES;
    LC_UNROLL
    for (int m = 0; m < pixels; m++) {
      sums[m][v] = vf_add(sums[m][v], vf_load_part(from, part));
      step(&from, stride);
    }
  }
}

LC_INLINE void store_tile(const lc_f32_product *p, tile sums, int pixels, int vectors, size_t pixel,
                          bool whole, vf_part tail) {
  const size_t stride = p->output.stride;
  const lc_real *to = p->output.data + pixel * stride;
  FOR_TILE(pixels, vectors) {
    if (m && !v) step(&to, stride);
    store((lc_real *)to + v * VF_LANES, sums[m][v], whole || v < vectors - 1, tail);
  }
}

LC_INLINE void finish_tile(const lc_f32_product *p, tile sums, int pixels, int vectors,
                           size_t pixel) {
  LC_OPAQUE(p);
  const size_t in_last = p->output.channels - (vectors - 1) * VF_LANES;
  const vf_part tail = vf_first((int)in_last);
  if (p->residual_channels) add_residual(p, sums, pixels, vectors, pixel);
  if (p->slopes) {
    vf slopes[PANEL_VECTORS];
    LC_UNROLL
    for (int v = 0; v < vectors; v++)
      slopes[v] = load(p->slopes + v * VF_LANES, v < vectors - 1, tail);
    FOR_TILE(pixels, vectors) sums[m][v] = leak(sums[m][v], slopes[v]);
  } else {
    const vf min = vf_splat(p->min), max = vf_splat(p->max);
    if (p->min > -INFINITY) FOR_TILE(pixels, vectors) sums[m][v] = vf_max(min, sums[m][v]);
    if (p->max < INFINITY) FOR_TILE(pixels, vectors) sums[m][v] = vf_min(max, sums[m][v]);
  }
  if (!VF_FREE_MASKS && in_last == VF_LANES) {
    store_tile(p, sums, pixels, vectors, pixel, true, tail);
  } else {
    store_tile(p, sums, pixels, vectors, pixel, false, tail);
  }
}

/* Hiding the pointers keeps their fields in memory, where compilers would copy them to the stack.
 */
LC_INLINE void multiply_tiles(const lc_f32_product *p, tile_cursor *at, size_t end, int pixels,
                              int vectors) {
  do {
    tile sums;
    LC_OPAQUE(p);
    LC_OPAQUE(at);
    sum_tile(p, at, sums, pixels, vectors);
    finish_tile(p, sums, pixels, vectors, at->pixel);
    at->pixel += pixels;
  } while (at->pixel + pixels <= end);
}

/* Computes as many tiles as fit before the pixel `end`, and at least one. */
typedef void (*tile_function)(const lc_f32_product *p, tile_cursor *at, size_t end);

#define DEFINE_TILE(name, vectors, pixels)                                                   \
  static void name##_tiles_##vectors(const lc_f32_product *p, tile_cursor *at, size_t end) { \
    multiply_tiles(p, at, end, pixels, vectors);                                             \
  }
#define DEFINE_TILES(vectors, large_pixels, small_pixels) \
  DEFINE_TILE(large, vectors, large_pixels)               \
  DEFINE_TILE(small, vectors, small_pixels)               \
  DEFINE_TILE(single, vectors, 1)
#define TILE_ENTRY(vectors, large, small) \
  {large, small, large_tiles_##vectors,   \
   (small) > 1 ? small_tiles_##vectors : single_tiles_##vectors, single_tiles_##vectors},

TILES(DEFINE_TILES)

static void move_to(const lc_f32_product *p, size_t pixel, tile_cursor *at) {
  *at = (tile_cursor){p->input.data, p->column + pixel, pixel, at->ahead};
  for (; at->column >= p->line_pixels; at->column -= p->line_pixels) at->line += p->line_stride;
}

/* From the pixel `first` on. Leftover ones may go in a tile that overlaps those before it, and
 * computes the same again. */
LC_INLINE void finish_product(const lc_f32_product *p, size_t first) {
  static const struct tile_set {
    unsigned large_pixels, small_pixels;
    tile_function large, small, single;
  } widths[] = {TILES(TILE_ENTRY)};
  const size_t count = p->output.pixels;
  const struct tile_set *tiles = widths + (p->output.channels - 1) / VF_LANES;
  const size_t large = tiles->large_pixels, small = tiles->small_pixels;
  tile_cursor at = {p->input.data, p->column + first, first,
                    p->ahead ? p->ahead : (uintptr_t)p->panel};
  if (!first && (count == large || (count > large && count != 2 * small)))
    tiles->large(p, &at, count);
  if (count >= large && at.pixel && count - at.pixel > small + 1) {
    move_to(p, count - large, &at);
    tiles->large(p, &at, count);
  }
  if (count - at.pixel >= small) tiles->small(p, &at, count);
  if (count >= small && count - at.pixel > 1) {
    move_to(p, count - small, &at);
    tiles->small(p, &at, count);
  }
  if (at.pixel < count) tiles->single(p, &at, count);
}

static void product(const lc_f32_product *p) { finish_product(p, 0); }
