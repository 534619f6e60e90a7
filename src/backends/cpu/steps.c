/* Cuts the list of layers into steps, at the places that an estimate of their time favours. */
#include <float.h>
#include <string.h>

#include "backends/cpu/schedule.h"
#include "backends/host.h"
#include "base/thread_pool.h"

/* Times are in the unit of a layer's cost. */
enum {
  MEETING_TIME = 30000,     /* for threads to start and finish a step */
  SMALL_TASK_TIME = 500000, /* a thread's share is cut into pieces that others can take over */
  TASKS_PER_THREAD = 4,
  CALL_TIME = 3000,   /* for a method to get going on a strip */
  NEAR_BYTE_TIME = 1, /* to pass on a byte through a tensor that fits the cache */
  FAR_BYTE_TIME = 8,  /* and through one that does not */
  TASK_PIXELS = 96,   /* enough to keep partial tiles rare */
  STRIP_PIXELS = 512, /* and to make calls rare too, if the cache allows */
  TILE_PIXELS = 6,    /* of most products; it matters where a row is one pixel */
};

typedef struct candidate {
  lc_cpu_link links[LC_CPU_MAX_LINKS];
  int count;
  int strip_rows;
  int bands;
} candidate;

static lc_cpu_range whole_groups(const lc_cpu_layer *layer, lc_cpu_range rows) {
  const int height = layer->conv.window.height.output, size = layer->row_group;
  const int last = (rows.end - 1) % height;
  return (lc_cpu_range){rows.first - rows.first % height % size,
                        rows.end + LC_MIN(size - 1 - last % size, height - 1 - last)};
}

void lc_cpu_rows_needed(const lc_cpu_link *links, int count, lc_cpu_range rows,
                        lc_cpu_range *needed) {
  for (int i = 0; i < count - 1; i++) needed[i] = (lc_cpu_range){INT32_MAX, 0};
  needed[count - 1] = lc_cpu_task_rows(links[count - 1].layer, rows);
  for (int i = count - 1; i >= 0; i--) {
    const lc_cpu_layer *layer = links[i].layer;
    if (layer->row_group) needed[i] = whole_groups(layer, needed[i]);
    for (int input = 0; input < layer->input_count; input++) {
      if (links[i].sources[input] < 0) continue;
      lc_cpu_range *source = &needed[links[i].sources[input]];
      const bool reaches = input == 0 && lc_cpu_reaches(layer);
      const lc_cpu_range read = reaches ? layer->method->reach(layer, needed[i]) : needed[i];
      *source = (lc_cpu_range){LC_MIN(source->first, read.first), LC_MAX(source->end, read.end)};
    }
  }
}

static bool can_link(const lc_cpu_layer *layer) {
  return layer->method && (layer->method->flags & LC_CPU_BY_ROWS) &&
         layer->input_count <= LC_CPU_MAX_LINK_INPUTS && layer->output->rows > 1;
}

static bool is_read_by_rows(const lc_cpu_layer *layer, int input) {
  const lc_cpu_value *value = layer->inputs[input];
  return (input == 0 && lc_cpu_reaches(layer)) ||
         (value->rows == layer->output->rows && value->width == layer->output->width);
}

/* False unless every layer but the last feeds only those after it, row by row. */
static bool link_up(lc_cpu_layer *const *layers, int count, candidate *chain) {
  int reads[LC_CPU_MAX_LINKS] = {0};
  chain->count = count;
  for (int i = 0; i < count; i++) {
    lc_cpu_link *link = &chain->links[i];
    *link = (lc_cpu_link){.layer = layers[i]};
    memset(link->sources, -1, sizeof link->sources);
    for (int source = 0; source < i; source++) {
      for (int input = 0; input < layers[i]->input_count; input++) {
        if (layers[i]->inputs[input] != layers[source]->output) continue;
        if (!is_read_by_rows(layers[i], input)) return false;
        link->sources[input] = (signed char)source;
        reads[source]++;
      }
    }
  }
  for (int i = 0; i < count - 1; i++) {
    if (layers[i]->output->parent || reads[i] != layers[i]->output->uses) return false;
  }
  return true;
}

static size_t row_bytes(const lc_cpu_value *value) {
  return (size_t)value->width * value->pixel_stride;
}

static int helpful_threads(const lc_cpu *cpu, double time) {
  return (int)LC_MAX(LC_MIN(time / cpu->task_cost, cpu->threads), 1);
}

/* For the value's way to its readers through the workspace. */
static double passing_time(const lc_cpu *cpu, const lc_cpu_value *value, int threads) {
  const double bytes = (double)value->tensor.bytes / threads;
  const double far = LC_MIN(2 * bytes / (double)cpu->cache_bytes, 1);
  return bytes * (NEAR_BYTE_TIME + far * far * FAR_BYTE_TIME);
}

static double step_time(const lc_cpu *cpu, const lc_cpu_layer *last, double work, int threads) {
  const double passing = last->output ? passing_time(cpu, last->output, threads) : 0;
  return work / threads + passing + (threads > 1 ? MEETING_TIME : 0);
}

/* Sizes the rings for a strip in the middle, and returns all the bytes that a strip touches. */
static double try_strip(candidate *chain, int strip_rows) {
  const int rows = chain->links[chain->count - 1].layer->rows;
  const int first = (rows - strip_rows) / 2;
  lc_cpu_range needed[LC_CPU_MAX_LINKS];
  lc_cpu_rows_needed(chain->links, chain->count, (lc_cpu_range){first, first + strip_rows}, needed);
  double bytes = 0;
  for (int i = 0; i < chain->count; i++) {
    lc_cpu_link *link = &chain->links[i];
    link->ring_rows = needed[i].end - needed[i].first;
    if (link->layer->row_group) bytes += (double)link->layer->scratch_bytes / 2;
    bytes += (double)link->layer->weight_bytes +
             (double)link->ring_rows * (double)row_bytes(link->layer->output);
  }
  chain->strip_rows = strip_rows;
  return bytes;
}

/* Chooses the chain's strips and bands. DBL_MAX if no strip fits the cache. */
static double chain_time(const lc_cpu *cpu, candidate *chain) {
  const lc_cpu_layer *last = chain->links[chain->count - 1].layer;
  double work = 0;
  size_t fewest_pixels = SIZE_MAX;
  for (int i = 0; i < chain->count; i++) {
    const lc_cpu_layer *layer = chain->links[i].layer;
    work += (double)layer->cost;
    fewest_pixels = LC_MIN(fewest_pixels, lc_cpu_pixels(layer->output));
  }
  const int threads = LC_MIN(helpful_threads(cpu, work), last->rows);
  if (cpu->strip_rows) {
    chain->bands = threads;
    try_strip(chain, LC_MIN(cpu->strip_rows, last->rows));
    return 0;
  }
  const int strips_per_band = (int)LC_MAX(fewest_pixels / STRIP_PIXELS / (size_t)threads, 1);
  const size_t band_rows = lc_divide_up((size_t)last->rows, (size_t)threads);
  int strip_rows = (int)lc_divide_up(band_rows, (size_t)strips_per_band);
  while (try_strip(chain, strip_rows) > (double)cpu->cache_bytes / 2) {
    if (strip_rows == 1) return DBL_MAX;
    strip_rows = (strip_rows + 1) / 2;
    if (strip_rows > 4 * TILE_PIXELS) strip_rows -= strip_rows % TILE_PIXELS;
  }

  double overlap = 0, calls = 0;
  const double strips = (double)last->rows / strip_rows;
  for (int i = 0; i < chain->count; i++) {
    const lc_cpu_layer *layer = chain->links[i].layer;
    const double share = (double)chain->links[i].ring_rows / layer->output->rows - 1 / strips;
    overlap += (double)layer->cost * LC_MAX(share, 0);
    calls += (CALL_TIME + (double)layer->weight_bytes) * LC_MAX(strips - 1, 0);
  }
  /* More bands even out unequal cores, where their overlap is negligible. */
  const double spare = LC_MIN(work / SMALL_TASK_TIME, work / (overlap + 1) / 50) / threads;
  const int per_thread = threads > 1 ? (int)LC_MAX(LC_MIN(spare, TASKS_PER_THREAD), 1) : 1;
  chain->bands = LC_MIN(threads * per_thread, last->rows);
  const double uneven = (double)band_rows * threads / last->rows;
  return step_time(cpu, last, (work + calls) * uneven + overlap * (threads - 1), threads);
}

static double single_time(const lc_cpu *cpu, const lc_cpu_layer *layer) {
  const int threads = layer->method ? helpful_threads(cpu, (double)layer->cost) : 1;
  return step_time(cpu, layer, (double)layer->cost, threads);
}

/* Threads share out whichever is larger, the weights or the input, and all read the other. */
static void split_single(const lc_cpu *cpu, const lc_cpu_layer *layer, lc_cpu_step *step) {
  step->row_tasks = step->part_tasks = 1;
  const int threads = layer->method ? helpful_threads(cpu, (double)layer->cost) : 1;
  if (threads == 1) return;
  const uint64_t pieces = layer->cost / SMALL_TASK_TIME / (uint64_t)threads;
  const int tasks = threads * (int)LC_MAX(LC_MIN(pieces, TASKS_PER_THREAD), 1);
  const size_t activations = layer->inputs[0]->tensor.bytes + layer->output->tensor.bytes;
  const bool by_parts = layer->weight_bytes > activations || layer->rows < 2 * threads;
  if (by_parts && layer->parts >= threads) {
    step->part_tasks = LC_MIN(tasks, layer->parts / threads * threads);
    if (layer->parts < 2 * tasks && layer->parts % step->part_tasks) {
      step->row_tasks = LC_MIN(threads, layer->rows);
      if (step->row_tasks > 1) step->part_tasks = LC_MIN(layer->parts, TASKS_PER_THREAD);
    }
  } else {
    const int whole_strips = (int)LC_MIN(lc_cpu_pixels(layer->output) / TASK_PIXELS, LC_MAX_TASKS);
    const int most = LC_MAX(LC_MIN(whole_strips, layer->rows) / threads, 1) * threads;
    step->row_tasks = LC_MIN(LC_MIN(tasks, most), layer->rows);
    step->part_tasks = LC_MIN(LC_MAX(threads / step->row_tasks, 1), layer->parts);
  }
}

/* Gives each ring the most rows that any strip of any band needs at once. */
static void size_rings(lc_cpu_step *step) {
  const int rows = step->links[step->link_count - 1].layer->rows;
  for (int task = 0; task < step->row_tasks; task++) {
    const lc_cpu_range band = lc_cpu_piece(rows, step->row_tasks, task);
    for (lc_cpu_range strip = {0, band.first}; strip.end < band.end;) {
      strip = lc_cpu_next_strip(step, strip, band);
      lc_cpu_range needed[LC_CPU_MAX_LINKS];
      lc_cpu_rows_needed(step->links, step->link_count, strip, needed);
      for (int i = 0; i < step->link_count; i++) {
        lc_cpu_link *link = &step->links[i];
        link->ring_rows = LC_MAX(link->ring_rows, needed[i].end - needed[i].first);
      }
    }
  }
}

static locum_status name_step(lc_cpu_compiler *compiler, lc_cpu_step *step) {
  const lc_cpu_layer *first = step->links[0].layer;
  step->label = first->method ? first->method->name : first->node->def->op_name;
  lc_cpu_layer all = {.nodes = first->nodes};
  for (int i = 1; i < step->link_count; i++) {
    const lc_cpu_layer *layer = step->links[i].layer;
    const lc_cpu_layer earlier = all;
    all.nodes = layer->nodes;
    LC_TRY(lc_cpu_take_nodes(compiler, &all, &earlier));
    step->label = lc_pool_printf(compiler->pool, "%s > %s", step->label, layer->method->name);
    if (!step->label) return lc_cpu_out_of_memory(compiler);
  }
  step->nodes = all.nodes;
  return LOCUM_OK;
}

static locum_status make_step(lc_cpu_compiler *compiler, lc_cpu_layer *const *layers, int count,
                              lc_cpu_step *step) {
  candidate chain;
  link_up(layers, count, &chain);
  if (count > 1) chain_time(compiler->cpu, &chain);
  step->link_count = count;
  step->links = lc_pool_copy(compiler->pool, chain.links, (size_t)count, sizeof(lc_cpu_link));
  if (!step->links) return lc_cpu_out_of_memory(compiler);
  if (count > 1) {
    step->strip_rows = chain.strip_rows;
    step->row_tasks = chain.bands;
    step->part_tasks = 1;
    size_rings(step);
  } else {
    split_single(compiler->cpu, layers[0], step);
  }
  return name_step(compiler, step);
}

/* The quickest way found to run the layers up to some place. */
typedef struct cut {
  double time;
  int steps;
  int last_length;
} cut;

static cut best_cut(const lc_cpu *cpu, lc_cpu_layer *const *layers, const cut *cuts, int end,
                    int longest) {
  const cut *before = &cuts[end - 1];
  cut best = {before->time + single_time(cpu, layers[end - 1]), before->steps + 1, 1};
  if (!can_link(layers[end - 1])) return best;
  for (int length = 2; length <= LC_MIN(longest, end) && can_link(layers[end - length]); length++) {
    candidate chain;
    if (!link_up(layers + end - length, length, &chain)) break;
    before = &cuts[end - length];
    const double time = before->time + chain_time(cpu, &chain);
    if (time <= best.time) best = (cut){time, before->steps + 1, length};
  }
  return best;
}

locum_status lc_cpu_make_steps(lc_cpu_compiler *compiler, lc_cpu_program *program) {
  int count = 0;
  for (const lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) count++;
  lc_cpu_layer **layers;
  cut *cuts;
  LC_NEW(layers, &compiler->temporary, count, compiler->error);
  LC_NEW(cuts, &compiler->temporary, count + 1, compiler->error);

  const int longest = lc_host_int(compiler->cpu->host, "chains", 1) ? LC_CPU_MAX_LINKS : 1;
  int end = 0;
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) {
    layers[end++] = layer;
    cuts[end] = best_cut(compiler->cpu, layers, cuts, end, longest);
  }

  program->step_count = cuts[count].steps;
  LC_NEW(program->steps, compiler->pool, program->step_count, compiler->error);
  for (; end > 0; end -= cuts[end].last_length) {
    const int length = cuts[end].last_length;
    lc_cpu_step *step = &program->steps[cuts[end].steps - 1];
    LC_TRY(make_step(compiler, layers + end - length, length, step));
    for (int i = 0; i < length; i++) step->cost += step->links[i].layer->cost;
    if (step->row_tasks * step->part_tasks > 1) program->shared_cost += step->cost;
  }
  return LOCUM_OK;
}
