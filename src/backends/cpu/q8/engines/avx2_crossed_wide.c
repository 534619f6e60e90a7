/* As avx2_crossed.c, for panels that fit the first-level cache with weights of 16 bits. Those need
 * no instruction and no register of their own, which leaves room for larger tiles. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 2
#define STEPS_AT_ONCE 1
#define DEPTHWISE 0
#define NEVER_STREAMS
#define CROSSES 1
#define VECTORS 4
#define ROWS(vectors) ((vectors) == 1 ? 8 : 12 / (vectors))

LC_TARGET_BEGIN(LC_TARGET_AVX2)

LC_INLINE vi load_pair(const uint8_t *from) {
  int32_t word;
  memcpy(&word, from, sizeof word);
  return vi_splat(word);
}

/* In assembly, or compilers load each weight once for all rows, and spill. */
LC_INLINE vi add_crossed(vi sums, vi first_inputs, vi second_inputs, const vi *firsts,
                         const vi *seconds) {
  vi left, right;
  __asm__ volatile("vpaddw %6, %3, %1; vpaddw %5, %4, %2; vpmaddwd %1, %2, %1; vpaddd %1, %0, %0"
                   : "+x"(sums), "=&x"(left), "=x"(right)
                   : "x"(first_inputs), "x"(second_inputs), "m"(*firsts), "m"(*seconds));
  return sums;
}

LC_INLINE void accumulate(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                          int rows, int vectors, bool each, size_t tile) {
  (void)each, (void)tile;

  const vi *step = (const vi *)panel->weights;
  const uint32_t *offsets = panel->offsets, *end = offsets + panel->steps;
  do {
    const size_t offset = *offsets;
    LC_UNROLL
    for (int r = 0; r < rows; r++) {
      const vi firsts = load_pair(inputs[r] + offset);
      const vi seconds = load_pair(inputs[r] + offset + sizeof(int32_t));
      LC_UNROLL
      for (int v = 0; v < vectors; v++) {
        vi *sum = &sums[r * vectors + v];
        *sum = add_crossed(*sum, firsts, seconds, step + v, step + vectors + v);
      }
    }
    step += 2 * vectors;
  } while (++offsets != end);
}

#include "backends/cpu/q8/engines/tiles.inc"

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2_crossed_wide = {.name = "avx2_crossed_wide",
                                                     .needs = LC_FEATURE_AVX2,
                                                     .pays_with = LC_FEATURE_ONE_MULTIPLIER,
                                                     .step_time = 10,
                                                     .least_weight = INT8_MIN,
                                                     .unsigned_input = true,
                                                     .widens_weights = true,
                                                     .start_sites = lc_q8_start_sites,
                                                     .cross_weights = lc_q8_cross_wide_weights,
                                                     .slider = &lc_q8_slider_avx2,
                                                     ENGINE_FIELDS};

#endif
