/* Float convolution by Winograd's method. */
#include "backends/cpu/winograd.h"

#include "backends/cpu/f32/panels.h"

enum {
  SIDE = LC_WINOGRAD_SIDE,
  POINTS = LC_WINOGRAD_POINTS,
  BIAS_POINT = SIDE + 1, /* the one that is added to every output pixel */
  TRANSFORM_COST = 350,  /* for one channel of one tile */
  FETCH_COST = 8,        /* of a weight */
};

typedef struct plan {
  lc_winograd tiles;
  lc_f32_epilogue epilogue;
  lc_f32_panels panels; /* of one point */
  const float *weights;
} plan;

static lc_f32_panels panels_of(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  return lc_f32_panels_of(lc_f32_kernels_of(compiler), layer->conv.output_channels,
                          (size_t)layer->conv.input_channels);
}

static size_t padded_inputs(const lc_f32_panels *panels) {
  return lc_round_up(panels->depth, panels->lanes);
}

static size_t padded_outputs(const lc_f32_panels *panels) {
  return (size_t)panels->vectors * panels->lanes;
}

static double cost_of(const lc_cpu_layer *layer, const lc_f32_panels *panels) {
  const double products = (double)POINTS * (double)lc_f32_panel_floats(panels);
  const double transforms =
      TRANSFORM_COST * (double)(padded_inputs(panels) + padded_outputs(panels));
  return (products + transforms) * lc_winograd_tiles(layer) + products * FETCH_COST;
}

double lc_f32_winograd_share(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  const lc_f32_panels panels = panels_of(compiler, layer);
  return cost_of(layer, &panels) / (9.0 * (double)panels.depth * (double)padded_outputs(&panels) *
                                    (double)lc_cpu_pixels(layer->output));
}

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  const lc_f32_panels panels = panels_of(compiler, layer);
  const double weights = (double)lc_f32_panel_floats(&panels) * POINTS * sizeof(float);
  return lc_f32_only(layer) && lc_winograd_suits(compiler, layer, weights) &&
         lc_f32_winograd_share(compiler, layer) < 0.85;
}

static void transform_taps(const float *taps, size_t from_stride, float *points, size_t to_stride) {
  const float a = taps[0], b = taps[from_stride], c = taps[2 * from_stride];
  const float even = a * (1.0F / 24) + c * (1.0F / 6);
  const float values[SIDE] = {a * 0.25F,
                              (a + c + b) * (-1.0F / 6),
                              (a + c - b) * (-1.0F / 6),
                              even + b * (1.0F / 12),
                              even - b * (1.0F / 12),
                              c};
  for (size_t i = 0; i < SIDE; i++) points[i * to_stride] = values[i];
}

static void fill_panel(const lc_cpu_layer *layer, const lc_f32_panel *panel, float *to) {
  const lc_f32_panels *panels = &((const plan *)layer->plan)->panels;
  const size_t depth = panels->depth, point_floats = lc_f32_panel_floats(panels);
  for (size_t k = 0; k < depth; k++) {
    for (size_t c = 0; c < panel->channels; c++) {
      const float *taps =
          (const float *)layer->weights->tensor.data + (panel->channel + c) * 9 * depth + k;
      float rows[3][SIDE];
      for (size_t y = 0; y < 3; y++) transform_taps(taps + y * 3 * depth, depth, rows[y], 1);
      for (size_t x = 0; x < SIDE; x++) {
        transform_taps((const float *)rows + x, SIDE,
                       to + x * point_floats + (k + 1) * panel->width + c, SIDE * point_floats);
      }
    }
  }
  for (size_t c = 0; layer->bias && c < panel->channels; c++) {
    to[BIAS_POINT * point_floats + c] =
        ((const float *)layer->bias->tensor.data)[panel->channel + c];
  }
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const lc_f32_panels *panels = &((const plan *)layer->plan)->panels;
  for (int i = 0; i < panels->count; i++) {
    const lc_f32_panel panel = lc_f32_panel_at(panels, i);
    fill_panel(layer, &panel, (float *)packed + panel.offset);
  }
}

static void multiply(const lc_cpu_layer *layer, int point, const void *from, void *to, int tiles) {
  const plan *made = layer->plan;
  const size_t outputs = made->tiles.output_bytes / sizeof(float);
  lc_f32_multiply_plainly(made->epilogue.kernels,
                          (lc_f32_source){from, made->tiles.input_bytes / sizeof(float)},
                          &made->panels, made->weights + point * lc_f32_panel_floats(&made->panels),
                          &(lc_f32_block){to, outputs, (size_t)tiles, outputs});
}

static void transform_output(const lc_cpu_layer *layer, const lc_winograd_tile *tile) {
  const lc_f32_epilogue *epilogue = &((const plan *)layer->plan)->epilogue;
  epilogue->kernels->winograd_output(tile, epilogue->min, epilogue->max);
}

static void run_stages(const lc_cpu_layer *layer, const lc_cpu_task *task, lc_cpu_range pixels) {
  lc_f32_place place = {lc_f32_output_rows(layer, task, task->rows.first, 1), (size_t)pixels.first,
                        0};
  place.block.data += place.pixel * place.block.stride;
  place.block.pixels = (size_t)(pixels.end - pixels.first);
  lc_f32_run_stages(&((const plan *)layer->plan)->epilogue, task, &place);
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  made->panels = panels_of(compiler, layer);
  layer->cost = (uint64_t)cost_of(layer, &made->panels);
  made->epilogue = lc_f32_epilogue_of(compiler, layer, &layer->conv.product.clamp, LC_F32_CLAMPS);
  made->tiles = (lc_winograd){
      .input_bytes = padded_inputs(&made->panels) * sizeof(float),
      .output_bytes = padded_outputs(&made->panels) * sizeof(float),
      .weight_bytes = lc_size_mul(lc_f32_panel_floats(&made->panels), POINTS * sizeof(float)),
      .transform_input = made->epilogue.kernels->winograd_input,
      .multiply = multiply,
      .transform_output = transform_output,
      .run_stages = made->epilogue.stage_count ? run_stages : NULL};
  lc_winograd_prepare(layer);
  const int recipe[] = {made->epilogue.kernels->lanes, made->epilogue.kernels->panel_vectors};
  const lc_cpu_packing packing = {.layout = "f32 winograd 1",
                                  .sources = {layer->weights, layer->bias},
                                  .recipe = recipe,
                                  .recipe_bytes = sizeof recipe,
                                  .bytes = made->tiles.weight_bytes,
                                  .fill = fill};
  return lc_cpu_pack(compiler, layer, &packing, (const void **)&made->weights);
}

const lc_cpu_method lc_cpu_f32_winograd = {
    .name = "f32 winograd",
    .op = LC_CPU_CONV,
    .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS | LC_CPU_SHORT_OPERANDS,
    .accepts = accepts,
    .absorbs = lc_f32_absorbs,
    .prepare = prepare,
    .reach = lc_cpu_window_reach,
    .run = lc_winograd_run,
};
