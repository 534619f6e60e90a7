/* An engine's `multiply` and `multiply_each`, given its `accumulate`. A tile is some sites by up to
 * VECTORS vectors of columns, with all of its sums in registers. ROWS(vectors) and
 * EACH_ROWS(vectors) say how many sites. If the engine CROSSES, its sums are started for it. */

#include "backends/cpu/q8/engines/stage.inc"
#include "backends/cpu/q8/kernels/finish.inc"

enum { MAX_SUMS = 24, SPARE_ROW_BYTES = VECTORS * VF_LANES * sizeof(int32_t) };

LC_INLINE void store_sums(uint8_t *output, const lc_q8_site *sites, const vi *sums, int rows,
                          int vectors) {
  LC_UNROLL
  for (int r = 0; r < rows; r++) {
    uint8_t *row = output + sites[r].output;
    LC_UNROLL
    for (int v = 0; v < vectors; v++) vi_store(row + v * VB_LANES, sums[r * vectors + v]);
  }
}

/* Narrows four vectors at a time, which may belong to several sites. */
LC_INLINE void store_bytes(const lc_q8_panel *panel, const finish *to, uint8_t *output,
                           const lc_q8_site *sites, const vi *sums, int rows, int vectors) {
  const int rows_at_once = 4 / vectors;
  vf reals[MAX_SUMS];
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++) {
    reals[i] = vf_mul(vi_to_float(sums[i]), vf_load(panel->scales + i % vectors * VF_LANES));
  }
  if (__builtin_expect(panel->has_large_scale, 0)) {
    LC_UNROLL
    for (int i = 0; i < rows * vectors; i++) reals[i] = vf_min(vf_splat(LC_Q8_SATURATED), reals[i]);
  }
  vb bytes[LC_Q8_MAX_ROWS];
  LC_UNROLL
  for (int r = 0; r < rows; r += rows_at_once) {
    const int count = LC_MIN(rows_at_once, rows - r) * vectors;
    const vf *four = reals + r * vectors;
    bytes[r] = vb_narrow(vi_round(four[0]), vi_round(four[1 % count]), vi_round(four[2 % count]),
                         vi_round(four[3 % count]), to->zero_point);
  }
  if (!to->saturates_only) {
    LC_UNROLL
    for (int r = 0; r < rows; r += rows_at_once) bytes[r] = store_levels(to, bytes[r]);
  }
  LC_UNROLL
  for (int r = 0; r < rows; r++) {
    const int piece = r % rows_at_once;
    vb_store_piece(output + sites[r].output, bytes[r - piece], vectors, piece, panel->columns);
  }
}

/* What a range makes of one vector of columns. */
typedef struct column_factors {
  vi offset;
  vf scale;
} column_factors;

LC_INLINE column_factors factors_of(const lc_q8_panel *panel, lc_dynamic_range range,
                                    size_t column) {
  return (column_factors){vi_mul(vi_splat(range.zero_point), vi_load(panel->weight_sums + column)),
                          vf_mul(vf_splat(range.scale), vf_load(panel->scales + column))};
}

LC_INLINE vf unscaled(const lc_q8_panel *panel, column_factors by, vi sums, size_t column) {
  return vf_fma(vi_to_float(vi_sub(sums, by.offset)), by.scale, vf_load(panel->real_bias + column));
}

LC_INLINE vf bounded(const lc_q8_unscaling *with, vf real) {
  return vf_min(vf_splat(with->max), vf_max(vf_splat(with->min), real));
}

LC_INLINE void store_floats(const lc_q8_panel *panel, const lc_q8_block *block,
                            const lc_q8_site *sites, size_t first, const vi *sums, int rows) {
  const lc_q8_unscaling with = *block->unscaling;
  vf reals[MAX_SUMS];
  if (with.range_step) {
    LC_UNROLL
    for (int i = 0; i < rows * VECTORS; i++) {
      const size_t column = (size_t)(i % VECTORS) * VF_LANES;
      reals[i] = unscaled(panel, factors_of(panel, with.ranges[first + i / VECTORS], column),
                          sums[i], column);
    }
  } else {
    LC_UNROLL
    for (size_t v = 0; v < VECTORS; v++) {
      const column_factors by = factors_of(panel, *with.ranges, v * VF_LANES);
      LC_UNROLL
      for (int r = 0; r < rows; r++)
        reals[r * VECTORS + v] = unscaled(panel, by, sums[r * VECTORS + v], v * VF_LANES);
    }
  }
  if (with.min > -INFINITY || with.max < INFINITY) {
    LC_UNROLL
    for (int i = 0; i < rows * VECTORS; i++) reals[i] = bounded(&with, reals[i]);
  }
  LC_UNROLL
  for (int r = 0; r < rows; r++) {
    float *row = (float *)(block->output + sites[r].output);
    LC_UNROLL
    for (size_t v = 0; v < VECTORS; v++) vf_store(row + v * VF_LANES, reals[r * VECTORS + v]);
  }
}

/* Multiplies whole tiles, and unless masks are free, writes whole vectors. To keep the code small,
 * only the largest tile of `multiply` can unscale. */
LC_INLINE void multiply_tiles(const lc_q8_panel *shared_panel, const lc_q8_block *shared_block,
                              int rows, int vectors, bool each) {
  /* Copies, which no store can change. */
  const lc_q8_panel panel = *shared_panel;
  const lc_q8_block block = *shared_block;
  const finish to = finish_of(block.encoding ? block.encoding : &(const lc_q8_encoding){0});
  size_t tile = 0;
  for (const lc_q8_site *sites = block.sites; sites < block.sites + block.count; sites += rows) {
    const uint8_t *inputs[LC_Q8_MAX_ROWS];
    vi sums[MAX_SUMS];
    LC_UNROLL
    for (int r = 0; r < rows; r++) {
      inputs[r] = block.input + sites[r].input;
      /* Or the compiler takes the sum apart again, at a cost in the inner loop. */
      LC_OPAQUE(inputs[r]);
    }
#ifdef CROSSES
    LC_UNROLL
    for (int i = 0; i < rows * vectors; i++)
      sums[i] =
          vi_add(vi_splat(sites[i / vectors].start), vi_load(panel.bias + i % vectors * VF_LANES));
#endif
    accumulate(&panel, inputs, sums, rows, vectors, each, tile++);
    if (block.encoding) {
      store_bytes(&panel, &to, block.output, sites, sums, rows, vectors);
    } else if (vectors == VECTORS && rows > 1 && !each && block.unscaling) {
      store_floats(&panel, &block, sites, (tile - 1) * rows, sums, rows);
    } else {
      store_sums(block.output, sites, sums, rows, vectors);
    }
  }
}

typedef struct tiler {
  void (*multiply)(const lc_q8_panel *panel, const lc_q8_block *block);
  int rows;
} tiler;

#define TILER(name, rows, vectors, each)                                 \
  static void name(const lc_q8_panel *panel, const lc_q8_block *block) { \
    multiply_tiles(panel, block, rows, vectors, each);                   \
  }

#if VECTORS == 4
#define FOR_WIDTHS(X) X(1) X(2) X(3) X(4)
#elif VECTORS == 2
#define FOR_WIDTHS(X) X(1) X(2)
#else
#define FOR_WIDTHS(X) X(1)
#endif

static void unscale(const lc_q8_panel *shared_panel, const lc_q8_block *block, int first, int count,
                    const uint8_t *sums) {
  const lc_q8_panel panel = *shared_panel;
  const lc_q8_unscaling with = *block->unscaling;
  for (int site = first; site < first + count; site++, sums += SPARE_ROW_BYTES) {
    const lc_dynamic_range range = with.ranges[site * with.range_step];
    float *to = (float *)(block->output + block->sites[site].output);
    for (size_t c = 0; c < (size_t)panel.columns; c += VF_LANES) {
      const vf real =
          unscaled(&panel, factors_of(&panel, range, c), vi_load(sums + c * sizeof(int32_t)), c);
      store_floats_up_to(to + c, bounded(&with, real), (size_t)panel.columns - c);
    }
  }
}

/* Whether that many sites are done sooner one by one than as a tile. */
LC_INLINE bool are_few(tiler with, int sites) { return sites <= (with.rows > 4 ? 2 : 1); }

/* Takes the sites from `first` on through spare memory: for sums that become floats, and for a last
 * vector that may not be written whole. */
static void multiply_aside(const lc_q8_panel *panel, const lc_q8_block *block, int first,
                           tiler with, const tiler *single) {
  enum { TILES = 4 };
  _Alignas(VB_LANES) uint8_t spare[TILES * LC_Q8_MAX_ROWS][SPARE_ROW_BYTES];
  lc_q8_site sites[TILES * LC_Q8_MAX_ROWS];
  for (int count; first < block->count; first += count) {
    const lc_q8_site *real = block->sites + first;
    count = LC_MIN(block->count - first, TILES * with.rows);
    if (single && are_few(with, count)) with = *single;
    const lc_q8_block part = {block->input, spare[0], sites, count, block->encoding, NULL};
    for (int i = 0; i < LC_MIN(count + with.rows - 1, TILES * with.rows); i++) {
      sites[i] = real[LC_MIN(i, count - 1)];
      sites[i].output = (uint32_t)i * SPARE_ROW_BYTES;
    }
    with.multiply(panel, &part);
    if (block->unscaling) {
      unscale(panel, block, first, count, spare[0]);
      continue;
    }
    for (int i = 0; i < count; i++) {
      lc_short_copy(block->output + real[i].output, spare[i], (size_t)panel->columns);
    }
  }
}

/* A last, short tile repeats its last site, unless `single` can do it. That is NULL for
 * `multiply_each`. */
LC_INLINE void multiply_block(const lc_q8_panel *panel, const lc_q8_block *block, tiler with,
                              const tiler *single) {
  if (block->unscaling ? !single || panel->columns < VECTORS * VF_LANES
                       : !VF_FREE_MASKS && block->encoding && panel->columns % VF_LANES) {
    multiply_aside(panel, block, 0, with, single);
    return;
  }
  if (single && !block->unscaling && are_few(with, block->count)) {
    single->multiply(panel, block);
    return;
  }
  const int rest = block->count % with.rows;
  const int whole = block->count - rest;
  lc_q8_block part = *block;
  part.count = whole;
  if (whole) with.multiply(panel, &part);
  if (!rest) return;
  if (block->unscaling) {
    multiply_aside(panel, block, whole, with, single);
    return;
  }
  lc_q8_site last[LC_Q8_MAX_ROWS];
  part.sites += whole;
  part.count = rest;
  if (single && are_few(with, rest)) {
    with = *single;
  } else {
    for (int r = 0; r < with.rows; r++) last[r] = part.sites[LC_MIN(r, rest - 1)];
    part.sites = last;
  }
  with.multiply(panel, &part);
}

#define SHARED_TILERS(vectors)                           \
  TILER(shared_##vectors, ROWS(vectors), vectors, false) \
  TILER(single_##vectors, 1, vectors, false)
#define SHARED_ROW(vectors) {{shared_##vectors, ROWS(vectors)}, {single_##vectors, 1}},
FOR_WIDTHS(SHARED_TILERS)

static void multiply(const lc_q8_panel *panel, const lc_q8_block *block) {
  static const tiler tilers[][2] = {FOR_WIDTHS(SHARED_ROW)};
  const tiler *pair = tilers[(panel->columns - 1) / VF_LANES];
  multiply_block(panel, block, pair[0], &pair[1]);
}

#ifdef NEVER_STREAMS
#define STREAM NULL
#else
#define STREAM stream

#ifndef UNROLLS_TURNS
/* For one site, the sums of a full panel's first steps. */
LC_INLINE void sum_turn(const lc_q8_panel *panel, const uint8_t *input, vi *sums, int steps,
                        int prefetch_bytes) {
  lc_q8_panel part = *panel;
  part.steps = steps;
  lc_prefetch_stream(panel->weights, (size_t)steps * VECTORS * VF_LANES * DEPTH, prefetch_bytes);
#ifdef CROSSES
  LC_UNROLL
  for (int v = 0; v < VECTORS; v++) sums[v] = vi_load(panel->bias + v * VF_LANES);
#endif
  accumulate(&part, &input, sums, 1, VECTORS, false, 0);
}
#endif

static void stream(lc_q8_panel *panels, int count, const uint8_t *input, int prefetch_bytes,
                   int32_t (*sums)[LC_Q8_MAX_COLUMNS]) {
  enum { VECTOR = VF_LANES * DEPTH, TURN = LC_MAX(LC_STREAM_TURN_BYTES / VECTOR / VECTORS, 4) };
  for (bool any = true; any;) {
    any = false;
    for (int s = 0; s < count; s++) {
      lc_q8_panel *panel = &panels[s];
      if (panel->steps <= TURN) continue;
      vi row[MAX_SUMS];
      sum_turn(panel, input, row, TURN, prefetch_bytes);
      LC_UNROLL
      for (int v = 0; v < VECTORS; v++) vi_store(sums[s] + v * VF_LANES, row[v]);
      panel->bias = sums[s];
      panel->weights += TURN * (VECTORS + panel->is_arranged) * VECTOR;

      panel->offsets += TURN;
      panel->steps -= TURN;
      any = true;
    }
  }
}

#endif

#if DEPTHWISE

#define EACH_TILER(vectors) TILER(each_##vectors, EACH_ROWS(vectors), vectors, true)
#define EACH_ROW(vectors) {each_##vectors, EACH_ROWS(vectors)},
FOR_WIDTHS(EACH_TILER)

static void multiply_each(const lc_q8_panel *panel, const lc_q8_block *block) {
  static const tiler tilers[] = {FOR_WIDTHS(EACH_ROW)};
  multiply_block(panel, block, tilers[(panel->columns - 1) / VF_LANES], NULL);
}

#define DEPTHWISE_FIELDS .stage_plane = stage_plane, .multiply_each = multiply_each
#else
#define DEPTHWISE_FIELDS .stage_plane = NULL
#endif

/* The fields of an lc_q8_engine that follow from the above. */
#define ENGINE_FIELDS                                                                     \
  .lanes = VF_LANES, .vectors = VECTORS, .depth = DEPTH, .steps_at_once = STEPS_AT_ONCE,  \
  .element_bytes = ELEMENT_BYTES, .stage = stage, .multiply = multiply, .stream = STREAM, \
  DEPTHWISE_FIELDS
