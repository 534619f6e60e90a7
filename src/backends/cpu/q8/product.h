/* A convolution on an engine, a block of output pixels at a time. Matrix products, transposed,
 * 16-bit and dynamic-range convolutions are all made of it. */
#ifndef LC_BACKENDS_CPU_Q8_PRODUCT_H
#define LC_BACKENDS_CPU_Q8_PRODUCT_H

#include "backends/cpu/method.h"
#include "backends/cpu/q8/pack.h"

typedef struct lc_q8_product {
  /* What the caller describes. */
  lc_q8_filter filter;
  lc_window_axis height;
  lc_window_axis width;   /* its `pad_before` may be negative */
  size_t pixels;          /* of the output, in all batches */
  bool pointwise;         /* each output pixel is of the input pixel at the same place */
  const lc_tensor *input; /* these two for their types and scales */
  const lc_tensor *result;
  size_t input_stride; /* these three are in bytes: from pixel to pixel, */
  size_t output_stride;
  size_t output_row_stride; /* and from row to row */

  lc_q8_packing packing;
  lc_q8_extent extent;
  const lc_q8_packed *packed;
  int flip; /* from the input's bytes to the engine's */
  lc_q8_encoding output;

  int slab;      /* the channels that are staged together; all, unless it is depthwise */
  int lines;     /* staged for an output row's windows */
  int new_lines; /* of those, the ones that it does not share with the row above */
  int block_rows;
  int block_width; /* the pixels in a block, if it is pointwise */
  const lc_q8_site *sites;
  lc_q8_crossing crossing;

  int streams; /* these two are for a single pixel */
  int prefetch_bytes;
  int parts;
  size_t scratch_bytes;
  uint64_t cost;
} lc_q8_product;

/* Whether the windows of this filter, at this stride along the width, are small enough. */
bool lc_q8_can_stage(const lc_q8_filter *filter, int stride);

/* A filter [columns][height][width][channels] whose weights lie in that order. */
lc_q8_filter lc_q8_plain_filter(const lc_product *arithmetic, const lc_cpu_value *weights,
                                int height, int width, int channels);

/* The one that the setting "engine" names, or else the processor's quickest. */
const lc_q8_engine *lc_q8_first_engine(const lc_cpu_compiler *compiler);

/* Adds all of a product's quantisation that packed weights depend on. */
uint64_t lc_q8_hash_scales(uint64_t hash, const lc_product *arithmetic, const lc_tensor *input,
                           const lc_tensor *result);

/* Fills the rest of a described product, and adds to the layer's `weight_bytes`. If `weights` is
 * NULL they arrive in each run, and the caller packs them. */
LC_MUST_USE locum_status lc_q8_product_prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                               lc_q8_product *product, const lc_product *arithmetic,
                                               lc_cpu_value *weights, lc_cpu_value *bias);

/* The engine's byte for a level of the input. */
static inline int lc_q8_engine_level(const lc_q8_product *product, int level) {
  return product->packing.engine->unsigned_input ? level - INT8_MIN : level;
}

static inline bool lc_q8_reads_in_place(const lc_q8_product *product) {
  return product->pointwise && !product->flip && product->packing.engine->element_bytes == 1;
}

/* The most input rows that a block within one batch reaches. */
static inline int lc_q8_rows_under_a_block(const lc_q8_product *product) {
  const lc_window_axis *height = &product->height;
  const int64_t reach = (int64_t)(product->block_rows - 1) * height->stride +
                        (int64_t)(height->size - 1) * height->dilation + 1;
  return (int)LC_MIN(reach, height->input);
}

/* The output channels of some parts. */
lc_cpu_range lc_q8_product_columns(const lc_q8_product *product, lc_cpu_range parts);

/* The first output pixel of a block. */
typedef struct lc_q8_target {
  uint8_t *data;
  const lc_q8_unscaling *unscaling; /* of a dynamic-range product; a 16-bit one stores its sums */
} lc_q8_target;

/* A pointwise product of at most `block_width` pixels. */
void lc_q8_multiply_pixels(const lc_q8_product *product, const uint8_t *input, lc_q8_target output,
                           int pixels, lc_cpu_range parts, void *scratch);

/* Any other, of at most `block_rows` output rows, which are counted through all batches. `output`
 * is the first of them. `padding` is the engine's byte for a real 0. */
void lc_q8_multiply_rows(const lc_q8_product *product, const lc_cpu_view *input, int padding,
                         lc_q8_target output, lc_cpu_range rows, lc_cpu_range parts, void *scratch);

/* The length of the blocks that cut `count` evenly, of at most `most` and in multiples of `unit`.
 */
static inline int lc_q8_even_block(size_t count, int most, int unit) {
  if (count <= (size_t)most) return (int)count;
  const size_t even = lc_divide_up(count, lc_divide_up(count, (size_t)most));
  return (int)LC_MIN(lc_round_up(even, (size_t)unit), (size_t)most);
}

/* Of pixels, which the tiles of most engines divide. */
enum { LC_Q8_TILE_MULTIPLE = 24 };

static inline int lc_q8_block_pixels(const lc_q8_product *product, int count) {
  return lc_q8_even_block((size_t)count, product->block_width, LC_Q8_TILE_MULTIPLE);
}

#endif
