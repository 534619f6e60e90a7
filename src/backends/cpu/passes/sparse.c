/* Chooses the sparse method for the float pointwise convolutions whose weights repay it. */
#include "backends/cpu/f32/sparse.h"

#include "backends/cpu/passes/passes.h"

enum { SAMPLE = 64, DEEPEST = 1 << 16 };

static size_t nonzeros_of(const float *values, size_t count) {
  size_t nonzeros = 0;
  for (size_t i = 0; i < count; i++) nonzeros += values[i] != 0;
  return nonzeros;
}

/* A few weights from the middle tell most filters apart, without reading or widening the rest. */
static locum_status looks_sparse(lc_cpu_compiler *compiler, lc_cpu_value *weights,
                                 bool *is_sparse) {
  lc_cpu_value *stored = weights->encoded ? weights->encoded : weights;
  const size_t all = lc_count(&weights->tensor), count = LC_MIN(all, SAMPLE),
               first = (all - count) / 2;
  float decoded[SAMPLE];
  LC_TRY(lc_cpu_hold(compiler, stored));
  *is_sparse = 3 * nonzeros_of(lc_cpu_floats_at(weights, first, count, decoded), count) < 2 * count;
  lc_cpu_release(compiler, stored);
  return LOCUM_OK;
}

static locum_status consider(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const size_t count = lc_count(&layer->weights->tensor);
  const double to_beat = 0.85 * (double)count * (double)lc_cpu_pixels(layer->output);
  if (lc_f32_sparse_cost(compiler, layer, count / 8) >= to_beat) return LOCUM_OK;
  bool is_sparse;
  LC_TRY(looks_sparse(compiler, layer->weights, &is_sparse));
  if (!is_sparse) return LOCUM_OK;
  LC_TRY(lc_cpu_hold(compiler, layer->weights));
  layer->nonzeros = nonzeros_of(layer->weights->tensor.data, count);
  lc_cpu_release(compiler, layer->weights);
  if (lc_f32_sparse_cost(compiler, layer, layer->nonzeros) < to_beat)
    layer->method = &lc_cpu_f32_sparse_conv;
  return LOCUM_OK;
}

locum_status lc_cpu_pass_sparse(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) {
    if (layer->method == &lc_cpu_f32_conv && layer->conv.groups == 1 &&
        layer->conv.input_channels <= DEEPEST && lc_cpu_is_pointwise(&layer->conv.window))
      LC_TRY(consider(compiler, layer));
  }
  return LOCUM_OK;
}
