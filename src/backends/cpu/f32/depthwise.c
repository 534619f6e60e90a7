/* Float depthwise convolution without a depth multiplier. Its parts are groups of channels. */
#include "backends/cpu/f32/windows.h"

enum { CHANNELS_PER_PART = 64, NEAR_FLOATS = 6144, LEAST_COLUMN = 4 };

typedef struct plan {
  lc_f32_epilogue epilogue;
  const lc_real *weights;
  size_t lanes;
  size_t taps;
  int near_parts; /* whose taps and input stay in the first-level cache from row to row */
} plan;

/* The kernel's column numbers run some pixels past the end of a row. */
static bool fits(const lc_cpu_layer *layer, const lc_window_axis *width) {
  const int64_t reach =
      ((int64_t)width->output + 16) * width->stride + (int64_t)width->size * width->dilation;
  return lc_f32_only(layer) && layer->conv.group_outputs == 1 &&
         reach * layer->output->channels < INT32_MAX / 16;
}

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  return fits(layer, &layer->conv.window.width);
}

/* An image one pixel wide, as in models of sound, is a row to the kernel. */
static bool accepts_column(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  const lc_window_axis *height = &layer->conv.window.height, *width = &layer->conv.window.width;
  return width->input == 1 && width->output == 1 && width->size == 1 && width->pad_before == 0 &&
         height->output >= LEAST_COLUMN && fits(layer, height);
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const plan *made = layer->plan;
  const size_t channels = (size_t)layer->output->channels;
  const float *weights = layer->weights->tensor.data;
  for (size_t c = 0; c < channels; c++) {
    lc_real *to = (lc_real *)packed + (c - c % made->lanes) * (made->taps + 1) + c % made->lanes;
    if (layer->bias) *to = ((const float *)layer->bias->tensor.data)[c];
    for (size_t tap = 0; tap < made->taps; tap++)
      to[(tap + 1) * made->lanes] = weights[tap * channels + c];
  }
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_window *window = &layer->conv.window;
  const size_t channels = (size_t)layer->output->channels;
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  made->lanes = (size_t)lc_f32_kernels_of(compiler)->lanes;
  made->taps = (size_t)window->height.size * (size_t)window->width.size;
  const size_t padded = lc_round_up(channels, made->lanes);
  layer->cost =
      (uint64_t)lc_cpu_pixels(layer->output) * padded * (made->taps + 8) / LC_REALS_PER_FLOAT;
  layer->parts = (int)lc_divide_up(channels, CHANNELS_PER_PART);
  const size_t near = made->taps + ((size_t)window->height.size + 1) * (size_t)window->width.input;
  made->near_parts = (int)(NEAR_FLOATS * LC_REALS_PER_FLOAT / CHANNELS_PER_PART / near);
  if (made->near_parts == 0) made->near_parts = layer->parts;
  layer->scratch_bytes = lc_f32_row_list_bytes(window);
  made->epilogue = lc_f32_epilogue_of(compiler, layer, &layer->conv.product.clamp, LC_F32_CLAMPS);
  const size_t bytes = lc_size_mul(lc_size_mul(padded, made->taps + 1), sizeof(lc_real));
  const lc_cpu_packing packing = {.layout = LC_REAL_NAME " depthwise 1",
                                  .sources = {layer->weights, layer->bias},
                                  .recipe = &made->lanes,
                                  .recipe_bytes = sizeof made->lanes,
                                  .bytes = bytes,
                                  .fill = fill};
  return lc_cpu_pack(compiler, layer, &packing, (const void **)&made->weights);
}

/* With a dilation of n and no stride, every n-th pixel of a row forms a row without dilation. */
static void run_phases(const lc_f32_kernels *kernels, const lc_f32_window *window,
                       const lc_f32_taps *taps, const lc_real **rows) {
  const int phases = window->dilation;
  lc_f32_window phase = *window;
  phase.dilation = 1;
  phase.input_stride *= phases;
  phase.output.stride *= (size_t)phases;
  int shift = 0;
  for (int x = 0; x < phases; x++) {
    const int start = x - window->pad_before, column = (start % phases + phases) % phases;
    for (int i = 0; i < window->row_count; i++) rows[i] += (column - shift) * window->input_stride;
    shift = column;
    phase.pad_before = (column - start) / phases;
    phase.input_width = (window->input_width - column - 1) / phases + 1;
    phase.output.data = window->output.data + (size_t)x * window->output.stride;
    phase.output.pixels = lc_divide_up(window->output.pixels - (size_t)x, (size_t)phases);
    kernels->depthwise(&phase, taps);
  }
}

static lc_f32_taps taps_from(const plan *made, size_t channel) {
  return (lc_f32_taps){made->weights + channel * (made->taps + 1), made->lanes * (made->taps + 1),
                       0};
}

static void run_parts(const lc_cpu_layer *layer, const lc_cpu_task *task, lc_cpu_range parts) {
  const plan *made = layer->plan;
  const lc_f32_kernels *kernels = made->epilogue.kernels;
  const size_t channel = (size_t)parts.first * CHANNELS_PER_PART;
  const size_t end = LC_MIN((size_t)parts.end * CHANNELS_PER_PART, (size_t)layer->output->channels);
  lc_f32_window window = lc_f32_window_of(&layer->conv.window, task, &made->epilogue);
  lc_f32_taps taps = taps_from(made, channel);
  const bool in_phases = window.dilation > 1 && window.stride == 1 &&
                         window.dilation <= LC_MIN(window.input_width, layer->output->width) / 2;
  for (int row = task->rows.first; row < task->rows.end; row++) {
    const lc_cpu_range under = lc_f32_rows_under(&layer->conv.window.height, task, row, channel);
    window.row_count = under.end - under.first;
    taps.first_tap = window.row_count ? (size_t)under.first * (size_t)window.size : 0;
    window.output = lc_f32_output_rows(layer, task, row, 1);
    window.output.data += channel;
    window.output.channels = end - channel;
    if (in_phases) {
      run_phases(kernels, &window, &taps, task->scratch);
    } else {
      kernels->depthwise(&window, &taps);
    }
    const lc_f32_place place = {window.output,
                                (size_t)(row - task->rows.first) * window.output.pixels, channel};
    lc_f32_run_stages(&made->epilogue, task, &place);
  }
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const int most = task->rows.end - task->rows.first > 1 ? made->near_parts : layer->parts;
  for (lc_cpu_range parts = {0, task->parts.first}; parts.end < task->parts.end;) {
    parts = (lc_cpu_range){parts.end, LC_MIN(parts.end + most, task->parts.end)};
    run_parts(layer, task, parts);
  }
}

static void run_column(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const lc_window_axis *height = &layer->conv.window.height;
  const size_t channel = (size_t)task->parts.first * CHANNELS_PER_PART;
  const size_t end =
      LC_MIN((size_t)task->parts.end * CHANNELS_PER_PART, (size_t)layer->output->channels);
  const lc_f32_taps taps = taps_from(made, channel);
  lc_f32_window window = lc_f32_window_of(&(lc_window){.width = *height}, task, &made->epilogue);
  const lc_real *column;
  window.rows = &column;
  window.row_count = 1;
  for (int row = task->rows.first, count; row < task->rows.end; row += count) {
    count = LC_MIN(height->output - row % height->output, task->rows.end - row);
    column =
        (const lc_real *)lc_cpu_row(task->inputs, row / height->output * height->input) + channel;
    window.pad_before = -lc_window_origin(height, row % height->output);
    window.output = lc_f32_output_rows(layer, task, row, count);
    window.output.data += channel;
    window.output.channels = end - channel;
    made->epilogue.kernels->depthwise(&window, &taps);
    const lc_f32_place place = {window.output, (size_t)(row - task->rows.first), channel};
    lc_f32_run_stages(&made->epilogue, task, &place);
  }
}

const lc_cpu_method lc_cpu_f32_column_depthwise = {
    .name = LC_REAL_NAME " depthwise down a column",
    .op = LC_CPU_DEPTHWISE,
    .flags = LC_CPU_STRIDED | LC_CPU_SHORT_OPERANDS,
    .accepts = accepts_column,
    .absorbs = lc_f32_absorbs,
    .prepare = prepare,
    .run = run_column,
};

const lc_cpu_method lc_cpu_f32_depthwise = {
    .name = LC_REAL_NAME " depthwise",
    .op = LC_CPU_DEPTHWISE,
    .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS | LC_CPU_SHORT_OPERANDS,
    .accepts = accepts,
    .absorbs = lc_f32_absorbs,
    .prepare = prepare,
    .reach = lc_cpu_window_reach,
    .run = run,
};
