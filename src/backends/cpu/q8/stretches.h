/* Cutting a panel's steps into stretches, for an engine that `has_short_sums`. */
#ifndef LC_BACKENDS_CPU_Q8_STRETCHES_H
#define LC_BACKENDS_CPU_Q8_STRETCHES_H

#include "backends/cpu/q8/steps.h"

enum { LC_Q8_STRETCH_COLUMNS = 16, LC_Q8_STRETCH_PAIRS = 2 * LC_Q8_STRETCH_COLUMNS };

typedef struct lc_q8_stretches {
  lc_q8_steps *to; /* or NULL, to count them */
  size_t step_bytes;
  int count; /* of steps so far, */
  int heads; /* and of those among them that start a stretch */
  int head;  /* the last of those */
  /* In that stretch: the sums of each pair's weights, and of their sizes. */
  int16_t sums[LC_Q8_STRETCH_PAIRS];
  int16_t sizes[LC_Q8_STRETCH_PAIRS];
} lc_q8_stretches;

/* `weights` has room for LC_Q8_STRETCH_PAIRS, and zeros after the step's. */
void lc_q8_add_to_stretch(lc_q8_stretches *stretches, const int8_t *weights, uint32_t offset);

/* Adds what its sums start from to the `starts` of `to`. */
void lc_q8_end_stretch(lc_q8_stretches *stretches);

#endif
