/* Arm's 8-bit matrix multiplication: eight products for each of two sites by two columns. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_NEON && defined(__aarch64__)

#include "backends/cpu/vector/neon_integers.h"

#define DEPTH 8
#define ELEMENT_BYTES 1
#define STEPS_AT_ONCE 1
#define DEPTHWISE 0
#define VECTORS 4
#define ROWS(vectors) ((vectors) == 4 ? 6 : 8)

LC_ARM_EXTENSION_BEGIN("i8mm")

LC_INLINE vi multiply_square(vi sums, vb sites, vb columns) {
  __asm__ volatile(LC_ARM_EXTENSION("armv8.2-a+i8mm") "smmla %0.4s, %1.16b, %2.16b"
                   : "+w"(sums)
                   : "w"(sites), "w"(columns));
  return sums;
}

LC_INLINE void accumulate(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                          int rows, int vectors, bool each, size_t tile) {
  (void)each;
  (void)tile;
  enum { MOST_PAIRS = 4 };
  const int pairs = (rows + 1) / 2;
  vi squares[MOST_PAIRS][2 * VECTORS];
  LC_UNROLL
  for (int i = 0; i < pairs * 2 * vectors; i++) {
    const int32x2_t bias = vld1_s32(panel->bias + i / pairs * 2);
    squares[i % pairs][i / pairs] = vcombine_s32(bias, bias);
  }
  const int8_t *step = panel->weights;
  const uint32_t *offsets = panel->offsets;
  const uint32_t *end = offsets + panel->steps;
  vb columns = vld1q_s8(step);
  size_t offset = *offsets;
  do {
    vb sites[MOST_PAIRS];
    LC_UNROLL
    for (int p = 0; p < pairs; p++) {
      sites[p] = vcombine_s8(vld1_s8((const int8_t *)inputs[2 * p] + offset),
                             vld1_s8((const int8_t *)inputs[LC_MIN(2 * p + 1, rows - 1)] + offset));
    }
    offset = *++offsets;
    LC_UNROLL
    for (int c = 0; c < 2 * vectors; c++) {
      vb next = vld1q_s8(step + (c + 1) * VB_LANES);
      LC_IN_ORDER(next);
      LC_UNROLL
      for (int p = 0; p < pairs; p++)
        squares[p][c] = multiply_square(squares[p][c], sites[p], columns);
      columns = next;
    }
    step += 2 * vectors * VB_LANES;
  } while (offsets != end);
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++) {
    const vi *two = &squares[i / vectors / 2][i % vectors * 2];
    const int64x2_t left = vreinterpretq_s64_s32(two[0]), right = vreinterpretq_s64_s32(two[1]);
    sums[i] =
        vreinterpretq_s32_s64(i / vectors % 2 ? vzip2q_s64(left, right) : vzip1q_s64(left, right));
  }
}

#include "backends/cpu/q8/engines/tiles.inc"

LC_ARM_EXTENSION_END

const lc_q8_engine lc_q8_engine_i8mm = {.name = "i8mm",
                                        .needs = LC_FEATURE_NEON | LC_FEATURE_I8MM,
                                        .step_time = 10,
                                        .least_weight = INT8_MIN,
                                        .slider = &lc_q8_slider_dotprod,
                                        ENGINE_FIELDS};

#endif
