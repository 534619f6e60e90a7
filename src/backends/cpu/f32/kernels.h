/* The leaf kernels for float32, and their table for each instruction set. They touch no memory
 * outside the elements that they are given. Strides count elements. */
#ifndef LC_BACKENDS_CPU_F32_KERNELS_H
#define LC_BACKENDS_CPU_F32_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "backends/cpu/f32/real.h"
#include "backends/cpu/winograd_tile.h"
#include "base/cpu_features.h"

/* Pixels by channels. */
typedef struct lc_f32_block {
  lc_real *data;
  size_t stride;
  size_t pixels;
  size_t channels;
} lc_f32_block;

/* What is read beside a block. A stride of 0 repeats a pixel. */
typedef struct lc_f32_source {
  const lc_real *data;
  size_t stride;
} lc_f32_source;

/* output = finish(input x panel + bias + residual), for one panel of weights.
 *
 * A panel holds the output's channels, padded to whole vectors: first the biases, and then the
 * weights for each input value of each segment. */
typedef struct lc_f32_product {
  /* A pixel's inputs are segments of `depth` floats, with the given numbers of floats between. */
  lc_f32_source input;
  const size_t *gaps;
  const size_t *gaps_end;
  size_t depth;
  /* The input's pixels come in lines. The first is at `column`, and `input.data` is its line. */
  size_t column;
  size_t line_pixels;
  size_t line_stride;

  const uint16_t *live; /* for `skipping_product`: a list for each whole tile */

  const lc_real *panel;
  uintptr_t ahead; /* if set, memory to bring into the second-level cache meanwhile */
  uintptr_t ahead_end;
  lc_f32_block output;
  lc_f32_source residual; /* has the first `residual_channels`, which may be none */
  size_t residual_channels;
  const lc_real *slopes; /* if set, they finish as PRELU does; otherwise the bounds do */
  float min;
  float max;
} lc_f32_product;

/* A list of live inputs has their number, and then the place of each. */
enum { LC_F32_SKIPPING_PIXELS = 4, LC_F32_DEEPEST_LIST = INT16_MAX };

static inline size_t lc_f32_list_length(size_t depth) { return depth + 1; }

enum { LC_F32_SPARSE_VECTORS = 4 };

/* Each output channel has one of these with its bias and the number of its weights, which is even,
 * and then one for each weight, with the place of its input. */
typedef struct lc_f32_sparse_weight {
  float value;
  uint32_t place;
} lc_f32_sparse_weight;

/* Inputs and outputs have LC_F32_SPARSE_VECTORS vectors of pixels for each channel. */
typedef struct lc_f32_sparse_product {
  const float *inputs;
  const lc_f32_sparse_weight *weights;
  float *outputs;
  size_t pixels;
  size_t channels;
  float min;
  float max;
} lc_f32_sparse_product;

/* One row of a window's outputs, from the input rows that lie under the window. */
typedef struct lc_f32_window {
  const lc_real *const *rows;
  int row_count;
  ptrdiff_t input_stride;
  int input_width;
  int size; /* these four are along the row */
  int stride;
  int dilation;
  int pad_before;
  lc_f32_block output;
  bool is_bounded; /* or else the bounds may be ignored */
  float min;
  float max;
} lc_f32_window;

/* For each vector of channels: the biases, and then a vector for each tap. */
typedef struct lc_f32_taps {
  const lc_real *data;
  size_t stride;    /* from one vector of channels to the next */
  size_t first_tap; /* of the first row that is given */
} lc_f32_taps;

typedef enum lc_f32_unary {
  LC_F32_CLAMP,
  LC_F32_LEAKY_RELU,
  LC_F32_ABS,
  LC_F32_NEG,
  LC_F32_SQUARE,
  LC_F32_CUBE,
  LC_F32_SIGN,
  LC_F32_ROUND,
  LC_F32_FLOOR,
  LC_F32_CEIL,
  LC_F32_SQRT,
  LC_F32_RSQRT,
  LC_F32_EXP,
  LC_F32_LOG,
  LC_F32_POWER,
  LC_F32_SIN,
  LC_F32_COS,
  LC_F32_ELU,
  LC_F32_LOGISTIC,
  LC_F32_SWISH,
  LC_F32_HARD_SWISH,
  LC_F32_TANH,
  LC_F32_GELU,
  LC_F32_GELU_TANH,
  LC_F32_UNARY_COUNT,
} lc_f32_unary;

/* Of x and y; the reversed ones, of y and x. */
typedef enum lc_f32_binary {
  LC_F32_ADD,
  LC_F32_SUB,
  LC_F32_REVERSED_SUB,
  LC_F32_MUL,
  LC_F32_DIV,
  LC_F32_REVERSED_DIV,
  LC_F32_MAXIMUM,
  LC_F32_MINIMUM,
  LC_F32_SQUARED_DIFFERENCE,
  LC_F32_PRELU,
  LC_F32_BINARY_COUNT,
} lc_f32_binary;

/* `x` may be the output itself. */
typedef struct lc_f32_map {
  lc_f32_block output;
  lc_f32_source x;
  lc_f32_source y;
  bool y_is_uniform; /* it has one value for all channels */
  float min;         /* for LC_F32_CLAMP and all binary functions */
  float max;
  float alpha;
} lc_f32_map;

typedef enum lc_f32_fold {
  LC_F32_SUM,
  LC_F32_LARGEST,
  LC_F32_SMALLEST,
  LC_F32_PRODUCT
} lc_f32_fold;

/* An output pixel is input[low] + (input[high] - input[low]) * fraction, with offsets in floats. */
typedef struct lc_f32_blend {
  size_t low;
  size_t high;
  float fraction;
} lc_f32_blend;

enum { LC_F32_MOST_LANES = 16, LC_F32_LONGEST_MASK = 1 << 24 };

/* The positions that a row of an attention mask shows, which are never none. */
typedef struct lc_f32_extent {
  int32_t first;
  int32_t end;
  float hidden;     /* the highest value that counts as hiding */
  int32_t is_plain; /* whether all from `first` to `end` are 0 */
} lc_f32_extent;

typedef struct lc_f32_masking {
  float cap;     /* unless 0, a score first becomes cap * tanh(score) */
  bool replaces; /* a score by `fill` where the mask is negative, rather than adding the mask */
  float fill;
} lc_f32_masking;

/* A softmax down the columns of rows that come a chunk at a time. All rows have `width` floats,
 * which are whole vectors. */
typedef struct lc_f32_softening {
  size_t width;
  float beta;
  float *scores; /* become exp(beta * (score - top)) */
  size_t count;
  float *tops; /* the highest scores so far */
  float *sums; /* of the powers so far */
  /* Rows that are weighted by earlier powers, and where they go once those suit the new tops. */
  const float *results;
  float *decayed;
  size_t result_count;
} lc_f32_softening;

/* Of real frames whose length is a power of two. */
typedef struct lc_f32_fft {
  size_t length;
  const float *twiddles;    /* the cosine and the sine of -2 pi k / length, for each k */
  const uint32_t *reversed; /* the bits of each number below half the length */
} lc_f32_fft;

typedef struct lc_f32_kernels {
  lc_features needs;
  int lanes;
  int panel_vectors; /* the most in a panel */

  void (*product)(const lc_f32_product *product);
  /* These two may be NULL. The first lists the inputs that are not 0 in all of a tile's pixels,
   * which are plain, and counts them. */
  size_t (*list_live)(lc_f32_source input, size_t depth, uint16_t *list);
  void (*skipping_product)(const lc_f32_product *product);
  void (*sparse_product)(const lc_f32_sparse_product *product);
  void (*winograd_input)(const lc_winograd_tile *tile);
  void (*winograd_output)(const lc_winograd_tile *tile, float min, float max);
  void (*depthwise)(const lc_f32_window *window, const lc_f32_taps *taps);
  void (*pool)(const lc_f32_window *window, bool average); /* otherwise the maximum */

  void (*unary[LC_F32_UNARY_COUNT])(const lc_f32_map *map);
  void (*binary[LC_F32_BINARY_COUNT])(const lc_f32_map *map);

  /* Each folds a block of input, and scales the results. */
  void (*fold_pixels)(lc_f32_fold fold, lc_f32_source input, size_t pixels, float scale,
                      const lc_f32_block *one_pixel);
  void (*fold_channels)(lc_f32_fold fold, lc_f32_source input, size_t channels, float scale,
                        const lc_f32_block *one_channel);

  /* Where the first of the largest `sign` * x is, in each of `count` lists. With a stride of 1
   * the lists follow one another, and otherwise they lie side by side. A NaN counts as infinitely
   * small. */
  void (*find)(lc_f32_source lists, size_t length, size_t count, float sign, int32_t *indices);

  void (*log_softmax)(lc_f32_source input, const lc_f32_block *output);
  void (*l2_normalize)(lc_f32_source input, const lc_f32_block *output);
  void (*softmax)(lc_f32_source input, float beta, const lc_f32_block *output);
  void (*normalize)(lc_f32_source input, float epsilon, bool centres, const lc_f32_block *output);

  void (*blend_pixels)(const lc_real *input, const lc_f32_blend *blends,
                       const lc_f32_block *output);
  /* Between `x` and `y`, with `alpha` as the fraction. */
  void (*blend_rows)(const lc_f32_map *map);

  /* Updates `cells` of state, within the bound, and of output. The sums of the input, forget, cell
   * and output gates are `stride` apart, and padded to whole vectors. */
  void (*lstm_cell)(lc_f32_source gates, size_t cells, float bound, float *state, float *hidden);

  /* The input has a pixel for each channel of the output. */
  void (*transpose)(lc_f32_source input, const lc_f32_block *output);
  /* Products of a few pixels with a matrix as it lies. The first sets each channel to the product
   * with one line of `depth`; the second adds `depth` lines, each times one input. Both write the
   * output's channels up to a multiple of LC_F32_MOST_LANES. */
  void (*dot_lines)(lc_f32_source input, lc_f32_source matrix, size_t depth,
                    const lc_f32_block *output);
  void (*add_lines)(lc_f32_source input, lc_f32_source matrix, size_t depth,
                    const lc_f32_block *output);

  /* The largest absolute value, or infinity if there is a NaN. */
  float (*magnitude)(lc_f32_source input, size_t pixels, size_t channels);
  /* A position is hidden if it is more than `gap` below the highest. */
  lc_f32_extent (*find_extent)(const float *mask, size_t count, float gap);
  /* The mask may be NULL. Returns the magnitude of the scores before it. */
  float (*mask_scores)(const lc_f32_masking *masking, const float *mask, float *scores,
                       size_t count);
  void (*soften)(const lc_f32_softening *state);
  /* factors[0] * factors[1] + sign * factors[2] * factors[3] */
  void (*rotate)(const lc_f32_source factors[4], float sign, const lc_f32_block *output);

  /* Both are aligned, and have a vector for each sample, or each part of a bin, with a frame in
   * each lane. The samples are overwritten. */
  void (*real_fft)(const lc_f32_fft *fft, float *samples, float *spectrum);
  void (*complex_sizes)(const float *pairs, float *to, size_t count);

  void (*widen)(const uint16_t *halves, float *to, size_t count);
  /* To 0 where they are `shown`, and to minus infinity elsewhere. */
  void (*widen_booleans)(const uint8_t *from, bool shown, float *to, size_t count);

  void (*to_bfloats)(const float *from, uint16_t *to, size_t count); /* only in lc_f32_bfloat */
} lc_f32_kernels;

extern const lc_f32_kernels lc_f32_avx512, lc_f32_avx2, lc_f32_neon, lc_f32_portable;

/* On x86-64. It has only a product, for which each float of the input and of the weights is a pair
 * of bfloat16 values. Biases, sums and results are float32. */
extern const lc_f32_kernels lc_f32_bfloat;

const lc_f32_kernels *lc_f32_kernels_for(lc_features features);

#endif
