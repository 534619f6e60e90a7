/* Float pointwise convolution that multiplies only by the weights that are not 0. It transposes a
 * block of pixels, and the results back. The pass `sparse` chooses it. */
#include "backends/cpu/f32/sparse.h"
#include "backends/cpu/f32/stages.h"

/* In multiply-adds of the dense kernel. */
#define WEIGHT_COST 2.0
#define TRANSPOSITION_COST 4.0

typedef struct plan {
  lc_f32_epilogue epilogue;
  const lc_f32_sparse_weight *weights;
  size_t block_pixels;
} plan;

static size_t block_pixels_of(const lc_cpu_compiler *compiler) {
  return (size_t)lc_f32_kernels_of(compiler)->lanes * LC_F32_SPARSE_VECTORS;
}

double lc_f32_sparse_cost(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                          size_t nonzeros) {
  const double pixels =
      (double)lc_round_up(lc_cpu_pixels(layer->output), block_pixels_of(compiler) / 2);
  const double inputs = layer->conv.input_channels, outputs = layer->conv.output_channels;
  return pixels *
         (((double)nonzeros + outputs) * WEIGHT_COST + (inputs + outputs) * TRANSPOSITION_COST);
}

/* An odd row is made even by two halves of its last weight. */
static void fill(const lc_cpu_layer *layer, void *packed) {
  const size_t pixels = ((const plan *)layer->plan)->block_pixels;
  const float *values = layer->weights->tensor.data;
  lc_f32_sparse_weight *to = packed;
  for (int c = 0; c < layer->conv.output_channels; c++) {
    lc_f32_sparse_weight *head = to++;
    if (layer->bias) head->value = ((const float *)layer->bias->tensor.data)[c];
    for (size_t k = 0; k < (size_t)layer->conv.input_channels; k++, values++) {
      if (*values != 0) *to++ = (lc_f32_sparse_weight){*values, (uint32_t)(k * pixels)};
    }
    if ((to - head) % 2 == 0) {
      to[-1].value /= 2;
      to[0] = to[-1];
      to++;
    }
    head->place = (uint32_t)(to - head - 1);
  }
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const size_t inputs = (size_t)layer->conv.input_channels,
               outputs = (size_t)layer->conv.output_channels;
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  made->block_pixels = block_pixels_of(compiler);
  layer->cost = (uint64_t)lc_f32_sparse_cost(compiler, layer, layer->nonzeros);
  layer->scratch_bytes = lc_size_mul(inputs + outputs, made->block_pixels * sizeof(float));
  made->epilogue = lc_f32_epilogue_of(compiler, layer, &layer->conv.product.clamp, LC_F32_CLAMPS);
  const lc_cpu_packing packing = {
      .layout = "f32 sparse 1",
      .sources = {layer->weights, layer->bias},
      .recipe = &made->block_pixels,
      .recipe_bytes = sizeof made->block_pixels,
      .bytes = lc_size_mul(layer->nonzeros + 2 * outputs, sizeof *made->weights),
      .fill = fill};
  return lc_cpu_pack(compiler, layer, &packing, (const void **)&made->weights);
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const lc_f32_kernels *kernels = made->epilogue.kernels;
  const size_t block = made->block_pixels, depth = (size_t)layer->conv.input_channels;
  const lc_f32_source input = lc_f32_source_at(task->inputs, task->rows.first);
  const lc_f32_block all =
      lc_f32_output_rows(layer, task, task->rows.first, task->rows.end - task->rows.first);
  float *inputs = task->scratch, *outputs = inputs + depth * block;
  for (size_t first = 0; first < all.pixels; first += block) {
    const size_t pixels = LC_MIN(all.pixels - first, block);
    const lc_f32_place place = {
        {all.data + first * all.stride, all.stride, pixels, all.channels}, first, 0};
    kernels->transpose((lc_f32_source){input.data + first * input.stride, input.stride},
                       &(lc_f32_block){inputs, block, depth, pixels});
    kernels->sparse_product(&(lc_f32_sparse_product){inputs, made->weights, outputs, pixels,
                                                     all.channels, made->epilogue.min,
                                                     made->epilogue.max});
    kernels->transpose((lc_f32_source){outputs, block}, &place.block);
    lc_f32_run_stages(&made->epilogue, task, &place);
  }
}

const lc_cpu_method lc_cpu_f32_sparse_conv = {
    .name = "f32 sparse conv",
    .op = LC_CPU_CONV,
    .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS | LC_CPU_SHORT_OPERANDS,
    .absorbs = lc_f32_absorbs,
    .prepare = prepare,
    .run = run,
};
