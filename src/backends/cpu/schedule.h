/* A compiled region: steps, between which the threads meet.
 *
 * A step is one layer, or a chain of layers that are computed together in strips of rows. Values
 * inside a chain exist only as a few rows in a ring in each thread's scratch memory, which stays in
 * its cache. A thread takes a band of the last layer's rows, and computes for itself all that the
 * band needs; so the rows where bands meet are computed twice. */
#ifndef LC_BACKENDS_CPU_SCHEDULE_H
#define LC_BACKENDS_CPU_SCHEDULE_H

#include "backends/cpu/method.h"

enum { LC_CPU_MAX_LINKS = 12, LC_CPU_MAX_LINK_INPUTS = 2 + LC_CPU_MAX_EPILOGUE };

/* A layer in a step. */
typedef struct lc_cpu_link {
  const lc_cpu_layer *layer;
  /* In a chain: which link computes each input, or -1. */
  signed char sources[LC_CPU_MAX_LINK_INPUTS];
  int ring_rows;      /* of its output, unless it is the last */
  size_t ring_offset; /* in a thread's scratch memory */

  /* For each input, and then each output. A view's data is at `offset` from what `base` holds. */
  lc_cpu_view *views;
  struct lc_cpu_address {
    void *const *base;
    size_t offset;
  } * addresses;
  int view_count;
} lc_cpu_link;

typedef struct lc_cpu_step {
  lc_cpu_link *links;
  int link_count;
  int strip_rows; /* of a chain's last layer */
  int row_tasks;  /* the tasks are a grid over the last layer's rows and parts */
  int part_tasks;
  uint64_t cost;
  const char *label;
  lc_indices nodes;
} lc_cpu_step;

typedef struct lc_cpu_program {
  lc_cpu *cpu;
  lc_cpu_step *steps;
  int step_count;
  uint64_t shared_cost;  /* of the steps that have several tasks */
  size_t scratch_offset; /* in the workspace */
  size_t scratch_bytes;  /* for each thread */
  struct lc_cpu_lease *leases;
} lc_cpu_program;

/* A layer's inputs, and then its outputs. */
static inline lc_cpu_value *lc_cpu_value_at(const lc_cpu_layer *layer, int index) {
  if (index < layer->input_count) return layer->inputs[index];
  return lc_cpu_output(layer, index - layer->input_count);
}

/* Whether the layer reads input 0 through a window, rather than at its own pixels. */
static inline bool lc_cpu_reaches(const lc_cpu_layer *layer) {
  return layer->method->reach &&
         !(layer->op == LC_CPU_CONV && lc_cpu_is_pointwise(&layer->conv.window));
}

static inline lc_cpu_range lc_cpu_next_strip(const lc_cpu_step *step, lc_cpu_range strip,
                                             lc_cpu_range band) {
  return (lc_cpu_range){strip.end, strip.end + LC_MIN(step->strip_rows, band.end - strip.end)};
}

/* The rows of a task, for a range of the layer's `rows`. */
static inline lc_cpu_range lc_cpu_task_rows(const lc_cpu_layer *layer, lc_cpu_range range) {
  if (!layer->row_group) return range;
  const int height = layer->conv.window.height.output, size = layer->row_group;
  const int groups = (height - 1) / size + 1;
  return (lc_cpu_range){range.first / groups * height + range.first % groups * size,
                        range.end / groups * height + range.end % groups * size};
}

/* The rows of each link that must exist for a range of the last one's `rows`. */
void lc_cpu_rows_needed(const lc_cpu_link *links, int count, lc_cpu_range rows,
                        lc_cpu_range *needed);

/* The compiler's last stages. */
LC_MUST_USE locum_status lc_cpu_make_steps(lc_cpu_compiler *compiler, lc_cpu_program *program);
LC_MUST_USE locum_status lc_cpu_place_values(lc_cpu_compiler *compiler, lc_cpu_program *program);

LC_MUST_USE locum_status lc_cpu_compile(lc_cpu *cpu, locum_region *region, lc_cpu_program **program,
                                        locum_error *error);
LC_MUST_USE locum_status lc_cpu_run(const lc_cpu_program *program, locum_region *region,
                                    locum_error *error);

#endif
