/* A method is one way to compute a kind of layer, such as float depthwise convolution. It picks
 * leaf kernels from a table by `compiler->cpu->features`, packs weights for them, and runs any
 * share of the layer on one thread. Threads, strips and memory are the scheduler's affair. */
#ifndef LC_BACKENDS_CPU_METHOD_H
#define LC_BACKENDS_CPU_METHOD_H

#include "backends/cpu/compiler.h"
#include "backends/cpu/vector/target.h"

/* A value's memory during a task. Nothing outside the value's own elements may be written. Bytes
 * past a pixel's channels may be read and ignored (LOCUM_TENSOR_PADDING of them) except in a
 * constant. Only the element type's alignment is certain. */
typedef struct lc_cpu_view {
  char *data;
  size_t pixel_stride; /* in bytes; more than a pixel only for methods with LC_CPU_STRIDED */
  size_t row_stride;   /* always width * pixel_stride */
  /* Inside a chain only a few rows exist at a time, in a ring. Otherwise both are 0. */
  int first_row;
  int ring_rows;
} lc_cpu_view;

static inline void *lc_cpu_row(const lc_cpu_view *view, int row) {
  int slot = view->ring_rows ? row - view->first_row : row;
  if (view->ring_rows && slot >= view->ring_rows) slot %= view->ring_rows;
  return view->data + (size_t)slot * view->row_stride;
}

typedef struct lc_cpu_range {
  int first;
  int end; /* excluded */
} lc_cpu_range;

/* One of `pieces` nearly equal pieces of 0 to `count`. */
static inline lc_cpu_range lc_cpu_piece(int count, int pieces, int index) {
  return (lc_cpu_range){(int)((int64_t)count * index / pieces),
                        (int)((int64_t)count * (index + 1) / pieces)};
}

/* One call's share of a layer: a range of its `rows`, and of its `parts`, such as panels of output
 * channels. Neither is empty. Without LC_CPU_BY_ROWS, both mean whatever the method likes.
 *
 * With it, the rows are the output's. They lie one after another from lc_cpu_row(first) on, both in
 * the output and in each input that is read at the same pixels, so they can be treated as one run
 * of pixels. Each row of an input with a `reach` must be looked up by itself. */
typedef struct lc_cpu_task {
  const lc_cpu_view *inputs;
  lc_cpu_view output; /* overlaps no input */
  lc_cpu_range rows;
  lc_cpu_range parts;
  void *scratch; /* aligned and padded like a tensor, with any content */
} lc_cpu_task;

enum {
  /* It honours the pixel strides of all inputs and of the output. */
  LC_CPU_STRIDED = 1 << 0,
  /* It can be a link in a chain. It reads input 0 as `reach` says, if that is set; any other input
   * with the output's rows and width, only at the pixels that it writes; and the rest as it likes.
   */
  LC_CPU_BY_ROWS = 1 << 1,
  /* An ADD in its epilogue may have an operand that lacks the last channels, which count as 0. */
  LC_CPU_SHORT_OPERANDS = 1 << 2,
};

struct lc_cpu_method {
  const char *name; /* labels profiles, as in "f32 depthwise" */
  lc_cpu_op op;
  unsigned flags;

  /* Whether it can compute a layer, which has no epilogue yet and no empty value. It is asked again
   * whenever a pass would change the layer. A method of LC_CPU_NODE may take only a node with one
   * output that cannot fail. */
  bool (*accepts)(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer);

  /* Optional. Whether it can also apply `stage`, whose `operand` is not set yet, after the stages
   * that it has. The stage's output has the shape of the layer's. */
  bool (*absorbs)(const lc_cpu_layer *layer, const lc_cpu_stage *stage);

  /* Optional. Makes `plan` in `compiler->pool`, and sets the fields after it. Constants among the
   * inputs have their data from here on, except those that it might pack: a node's, and the right
   * side of a matrix product. */
  locum_status (*prepare)(lc_cpu_compiler *compiler, lc_cpu_layer *layer);

  /* Optional, with LC_CPU_BY_ROWS. The rows of input 0 that some rows of the output need. Neither
   * end may fall as the output's rise. Not used for a pointwise convolution. */
  lc_cpu_range (*reach)(const lc_cpu_layer *layer, lc_cpu_range rows);

  /* Runs on any thread, beside other tasks of the same layer. Results must not depend on how the
   * layer was split. */
  void (*run)(const lc_cpu_layer *layer, const lc_cpu_task *task);
};

/* The `accepts` of a method that takes every layer of its op. */
bool lc_cpu_accepts_all(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer);

/* The inputs under a pool's window at one position. */
static inline lc_cpu_range lc_cpu_taps_inside(const lc_window_axis *axis, int position) {
  const int first = position * axis->stride - axis->pad_before;
  return (lc_cpu_range){LC_MAX(first, 0), LC_MIN(first + axis->size, axis->input)};
}

/* The `reach` of convolutions and pools. */
lc_cpu_range lc_cpu_window_reach(const lc_cpu_layer *layer, lc_cpu_range rows);

/* The first method of methods.def that accepts the layer, or NULL. */
const lc_cpu_method *lc_cpu_choose(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer);

#define LC_CPU_METHOD(name) extern const lc_cpu_method lc_cpu_##name;
#include "backends/cpu/methods.def"
#undef LC_CPU_METHOD

/* These compute in 16 bits, so only the pass `halves` chooses them. They exist on x86-64. */
extern const lc_cpu_method lc_cpu_bf16_conv, lc_cpu_bf16_cast;

#endif
