#include "backends/cpu/q8/pack.h"

#include <math.h>
#include <string.h>

#include "backends/cpu/q8/steps.h"

/* A weight less its zero point is within 255, and a step takes at least 127 of that. */
enum { MOST_STEPS_FOR_A_WEIGHT = 3 };

/* With fewer, fetching weights takes the time, and the search for large pairs is not repaid. */
enum { FEWEST_PAIRED_PIXELS = 16 };

enum { MOST_WIDENED_BYTES = 24 << 10 /* of a panel */, FEWEST_WIDENED_PIXELS = 96 };

/* Of a crossing engine, as `step_time`: for each site, and for each vector of steps. */
enum { SITE_TIME = 300, SITE_TURN_TIME = 450 };

/* A panel keeps to one group if that fills a vector. Otherwise it is narrow, since its steps must
 * cover the inputs of all of its groups. */
static int columns_from(const lc_q8_packing *packing, int first) {
  const lc_q8_filter *filter = &packing->filter;
  const int lanes = packing->engine->lanes;
  const int full = lanes * packing->engine->vectors;
  int left = filter->columns - first;
  if (lc_q8_is_depthwise(filter)) return LC_MIN(left, full);
  const int group_columns = filter->columns / filter->groups;
  if (group_columns < lanes) return LC_MIN(left, lanes);
  left = group_columns - first % group_columns;
  /* A last panel of one vector would be slow. */
  if (full > 2 * lanes && left > full && left <= full + lanes) return full - lanes;
  return LC_MIN(left, full);
}

static lc_q8_panel panel_from(const lc_q8_packing *packing, int first) {
  return (lc_q8_panel){.first_column = first, .columns = columns_from(packing, first)};
}

static int count_steps(const lc_q8_packing *packing, const lc_q8_panel *panel) {
  const int plain = lc_q8_plain_steps(packing, panel);
  if (lc_q8_all_weights_fit(packing)) return plain;
  if (!packing->weights) return plain * MOST_STEPS_FOR_A_WEIGHT;
  return lc_q8_write_steps(packing, panel, NULL);
}

static bool suits(const lc_q8_packing *packing) {
  const lc_q8_engine *engine = packing->engine;
  if (engine->limits_pairs && !packing->weights) return false;
  if (engine->cross_weights && packing->filter.groups > 1) return false;
  if (lc_q8_is_depthwise(&packing->filter)) return engine->multiply_each && !engine->arrange;
  return !engine->most_columns || packing->filter.columns <= engine->most_columns;
}

/* One column's share of widening a site's inputs and finding its `start`. */
static float start_time(const lc_q8_packing *packing, const lc_q8_panel *panel) {
  const int run = lc_q8_run_steps(packing, panel), runs = lc_q8_plain_steps(packing, panel) / run;
  const size_t turns = (size_t)runs * lc_divide_up((size_t)run, (size_t)packing->engine->lanes);
  return (float)(SITE_TIME + turns * SITE_TURN_TIME) / (float)packing->filter.columns;
}

/* For one column of one pixel. The first panel stands for all. */
static float expected_time(const lc_q8_packing *packing, float to_beat) {
  const lc_q8_engine *engine = packing->engine;
  const lc_q8_panel panel = panel_from(packing, 0);
  float time = (float)lc_q8_plain_steps(packing, &panel) * (float)engine->step_time;
  /* Picking inputs is one instruction beside three for each vector. */
  if (engine->arrange)
    time += time / (float)(3 * lc_divide_up((size_t)panel.columns, (size_t)engine->lanes));
  if (engine->start_sites) time += start_time(packing, &panel);
  if (time < to_beat && engine->limits_pairs) time *= lc_q8_sample_steps(packing, &panel);
  if (!lc_q8_is_depthwise(&packing->filter)) return time;
  const size_t planes = lc_divide_up((size_t)packing->filter.height, (size_t)engine->depth);
  return time + (float)planes * (float)(engine->step_time * engine->element_bytes);
}

static bool fits_widened(const lc_q8_packing *packing, size_t pixels) {
  const lc_q8_panel panel = panel_from(packing, 0);
  const size_t bytes = lc_size_mul(2 * lc_q8_step_bytes(packing->engine, &panel),
                                   (size_t)lc_q8_plain_steps(packing, &panel));
  return bytes <= MOST_WIDENED_BYTES && pixels >= FEWEST_WIDENED_PIXELS;
}

const lc_q8_engine *lc_q8_choose_engine(const lc_q8_packing *packing, size_t pixels,
                                        lc_features features, const lc_q8_engine *preferred) {
  const lc_q8_engine *best = NULL;
  float best_time = INFINITY;
  lc_q8_packing trial = *packing;
  for (const lc_q8_engine *const *engines = lc_q8_engines; *engines; engines++) {
    const lc_q8_engine *engine = trial.engine = *engines;
    if ((engine->needs & ~features) || !suits(&trial)) continue;
    if (engine == preferred) return engine;
    if (engine->pays_with & ~features) continue;
    if (engine->widens_weights && !fits_widened(&trial, pixels)) continue;
    if (engine->limits_pairs && pixels < FEWEST_PAIRED_PIXELS) continue;
    const float time = expected_time(&trial, best_time);
    if (time >= best_time) continue;
    best = engine;
    best_time = time;
  }
  return best;
}

/* Returns whether the panel has the common offsets: those of all panels that need no extra steps,
 * unless groups set them apart. */
static bool set_steps(const lc_q8_packing *packing, lc_q8_panel *panel, int steps) {
  panel->steps = (int)lc_round_up((size_t)steps, (size_t)packing->engine->steps_at_once);
  return (packing->filter.groups == 1 || lc_q8_is_depthwise(&packing->filter)) &&
         steps == lc_q8_plain_steps(packing, panel);
}

static size_t weight_bytes(const lc_q8_engine *engine, const lc_q8_panel *panel) {
  return lc_size_mul(lc_q8_step_bytes(engine, panel) << engine->widens_weights,
                     (size_t)panel->steps);
}

lc_q8_extent lc_q8_measure(const lc_q8_packing *packing) {
  lc_q8_extent extent = {0};
  size_t common = 0;
  for (int first = 0; first < packing->filter.columns; extent.panels++) {
    lc_q8_panel panel = panel_from(packing, first);
    const bool is_common = set_steps(packing, &panel, count_steps(packing, &panel));
    extent.weight_bytes = lc_size_add(extent.weight_bytes, weight_bytes(packing->engine, &panel));
    if (is_common) {
      common = (size_t)panel.steps;
    } else {
      extent.offsets = lc_size_add(extent.offsets, (size_t)panel.steps);
    }
    first += panel.columns;
  }
  /* Twice, because offsets are written before they are known to be the common ones. Two
   * more are read ahead. */
  extent.offsets = lc_size_add(extent.offsets, 2 * common + 2);
  return extent;
}

/* A panel in packed memory. */
typedef struct stored_panel {
  size_t weights; /* in bytes from the first panel's */
  size_t offsets; /* its first, among all */
  int steps;
  int columns;
  int has_large_scale;
} stored_panel;

/* The arrays with a value for each column, and a vector more. The last two need `keeps_sums`. */
enum { BIAS, SCALES, WEIGHT_SUMS, REAL_BIAS };

/* Where the parts of packed memory start. */
typedef struct layout {
  size_t columns; /* the first of the arrays with a value for each */
  size_t array_bytes;
  size_t offsets;
  size_t weights;
} layout;

static size_t after(size_t start, size_t count, size_t size) {
  return lc_round_up(lc_size_add(start, lc_size_mul(count, size)), LOCUM_TENSOR_ALIGNMENT);
}

static layout layout_of(const lc_q8_packing *packing, const lc_q8_extent *extent) {
  layout at;
  at.columns = after(sizeof(lc_q8_header), (size_t)extent->panels, sizeof(stored_panel));
  at.array_bytes =
      after(0, (size_t)packing->filter.columns + packing->engine->lanes, sizeof(float));
  at.offsets = after(at.columns, packing->keeps_sums ? 4 : 2, at.array_bytes);
  at.weights = after(at.offsets, extent->offsets, sizeof(uint32_t));
  return at;
}

size_t lc_q8_packed_bytes(const lc_q8_packing *packing, const lc_q8_extent *extent) {
  return after(layout_of(packing, extent).weights, extent->weight_bytes, 1);
}

static void *array_in(const lc_q8_header *memory, const layout *at, int array) {
  return (char *)memory + at->columns + (size_t)array * at->array_bytes;
}

/* Returns the column's scale. */
static float finish_column(const lc_q8_packing *packing, lc_q8_header *memory, const layout *at,
                           int column, uint32_t weight_sum, uint32_t start) {
  int32_t *first_sum = (int32_t *)array_in(memory, at, BIAS) + column;
  *first_sum = (int32_t)(0 - start);
  float *scale = (float *)array_in(memory, at, SCALES) + column;
  if (packing->keeps_sums) {
    ((int32_t *)array_in(memory, at, WEIGHT_SUMS))[column] = (int32_t)weight_sum;
    if (packing->bias)
      ((float *)array_in(memory, at, REAL_BIAS))[column] = ((const float *)packing->bias)[column];
    return *scale = packing->weight_scales[column];
  }
  const uint32_t bias = packing->bias ? ((const uint32_t *)packing->bias)[column] : 0;
  *first_sum = (int32_t)(bias - start - weight_sum * (uint32_t)packing->input_zero_point);
  return *scale = lc_q8_product_scale(packing->input_scale, packing->weight_scales[column],
                                      packing->output_scale);
}

void lc_q8_pack(const lc_q8_packing *packing, const lc_q8_extent *extent, lc_q8_header *memory) {
  const layout at = layout_of(packing, extent);
  memset(memory, 0, at.weights);
  while (lc_q8_engines[memory->engine] != packing->engine) memory->engine++;
  memory->extent.panels = extent->panels;
  memory->extent.offsets = extent->offsets;
  memory->extent.weight_bytes = extent->weight_bytes;

  int8_t *weights = (int8_t *)memory + at.weights;
  uint32_t *offsets = (uint32_t *)((char *)memory + at.offsets);
  lc_q8_steps steps = {.weights = weights, .offsets = offsets};
  const uint32_t *common = NULL;
  stored_panel *stored = (stored_panel *)(memory + 1);
  for (int i = 0, first = 0; i < extent->panels; i++, stored++) {
    lc_q8_panel panel = panel_from(packing, first);
    const bool is_common = set_steps(packing, &panel, lc_q8_write_steps(packing, &panel, &steps));
    for (int c = 0; c < panel.columns; c++) {
      stored->has_large_scale |=
          finish_column(packing, memory, &at, first++, steps.sums[c], steps.starts[c]) >= 1;
    }
    if (packing->engine->cross_weights) {
      panel.weights = steps.weights;
      packing->engine->cross_weights(&panel,
                                     (int32_t *)array_in(memory, &at, BIAS) + panel.first_column);
    }
    if (is_common && !common) common = steps.offsets;
    const uint32_t *own = is_common ? common : steps.offsets;
    stored->weights = (size_t)(steps.weights - weights);
    stored->offsets = (size_t)(own - offsets);
    stored->steps = panel.steps;
    stored->columns = panel.columns;
    if (own == steps.offsets) steps.offsets += panel.steps;
    steps.weights += weight_bytes(packing->engine, &panel);
  }
}

void lc_q8_bind(const lc_q8_packing *packing, const lc_q8_header *memory,
                uint32_t packed_line_bytes, uint32_t *new_offsets, lc_q8_packed *packed) {
  const layout at = layout_of(packing, &memory->extent);
  const uint32_t *offsets = (const uint32_t *)((const char *)memory + at.offsets);
  for (size_t i = 0; new_offsets && i < memory->extent.offsets; i++) {
    const uint32_t lines = offsets[i] < LC_Q8_STRETCH_MARK ? offsets[i] / packed_line_bytes : 0;
    new_offsets[i] = offsets[i] + lines * (packing->staging.line_bytes - packed_line_bytes);
  }
  if (new_offsets) offsets = new_offsets;
  packed->weight_sums = packing->keeps_sums ? array_in(memory, &at, WEIGHT_SUMS) : NULL;
  const stored_panel *stored = (const stored_panel *)(memory + 1);
  for (int i = 0, first = 0; i < memory->extent.panels; i++, first += stored++->columns) {
    lc_q8_panel *panel = &packed->panels[i];
    *panel = (lc_q8_panel){.weights = (const int8_t *)memory + at.weights + stored->weights,
                           .offsets = offsets + stored->offsets,
                           .bias = (const int32_t *)array_in(memory, &at, BIAS) + first,
                           .scales = (const float *)array_in(memory, &at, SCALES) + first,
                           .has_large_scale = stored->has_large_scale,
                           .is_arranged = packing->engine->arrange,
                           .steps = stored->steps,
                           .first_column = first,
                           .columns = stored->columns};
    if (!packing->keeps_sums) continue;
    panel->weight_sums = packed->weight_sums + first;
    panel->real_bias = (const float *)array_in(memory, &at, REAL_BIAS) + first;
  }
}
