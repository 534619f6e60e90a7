/* Convolutions of int8 and uint8 by Winograd's method, on x86-64 without VNNI. */
#include "backends/cpu/winograd.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/q8/layer.h"
#include "backends/cpu/q8/stages.h"
#include "backends/cpu/q8/winograd_kernels.h"
#include "backends/cpu/vector/target.h"
#include "base/hash.h"

#if LC_BUILDS_X86

enum {
  SIDE = LC_WINOGRAD_SIDE,
  POINTS = LC_WINOGRAD_POINTS,
  GROUP = LC_Q8_WINOGRAD_GROUP,
  INPUT_COST = 130, /* these two are for one channel of one tile */
  OUTPUT_COST = 400,
  FETCH_COST = 2, /* of a weight */
};

typedef struct plan {
  lc_winograd tiles;
  lc_q8_stages stages;
  lc_q8_winograd_finish finish;
  const int16_t *weights; /* which the biases and the scales follow */
} plan;

static size_t padded(int channels) { return lc_round_up((size_t)channels, GROUP); }

static size_t weights_in_a_point(const lc_cpu_layer *layer) {
  return lc_size_mul(lc_round_up((size_t)layer->conv.input_channels, 2),
                     padded(layer->conv.output_channels));
}

static double cost_of(const lc_cpu_layer *layer) {
  const double products = (double)POINTS * (double)weights_in_a_point(layer);
  const double transforms = (double)INPUT_COST * (double)padded(layer->conv.input_channels) +
                            (double)OUTPUT_COST * layer->conv.output_channels;
  return (products + transforms) * LC_MAX(lc_winograd_tiles(layer), 4) + products * FETCH_COST;
}

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  const lc_q8_engine *engine = lc_q8_first_engine(compiler);
  if (!engine->limits_pairs || !lc_q8_layer_accepts(layer, LC_ARITHMETIC_INT8)) return false;
  const lc_tensor *weights = &layer->weights->tensor;
  const int zero =
      lc_q8_encoding_of(weights->type, layer->conv.product.weight_zero_point, NULL).zero_point;
  const double depth = 9.0 * layer->conv.input_channels;
  const double direct = depth * (double)lc_count(&layer->output->tensor) * 8 / engine->lanes;
  return lc_q8_is_8bit(weights) && depth * 128 * (128 + abs(zero)) < LC_Q8_WINOGRAD_LARGEST_SUM &&
         cost_of(layer) < 0.65 * direct &&
         lc_winograd_suits(compiler, layer,
                           (double)weights_in_a_point(layer) * POINTS * sizeof(int16_t));
}

/* See winograd_kernels.h. */
static void transform_taps(const int *taps, size_t stride, int *points) {
  const int a = taps[0], b = taps[stride], c = taps[2 * stride];
  const int values[SIDE] = {
      3 * a, -2 * (a + b + c), -2 * (a - b + c), a + 2 * b + 4 * c, a - 2 * b + 4 * c, 3 * c};
  memcpy(points, values, sizeof values);
}

/* Returns the sum of the channel's weights. */
static uint32_t fill_channel(const lc_cpu_layer *layer, size_t channel, int16_t *packed) {
  const lc_tensor *weights = &layer->weights->tensor;
  const lc_q8_encoding as =
      lc_q8_encoding_of(weights->type, layer->conv.product.weight_zero_point, NULL);
  const size_t depth = (size_t)layer->conv.input_channels, point_size = weights_in_a_point(layer);
  const int8_t *stored = (const int8_t *)weights->data + channel * 9 * depth;
  packed += channel / GROUP * GROUP * lc_round_up(depth, 2) + channel % GROUP * 2;
  uint32_t sum = 0;
  for (size_t k = 0; k < depth; k++) {
    int taps[9], rows[3 * SIDE], column[SIDE];
    for (size_t i = 0; i < 9; i++)
      sum += (uint32_t)(taps[i] = (stored[i * depth + k] ^ as.flip) - as.zero_point);
    for (size_t y = 0; y < 3; y++) transform_taps(taps + 3 * y, 1, rows + y * SIDE);
    for (size_t x = 0; x < SIDE; x++) {
      transform_taps(rows + x, SIDE, column);
      for (size_t y = 0; y < SIDE; y++)
        packed[(y * SIDE + x) * point_size + k / 2 * 2 * GROUP + k % 2] = (int16_t)column[y];
    }
  }
  return sum;
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const lc_tensor *input = &layer->inputs[0]->tensor;
  uint32_t *bias = (uint32_t *)((char *)packed + ((const plan *)layer->plan)->tiles.weight_bytes);
  float *scales = (float *)(bias + padded(layer->output->channels));
  for (size_t c = 0; c < (size_t)layer->output->channels; c++) {
    if (layer->bias) bias[c] = ((const uint32_t *)layer->bias->tensor.data)[c];
    bias[c] -=
        fill_channel(layer, c, packed) * (uint32_t)lc_q8_encoding_for(input, NULL).zero_point;
    scales[c] = lc_q8_product_scale(input->quant.scale, layer->conv.product.weight_scales[c],
                                    lc_cpu_own_result(layer)->tensor.quant.scale);
  }
}

static void multiply(const lc_cpu_layer *layer, int point, const void *from, void *to, int tiles) {
  const plan *made = layer->plan;
  lc_q8_winograd_multiply(
      from, made->weights + made->tiles.weight_bytes / sizeof(int16_t) / POINTS * point, to,
      (size_t)tiles, (size_t)layer->conv.input_channels, (size_t)layer->conv.output_channels);
}

static void transform_output(const lc_cpu_layer *layer, const lc_winograd_tile *tile) {
  lc_q8_winograd_output(tile, &((const plan *)layer->plan)->finish);
}

static void run_stages(const lc_cpu_layer *layer, const lc_cpu_task *task, lc_cpu_range pixels) {
  lc_q8_stages_run(&((const plan *)layer->plan)->stages, layer, task, pixels,
                   (lc_cpu_range){0, layer->output->channels});
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_tensor *input = &layer->inputs[0]->tensor, *result = &lc_cpu_own_result(layer)->tensor;
  const size_t outputs = padded(layer->output->channels);
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  layer->cost = (uint64_t)cost_of(layer);
  LC_TRY(lc_q8_stages_prepare(compiler, layer, &made->stages));
  made->tiles = (lc_winograd){
      .input_bytes = padded(layer->conv.input_channels) * sizeof(int16_t),
      .output_bytes = outputs * sizeof(int32_t),
      .weight_bytes = lc_size_mul(weights_in_a_point(layer), POINTS * sizeof(int16_t)),
      .padding = input->quant.zero_point,
      .transform_input =
          input->type == LOCUM_UINT8 ? lc_q8_winograd_input_uint8 : lc_q8_winograd_input_int8,
      .multiply = multiply,
      .transform_output = transform_output,
      .run_stages = made->stages.count ? run_stages : NULL};
  lc_winograd_prepare(layer);

  const uint64_t recipe = lc_q8_hash_scales(0, &layer->conv.product, input, result);
  const lc_cpu_packing packing = {
      .layout = "q8 winograd 1",
      .sources = {layer->weights, layer->bias},
      .recipe = &recipe,
      .recipe_bytes = sizeof recipe,
      .bytes = lc_size_add(made->tiles.weight_bytes, 2 * made->tiles.output_bytes),
      .fill = fill};
  LC_TRY(lc_cpu_pack(compiler, layer, &packing, (const void **)&made->weights));
  const int32_t *bias = (const int32_t *)((const char *)made->weights + made->tiles.weight_bytes);
  made->finish = (lc_q8_winograd_finish){bias, (const float *)(bias + outputs),
                                         lc_q8_encoding_for(result, &layer->conv.product.clamp)};
  return LOCUM_OK;
}

const lc_cpu_method lc_cpu_q8_winograd = {
    .name = "q8 conv by winograd",
    .op = LC_CPU_CONV,
    .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS,
    .accepts = accepts,
    .absorbs = lc_q8_absorbs,
    .prepare = prepare,
    .reach = lc_cpu_window_reach,
    .run = lc_winograd_run,
};

#endif
