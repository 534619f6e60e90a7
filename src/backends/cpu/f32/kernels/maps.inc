/* Functions of each element. */

#define UNARY_FUNCTIONS(X)     \
  X(CLAMP, clamp(x, min, max)) \
  X(LEAKY_RELU, leak(x, y))    \
  X(ABS, vf_abs(x))            \
  X(NEG, negated(x))           \
  X(HARD_SWISH, hard_swish(x)) \
  WIDE_UNARY_FUNCTIONS(X)

#define BINARY_FUNCTIONS(X)     \
  X(ADD, vf_add(x, y))          \
  X(SUB, vf_sub(x, y))          \
  X(REVERSED_SUB, vf_sub(y, x)) \
  X(MUL, vf_mul(x, y))          \
  X(DIV, vf_div(x, y))          \
  X(MAXIMUM, vf_maximum(y, x))  \
  X(MINIMUM, vf_minimum(y, x))  \
  X(PRELU, leak(x, y))          \
  WIDE_BINARY_FUNCTIONS(X)

/* These need the range or the digits of float32. */
#if LC_REAL_IS_HALF
#define WIDE_UNARY_FUNCTIONS(X)
#define WIDE_BINARY_FUNCTIONS(X)
#else
#define WIDE_UNARY_FUNCTIONS(X)          \
  X(SQUARE, vf_mul(x, x))                \
  X(CUBE, vf_mul(vf_mul(x, x), x))       \
  X(SIGN, sign_of(x))                    \
  X(ROUND, vf_nearest(x))                \
  X(FLOOR, vf_floor(x))                  \
  X(CEIL, negated(vf_floor(negated(x)))) \
  X(SQRT, vf_sqrt(x))                    \
  X(RSQRT, vf_div(vf_splat(1), vf_sqrt(x)))

#define WIDE_BINARY_FUNCTIONS(X) \
  X(REVERSED_DIV, vf_div(y, x))  \
  X(SQUARED_DIFFERENCE, vf_mul(vf_sub(x, y), vf_sub(x, y)))
#endif

/* Evaluates `result` for each vector of the map `m`, with `x` loaded and `y` set to `second`. */
#define FOR_EACH_VECTOR(second, result)                           \
  for (size_t pixel = 0; pixel < m.output.pixels; pixel++) {      \
    const lc_real *xs = m.x.data + pixel * m.x.stride;            \
    lc_real *to = m.output.data + pixel * m.output.stride;        \
    size_t c = 0;                                                 \
    for (; c + VF_LANES <= m.output.channels; c += VF_LANES) {    \
      MAP_VECTOR(true, second, result);                           \
    }                                                             \
    if (c < m.output.channels) MAP_VECTOR(false, second, result); \
  }

#define MAP_VECTOR(is_whole, second, result)                              \
  do {                                                                    \
    const bool whole = is_whole;                                          \
    const vf x = load(xs + c, whole, tail), y LC_MAYBE_UNUSED = (second); \
    store(to + c, result, whole, tail);                                   \
  } while (0)

#define LC_MAYBE_UNUSED __attribute__((unused))
#define BEGIN_MAP                                                                        \
  const lc_f32_map m = *map;                                                             \
  const vf min LC_MAYBE_UNUSED = vf_splat(m.min), max LC_MAYBE_UNUSED = vf_splat(m.max); \
  const vf_part tail = part_of(m.output.channels % VF_LANES)
#define LOAD_Y load(m.y.data + pixel * m.y.stride + c, whole, tail)

#define DEFINE_UNARY(name, result)                \
  static void map_##name(const lc_f32_map *map) { \
    BEGIN_MAP;                                    \
    FOR_EACH_VECTOR(vf_splat(m.alpha), result)    \
  }

#define DEFINE_BINARY(name, result)                                                    \
  static void map_##name(const lc_f32_map *map) {                                      \
    BEGIN_MAP;                                                                         \
    if (m.y_is_uniform) {                                                              \
      FOR_EACH_VECTOR(vf_splat(m.y.data[pixel * m.y.stride]), clamp(result, min, max)) \
    } else {                                                                           \
      FOR_EACH_VECTOR(LOAD_Y, clamp(result, min, max))                                 \
    }                                                                                  \
  }

#define MAP_ENTRY(name, result) [LC_F32_##name] = map_##name,

UNARY_FUNCTIONS(DEFINE_UNARY)
BINARY_FUNCTIONS(DEFINE_BINARY)

LC_INLINE vf blend(vf low, vf high, float fraction) {
  return vf_fma(vf_sub(high, low), vf_splat(fraction), low);
}

static void blend_rows(const lc_f32_map *map) {
  BEGIN_MAP;
  FOR_EACH_VECTOR(LOAD_Y, blend(x, y, m.alpha))
}

static void blend_pixels(const lc_real *input, const lc_f32_blend *blends,
                         const lc_f32_block *output) {
  const lc_f32_block out = *output;
  const vf_part tail = part_of(out.channels % VF_LANES);
  for (size_t pixel = 0; pixel < out.pixels; pixel++) {
    const lc_real *low = input + blends[pixel].low, *high = input + blends[pixel].high;
    const float fraction = blends[pixel].fraction;
    lc_real *to = out.data + pixel * out.stride;
    size_t c = 0;
    for (; c + VF_LANES <= out.channels; c += VF_LANES) {
      vf_store(to + c, blend(vf_load(low + c), vf_load(high + c), fraction));
    }
    if (c == out.channels) continue;
    const vf rest = blend(vf_load_part(low + c, tail), vf_load_part(high + c, tail), fraction);
    vf_store_part(to + c, rest, tail);
  }
}
