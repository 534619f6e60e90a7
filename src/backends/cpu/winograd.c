#include "backends/cpu/winograd.h"

#include <string.h>

#include "backends/host.h"

enum {
  SIDE = LC_WINOGRAD_SIDE,
  OUTPUT_SIDE = LC_WINOGRAD_OUTPUT_SIDE,
  POINTS = LC_WINOGRAD_POINTS,
  BLOCK_TILES = 24,
  MOST_WEIGHT_BYTES = 32, /* for each value of input and output, since weights grow severalfold */
};

static bool is_plain_three(const lc_window_axis *axis) {
  return axis->size == 3 && axis->stride == 1 && axis->dilation == 1;
}

bool lc_winograd_suits(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                       double weight_bytes) {
  const lc_window *window = &layer->conv.window;
  const double values =
      (double)lc_count(&layer->inputs[0]->tensor) + (double)lc_count(&layer->output->tensor);
  return layer->conv.groups == 1 && is_plain_three(&window->height) &&
         is_plain_three(&window->width) && !layer->inputs[0]->is_constant &&
         weight_bytes <=
             LC_MAX(MOST_WEIGHT_BYTES * values, (double)compiler->cpu->cache_bytes * 2 / 3) &&
         lc_host_int(compiler->cpu->host, "winograd", 1);
}

static int tiles_along(const lc_window_axis *axis) {
  return (int)lc_divide_up((size_t)axis->output, OUTPUT_SIDE);
}

double lc_winograd_tiles(const lc_cpu_layer *layer) {
  const lc_window *window = &layer->conv.window;
  return (double)window->batches * tiles_along(&window->height) * tiles_along(&window->width);
}

/* With a spare cache line, so that the points of a tile do not compete for one set of the cache. */
static size_t point_stride(size_t tile_bytes) {
  const size_t lines = lc_divide_up(lc_size_mul(tile_bytes, BLOCK_TILES), LOCUM_TENSOR_ALIGNMENT);
  return lc_size_mul(lines | 1, LOCUM_TENSOR_ALIGNMENT);
}

void lc_winograd_prepare(lc_cpu_layer *layer) {
  lc_winograd *plan = layer->plan;
  const lc_window *window = &layer->conv.window;
  layer->rows = window->batches * tiles_along(&window->height);
  layer->row_group = OUTPUT_SIDE;
  plan->spare_offset = lc_round_up(layer->scratch_bytes, LOCUM_TENSOR_ALIGNMENT);
  const size_t both = lc_size_add(plan->input_bytes, plan->output_bytes);
  plan->points_offset = lc_round_up(lc_size_add(plan->spare_offset, both), LOCUM_TENSOR_ALIGNMENT);
  const size_t strides =
      lc_size_add(point_stride(plan->input_bytes), point_stride(plan->output_bytes));
  layer->scratch_bytes = lc_size_add(plan->points_offset, lc_size_mul(strides, POINTS));
}

/* Where a walk through the tiles of a task is, on the side of the input or the output. */
typedef struct walk {
  const lc_cpu_view *view;
  int side;
  int height; /* these two are the image's */
  int width;
  int above; /* and these two its padding */
  int left;
  char *outside; /* stands for the pixels there */
  int row;       /* the next tile's first output */
  int x;
  char *rows[SIDE];
} walk;

static void take_tile(const lc_cpu_layer *layer, walk *at, lc_winograd_tile *tile) {
  const int height = layer->conv.window.height.output, side = at->side;
  for (int i = 0; at->x == 0 && i < side; i++) {
    const int y = at->row % height - at->above + i;
    at->rows[i] =
        y >= 0 && y < at->height ? lc_cpu_row(at->view, at->row / height * at->height + y) : NULL;
  }
  const size_t stride = at->view->pixel_stride;
  const int first = at->x - at->left;
  const bool is_inside = first >= 0 && first + side <= at->width;
  char **pixel = tile->pixels;
  for (int y = 0; y < side; y++, pixel += side) {
    char *row = at->rows[y];
    if (is_inside && row) {
      row += (size_t)first * stride;
      /* Two loops, so that each has a constant length. */
      for (int x = 0; x < OUTPUT_SIDE; x++) pixel[x] = row + (size_t)x * stride;
      for (int x = OUTPUT_SIDE; side > OUTPUT_SIDE && x < SIDE; x++)
        pixel[x] = row + (size_t)x * stride;
      continue;
    }
    for (int x = first; x < first + side; x++)
      pixel[x - first] = row && x >= 0 && x < at->width ? row + (size_t)x * stride : at->outside;
  }
  at->x += OUTPUT_SIDE;
  if (at->x < layer->output->width) return;
  at->x = 0;
  at->row += LC_MIN(OUTPUT_SIDE, height - at->row % height);
}

/* For some pixels of the rows of one line of tiles. */
static void run_stages(const lc_cpu_layer *layer, const lc_cpu_task *task, int row,
                       lc_cpu_range pixels) {
  const lc_winograd *plan = layer->plan;
  const int height = layer->conv.window.height.output;
  lc_cpu_task at_row = *task;
  for (int y = 0; plan->run_stages && y < LC_MIN(OUTPUT_SIDE, height - row % height); y++) {
    at_row.rows = (lc_cpu_range){row + y, row + y + 1};
    plan->run_stages(layer, &at_row, pixels);
  }
}

static void transform_outputs(const lc_cpu_layer *layer, const lc_cpu_task *task, walk *at,
                              char *points, int count) {
  const lc_winograd *plan = layer->plan;
  lc_winograd_tile tile;
  tile.channels = (size_t)layer->output->channels;
  tile.point_stride = point_stride(plan->output_bytes);
  for (int i = 0, first = at->x; i < count; i++) {
    const int row = at->row;
    tile.points = points + (size_t)i * plan->output_bytes;
    take_tile(layer, at, &tile);
    plan->transform_output(layer, &tile);
    if (at->x && i < count - 1) continue;
    run_stages(layer, task, row, (lc_cpu_range){first, at->x ? at->x : at->width});
    first = 0;
  }
}

void lc_winograd_run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const lc_winograd *plan = layer->plan;
  const lc_window_axis *height = &layer->conv.window.height, *width = &layer->conv.window.width;
  char *padding =
      memset((char *)task->scratch + plan->spare_offset, plan->padding, plan->input_bytes);
  walk from = {.view = task->inputs,
               .side = SIDE,
               .height = height->input,
               .width = width->input,
               .above = height->pad_before,
               .left = width->pad_before,
               .outside = padding,
               .row = task->rows.first};
  walk to = {.view = &task->output,
             .side = OUTPUT_SIDE,
             .height = height->output,
             .width = width->output,
             .outside = padding + plan->input_bytes,
             .row = task->rows.first};
  const size_t from_stride = point_stride(plan->input_bytes);
  const size_t to_stride = point_stride(plan->output_bytes);
  char *inputs = (char *)task->scratch + plan->points_offset,
       *outputs = inputs + POINTS * from_stride;
  lc_winograd_tile tile;
  tile.channels = (size_t)layer->inputs[0]->channels;
  tile.point_stride = from_stride;
  while (from.row < task->rows.end) {
    int count = 0;
    for (; count < BLOCK_TILES && from.row < task->rows.end; count++) {
      tile.points = inputs + (size_t)count * plan->input_bytes;
      take_tile(layer, &from, &tile);
      plan->transform_input(&tile);
    }
    for (int point = 0; point < POINTS; point++)
      plan->multiply(layer, point, inputs + point * from_stride, outputs + point * to_stride,
                     count);
    transform_outputs(layer, task, &to, outputs, count);
  }
}
