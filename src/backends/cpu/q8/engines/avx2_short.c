/* AVX2 on bytes, with sums that stay in 16 bits for as long as no input can overflow them. Small
 * weights, such as those of filters with one scale, then need little more than one multiplication
 * for 32 products. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 1
#define STEPS_AT_ONCE 1
#define DEPTHWISE 0
#define NEVER_STREAMS
#define VECTORS 2
#define ROWS(vectors) ((vectors) == 2 ? 6 : 8)

LC_TARGET_BEGIN(LC_TARGET_AVX2)

typedef struct step_inputs {
  uint8_t bytes[DEPTH];
} step_inputs;

/* A tile needs every register, so two are taken out of the compiler's hands. */
LC_INLINE void add_row(const step_inputs *x, const vi *columns, vi *sums, int vectors) {
  vi left = sums[0], right = sums[vectors - 1]; /* or GCC keeps the array in memory */
  if (vectors == 1) {
    __asm__ volatile(
        "vpbroadcastd %1, %%ymm15; vpmaddubsw %2, %%ymm15, %%ymm15; vpaddw %%ymm15, %0, %0"
        : "+x"(left)
        : "m"(*x), "x"(columns[0])
        : "xmm15");
    sums[0] = left;
    return;
  }
  __asm__ volatile(
      "vpbroadcastd %2, %%ymm15\n\t"
      "vpmaddubsw %3, %%ymm15, %%ymm14; vpmaddubsw %4, %%ymm15, %%ymm15\n\t"
      "vpaddw %%ymm14, %0, %0; vpaddw %%ymm15, %1, %1"
      : "+x"(left), "+x"(right)
      : "m"(*x), "x"(columns[0]), "x"(columns[1])
      : "xmm14", "xmm15");
  sums[0] = left;
  sums[1] = right;
}

/* Returns the next stretch's offsets. */
LC_INLINE const uint32_t *sum_stretch(const int8_t **weights, const uint32_t *offsets,
                                      const uint8_t *const *inputs, vi *sums, int rows,
                                      int vectors) {
  const int8_t *step = *weights;
  const uint32_t *end = offsets + 1 + (*offsets - LC_Q8_STRETCH_MARK);
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++) sums[i] = vi_load(step + i % vectors * VB_LANES);
  offsets++;
  do {
    vi columns[VECTORS];
    step += vectors * VB_LANES;
    LC_UNROLL
    for (int v = 0; v < vectors; v++) columns[v] = vi_load(step + v * VB_LANES);
    const size_t offset = *offsets;
    LC_UNROLL
    for (int r = 0; r < rows; r++)
      add_row((const step_inputs *)(inputs[r] + offset), columns, sums + r * vectors, vectors);
  } while (++offsets != end);
  *weights = step + vectors * VB_LANES;
  return end;
}

LC_INLINE vi widened(vi pairs) { return _mm256_madd_epi16(pairs, vi_splat(0x10001)); }

LC_INLINE void accumulate(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                          int rows, int vectors, bool each, size_t tile) {
  (void)each, (void)tile;
  const int8_t *step = panel->weights;
  const uint32_t *end = panel->offsets + panel->steps;
  const uint32_t *offsets = sum_stretch(&step, panel->offsets, inputs, sums, rows, vectors);
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++)
    sums[i] = vi_add(widened(sums[i]), vi_load(panel->bias + i % vectors * VF_LANES));
  if (offsets == end) return;
  do {
    volatile vi totals[LC_Q8_MAX_ROWS * VECTORS];
    LC_UNROLL
    for (int i = 0; i < rows * vectors; i++) totals[i] = sums[i];
    offsets = sum_stretch(&step, offsets, inputs, sums, rows, vectors);
    LC_UNROLL
    for (int i = 0; i < rows * vectors; i++) sums[i] = vi_add(widened(sums[i]), totals[i]);
  } while (offsets != end);
}

#include "backends/cpu/q8/engines/tiles.inc"

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2_short = {.name = "avx2_short",
                                              .needs = LC_FEATURE_AVX2,
                                              .step_time = 7,
                                              .least_weight = INT8_MIN,
                                              .limits_pairs = true,
                                              .has_short_sums = true,
                                              .unsigned_input = true,
                                              .slider = &lc_q8_slider_avx2,
                                              ENGINE_FIELDS};

#endif
