/* The slider of the AVX2 engines: two products of 16-bit values in each lane. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define SLIDE_DEPTH 2
#define SLIDE_VECTORS 2

LC_TARGET_BEGIN(LC_TARGET_AVX2)

#include "backends/cpu/q8/kernels/finish.inc"

LC_INLINE vb load_row(const uint8_t *from, bool is_uint8) {
  const __m128i bytes = _mm_loadu_si128((const void *)from);
  return is_uint8 ? _mm256_cvtepu8_epi16(bytes) : _mm256_cvtepi8_epi16(bytes);
}

LC_INLINE vb padding_row(int stored) { return _mm256_set1_epi16((short)stored); }

LC_INLINE void interleave(const vb *rows, vb *to) {
  to[0] = _mm256_unpacklo_epi16(rows[0], rows[1]);
  to[1] = _mm256_unpackhi_epi16(rows[0], rows[1]);
}

/* Compilers would otherwise put all the additions last, and spill the products. */
LC_INLINE vi add_taps(vi sums, vb taps, vi weights) {
  sums = vi_add(sums, _mm256_madd_epi16(taps, weights));
  VF_KEEP(sums);
  return sums;
}

LC_INLINE vb narrow_group(const vi *x, vb_offset zero_point) {
  const vi halves = _mm256_adds_epi16(_mm256_packs_epi32(x[0], x[1]), zero_point);
  return _mm256_castsi128_si256(
      _mm_packs_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

LC_INLINE void store_group(uint8_t *output, vb levels, int channels) {
  if (__builtin_expect(channels >= 2 * VF_LANES, 1)) {
    vb_store_piece(output, levels, 2, 0, channels);
  } else if (channels == VF_LANES) {
    vb_store_piece(output, levels, 1, 0, channels);
  } else {
    vb_store_first(output, levels, channels);
  }
}

#include "backends/cpu/q8/engines/slide.inc"

DEFINE_SLIDES(int8, false, 3)
DEFINE_SLIDES(int8, false, 5)
DEFINE_SLIDES(uint8, true, 3)

LC_TARGET_END

const lc_q8_slider lc_q8_slider_avx2 = {
    SLIDER_FIELDS, .slide = {{SLIDES(int8, 3), SLIDES(int8, 5)}, {SLIDES(uint8, 3)}}};

#endif
