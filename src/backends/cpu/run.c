#include "backends/cpu/schedule.h"
#include "base/clock.h"
#include "base/thread_pool.h"

/* In units of `task_cost`: the least work for which sleeping threads are woken at once. With less,
 * the pace of the first steps decides. */
enum { TASKS_WORTH_WAKING = 2000 };

typedef struct job {
  const lc_cpu_step *step;
  char *scratch;
  size_t scratch_bytes;
} job;

/* One thread's progress through a band of a chain. */
typedef struct band_state {
  lc_cpu_view outputs[LC_CPU_MAX_LINKS];
  int done[LC_CPU_MAX_LINKS];
  char *scratch;
} band_state;

/* Shortens `rows` so that they lie one after another in the view. */
static void stop_at_wrap(const lc_cpu_view *view, lc_cpu_range *rows) {
  if (!view->ring_rows) return;
  const int left = view->ring_rows - (rows->first - view->first_row) % view->ring_rows;
  rows->end = rows->first + LC_MIN(rows->end - rows->first, left);
}

static void run_link(const lc_cpu_step *step, int index, lc_cpu_range needed, band_state *band) {
  const lc_cpu_link *link = &step->links[index];
  const lc_cpu_layer *layer = link->layer;
  const int first = LC_MAX(needed.first, band->done[index]);
  /* A ring that keeps nothing starts over. */
  if (first == needed.first) band->outputs[index].first_row = first;
  band->done[index] = needed.end;

  lc_cpu_view inputs[LC_CPU_MAX_LINK_INPUTS];
  for (int i = 0; i < layer->input_count; i++) {
    inputs[i] = link->sources[i] < 0 ? link->views[i] : band->outputs[link->sources[i]];
  }
  lc_cpu_task task = {inputs, band->outputs[index], {0, first}, {0, layer->parts}, band->scratch};
  while (task.rows.end < needed.end) {
    task.rows = (lc_cpu_range){task.rows.end, needed.end};
    if (!layer->row_group) {
      stop_at_wrap(&task.output, &task.rows);
      for (int i = lc_cpu_reaches(layer); i < layer->input_count; i++)
        stop_at_wrap(&inputs[i], &task.rows);
    }
    layer->method->run(layer, &task);
  }
}

static void run_band(const lc_cpu_step *step, lc_cpu_range rows, char *scratch) {
  band_state band = {.scratch = scratch};
  for (int i = 0; i < step->link_count; i++) {
    const lc_cpu_link *link = &step->links[i];
    band.outputs[i] = link->views[link->layer->input_count];
    if (i == step->link_count - 1) break;
    band.outputs[i].data = scratch + link->ring_offset;
    band.outputs[i].ring_rows = link->ring_rows;
  }
  for (lc_cpu_range strip = {0, rows.first}; strip.end < rows.end;) {
    strip = lc_cpu_next_strip(step, strip, rows);
    lc_cpu_range needed[LC_CPU_MAX_LINKS];
    lc_cpu_rows_needed(step->links, step->link_count, strip, needed);
    for (int i = 0; i < step->link_count; i++) run_link(step, i, needed[i], &band);
  }
}

static void run_share(const lc_cpu_step *step, lc_cpu_range rows, lc_cpu_range parts,
                      char *scratch) {
  if (step->link_count > 1) {
    run_band(step, rows, scratch);
    return;
  }
  const lc_cpu_link *link = step->links;
  const lc_cpu_layer *layer = link->layer;
  const lc_cpu_task task = {link->views, link->views[layer->input_count],
                            lc_cpu_task_rows(layer, rows), parts, scratch};
  layer->method->run(layer, &task);
}

static void run_task(void *argument, int task, int thread) {
  const job *work = argument;
  const lc_cpu_step *step = work->step;
  const lc_cpu_layer *last = step->links[step->link_count - 1].layer;
  run_share(step, lc_cpu_piece(last->rows, step->row_tasks, task / step->part_tasks),
            lc_cpu_piece(last->parts, step->part_tasks, task % step->part_tasks),
            work->scratch + (size_t)thread * work->scratch_bytes);
}

/* Views are written only if they have moved, so that other threads' caches keep them. */
static void bind(const lc_cpu_link *link) {
  for (int i = 0; i < link->view_count; i++) {
    const struct lc_cpu_address *address = &link->addresses[i];
    if (!address->base || !*address->base) continue;
    char *data = (char *)*address->base + address->offset;
    if (link->views[i].data != data) link->views[i].data = data;
  }
}

/* Points the node's tensors that are inside the region at their memory, or back at nothing. */
static void lend_memory(const lc_cpu_link *link, bool lend) {
  for (int i = 0; i < link->view_count; i++) {
    const lc_cpu_value *value = lc_cpu_value_at(link->layer, i);
    if (value && !value->is_border && !value->is_constant) {
      value->origin->data = lend ? link->views[i].data : NULL;
    }
  }
}

static locum_status run_node(const lc_cpu_link *link, void *scratch, locum_error *error) {
  lc_node *node = link->layer->node;
  node->scratch = scratch;
  lend_memory(link, true);
  const locum_status status = lc_node_run(node, error);
  lend_memory(link, false);
  return status;
}

/* Kernels flush subnormal floats. Reference kernels, and the user's code, have the caller's mode.
 */
typedef struct float_mode {
  bool flushing;
  uint64_t callers;
} float_mode;

static void set_flushing(float_mode *mode, bool flushing) {
  if (mode->flushing == flushing) return;
  mode->flushing = flushing;
  if (flushing) {
    mode->callers = lc_flush_subnormals();
  } else {
    lc_restore_float_mode(mode->callers);
  }
}

static locum_status run_step(const lc_cpu_program *program, const lc_cpu_step *step, char *scratch,
                             float_mode *mode, locum_error *error) {
  for (int i = 0; i < step->link_count; i++) bind(&step->links[i]);
  const lc_cpu_layer *last = step->links[step->link_count - 1].layer;
  set_flushing(mode, last->method != NULL);
  if (!last->method) return run_node(step->links, scratch, error);

  const int tasks = step->row_tasks * step->part_tasks;
  if (tasks > 1) {
    job work = {step, scratch, program->scratch_bytes};
    lc_thread_pool_run(program->cpu->pool, run_task, &work, tasks);
  } else {
    run_share(step, (lc_cpu_range){0, last->rows}, (lc_cpu_range){0, last->parts}, scratch);
  }
  return LOCUM_OK;
}

locum_status lc_cpu_run(const lc_cpu_program *program, locum_region *region, locum_error *error) {
  char *scratch = (char *)region->workspace + program->scratch_offset;
  float_mode mode = {0};
  locum_status status = LOCUM_OK;
  lc_thread_pool *pool = program->shared_cost ? program->cpu->pool : NULL;
  if (pool)
    lc_thread_pool_begin(
        pool, program->shared_cost / TASKS_WORTH_WAKING >= (uint64_t)program->cpu->task_cost);
  uint64_t done = 0, to_share = program->shared_cost;
  for (int i = 0; i < program->step_count && status == LOCUM_OK; i++) {
    const lc_cpu_step *step = &program->steps[i];
    if (pool && step->row_tasks * step->part_tasks > 1) {
      lc_thread_pool_note_progress(pool, done, to_share);
      to_share -= step->cost;
    }
    done += step->cost;
    const uint64_t start = region->profiler ? lc_monotonic_ns() : 0;
    status = lc_region_poll(region, error);
    if (status == LOCUM_OK) status = run_step(program, step, scratch, &mode, error);
    if (status == LOCUM_OK && region->profiler) {
      set_flushing(&mode, false);
      lc_region_time(region, step->label, step->nodes, start);
    }
  }
  set_flushing(&mode, false);
  if (pool) lc_thread_pool_end(pool);
  return status;
}
