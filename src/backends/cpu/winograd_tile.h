/* What the kernels of Winograd's F(4x4, 3x3) work on. Its points are 0, 1, -1, 2, -2 and infinity,
 * as in Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks". */
#ifndef LC_BACKENDS_CPU_WINOGRAD_TILE_H
#define LC_BACKENDS_CPU_WINOGRAD_TILE_H

#include <stddef.h>

enum {
  LC_WINOGRAD_SIDE = 6,
  LC_WINOGRAD_OUTPUT_SIDE = 4,
  LC_WINOGRAD_POINTS = LC_WINOGRAD_SIDE * LC_WINOGRAD_SIDE,
};

/* A square of input or output pixels, and the points that stand for it. Points have whole vectors
 * of channels, and so much is read of each input pixel. */
typedef struct lc_winograd_tile {
  char *pixels[LC_WINOGRAD_POINTS]; /* row after row */
  size_t channels;
  char *points;
  size_t point_stride; /* in bytes */
} lc_winograd_tile;

#endif
