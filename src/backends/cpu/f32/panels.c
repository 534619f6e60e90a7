#include "backends/cpu/f32/panels.h"

#include <math.h>
#include <string.h>

#include "backends/cpu/moves/copy.h"
#include "base/half.h"
#include "graph/constant.h"

lc_f32_panels lc_f32_panels_of(const lc_f32_kernels *kernels, int channels, size_t depth) {
  const size_t vectors = lc_divide_up((size_t)channels, (size_t)kernels->lanes);
  return (lc_f32_panels){(size_t)channels, depth, (size_t)kernels->lanes, (int)vectors,
                         (int)lc_divide_up(vectors, (size_t)kernels->panel_vectors)};
}

/* A tile at a time, so that the weights never exist as floats outside the panel. */
static void decode_panel(const lc_f32_panel *panel, size_t depth, const lc_f32_matrix *from,
                         float *to) {
  enum { CHANNELS = 16, DEPTH = 128 };
  const size_t first = from->first + panel->channel * from->channel_stride;
  if (from->channel_stride == 1) {
    for (size_t d = 0; d < depth; d++) {
      lc_decode(from->encoded, first + d * from->depth_stride, panel->channels,
                to + d * panel->width);
    }
    return;
  }
  float tile[CHANNELS][DEPTH];
  for (size_t c = 0; c < panel->channels; c += CHANNELS) {
    for (size_t d = 0; d < depth; d += DEPTH) {
      const lc_cpu_loop rows = {LC_MIN(depth - d, DEPTH), 1, (ptrdiff_t)panel->width};
      const lc_cpu_loop columns = {LC_MIN(panel->channels - c, CHANNELS), DEPTH, 1};
      for (size_t i = 0; i < LC_MIN(panel->channels - c, CHANNELS); i++) {
        lc_decode(from->encoded, first + (c + i) * from->channel_stride + d,
                  LC_MIN(depth - d, DEPTH), tile[i]);
      }
      lc_cpu_copy_matrix(sizeof *to, rows, columns, tile, to + d * panel->width + c);
    }
  }
}

static void copy_panel(const lc_f32_panel *panel, size_t depth, const lc_f32_matrix *from,
                       float *to) {
  const lc_cpu_loop rows = {depth, (ptrdiff_t)from->depth_stride, (ptrdiff_t)panel->width};
  const lc_cpu_loop columns = {panel->channels, (ptrdiff_t)from->channel_stride, 1};
  lc_cpu_copy_matrix(sizeof *to, rows, columns,
                     from->weights + panel->channel * from->channel_stride, to);
}

static void round_into(lc_real *column, size_t width, size_t d, float weight) {
  if (LC_REAL_IS_HALF) {
    column[d * width] = (lc_real)weight;
  } else {
    const uint16_t bfloat = lc_float_to_bfloat(weight);
    memcpy((char *)(column + d / 2 * width) + d % 2 * sizeof bfloat, &bfloat, sizeof bfloat);
  }
}

/* To float16, or else to pairs of bfloat16. */
static void round_panel(const lc_f32_panel *panel, size_t depth, const lc_f32_matrix *from,
                        lc_real *to) {
  float decoded[128];
  const size_t most = from->depth_stride == 1 ? LC_COUNT(decoded) : 1;
  for (size_t d = 0; d < depth; d += most) {
    const size_t count = LC_MIN(depth - d, most);
    for (size_t c = 0; c < panel->channels; c++) {
      const size_t at = (panel->channel + c) * from->channel_stride + d * from->depth_stride;
      if (from->encoded) lc_decode(from->encoded, from->first + at, count, decoded);
      const float *weights = from->encoded ? decoded : from->weights + at;
      for (size_t i = 0; i < count; i++) round_into(to + c, panel->width, d + i, weights[i]);
    }
  }
}

void lc_f32_fill_panel(const lc_f32_panels *panels, int index, const lc_f32_matrix *from,
                       lc_real *to) {
  const lc_f32_panel panel = lc_f32_panel_at(panels, index);
  const size_t zeroed_rows = panel.channels < panel.width ? panels->depth + 1 : 1;
  memset(to, 0, zeroed_rows * panel.width * sizeof *to);
  for (size_t c = 0; from->biases && c < panel.channels; c++)
    to[c] = (lc_real)from->biases[panel.channel + c];
  if (LC_REAL_IS_HALF || from->makes_pairs) {
    round_panel(&panel, panels->depth << from->makes_pairs, from, to + panel.width);
  } else {
    (from->encoded ? decode_panel : copy_panel)(&panel, panels->depth, from,
                                                (float *)(to + panel.width));
  }
}

void lc_f32_fill_panels(const lc_f32_panels *panels, const lc_f32_matrix *from, lc_real *to) {
  for (int i = 0; i < panels->count; i++) {
    lc_f32_fill_panel(panels, i, from, to + lc_f32_panel_at(panels, i).offset);
  }
}

void lc_f32_multiply_plainly(const lc_f32_kernels *kernels, lc_f32_source input,
                             const lc_f32_panels *panels, const lc_real *weights,
                             const lc_f32_block *output) {
  lc_f32_product product = lc_f32_plain_product(input, panels->depth);
  product.min = -INFINITY;
  product.max = INFINITY;
  for (int i = 0; i < panels->count; i++) {
    const lc_f32_panel panel = lc_f32_panel_at(panels, i);
    product.panel = weights + panel.offset;
    product.output = (lc_f32_block){output->data + panel.channel, output->stride, output->pixels,
                                    LC_MIN(panel.width, output->channels - panel.channel)};
    kernels->product(&product);
  }
}

void lc_f32_multiply(const lc_cpu_layer *layer, const lc_f32_epilogue *epilogue,
                     const lc_cpu_task *task, lc_f32_product *product, const lc_f32_place *place) {
  product->output = place->block;
  product->min = epilogue->min;
  product->max = epilogue->max;
  if (epilogue->slopes >= 0) {
    product->slopes = (const lc_real *)task->inputs[epilogue->slopes].data + place->channel;
  }
  if (epilogue->residual >= 0) {
    const size_t channels = (size_t)layer->inputs[epilogue->residual]->channels;
    const size_t channel = LC_MIN(place->channel, channels);
    product->residual = lc_f32_source_at(&task->inputs[epilogue->residual], task->rows.first);
    product->residual.data += place->pixel * product->residual.stride + channel;
    product->residual_channels = LC_MIN(channels - channel, place->block.channels);
  }
  (product->live ? epilogue->kernels->skipping_product : epilogue->product)(product);
  if (epilogue->stage_count) lc_f32_run_stages(epilogue, task, place);
}
