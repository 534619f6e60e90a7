#include "backends/cpu/q8/steps.h"

#include <string.h>

#include "backends/cpu/moves/copy.h"
#include "backends/cpu/q8/stretches.h"
#include "backends/cpu/vector/target.h"
#include "ops/number.h"

enum { STEP_CAPACITY = 256, SAMPLED_SPANS = 8 };

typedef lc_q8_span levels;
typedef int8_t eight_levels __attribute__((vector_size(8)));
typedef uint8_t wrapping __attribute__((vector_size(16)));
typedef int16_t halves __attribute__((vector_size(16)));
typedef uint16_t wrapping_halves __attribute__((vector_size(16)));
typedef int32_t words __attribute__((vector_size(16)));
typedef uint32_t wrapping_words __attribute__((vector_size(16)));

/* A window is cut into runs, whose inputs are neighbours once staged and whose weights are evenly
 * spaced: a whole row if possible, else one tap's channels; in a depthwise filter, a column. */
typedef struct runs {
  int rows;
  int taps; /* runs in a row */
  int length;
  int stride;        /* between weights */
  int first_channel; /* of the input */
  int column_length; /* the part of a run that any one column has weights for */
  bool grouped;
} runs;

static runs runs_of(const lc_q8_filter *filter, const lc_q8_panel *panel) {
  runs plan = {filter->height, filter->width, filter->channels, filter->channel_stride, 0, 0,
               false};
  if (lc_q8_is_depthwise(filter)) {
    plan.rows = 1;
    plan.length = filter->height;
    plan.stride = filter->row_stride;
  } else if (filter->groups == 1 && filter->dilation == 1) {
    if (filter->channels == 1) plan.stride = filter->tap_stride;
    if (filter->tap_stride == (int64_t)filter->channels * plan.stride) {
      plan.taps = 1;
      plan.length *= filter->width;
    }
  } else {
    const int group_columns = filter->columns / filter->groups;
    const int first_group = panel->first_column / group_columns;
    const int groups = (panel->first_column + panel->columns - 1) / group_columns - first_group + 1;
    plan.first_channel = first_group * filter->channels;
    plan.grouped = groups > 1;
    plan.length *= groups;
  }
  plan.column_length = plan.grouped ? filter->channels : plan.length;
  return plan;
}

int lc_q8_run_steps(const lc_q8_packing *packing, const lc_q8_panel *panel) {
  const runs plan = runs_of(&packing->filter, panel);
  return (int)lc_divide_up((size_t)plan.length, (size_t)packing->engine->depth);
}

int lc_q8_plain_steps(const lc_q8_packing *packing, const lc_q8_panel *panel) {
  const runs plan = runs_of(&packing->filter, panel);
  return lc_q8_run_steps(packing, panel) * plan.rows * plan.taps;
}

typedef struct writer {
  const lc_q8_packing *packing;
  const lc_q8_panel *panel;
  lc_q8_steps *to;
  runs runs;
  lc_q8_encoding encoding;
  int columns;    /* in whole vectors */
  int count;      /* of steps so far, */
  int extra;      /* and of those among them that take no new inputs */
  int spans_left; /* after which a sample ends */
  /* One span of a run. */
  levels stored[LC_Q8_MAX_COLUMNS];
  levels centred[LC_Q8_MAX_COLUMNS]; /* less the zero point, where that fits */
  levels orders[LC_Q8_MAX_LANES];
  wrapping_words sums[LC_Q8_MAX_COLUMNS]; /* of all spans so far */
  /* With short sums, each step is made here and then passed on. */
  int8_t step[2 * LC_Q8_STRETCH_PAIRS];
  lc_q8_stretches stretches;
} writer;

static void gather_any(writer *w, ptrdiff_t run, int position, int length) {
  const lc_q8_filter *filter = &w->packing->filter;
  const lc_tensor weights = {.type = (locum_type)filter->type, .data = (void *)w->packing->weights};
  const uint8_t *bytes = lc_q8_is_8bit(&weights) ? weights.data : NULL;
  const ptrdiff_t stride = w->runs.stride;
  for (int c = 0; c < w->panel->columns; c++, run += filter->column_stride) {
    int first = position;
    if (w->runs.grouped) {
      const int group = (w->panel->first_column + c) / (filter->columns / filter->groups);
      first -= group * filter->channels - w->runs.first_channel;
    }
    w->stored[c] = (levels){0} + (int8_t)filter->zero_point;
    uint8_t *to = (uint8_t *)&w->stored[c];
    for (int at = LC_MAX(first, 0), end = LC_MIN(first + length, w->runs.column_length); at < end;
         at++) {
      const ptrdiff_t index = run + at * stride;
      to[at - first] = bytes ? bytes[index] : (uint8_t)(int)lc_number_at(&weights, (size_t)index);
    }
  }
}

static void gather(writer *w, ptrdiff_t run, int position, int length) {
  const lc_q8_filter *filter = &w->packing->filter;
  if (w->runs.grouped || w->runs.stride != 1 || length < LC_Q8_SPAN ||
      !lc_type_in((locum_type)filter->type, LC_TYPES_8BIT)) {
    gather_any(w, run, position, length);
    return;
  }
  const uint8_t *from = (const uint8_t *)w->packing->weights + run + position;
  const ptrdiff_t stride = filter->column_stride;
  for (int c = 0, end = w->panel->columns; c < end; c++) {
    memcpy(&w->stored[c], from + c * stride, LC_Q8_SPAN);
  }
}

LC_INLINE bool is_zero(levels x) {
  uint64_t both[2];
  memcpy(both, &x, sizeof both);
  return !(both[0] | both[1]);
}

/* The sum of each two neighbours. */
LC_INLINE halves pair_sums(levels x) {
  return ((halves)x >> 8) + ((halves)((wrapping_halves)x << 8) >> 8);
}

LC_INLINE wrapping_words quad_sums(levels x) {
  const wrapping_words pairs = (wrapping_words)pair_sums(x);
  return (wrapping_words)(((words)pairs >> 16) + ((words)(pairs << 16) >> 16));
}

/* Also adds to the sums. Returns where in the span any column has more than the engine can take. */
static levels centre(writer *w) {
  const lc_q8_engine *engine = w->packing->engine;
  const int zero_point = w->encoding.zero_point, shift = engine->cross_weights ? 0 : zero_point;
  const levels zero = {0}, flip = zero + (int8_t)w->encoding.flip;
  const levels least = zero + (int8_t)LC_MAX(engine->least_weight + shift, INT8_MIN);
  const levels most = zero + (int8_t)LC_MIN(INT8_MAX + shift, INT8_MAX);
  const bool limits_pairs = engine->limits_pairs, sums = w->to;
  levels beyond = zero;
  for (int c = 0, end = w->columns; c < end; c++) {
    const levels x = w->stored[c] ^ flip;
    const levels centred = w->centred[c] = (levels)((wrapping)x - (uint8_t)shift);
    beyond |= (levels)(x < least) | (levels)(x > most);
    if (limits_pairs) beyond |= (levels)((pair_sums(centred) > 128) | (pair_sums(centred) < -128));
    if (sums) w->sums[c] += quad_sums(x) - (uint32_t)(4 * zero_point);
  }
  return beyond;
}

/* Copies `depth` bytes of each span, from `first` on. */
LC_INLINE int8_t *transpose_by(const levels *spans, int count, int first, int depth, int8_t *to) {
  for (const levels *end = spans + count; spans < end; spans += 4) {
    LC_UNROLL
    for (int i = 0; i < 4; i++, to += depth)
      memcpy(to, (const int8_t *)&spans[i] + first, (size_t)depth);
  }
  return to;
}

static int8_t *transpose(const levels *spans, int count, int first, int depth, int8_t *to) {
  if (depth == 2) return transpose_by(spans, count, first, 2, to);
  return depth == 4 ? transpose_by(spans, count, first, 4, to)
                    : transpose_by(spans, count, first, 8, to);
}

/* How many of a column's weights are neighbours in a step. */
static int side_by_side(const lc_q8_engine *engine) {
  return engine->cross_weights ? engine->depth / 2 : engine->depth;
}

/* Starts a step for the span's weights from `first` on. Returns where they go, if anywhere. */
static int8_t *add_step(writer *w, int first, uint32_t offset) {
  const lc_q8_engine *engine = w->packing->engine;
  const size_t step = (size_t)w->count++;
  if (engine->has_short_sums) return w->step;
  if (!w->to) return NULL;
  w->to->offsets[step] = offset;
  int8_t *to = w->to->weights + step * lc_q8_step_bytes(engine, w->panel);
  return engine->arrange ? transpose(w->orders, engine->lanes, first, engine->depth, to) : to;
}

static void end_step(writer *w, uint32_t offset) {
  if (w->packing->engine->has_short_sums) lc_q8_add_to_stretch(&w->stretches, w->step, offset);
}

LC_INLINE halves at_most(halves x, halves limit) { return x ^ ((x ^ limit) & (limit < x)); }
LC_INLINE halves at_least(halves x, halves limit) { return x ^ ((x ^ limit) & (limit > x)); }

/* Takes as much of each weight as the engine allows. False if that was all. */
static bool take_some(const lc_q8_engine *engine, halves *left, int count, int8_t *to) {
  const halves zero = {0}, least = zero + (int16_t)engine->least_weight;
  const bool limits_pairs = engine->limits_pairs;
  halves any = zero;
  for (int i = 0; i < count; i++) {
    halves taken = at_most(at_least(left[i], least), zero + INT8_MAX);
    if (limits_pairs) {
      const halves before = (halves)((wrapping_words)taken << 16);
      taken = at_most(at_least(taken, -128 - at_most(before, zero)), 128 - at_least(before, zero));
    }
    any |= left[i] -= taken;
    const eight_levels narrow = __builtin_convertvector(taken, eight_levels);
    if (to) memcpy(to + i * sizeof narrow, &narrow, sizeof narrow);
  }
  return !is_zero((levels)any);
}

/* In a plane of three rows, the last pair takes what the first cannot of the middle one's weight.
 */
static void share_middle_row(halves *left, int columns) {
  for (int c = 0; c < columns; c++) {
    halves *two = &left[c / 2];
    const int at = c % 2 * 4, first = (*two)[at], middle = (*two)[at + 1] + (*two)[at + 3];
    const int most = LC_MAX(LC_MIN(128 - first, INT8_MAX), 0);
    const int least = LC_MIN(LC_MAX(-128 - first, INT8_MIN), 0);
    const int share = LC_MAX(LC_MIN(middle, most), least);
    (*two)[at + 1] = (int16_t)share;
    (*two)[at + 3] = (int16_t)(middle - share);
  }
}

/* Spreads weights over as many steps as they need. */
static void add_spread_steps(writer *w, int first, uint32_t offset, bool has_three_rows) {
  const lc_q8_engine *engine = w->packing->engine;
  eight_levels stored[STEP_CAPACITY / sizeof(eight_levels)];
  halves left[LC_COUNT(stored)];
  const int count = w->columns * engine->depth / (int)sizeof(eight_levels);
  transpose(w->stored, w->columns, first, engine->depth, (int8_t *)stored);
  for (int i = 0; i < count; i++) {
    left[i] = __builtin_convertvector(stored[i] ^ (int8_t)w->encoding.flip, halves) -
              (int16_t)w->encoding.zero_point;
  }
  for (;; w->extra++) {
    if (has_three_rows && engine->limits_pairs) share_middle_row(left, w->columns);
    const bool has_more = take_some(engine, left, count, add_step(w, first, offset));
    end_step(w, offset);
    if (!has_more) break;
  }
}

/* `advance` is from one step's inputs to the next one's. */
static void write_span(writer *w, int length, uint32_t offset, uint32_t advance) {
  const lc_q8_engine *engine = w->packing->engine;
  const int depth = engine->depth;
  if (engine->arrange) {
    engine->arrange(w->stored, &w->encoding, engine->lanes, w->columns / engine->lanes,
                    (int)lc_round_up((size_t)length, (size_t)depth), w->orders);
    advance = 0;
  }
  const levels beyond = centre(w);
  for (int first = 0; first < length; first += depth, offset += advance) {
    int8_t exceeds = 0;
    for (int i = first; i < first + depth; i++) exceeds |= beyond[i];
    if (exceeds) {
      add_spread_steps(w, first, offset,
                       lc_q8_is_depthwise(&w->packing->filter) && length - first == 3);
      continue;
    }
    int8_t *to = add_step(w, first, offset);
    for (int at = 0, side = side_by_side(engine); to && at < depth; at += side)
      to = transpose(w->centred, w->columns, first + at, side, to);
    end_step(w, offset);
  }
}

/* Whether the run's weights go into whole steps as they are, and lie in order. */
static bool is_plain(const writer *w) {
  const lc_q8_filter *filter = &w->packing->filter;
  return w->to && filter->type == LOCUM_INT8 && filter->zero_point == 0 &&
         lc_q8_all_weights_fit(w->packing) && !w->runs.grouped && w->runs.stride == 1 &&
         w->panel->columns == w->columns;
}

/* The quick way for most weights: a transposition. Returns how many of each column it has taken. */
static int write_plain_spans(writer *w, ptrdiff_t run, uint32_t offset, uint32_t advance) {
  const int depth = w->packing->engine->depth, length = w->runs.length / LC_Q8_SPAN * LC_Q8_SPAN;
  const ptrdiff_t stride = w->packing->filter.column_stride;
  if (length == 0 || stride % depth) return 0;
  const int8_t *from = (const int8_t *)w->packing->weights + run;
  for (int c = 0; c < w->columns; c++) {
    wrapping_words sums = w->sums[c];
    for (int at = 0; at < length; at += LC_Q8_SPAN) {
      levels x;
      memcpy(&x, from + c * stride + at, sizeof x);
      sums += quad_sums(x);
    }
    w->sums[c] = sums;
  }
  const size_t steps = (size_t)(length / depth);
  const int side = side_by_side(w->packing->engine);
  lc_cpu_copy_matrix((size_t)side, (lc_cpu_loop){(size_t)(length / side), 1, w->columns},
                     (lc_cpu_loop){(size_t)w->columns, stride / side, 1}, from,
                     w->to->weights + (size_t)w->count * (size_t)(w->columns * depth));
  for (uint32_t i = 0; i < steps; i++) w->to->offsets[w->count++] = offset + i * advance;
  return length;
}

static void write_run(writer *w, int row, int tap) {
  const lc_q8_filter *filter = &w->packing->filter;
  const lc_q8_staging *staging = &w->packing->staging;
  const lc_q8_engine *engine = w->packing->engine;
  const ptrdiff_t run = filter->first + (ptrdiff_t)w->panel->first_column * filter->column_stride +
                        (ptrdiff_t)row * filter->row_stride + (ptrdiff_t)tap * filter->tap_stride;
  uint32_t offset = (uint32_t)row * staging->line_bytes +
                    (uint32_t)(tap * filter->dilation) * staging->pixel_bytes +
                    (uint32_t)(w->runs.first_channel * engine->element_bytes);
  const uint32_t advance = lc_q8_is_depthwise(filter)
                               ? staging->line_bytes
                               : (uint32_t)(engine->depth * engine->element_bytes);
  int position = is_plain(w) ? write_plain_spans(w, run, offset, advance) : 0;
  offset += advance * (uint32_t)(position / engine->depth);
  for (; position < w->runs.length && w->spans_left; position += LC_Q8_SPAN) {
    const int length = LC_MIN(w->runs.length - position, LC_Q8_SPAN);
    gather(w, run, position, length);
    write_span(w, length, offset, advance);
    offset += advance * (uint32_t)(LC_Q8_SPAN / engine->depth);
    w->spans_left--;
  }
}

static void write_runs(writer *w, const lc_q8_packing *packing, const lc_q8_panel *panel,
                       lc_q8_steps *to, int most_spans) {
  const lc_q8_filter *filter = &packing->filter;
  *w = (writer){.packing = packing,
                .panel = panel,
                .to = to,
                .runs = runs_of(filter, panel),
                .encoding = lc_q8_encoding_of((locum_type)filter->type, filter->zero_point, NULL),
                .columns = (int)lc_round_up((size_t)panel->columns, (size_t)packing->engine->lanes),
                .spans_left = most_spans,
                .stretches = {.to = to, .step_bytes = lc_q8_step_bytes(packing->engine, panel)}};
  if (to) memset(to->starts, 0, sizeof to->starts);
  memset(w->stored, filter->zero_point, sizeof w->stored);
  for (int row = 0; row < w->runs.rows; row++) {
    for (int tap = 0; tap < w->runs.taps; tap++) write_run(w, row, tap);
  }
  lc_q8_end_stretch(&w->stretches);
  w->count += w->stretches.heads;
  w->extra += w->stretches.heads;
}

float lc_q8_sample_steps(const lc_q8_packing *packing, const lc_q8_panel *panel) {
  writer w;
  write_runs(&w, packing, panel, NULL, SAMPLED_SPANS);
  return (float)w.count / (float)(w.count - w.extra);
}

int lc_q8_write_steps(const lc_q8_packing *packing, const lc_q8_panel *panel, lc_q8_steps *to) {
  writer w;
  write_runs(&w, packing, panel, to, INT32_MAX);
  const int count = w.count;
  while (w.count % packing->engine->steps_at_once) {
    int8_t *blank = add_step(&w, 0, 0);
    if (blank) memset(blank, 0, (size_t)w.columns * packing->engine->depth);
  }
  for (int c = 0; to && c < panel->columns; c++) {
    to->sums[c] = w.sums[c][0] + w.sums[c][1] + w.sums[c][2] + w.sums[c][3];
  }
  return count;
}
