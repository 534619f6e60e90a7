/* What the crossing engines take off their sums again. See avx2_crossed.c. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

LC_TARGET_BEGIN(LC_TARGET_AVX2)

enum { HALF_BYTES = 2 * VF_LANES, STEP_INPUT_BYTES = 8 };

LC_INLINE vi load_weights(const int8_t *from) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)from));
}

/* The products within eight steps of inputs, in the order 0, 1, 4, 5, 2, 3, 6, 7. */
LC_INLINE vi own_products(const uint8_t *from, vi shift) {
  const vf low = (vf)vi_load(from), high = (vf)vi_load(from + VB_LANES);
  return _mm256_madd_epi16(_mm256_sub_epi16((vi)_mm256_shuffle_ps(low, high, 0x88), shift),
                           _mm256_sub_epi16((vi)_mm256_shuffle_ps(low, high, 0xDD), shift));
}

/* As vphaddd, which is slow. */
LC_INLINE vi add_neighbours(vi a, vi b) {
  return vi_add((vi)_mm256_shuffle_ps((vf)a, (vf)b, 0x88),
                (vi)_mm256_shuffle_ps((vf)a, (vf)b, 0xDD));
}

/* (x0 - d) (x2 - d) is d d more than what has to be taken off, where weights are stored d short. */
void lc_q8_start_sites(const lc_q8_panel *panel, const lc_q8_crossing *crossing,
                       const lc_q8_block *block, lc_q8_site *started) {
  enum { SITES = 4 };
  const int d = crossing->weight_shift, run = crossing->run_steps;
  const vi shift = _mm256_set1_epi16((short)d);
  const vi in_last = _mm256_cmpgt_epi32(vi_splat((run - 1) % VF_LANES + 1),
                                        _mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7));
  const size_t last = (size_t)((run - 1) / VF_LANES) * VF_LANES * STEP_INPUT_BYTES;
  const __m128i squares = _mm_set1_epi32((int32_t)(2U * panel->steps * (uint32_t)(d * d)));
  const lc_q8_site *sites = block->sites, *end = sites + block->count;
  memcpy(started, sites, (size_t)block->count * sizeof *sites);
  for (; sites < end; sites += SITES, started += SITES) {
    const uint8_t *inputs[SITES];
    vi sums[SITES] = {{0}};
    LC_UNROLL
    for (int i = 0; i < SITES; i++) {
      inputs[i] = block->input + LC_MIN(sites + i, end - 1)->input;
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
        add_neighbours(add_neighbours(sums[0], sums[1]), add_neighbours(sums[2], sums[3]));
    int32_t starts[SITES];
    _mm_storeu_si128((void *)starts,
                     _mm_sub_epi32(_mm_sub_epi32(squares, _mm256_castsi256_si128(halves)),
                                   _mm256_extracti128_si256(halves, 1)));
    LC_UNROLL
    for (int i = 0; i < SITES; i++) started[i].start = starts[i];
  }
}

void lc_q8_cross_weights(const lc_q8_panel *panel, int32_t *bias) {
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

/* From the end, since they grow in place. */
void lc_q8_cross_wide_weights(const lc_q8_panel *panel, int32_t *bias) {
  lc_q8_cross_weights(panel, bias);
  int8_t *weights = (int8_t *)panel->weights;
  const size_t halves = 2 * lc_divide_up((size_t)panel->columns, VF_LANES) * (size_t)panel->steps;
  for (size_t i = halves; i-- > 0;)
    vi_store(weights + i * VB_LANES, load_weights(weights + i * HALF_BYTES));
}

LC_TARGET_END

#endif
