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
  LC_UNROLL
  for (int i = 0; i < rows * vectors; i++) sums[i] = vi_load(panel->bias + i % vectors * VF_LANES);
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

/* The products within eight steps of inputs, in the order 0, 1, 4, 5, 2, 3, 6, 7. */
LC_INLINE vi own_products(const uint8_t *from, vi shift) {
  const vf low = (vf)vi_load(from), high = (vf)vi_load(from + VB_LANES);
  return _mm256_madd_epi16(_mm256_sub_epi16((vi)_mm256_shuffle_ps(low, high, 0x88), shift),
                           _mm256_sub_epi16((vi)_mm256_shuffle_ps(low, high, 0xDD), shift));
}

/* (x0 - d) (x2 - d) is d d more than what has to be taken off, where weights are stored d short. */
static void start_sites(const lc_q8_panel *panel, const lc_q8_crossing *crossing,
                        const lc_q8_block *block, lc_q8_site *started) {
  enum { SITES = 4 };
  const int d = crossing->weight_shift, run = crossing->run_steps;
  const vi shift = _mm256_set1_epi16((short)d);
  const vi in_last = _mm256_cmpgt_epi32(vi_splat((run - 1) % VF_LANES + 1),
                                        _mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7));
  const size_t last = (size_t)((run - 1) / VF_LANES) * VF_LANES * STEP_INPUT_BYTES;
  const __m128i squares = _mm_set1_epi32((int32_t)(2U * panel->steps * (uint32_t)(d * d)));
  const lc_q8_site *sites = block->sites, *end = sites + block->count;
  for (; sites < end; sites += SITES, started += SITES) {
    const uint8_t *inputs[SITES];
    vi sums[SITES] = {{0}};
    LC_UNROLL
    for (int i = 0; i < SITES; i++) {
      started[i] = *LC_MIN(sites + i, end - 1);
      inputs[i] = block->input + started[i].input;
    }
    for (int step = 0; step < panel->steps; step += run) {
      size_t at = panel->offsets[step];
      for (const size_t stop = at + last; at < stop; at += VF_LANES * STEP_INPUT_BYTES) {
        LC_UNROLL
        for (int i = 0; i < SITES; i++)
          sums[i] = vi_add(sums[i], own_products(inputs[i] + at, shift));
      }
      LC_UNROLL
      for (int i = 0; i < SITES; i++)
        sums[i] = vi_add(sums[i], own_products(inputs[i] + at, shift) & in_last);
    }
    const vi halves =
        _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    int32_t starts[SITES];
    _mm_storeu_si128((void *)starts,
                     _mm_sub_epi32(_mm_sub_epi32(squares, _mm256_castsi256_si128(halves)),
                                   _mm256_extracti128_si256(halves, 1)));
    LC_UNROLL
    for (int i = 0; i < SITES; i++) started[i].start = starts[i];
  }
}

static void cross_weights(const lc_q8_panel *panel, int32_t *bias) {
  const size_t vectors = lc_divide_up((size_t)panel->columns, VF_LANES);
  for (size_t v = 0; v < vectors; v++) {
    vi sums = vi_load(bias + v * VF_LANES);
    for (size_t step = 0; step < (size_t)panel->steps; step++) {
      const int8_t *firsts = panel->weights + (2 * step * vectors + v) * HALF_BYTES;
      sums = vi_sub(sums, _mm256_madd_epi16(load_weights(firsts),
                                            load_weights(firsts + vectors * HALF_BYTES)));
    }
    vi_store(bias + v * VF_LANES, sums);
  }
}

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2_crossed = {.name = "avx2_crossed",
                                                .needs = LC_FEATURE_AVX2,
                                                .pays_with = LC_FEATURE_ONE_MULTIPLIER,
                                                .step_time = 11,
                                                .least_weight = INT8_MIN,
                                                .unsigned_input = true,
                                                .start_sites = start_sites,
                                                .cross_weights = cross_weights,
                                                .slider = &lc_q8_slider_avx2,
                                                ENGINE_FIELDS};

#endif
