/* Depthwise convolutions of int8 and uint8 on an engine's slider. Its parts are runs of channels.
 */
#include <string.h>

#include "backends/cpu/q8/layer.h"
#include "backends/cpu/q8/stages.h"
#include "base/hash.h"

enum { PART_CHANNELS = 64, VALUE_BYTES = sizeof(int32_t), OUTPUT_COST = 8 };

typedef struct plan {
  const lc_q8_slider *slider;
  void (*run)(const lc_q8_slide *slide);
  size_t channel_bytes; /* of weights */
  lc_q8_encoding encoding;
  lc_q8_slide slide; /* all that is the same for each call */
  lc_q8_stages stages;
} plan;

static bool can_slide_along(const lc_window_axis *width) {
  return width->stride == 1 ? width->dilation <= LC_MIN(width->input, width->output) / width->size
                            : width->stride == 2 && width->dilation == 1;
}

/* Without `run` if it cannot slide, or would leave too many lanes idle. */
static plan plan_of(const lc_q8_slider *slider, const lc_cpu_layer *layer) {
  const lc_window *window = &layer->conv.window;

  const int side = window->width.size;
  const locum_type type = layer->inputs[0]->tensor.type;
  const size_t channels = (size_t)layer->output->channels;
  if ((side != 3 && side != 5) || window->height.size != side || !can_slide_along(&window->width) ||
      layer->conv.group_outputs != 1 || layer->weights->tensor.type != type ||
      (type == LOCUM_INT8 && layer->conv.product.weight_zero_point) ||
      3 * lc_round_up(channels, (size_t)slider->lanes * slider->vectors) > 4 * channels) {
    return (plan){0};
  }
  return (plan){.slider = slider,
                .run = slider->slide[type == LOCUM_UINT8][side == 5][window->width.stride == 2],
                .channel_bytes = (size_t)lc_q8_slide_slots(slider->depth, side) * VALUE_BYTES};
}

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  if (!lc_q8_layer_accepts(layer, LC_ARITHMETIC_INT8)) return false;
  const lc_q8_slider *slider = lc_q8_first_engine(compiler)->slider;
  return slider && plan_of(slider, layer).run;
}

static float scale_of(const lc_cpu_layer *layer, int channel) {
  return lc_q8_product_scale(layer->inputs[0]->tensor.quant.scale,
                             layer->conv.product.weight_scales[channel],
                             lc_cpu_own_result(layer)->tensor.quant.scale);
}

/* Writes a channel's lane in each slot. See slider.h. */
static void fill_channel(const lc_cpu_layer *layer, int channel, uint8_t *lane) {
  const lc_q8_slider *slider = ((const plan *)layer->plan)->slider;
  const size_t slot_bytes = (size_t)slider->lanes * slider->vectors * VALUE_BYTES;
  const int side = layer->conv.window.width.size, depth = slider->depth;
  const int planes = lc_q8_slide_planes(depth, side);
  const lc_tensor *weights = &layer->weights->tensor;
  const uint8_t *stored = (const uint8_t *)weights->data + channel;
  const uint32_t zero =
      (uint32_t)layer->inputs[0]->tensor.quant.zero_point + (slider->unsigned_input ? 128 : 0);
  uint32_t bias = layer->bias ? ((const uint32_t *)layer->bias->tensor.data)[channel] : 0;
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++, stored += layer->output->channels) {
      const int16_t weight = (int16_t)((weights->type == LOCUM_INT8 ? (int8_t)*stored : *stored) -
                                       layer->conv.product.weight_zero_point);
      const bool is_left_over = y / depth == planes;
      const int slot = 2 + (is_left_over ? side * planes + (x + 1) / 2 : x * planes + y / depth);
      const int place = is_left_over ? 1 - x % 2 : y % depth;
      uint8_t *to = lane + (size_t)slot * slot_bytes;
      if (depth == 2) {
        ((int16_t *)to)[place] = weight;
      } else {
        to[place] = (uint8_t)weight;
      }
      bias -= zero * (uint32_t)weight;
    }
  }
  *(uint32_t *)lane = bias;
  *(float *)(lane + slot_bytes) = scale_of(layer, channel);
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const plan *made = layer->plan;
  const int lanes = made->slider->lanes, vectors = made->slider->vectors;
  for (int channel = 0; channel < layer->output->channels; channel++) {
    const int c = channel % (lanes * vectors);
    const int place = c / 4 % vectors * lanes + c / (4 * vectors) * 4 + c % 4;
    fill_channel(layer, channel,
                 (uint8_t *)packed + (size_t)(channel - c) * made->channel_bytes +
                     (size_t)place * VALUE_BYTES);
  }
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_cpu_value *input = layer->inputs[0];
  const lc_tensor *result = &lc_cpu_own_result(layer)->tensor;
  const int channels = layer->output->channels, side = layer->conv.window.width.size;
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  const lc_q8_slider *slider = lc_q8_first_engine(compiler)->slider;
  *made = plan_of(slider, layer);

  made->encoding = lc_q8_encoding_for(result, &layer->conv.product.clamp);
  made->slide =
      (lc_q8_slide){.padding = input->tensor.quant.zero_point, .encoding = &made->encoding};
  for (int c = 0; c < channels; c++) made->slide.has_large_scale |= scale_of(layer, c) >= 1;

  const size_t padded = lc_round_up((size_t)channels, (size_t)slider->lanes * slider->vectors);
  const int kind[] = {slider->lanes, slider->depth, slider->unsigned_input, side};
  const uint64_t recipe = lc_q8_hash_scales(lc_hash(0, kind, sizeof kind), &layer->conv.product,
                                            &input->tensor, result);
  const lc_cpu_packing packing = {.layout = "q8 slider 1",
                                  .sources = {layer->weights, layer->bias},
                                  .recipe = &recipe,
                                  .recipe_bytes = sizeof recipe,
                                  .bytes = lc_size_mul(padded, made->channel_bytes),
                                  .fill = fill};
  LC_TRY(lc_cpu_pack(compiler, layer, &packing, (const void **)&made->slide.weights));
  layer->cost = (uint64_t)lc_cpu_pixels(layer->output) * padded * (side * side + OUTPUT_COST);
  layer->parts = (int)lc_divide_up((size_t)channels, PART_CHANNELS);
  layer->scratch_bytes = lc_size_mul((size_t)input->width, input->pixel_stride);
  return lc_q8_stages_prepare(compiler, layer, &made->stages);
}

/* Scratch memory stands for the rows of padding. */
static void find_rows(const lc_cpu_layer *layer, const lc_cpu_task *task, int row, int channel,
                      lc_q8_slide *slide) {
  const lc_window_axis *height = &layer->conv.window.height;
  const int top = lc_window_origin(height, row % height->output);
  const int origin = row / height->output * height->input;
  bool is_padded = false;
  for (int tap = 0; tap < height->size; tap++) {
    const int y = top + tap * height->dilation;
    const bool exists = y >= 0 && y < height->input;
    const uint8_t *start = exists ? lc_cpu_row(task->inputs, origin + y) : task->scratch;
    slide->rows[tap] = start + channel;
    is_padded = is_padded || !exists;
  }
  if (is_padded) memset(task->scratch, slide->padding, task->inputs->row_stride);
}

/* With a dilation of n, every n-th pixel of a row forms a row without one. */
static void run_phases(const lc_cpu_layer *layer, const lc_q8_slide *row) {
  const lc_window_axis *width = &layer->conv.window.width;
  const int phases = width->dilation;
  for (int x = 0; x < phases; x++) {
    const int start = x - width->pad_before, column = (start % phases + phases) % phases;
    lc_q8_slide slide = *row;
    for (int r = 0; r < width->size; r++) slide.rows[r] += (size_t)column * row->input_stride;
    slide.input_stride *= (size_t)phases;
    slide.first_column = (start - column) / phases;
    slide.columns = (width->input - column - 1) / phases + 1;
    slide.output += (size_t)x * row->output_stride;
    slide.output_stride *= (size_t)phases;
    slide.pixels = (width->output - x - 1) / phases + 1;
    ((const plan *)layer->plan)->run(&slide);
  }
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const lc_window_axis *width = &layer->conv.window.width;
  const lc_cpu_range channels = {task->parts.first * PART_CHANNELS,
                                 LC_MIN(task->parts.end * PART_CHANNELS, layer->output->channels)};
  lc_q8_slide slide = made->slide;
  slide.input_stride = task->inputs->pixel_stride;
  slide.first_column = -width->pad_before;
  slide.columns = width->input;
  slide.weights += (size_t)channels.first * made->channel_bytes;
  slide.output_stride = task->output.pixel_stride;
  slide.pixels = width->output;
  slide.channels = channels.end - channels.first;
  for (int row = task->rows.first; row < task->rows.end; row++) {
    find_rows(layer, task, row, channels.first, &slide);
    slide.output = (uint8_t *)lc_cpu_row(&task->output, row) + channels.first;
    if (width->dilation > 1) {
      run_phases(layer, &slide);
    } else {
      made->run(&slide);
    }
    lc_q8_stages_run_rows(&made->stages, layer, task, (lc_cpu_range){row, row + 1}, channels);
  }
}

const lc_cpu_method lc_cpu_q8_sliding_depthwise = {
    .name = "q8 depthwise, sliding",
    .op = LC_CPU_DEPTHWISE,
    .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS,
    .accepts = accepts,
    .absorbs = lc_q8_absorbs,
    .prepare = prepare,
    .reach = lc_cpu_window_reach,
    .run = run,
};
