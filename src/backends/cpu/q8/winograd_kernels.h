/* The kernels of Winograd's method on 8-bit values, which give the exact sums.
 *
 * Transformed inputs and weights have 16 bits. The weights' transform has the rows 3 0 0, -2 -2 -2,
 * -2 2 -2, 1 2 4, 1 -2 4 and 0 0 3, and the output's makes up for that, so that each sum comes out
 * 576 times too large. All of this wraps at 32 bits. The factor 9 has an inverse there, and the 64
 * leaves 26 bits. */
#ifndef LC_BACKENDS_CPU_Q8_WINOGRAD_KERNELS_H
#define LC_BACKENDS_CPU_Q8_WINOGRAD_KERNELS_H

#include "backends/cpu/q8/encoding.h"
#include "backends/cpu/winograd_tile.h"

enum { LC_Q8_WINOGRAD_GROUP = 16, LC_Q8_WINOGRAD_LARGEST_SUM = 1 << 25 };

/* The arrays are padded to whole groups of channels. */
typedef struct lc_q8_winograd_finish {
  const int32_t *bias;
  const float *scales;
  lc_q8_encoding encoding;
} lc_q8_winograd_finish;

/* These need AVX2. */
void lc_q8_winograd_input_int8(const lc_winograd_tile *tile);
void lc_q8_winograd_input_uint8(const lc_winograd_tile *tile); /* which it lowers by 128 */
void lc_q8_winograd_output(const lc_winograd_tile *tile, const lc_q8_winograd_finish *finishing);

/* Four tiles at a time, of inputs and outputs in whole groups. The weights are
 * [groups of outputs][pairs of inputs][outputs in a group][2]. */
void lc_q8_winograd_multiply(const int16_t *inputs, const int16_t *weights, int32_t *sums,
                             size_t tiles, size_t input_channels, size_t output_channels);

#endif
