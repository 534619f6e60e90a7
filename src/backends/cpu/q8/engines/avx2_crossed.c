/* AVX2 with half the multiplications, for processors that have one integer multiplier and three
 * adders. It is Winograd's inner product of 1968:
 *
 *   x0 w0 + x2 w2 = (x0 + w2) (x2 + w0) - x0 x2 - w0 w2
 *
 * The last term is the same for all sites, and goes into the bias. The one before is the same for
 * all columns, and goes into the site's `start`. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 2
#define STEPS_AT_ONCE 1
#define DEPTHWISE 0
#define CROSSES 1
#define VECTORS 2
#define ROWS(vectors) ((vectors) == 2 ? 4 : 8)

LC_TARGET_BEGIN(LC_TARGET_AVX2)

enum { HALF_BYTES = VF_LANES * DEPTH / 2, STEP_INPUT_BYTES = DEPTH * ELEMENT_BYTES };

LC_INLINE vi load_weights(const int8_t *from) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)from));
}

typedef struct step_inputs {
  uint8_t bytes[STEP_INPUT_BYTES / 2];
} step_inputs;

/* `firsts` are the weights of the first two inputs. A tile needs every register, so the four that
 * hold nothing for long are taken out of the compiler's hands. */
LC_INLINE void add_row(const step_inputs *x, const vi *firsts, const vi *seconds, vi *sums,
                       int vectors) {
  vi left = sums[0], right = sums[vectors - 1]; /* or GCC keeps the array in memory */
  if (vectors == 1) {
    __asm__ volatile(
        "vpbroadcastd %1, %%ymm12; vpbroadcastd %2, %%ymm13\n\t"
        "vpaddw %4, %%ymm12, %%ymm12; vpaddw %3, %%ymm13, %%ymm13\n\t"
        "vpmaddwd %%ymm12, %%ymm13, %%ymm12; vpaddd %%ymm12, %0, %0"
        : "+x"(left)
        : "m"(x[0]), "m"(x[1]), "x"(firsts[0]), "x"(seconds[0])
        : "xmm12", "xmm13");
    sums[0] = left;
    return;
  }
  __asm__ volatile(
      "vpbroadcastd %2, %%ymm12; vpbroadcastd %3, %%ymm13\n\t"
      "vpaddw %5, %%ymm12, %%ymm14; vpaddw %4, %%ymm13, %%ymm15\n\t"
      "vpaddw %7, %%ymm12, %%ymm12; vpaddw %6, %%ymm13, %%ymm13\n\t"
      "vpmaddwd %%ymm14, %%ymm15, %%ymm14; vpmaddwd %%ymm12, %%ymm13, %%ymm12\n\t"
      "vpaddd %%ymm14, %0, %0; vpaddd %%ymm12, %1, %1"
      : "+x"(left), "+x"(right)
      : "m"(x[0]), "m"(x[1]), "x"(firsts[0]), "x"(seconds[0]), "x"(firsts[1]), "x"(seconds[1])
      : "xmm12", "xmm13", "xmm14", "xmm15");
  sums[0] = left;
  sums[1] = right;
}

LC_INLINE void accumulate(const lc_q8_panel *panel, const uint8_t *const *inputs, vi *sums,
                          int rows, int vectors, bool each, size_t tile) {
  (void)each, (void)tile;

  const int8_t *step = panel->weights;
  const uint32_t *offsets = panel->offsets, *end = offsets + panel->steps;
  do {
    vi firsts[VECTORS], seconds[VECTORS];
    LC_UNROLL
    for (int v = 0; v < vectors; v++) {
      firsts[v] = load_weights(step + v * HALF_BYTES);
      seconds[v] = load_weights(step + (vectors + v) * HALF_BYTES);
    }
    const size_t offset = *offsets;
    LC_UNROLL
    for (int r = 0; r < rows; r++) {
      add_row((const step_inputs *)(inputs[r] + offset), firsts, seconds, sums + r * vectors,
              vectors);
    }
    step += 2 * vectors * HALF_BYTES;
  } while (++offsets != end);
}

#include "backends/cpu/q8/engines/tiles.inc"

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2_crossed = {.name = "avx2_crossed",
                                                .needs = LC_FEATURE_AVX2,
                                                .pays_with = LC_FEATURE_ONE_MULTIPLIER,
                                                .step_time = 11,
                                                .least_weight = INT8_MIN,
                                                .unsigned_input = true,
                                                .start_sites = lc_q8_start_sites,
                                                .cross_weights = lc_q8_cross_weights,
                                                .slider = &lc_q8_slider_avx2,
                                                ENGINE_FIELDS};

#endif
