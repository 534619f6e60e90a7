/* Arm's dot product: four products of bytes in each lane. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_NEON && defined(__aarch64__)

#include "backends/cpu/vector/neon_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 1
#define STEPS_AT_ONCE 1
#define DEPTHWISE 1
#define VECTORS 4
#define ROWS(vectors) ((vectors) == 4 ? 6 : 8)
#define EACH_ROWS(vectors) ((vectors) > 2 ? 4 : 8)

#define SDOT LC_ARM_EXTENSION("armv8.2-a+dotprod") "sdot "

LC_ARM_EXTENSION_BEGIN("dotprod")

#include "backends/cpu/q8/engines/arm_in_order.inc"

/* Into the first lane. Left to themselves, compilers add the offset apart. */
LC_INLINE vb load_word(const uint8_t *site, size_t offset) {
  vb x;
  __asm__ volatile("ldr %s0, [%1, %2]" : "=w"(x) : "r"(site), "r"(offset));
  return x;
}

/* Small cores run in order, and wait for any load that does not come well before its use. So each
 * row's input is loaded during the row before, and the next step's weights during the last row. */
LC_INLINE void add_shared_steps(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                                int rows, int vectors) {
  const int8_t *step = panel->weights;
  const uint32_t *offsets = panel->offsets;
  const uint32_t *end = offsets + panel->steps;
  size_t offset = *offsets, next_offset = 0;
  vb columns[VECTORS], input = load_word(inputs[0], offset);
  LC_UNROLL
  for (int v = 0; v < vectors; v++) columns[v] = load_vector(step, v);
  do {
    step += vectors * VB_LANES;
    LC_UNROLL
    for (int r = 0; r < rows; r++) {
      if (rows == 1) offset = *++offsets;
      if (rows > 1 && r == rows - 1) offset = next_offset;
      const vb next = load_word(inputs[(r + 1) % rows], offset);
      LC_UNROLL
      for (int v = 0; v < vectors; v++) {
        __asm__ volatile(SDOT "%0.4s, %1.16b, %2.4b[0]"
                         : "+w"(sums[r * vectors + v])
                         : "w"(columns[v]), "w"(input));
        if (r == rows - 1) columns[v] = load_vector(step, v);
        if (r == 1 && v == 0) {
          __asm__ volatile("ldr %w0, [%1, 4]" : "=r"(next_offset) : "r"(offsets));
          offsets++;
        }
      }
      input = next;
    }
  } while (offsets != end);
}

LC_INLINE void add_own_steps(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                             int rows, int vectors) {
  const int8_t *step = panel->weights;
  const uint32_t *offsets = panel->offsets;
  const uint32_t *end = offsets + panel->steps;
  do {
    enum { AHEAD = 4 };
    vb columns[VECTORS], input[AHEAD];
    const uint8_t *from[LC_Q8_MAX_ROWS];
    LC_UNROLL
    for (int r = 0; r < rows; r++) from[r] = inputs[r] + *offsets;
    LC_UNROLL
    for (int v = 0; v < vectors; v++) columns[v] = load_vector(step, v);
    LC_UNROLL
    for (int i = -AHEAD; i < rows * vectors; i++) {
      if (i >= 0) {
        __asm__ volatile(SDOT "%0.4s, %1.16b, %2.16b"
                         : "+w"(sums[i])
                         : "w"(columns[i % vectors]), "w"(input[i % AHEAD]));
      }
      const int next = i + AHEAD;
      if (next < rows * vectors)
        input[next % AHEAD] = load_vector(from[next / vectors], next % vectors);
    }
    step += vectors * VB_LANES;
  } while (++offsets != end);
}

LC_INLINE void accumulate(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                          int rows, int vectors, bool each, size_t tile) {
  (void)tile;
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++) sums[i] = vi_load(panel->bias + i % vectors * VF_LANES);
  finish_stores();
  if (each) {
    add_own_steps(panel, inputs, sums, rows, vectors);
  } else {
    add_shared_steps(panel, inputs, sums, rows, vectors);
  }
}

#include "backends/cpu/q8/engines/tiles.inc"

#define SLIDE_FLIP 0

LC_INLINE vi add_taps(vi sums, vb taps, vi weights) {
  __asm__(SDOT "%0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(taps), "w"(weights));
  return sums;
}

#include "backends/cpu/q8/engines/quad_slider.inc"

/* A window of 5 is predicted to be slower so on small cores. */
DEFINE_SLIDES(int8, false, 3)

LC_ARM_EXTENSION_END

const lc_q8_slider lc_q8_slider_dotprod = {SLIDER_FIELDS, .unsigned_input = false,
                                           .slide = {{SLIDES(int8, 3)}}};

const lc_q8_engine lc_q8_engine_dotprod = {.name = "dotprod",
                                           .needs = LC_FEATURE_NEON | LC_FEATURE_DOTPROD,
                                           .step_time = 8,
                                           .least_weight = INT8_MIN,
                                           .slider = &lc_q8_slider_dotprod,
                                           ENGINE_FIELDS};

#endif
