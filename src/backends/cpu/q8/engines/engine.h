/* An engine is one instruction's way to sum products of 8-bit inputs and weights. Every 8-bit
 * convolution and matrix product runs on one, in two moves: inputs are staged in scratch memory, as
 * the instruction wants them, and then multiplied by a panel of weights.
 *
 * A panel is a list of steps. A step holds `depth` weights for each of the panel's columns, and the
 * offset of the inputs that go with them. That is all that an engine knows of windows, strides,
 * dilation and groups; and a weight that is too large for the instruction is simply spread over two
 * steps with the same offset. */
#ifndef LC_BACKENDS_CPU_Q8_ENGINES_ENGINE_H
#define LC_BACKENDS_CPU_Q8_ENGINES_ENGINE_H

#include <math.h>

#include "backends/cpu/q8/engines/slider.h"
#include "backends/cpu/vector/streaming.h"
#include "base/cpu_features.h"
#include "ops/matrix/dynamic_range.h"

enum {
  LC_Q8_MAX_ROWS = 8, /* of a tile */
  LC_Q8_MAX_COLUMNS = 64,
  LC_Q8_MAX_LANES = 16,
  LC_Q8_SPAN = 16, /* weights of a column that are packed together */
  LC_Q8_MAX_PLANE_ROWS = 4,
  LC_Q8_MAX_SITES = 480, /* of a block; a multiple of every tile */

  LC_Q8_STRETCH_MARK = 1 << 30, /* above any offset */
  LC_Q8_STAGE_SLACK = 256,      /* bytes past a line that staging may overwrite */
};

typedef int8_t lc_q8_span __attribute__((vector_size(LC_Q8_SPAN)));

/* Past the last step, two offsets and 64 bytes of weights can be read, as can the inputs at the
 * first of those offsets. */
typedef struct lc_q8_panel {
  const int8_t *weights;   /* [steps][vectors][lanes][depth] */
  const uint32_t *offsets; /* of each step's inputs, in bytes from a site's */
  const int32_t *bias;     /* these four are readable for whole vectors */
  const float *scales;
  const int32_t *weight_sums; /* these two are for dynamic-range products */
  const float *real_bias;
  bool has_large_scale; /* of 1 or more, with which a sum may outgrow an int32 */
  /* Each step starts with a vector that says which of the LC_Q8_SPAN inputs at its offset each lane
   * takes. */
  bool is_arranged;
  int steps;
  int first_column;
  int columns;

} lc_q8_panel;

/* Where one output pixel reads and writes, in bytes. */
typedef struct lc_q8_site {
  uint32_t input;
  uint32_t output;
  int32_t start; /* what a crossing engine adds to its sums */
} lc_q8_site;

/* How a dynamic-range product's sums become floats. */
typedef struct lc_q8_unscaling {
  const lc_dynamic_range *ranges; /* whose zero points are the engine's bytes */
  size_t range_step;              /* from site to site: 0 or 1 */
  float min;
  float max;
} lc_q8_unscaling;

typedef struct lc_q8_block {
  const uint8_t *input; /* staged */
  uint8_t *output;      /* the panel's first column */
  const lc_q8_site *sites;
  int count;
  /* One of these two; or neither, for the int32 sums, which are written in whole vectors. */
  const lc_q8_encoding *encoding;
  const lc_q8_unscaling *unscaling;
} lc_q8_block;

/* One line of staged input: padding, runs of bytes from each of `rows`, and padding again. */
typedef struct lc_q8_line {
  const uint8_t *rows[LC_Q8_MAX_PLANE_ROWS]; /* only a plane has several; NULL is all padding */
  int row_count;
  size_t before; /* these three count the bytes of one row */
  size_t run;
  size_t after;
  size_t runs;
  size_t from_stride; /* between runs; in the line they are `to_stride` elements apart */
  size_t to_stride;
  int flip;    /* from stored bytes to the engine's */
  int padding; /* the engine's byte for a real 0 */
} lc_q8_line;

typedef struct lc_q8_crossing {
  int run_steps;    /* the steps come in runs of this many, whose inputs follow one another */
  int weight_shift; /* from a stored weight to its value */
} lc_q8_crossing;

typedef struct lc_q8_engine {
  const char *name;
  lc_features needs;
  lc_features pays_with; /* without which it is taken only if asked for */
  int lanes;             /* columns in a vector */
  int vectors;           /* in a full panel */
  int depth;
  int steps_at_once; /* divides every panel's steps */
  int step_time;     /* for one column, in a unit that only engines share */
  int most_columns;  /* of the filters that it suits; 0 for any */
  int least_weight;
  bool limits_pairs; /* two neighbouring weights of one sign may sum to at most 128 */
  /* Each pair of a step has a sum of 16 bits. The steps come in stretches over which that cannot
   * overflow. A stretch starts with a step that has what those sums start from in the place of its
   * weights, and LC_Q8_STRETCH_MARK plus the number of the other steps in the place of its offset.
   */
  bool has_short_sums;
  bool widens_weights; /* to 16 bits, in its `cross_weights` */
  bool unsigned_input; /* inputs are levels plus 128 */
  int element_bytes;   /* of a staged input */

  /* Makes its panels arranged; or NULL. Reorders the first `length` stored weights of each column,
   * alike in all columns of a lane, and gives each lane's order. */
  void (*arrange)(lc_q8_span *stored, const lc_q8_encoding *encoding, int lanes, int vectors,
                  int length, lc_q8_span *orders);

  /* Only a crossing engine has these two: see avx2_crossed.c. It takes no groups. Its weights keep
   * their zero point, and a step has the first two of every column before the last two. */
  void (*cross_weights)(const lc_q8_panel *panel, int32_t *bias); /* in whole vectors */
  void (*start_sites)(const lc_q8_panel *panel, const lc_q8_crossing *crossing,
                      const lc_q8_block *block, lc_q8_site *started);

  void (*stage)(const lc_q8_line *line, uint8_t *to);
  /* Every column multiplies the same `depth` inputs. */
  void (*multiply)(const lc_q8_panel *panel, const lc_q8_block *block);

  /* For one site; or NULL. Takes turns among some full panels until each has only a few steps left,
   * and changes it to be those, with the sums so far as its bias. */
  void (*stream)(lc_q8_panel *panels, int count, const uint8_t *input, int prefetch_bytes,
                 int32_t (*sums)[LC_Q8_MAX_COLUMNS]);

  /* For depthwise convolution, or NULL. A plane interleaves up to `depth` rows, so that each
   * channel has a column of taps side by side; each column of a panel reads its own. Three
   * rows in a depth of four are followed by the middle one again. */
  void (*stage_plane)(const lc_q8_line *line, uint8_t *to);
  void (*multiply_each)(const lc_q8_panel *panel, const lc_q8_block *block);
  const lc_q8_slider *slider; /* or NULL */
} lc_q8_engine;

/* The quickest first, up to a NULL. The last one needs nothing and does everything. */
extern const lc_q8_engine *const lc_q8_engines[];

extern const lc_q8_engine lc_q8_engine_vnni_narrow, lc_q8_engine_vnni, lc_q8_engine_avx512_bytes,
    lc_q8_engine_avx512_arranged, lc_q8_engine_avx512, lc_q8_engine_avx_vnni,
    lc_q8_engine_avx2_bytes, lc_q8_engine_avx2_arranged, lc_q8_engine_avx2_crossed,
    lc_q8_engine_avx2_crossed_wide, lc_q8_engine_avx2_short, lc_q8_engine_avx2, lc_q8_engine_i8mm,
    lc_q8_engine_dotprod, lc_q8_engine_neon, lc_q8_engine_portable;

extern const lc_q8_slider lc_q8_slider_avx2, lc_q8_slider_dotprod;

/* Of the crossing engines. They need AVX2. */
void lc_q8_cross_weights(const lc_q8_panel *panel, int32_t *bias);
void lc_q8_cross_wide_weights(const lc_q8_panel *panel, int32_t *bias);
void lc_q8_start_sites(const lc_q8_panel *panel, const lc_q8_crossing *crossing,
                       const lc_q8_block *block, lc_q8_site *started);

/* The `arrange` of engines that limit pairs. It needs AVX2. */
void lc_q8_arrange_pairs(lc_q8_span *stored, const lc_q8_encoding *encoding, int lanes, int vectors,
                         int length, lc_q8_span *orders);

#endif
