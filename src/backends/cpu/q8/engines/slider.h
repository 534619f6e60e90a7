/* An engine's way to do depthwise convolutions of 3x3 and 5x5 without staging. It slides along a
 * row with one group of channels. Each column of input is loaded and interleaved once, and added to
 * all the outputs whose windows hold it; those stay in registers until their last column.
 *
 * A group's weights are slots of `vectors` vectors: the biases, the scales, and then for each
 * column of taps, a slot for every `depth` rows. With a depth of 2, the last row is left over, and
 * its taps are paired instead: every even one follows the one before, in slots after the others.
 * Channel c is in lane c % 4 + c / (4 * vectors) * 4 of vector c / 4 % vectors, which is where
 * interleaving within 128 bits puts it. */
#ifndef LC_BACKENDS_CPU_Q8_ENGINES_SLIDER_H
#define LC_BACKENDS_CPU_Q8_ENGINES_SLIDER_H

#include "backends/cpu/q8/encoding.h"

enum { LC_Q8_WIDEST_SLIDE = 5 };

/* Some evenly spaced outputs of one row. */
typedef struct lc_q8_slide {
  const uint8_t *rows[LC_Q8_WIDEST_SLIDE]; /* of the input, at the first channel */
  size_t input_stride;                     /* from column to column */
  int first_column;                        /* of the first window; those outside are padding */
  int columns;
  int padding; /* the stored byte for a real 0 */

  const uint8_t *weights;
  bool has_large_scale; /* as in a panel */
  const lc_q8_encoding *encoding;
  uint8_t *output;
  size_t output_stride;
  int pixels;
  int channels;
} lc_q8_slide;

typedef struct lc_q8_slider {
  int lanes;
  int vectors;
  int depth;           /* 4 has weights of 8 bits, and takes only int8; 2 has 16 */
  bool unsigned_input; /* it adds 128 to an int8 */
  /* By whether the input is uint8, the side is 5 and the stride is 2. NULL if it cannot. */
  void (*slide[2][2][2])(const lc_q8_slide *slide);
} lc_q8_slider;

static inline int lc_q8_slide_planes(int depth, int side) {
  return depth == 2 ? side / 2 : (side + depth - 1) / depth;
}

static inline int lc_q8_slide_slots(int depth, int side) {
  return 2 + side * lc_q8_slide_planes(depth, side) + (depth == 2 ? side / 2 + 1 : 0);
}

#endif
