#include "backends/cpu/q8/stretches.h"

#include <stdlib.h>
#include <string.h>

/* Inputs from 0 to 255, times weights whose sizes add up to this, span 16 bits. */
enum { MOST_SIZES = UINT16_MAX / UINT8_MAX };

void lc_q8_end_stretch(lc_q8_stretches *stretches) {
  lc_q8_steps *to = stretches->to;
  if (!to || !stretches->heads) return;
  int16_t starts[LC_Q8_STRETCH_PAIRS];
  for (int i = 0; i < LC_Q8_STRETCH_PAIRS; i++) {
    const int negative = (stretches->sizes[i] - stretches->sums[i]) / 2;
    starts[i] = (int16_t)(INT16_MIN + UINT8_MAX * negative);
  }
  for (int c = 0; c < LC_Q8_STRETCH_COLUMNS; c++)
    to->starts[c] += (uint32_t)(starts[2 * c] + starts[2 * c + 1]);
  memcpy(to->weights + (size_t)stretches->head * stretches->step_bytes, starts,
         stretches->step_bytes);
  to->offsets[stretches->head] =
      (uint32_t)(LC_Q8_STRETCH_MARK + stretches->count - stretches->head - 1);
}

void lc_q8_add_to_stretch(lc_q8_stretches *stretches, const int8_t *weights, uint32_t offset) {
  int16_t sums[LC_Q8_STRETCH_PAIRS], sizes[LC_Q8_STRETCH_PAIRS], overflows = !stretches->heads;
  for (int i = 0; i < LC_Q8_STRETCH_PAIRS; i++) {
    const int16_t first = weights[2 * i], second = weights[2 * i + 1];
    sums[i] = (int16_t)(first + second);
    sizes[i] = (int16_t)(abs(first) + abs(second));
    overflows |= (int16_t)(stretches->sizes[i] + sizes[i]) > MOST_SIZES;
  }
  if (overflows) {
    lc_q8_end_stretch(stretches);
    memset(stretches->sums, 0, sizeof stretches->sums);
    memset(stretches->sizes, 0, sizeof stretches->sizes);
    stretches->head = stretches->count++;
    stretches->heads++;
  }
  for (int i = 0; i < LC_Q8_STRETCH_PAIRS; i++) {
    stretches->sums[i] = (int16_t)(stretches->sums[i] + sums[i]);
    stretches->sizes[i] = (int16_t)(stretches->sizes[i] + sizes[i]);
  }
  const size_t step = (size_t)stretches->count++;
  if (!stretches->to) return;
  memcpy(stretches->to->weights + step * stretches->step_bytes, weights, stretches->step_bytes);
  stretches->to->offsets[step] = offset;
}
