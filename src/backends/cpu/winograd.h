/* 3x3 convolution with a quarter of the multiplications, for any type. Tiles of 6x6 input pixels
 * are transformed to 36 points, each point has a matrix product of its own, and the results are
 * transformed back to 4x4 output pixels. */
#ifndef LC_BACKENDS_CPU_WINOGRAD_H
#define LC_BACKENDS_CPU_WINOGRAD_H

#include "backends/cpu/method.h"
#include "backends/cpu/winograd_tile.h"

/* The first member of a method's plan. */
typedef struct lc_winograd {
  /* The method sets these. */
  size_t input_bytes; /* of one tile in one point */
  size_t output_bytes;
  size_t weight_bytes; /* of all points */

  int padding; /* the input's byte for a real 0 */
  void (*transform_input)(const lc_winograd_tile *tile);
  /* It may go on to a multiple of four tiles. */
  void (*multiply)(const lc_cpu_layer *layer, int point, const void *from, void *to, int tiles);
  void (*transform_output)(const lc_cpu_layer *layer, const lc_winograd_tile *tile);
  /* Optional. For some pixels of the task's first row. */
  void (*run_stages)(const lc_cpu_layer *layer, const lc_cpu_task *task, lc_cpu_range pixels);

  size_t spare_offset; /* these two in scratch memory, after the stages' */
  size_t points_offset;
} lc_winograd;

/* Whether the method is allowed for the layer, and those weights are not too large for it. */
bool lc_winograd_suits(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                       double weight_bytes);

double lc_winograd_tiles(const lc_cpu_layer *layer);

/* Fills the rest of the plan, and the layer's rows. It adds to the layer's scratch memory. */
void lc_winograd_prepare(lc_cpu_layer *layer);

/* The method's `run`. */
void lc_winograd_run(const lc_cpu_layer *layer, const lc_cpu_task *task);

#endif
