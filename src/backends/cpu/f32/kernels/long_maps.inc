/* Functions of each element that take many operations, and so go WAYS vectors at a time. */

#if LC_REAL_IS_HALF
#define WIDE_LONG_FUNCTIONS(X)
#else
#define WIDE_LONG_FUNCTIONS(X)       \
  X(EXP, exponential(x, n))          \
  X(LOG, logarithm(x, n))            \
  X(POWER, power(x, n, batch.alpha)) \
  X(SIN, wave(x, n, false))          \
  X(COS, wave(x, n, true))           \
  X(ELU, exponential_linear(x, n))   \
  X(TANH, hyperbolic_tangent(x, n))  \
  X(GELU, gelu(x, n))                \
  X(GELU_TANH, gelu_by_tanh(x, n))
#endif

#define LONG_FUNCTIONS(X)                                                       \
  X(LOGISTIC, logistic(x, n))                                                   \
  X(SWISH, logistic(x, n);                                                      \
    SIDE_BY_SIDE(x, vf_mul(x[i], vf_load(batch.from + i * batch.from_stride)))) \
  WIDE_LONG_FUNCTIONS(X)

/* Evenly spaced whole vectors. */
typedef struct vector_batch {
  const lc_real *from;
  size_t from_stride;
  lc_real *to;
  size_t to_stride;
  size_t turns; /* of WAYS vectors */
  float alpha;
} vector_batch;

typedef void (*batch_function)(const vector_batch *batch);

/* The vectors that fit no batch wait here for one another. */
typedef struct leftovers {
  vf values[WAYS];
  lc_real *places[WAYS];
  vf_part parts[WAYS];
  int count;
  float alpha;
  batch_function function;
} leftovers;

static void map_leftovers(leftovers *left) {
  lc_real *values = (lc_real *)left->values;
  for (int i = left->count; i < WAYS; i++) left->values[i] = vf_splat(0);
  left->function(&(vector_batch){values, VF_LANES, values, VF_LANES, 1, left->alpha});
  for (int i = 0; i < left->count; i++)
    vf_store_part(left->places[i], left->values[i], left->parts[i]);
  left->count = 0;
}

LC_INLINE void leave_over(leftovers *left, const lc_real *from, lc_real *to, size_t channels) {
  const vf_part part = left->parts[left->count] = part_of(channels);
  left->values[left->count] = vf_load_part(from, part);
  left->places[left->count] = to;
  if (++left->count == WAYS) map_leftovers(left);
}

/* Batches go along each pixel as far as they can, and then down the pixels. */
static __attribute__((noinline)) void map_in_batches(const lc_f32_map *map,
                                                     batch_function function) {
  const lc_f32_block out = map->output;
  const lc_f32_source x = map->x;
  const size_t turn = (size_t)WAYS * VF_LANES;
  const size_t along = out.channels >= 4 * turn || out.pixels < WAYS ? out.channels / turn : 0;
  for (size_t p = 0; along && p < out.pixels; p++) {
    function(&(vector_batch){x.data + p * x.stride, VF_LANES, out.data + p * out.stride, VF_LANES,
                             along, map->alpha});
  }
  leftovers left;
  left.count = 0;
  left.alpha = map->alpha;
  left.function = function;
  for (size_t c = along * turn; c < out.channels; c += VF_LANES) {
    const size_t down = c + VF_LANES <= out.channels ? out.pixels / WAYS : 0;
    if (down)
      function(&(vector_batch){x.data + c, x.stride, out.data + c, out.stride, down, map->alpha});
    for (size_t p = down * WAYS; p < out.pixels; p++)
      leave_over(&left, x.data + p * x.stride + c, out.data + p * out.stride + c, out.channels - c);
  }
  if (left.count) map_leftovers(&left);
}

#define DEFINE_LONG(name, steps)                                                  \
  static void batch_##name(const vector_batch *shared) {                          \
    const int n = WAYS;                                                           \
    for (vector_batch batch = *shared; batch.turns > 0; batch.turns--) {          \
      vf x[WAYS];                                                                 \
      SIDE_BY_SIDE(x, vf_load(batch.from + i * batch.from_stride));               \
      steps;                                                                      \
      LC_UNROLL                                                                   \
      for (int i = 0; i < n; i++) vf_store(batch.to + i * batch.to_stride, x[i]); \
      batch.from += n * batch.from_stride;                                        \
      batch.to += n * batch.to_stride;                                            \
    }                                                                             \
  }                                                                               \
  static void map_##name(const lc_f32_map *map) { map_in_batches(map, batch_##name); }

LONG_FUNCTIONS(DEFINE_LONG)
