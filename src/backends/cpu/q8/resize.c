/* Bilinear resizing of int8 and uint8: between two rows first, and then along the result. */
#include "backends/cpu/q8/layer.h"
#include "backends/cpu/q8/stages.h"

enum { LEAST_ENLARGEMENT = 4, SEARCHED_PIXELS = 64 };

typedef struct plan {
  lc_q8_stages stages;
  lc_q8_blend_taps *taps;
  size_t classes_offset; /* these two in scratch memory, for the arg max */
  size_t pixels_offset;
} plan;

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  return layer->function == LC_RESIZE_BILINEAR && lc_q8_is_8bit(&layer->output->tensor) &&
         !layer->inputs[0]->is_constant;
}

static lc_q8_blend_taps taps_of(const lc_resize_params *resize, const lc_resize_axis *axis,
                                int position) {
  const lc_resize_taps taps = lc_resize_bilinear_taps(resize, axis, position);
  return (lc_q8_blend_taps){taps.low, taps.high,
                            (int32_t)(taps.fraction * (1 << LC_Q8_BLEND_BITS) + 0.5F)};
}

/* Of an input row, up to the end of its last pixel. */
static size_t row_elements(const lc_cpu_value *input) {
  return (size_t)(input->width - 1) * input->pixel_stride + (size_t)input->channels;
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_resize_params *resize = &layer->resize;
  const int32_t stride = (int32_t)layer->inputs[0]->pixel_stride;
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  LC_NEW(made->taps, compiler->pool, resize->width.output, compiler->error);
  for (int x = 0; x < resize->width.output; x++) {
    made->taps[x] = taps_of(resize, &resize->width, x);
    made->taps[x].low *= stride;
    made->taps[x].high *= stride;
  }
  layer->plan = made;
  layer->scratch_bytes =
      lc_size_mul(row_elements(layer->inputs[0]) + LOCUM_TENSOR_PADDING, sizeof(int32_t));
  layer->cost *= 2;
  return lc_q8_stages_prepare(compiler, layer, &made->stages);
}

/* With rows counted through all batches. */
static lc_q8_blend_taps row_taps(const lc_resize_params *resize, int row) {
  const lc_resize_axis *height = &resize->height;
  const lc_q8_blend_taps taps = taps_of(resize, height, row % height->output);
  const int start = row / height->output * height->input;
  return (lc_q8_blend_taps){start + taps.low, start + taps.high, taps.share};
}

static lc_cpu_range reach(const lc_cpu_layer *layer, lc_cpu_range rows) {
  return (lc_cpu_range){row_taps(&layer->resize, rows.first).low,
                        row_taps(&layer->resize, rows.end - 1).high + 1};
}

/* Without its output. */
static lc_q8_blend blend_of(const lc_cpu_layer *layer, const lc_cpu_task *task, int row) {
  const lc_cpu_value *input = layer->inputs[0];
  const lc_q8_blend_taps taps = row_taps(&layer->resize, row);
  return (lc_q8_blend){
      .rows = {lc_cpu_row(&task->inputs[0], taps.low), lc_cpu_row(&task->inputs[0], taps.high)},
      .share = taps.share,
      .count = row_elements(input),
      .sums = task->scratch,
      .taps = ((const plan *)layer->plan)->taps,
      .channels = input->channels,
      .flip = lc_q8_encoding_of(input->tensor.type, 0, NULL).flip};
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *self = layer->plan;
  for (int row = task->rows.first; row < task->rows.end; row++) {
    lc_q8_blend blend = blend_of(layer, task, row);
    blend.to = lc_cpu_row(&task->output, row);
    blend.to_stride = task->output.pixel_stride;
    blend.pixels = layer->output->width;
    self->stages.kernels->blend(&blend);
    lc_q8_stages_run_rows(&self->stages, layer, task, (lc_cpu_range){row, row + 1},
                          (lc_cpu_range){0, blend.channels});
  }
}

const lc_cpu_method lc_cpu_q8_resize = {.name = "q8 resize",
                                        .op = LC_CPU_RESIZE,
                                        .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS,
                                        .accepts = accepts,
                                        .absorbs = lc_q8_absorbs,
                                        .prepare = prepare,
                                        .reach = reach,
                                        .run = run};

static bool accepts_classes(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  const lc_resize_axis *width = &layer->resize.width;
  return layer->function == LC_ARG_MAX && width->output / LEAST_ENLARGEMENT >= width->input;
}

static locum_status prepare_classes(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_cpu_value *input = layer->inputs[0];
  LC_TRY(prepare(compiler, layer));
  plan *made = layer->plan;
  made->classes_offset = lc_q8_add_scratch(layer, 2 * (size_t)input->width, sizeof(int32_t));
  made->pixels_offset = lc_q8_add_scratch(layer, SEARCHED_PIXELS, (size_t)input->channels);
  return LOCUM_OK;
}

/* Blends and searches some pixels. The first call for a row also blends its two input rows. */
static void search(const lc_cpu_layer *layer, const lc_cpu_task *task, lc_q8_blend *blend,
                   lc_cpu_range pixels, int32_t *classes) {
  const plan *self = layer->plan;
  blend->taps = self->taps + pixels.first;
  blend->pixels = pixels.end - pixels.first;
  blend->to = (uint8_t *)task->scratch + self->pixels_offset;
  blend->to_stride = (size_t)blend->channels;
  self->stages.kernels->blend(blend);
  blend->count = 0;
  const lc_q8_area area = {{blend->to},
                           {blend->to_stride},
                           .pixels = (size_t)blend->pixels,
                           .channels = blend->to_stride};
  self->stages.kernels->find_in_pixels(&area, blend->flip, classes);
}

/* A class that wins at all four corners wins between them: it leads those before it by a whole
 * step there too, which no rounding undoes. So only the borders between classes are blended. */
static void run_classes(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *self = layer->plan;
  const int width = layer->resize.width.output, stride = (int)task->inputs->pixel_stride;
  const size_t columns = (size_t)layer->inputs[0]->width;
  int32_t *above = (int32_t *)((char *)task->scratch + self->classes_offset),
          *below = above + columns;
  lc_q8_blend_taps known = {-1, -1, 0};
  for (int row = task->rows.first; row < task->rows.end; row++) {
    const lc_q8_blend_taps taps = row_taps(&layer->resize, row);
    lc_q8_blend blend = blend_of(layer, task, row);
    for (int i = 0; i < 2 && (taps.low != known.low || taps.high != known.high); i++) {
      const lc_q8_area area = {
          {blend.rows[i]}, {(size_t)stride}, .pixels = columns, .channels = (size_t)blend.channels};
      self->stages.kernels->find_in_pixels(&area, blend.flip, i ? below : above);
    }
    known = taps;
    void *output = lc_cpu_row(&task->output, row);
    for (lc_cpu_range cell = {0, 0}; cell.end < width; cell.first = cell.end) {
      const lc_q8_blend_taps *first = &self->taps[cell.first];
      const int most = LC_MIN(width, cell.first + SEARCHED_PIXELS);
      while (cell.end < most && self->taps[cell.end].low == first->low &&
             self->taps[cell.end].high == first->high)
        cell.end++;
      const int left = first->low / stride, right = first->high / stride;
      const bool agree =
          above[left] == above[right] && above[left] == below[left] && above[left] == below[right];
      int32_t classes[SEARCHED_PIXELS];
      classes[0] = above[left];
      if (!agree) search(layer, task, &blend, cell, classes);
      for (int x = cell.first, i = 0; x < cell.end; x++, i += !agree) {
        if (layer->output->tensor.type == LOCUM_INT32) {
          ((int32_t *)output)[x] = classes[i];
        } else {
          ((int64_t *)output)[x] = classes[i];
        }
      }
    }
  }
}

const lc_cpu_method lc_cpu_q8_resize_to_classes = {.name = "q8 resize and arg max",
                                                   .op = LC_CPU_RESIZE,
                                                   .accepts = accepts_classes,
                                                   .prepare = prepare_classes,
                                                   .run = run_classes};
