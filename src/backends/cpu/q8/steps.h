/* The steps of one panel. */
#ifndef LC_BACKENDS_CPU_Q8_STEPS_H
#define LC_BACKENDS_CPU_Q8_STEPS_H

#include "backends/cpu/q8/pack.h"

typedef struct lc_q8_steps {
  int8_t *weights;
  uint32_t *offsets;
  uint32_t sums[LC_Q8_MAX_COLUMNS];   /* of each column's weights */
  uint32_t starts[LC_Q8_MAX_COLUMNS]; /* of all its stretches, if the engine has those */
} lc_q8_steps;

static inline size_t lc_q8_step_bytes(const lc_q8_engine *engine, const lc_q8_panel *panel) {
  const int columns = panel->columns + (engine->arrange ? engine->lanes : 0);
  return lc_round_up((size_t)columns, (size_t)engine->lanes) * (size_t)engine->depth;
}

/* Whether the engine takes any weight of the filter's type in one step. */
static inline bool lc_q8_all_weights_fit(const lc_q8_packing *packing) {
  const lc_q8_filter *filter = &packing->filter;
  const int centre = filter->type == LOCUM_UINT8 ? 128 : 0;
  if (packing->engine->cross_weights) return true;
  return filter->zero_point == centre && packing->engine->least_weight == INT8_MIN &&
         !packing->engine->limits_pairs;
}

/* How many there are if every weight fits the engine. These need only the panel's columns. */
int lc_q8_plain_steps(const lc_q8_packing *packing, const lc_q8_panel *panel);

/* How many of those have inputs that follow one another. */
int lc_q8_run_steps(const lc_q8_packing *packing, const lc_q8_panel *panel);

/* By what factor the first few weights exceed that. */
float lc_q8_sample_steps(const lc_q8_packing *packing, const lc_q8_panel *panel);

/* Returns how many there are, without the blanks that fill up the engine's `steps_at_once`. `to`
 * may be NULL. */
int lc_q8_write_steps(const lc_q8_packing *packing, const lc_q8_panel *panel, lc_q8_steps *to);

#endif
