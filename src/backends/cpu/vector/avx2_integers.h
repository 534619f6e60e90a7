/* Vectors of integers on AVX2. See portable_integers.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_AVX2_INTEGERS_H
#define LC_BACKENDS_CPU_VECTOR_AVX2_INTEGERS_H

#include "backends/cpu/vector/avx2.h"
#include "backends/cpu/vector/short_copy.h"

#define VB_LANES 32
#define VB_LOOKS_UP 1

LC_TARGET_BEGIN(LC_TARGET_AVX2)

typedef __m256i vi;
typedef __m256i vb;

LC_INLINE vi vi_splat(int32_t x) { return _mm256_set1_epi32(x); }
LC_INLINE vi vi_load(const void *from) { return _mm256_loadu_si256(from); }
LC_INLINE void vi_store(void *to, vi x) { _mm256_storeu_si256(to, x); }
LC_INLINE vi vi_load_bytes(const uint8_t *from) {
  return _mm256_cvtepi8_epi32(_mm_loadu_si64(from));
}

LC_INLINE void vi_store_bytes(uint8_t *to, vi x, int count) {
  const vi low = _mm256_shuffle_epi8(x, vi_splat(0x0C080400));
  const int64_t bytes = _mm_cvtsi128_si64(
      _mm_unpacklo_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
  lc_short_copy(to, (const uint8_t *)&bytes, (size_t)(count < VF_LANES ? count : VF_LANES));
}

LC_INLINE vi vi_add(vi a, vi b) { return _mm256_add_epi32(a, b); }
LC_INLINE vi vi_sub(vi a, vi b) { return _mm256_sub_epi32(a, b); }
LC_INLINE vi vi_mul(vi a, vi b) { return _mm256_mullo_epi32(a, b); }
LC_INLINE vi vi_xor(vi a, vi b) { return _mm256_xor_si256(a, b); }
LC_INLINE vi vi_min(vi a, vi b) { return _mm256_min_epi32(a, b); }
LC_INLINE vi vi_max(vi a, vi b) { return _mm256_max_epi32(a, b); }
LC_INLINE vi vi_shift_left(vi x, int bits) { return _mm256_slli_epi32(x, bits); }
LC_INLINE vi vi_shift_right(vi x, int bits) { return _mm256_srai_epi32(x, bits); }

LC_INLINE int32_t vi_largest(vi x) {
  const __m128i four = _mm_max_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1));
  const __m128i two = _mm_max_epi32(four, _mm_unpackhi_epi64(four, four));
  return _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_srli_epi64(two, 32)));
}

LC_INLINE vf vi_to_float(vi x) { return _mm256_cvtepi32_ps(x); }
LC_INLINE vi vi_truncate(vf x) { return _mm256_cvttps_epi32(x); }
LC_INLINE vi vi_round(vf x) { return _mm256_cvtps_epi32(x); }

LC_INLINE vb vb_splat(int x) { return _mm256_set1_epi8((char)x); }
LC_INLINE vb vb_load(const uint8_t *from) { return vi_load(from); }
LC_INLINE void vb_store(uint8_t *to, vb x) { vi_store(to, x); }

LC_INLINE void vb_store_first(uint8_t *to, vb x, int count) {
  lc_short_copy(to, (const uint8_t *)&x, (size_t)(count < VB_LANES ? count : VB_LANES));
}

LC_INLINE void vb_store_piece(uint8_t *to, vb x, int vectors, int index, int count) {
  (void)count;
  const __m128i half =
      index * vectors >= 2 ? _mm256_extracti128_si256(x, 1) : _mm256_castsi256_si128(x);
  if (vectors == 4) {
    vb_store(to, x);
  } else if (vectors > 1) {
    _mm_storeu_si128((void *)to, half);
    if (vectors == 3) _mm_storeu_si64(to + 16, _mm256_extracti128_si256(x, 1));
  } else {
    _mm_storeu_si64(to, index % 2 ? _mm_unpackhi_epi64(half, half) : half);
  }
}

LC_INLINE vb vb_and(vb a, vb b) { return _mm256_and_si256(a, b); }
LC_INLINE vb vb_xor(vb a, vb b) { return _mm256_xor_si256(a, b); }
LC_INLINE vb vb_min(vb a, vb b) { return _mm256_min_epi8(a, b); }
LC_INLINE vb vb_max(vb a, vb b) { return _mm256_max_epi8(a, b); }

LC_INLINE void vb_widen(vb x, vi *to) {
  const __m128i halves[2] = {_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1)};
  LC_UNROLL
  for (int i = 0; i < 2; i++) {
    to[2 * i] = _mm256_cvtepi8_epi32(halves[i]);
    to[2 * i + 1] = _mm256_cvtepi8_epi32(_mm_unpackhi_epi64(halves[i], halves[i]));
  }
}

typedef __m256i vb_offset;
LC_INLINE vb_offset vb_offset_of(int offset) { return _mm256_set1_epi16((short)offset); }

LC_INLINE vb vb_narrow_zipped(vi a, vi b, vi c, vi d, vb_offset offset) {
  return _mm256_packs_epi16(_mm256_adds_epi16(_mm256_packs_epi32(a, b), offset),
                            _mm256_adds_epi16(_mm256_packs_epi32(c, d), offset));
}

LC_INLINE vb vb_narrow(vi a, vi b, vi c, vi d, vb_offset offset) {
  return _mm256_permutevar8x32_epi32(vb_narrow_zipped(a, b, c, d, offset),
                                     _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

LC_INLINE vb vb_zip_low(vb a, vb b) { return _mm256_unpacklo_epi8(a, b); }
LC_INLINE vb vb_zip_high(vb a, vb b) { return _mm256_unpackhi_epi8(a, b); }
LC_INLINE vb vb_before_pairs(vb x) { return _mm256_permute4x64_epi64(x, _MM_SHUFFLE(3, 1, 2, 0)); }
LC_INLINE vb vb_before_quads(vb x) {
  return _mm256_permutevar8x32_epi32(x, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
}
#include "backends/cpu/vector/zips.inc"

/* A shuffle looks up 16 entries, and gives 0 where an index has its top bit set. The saturating add
 * sets that bit for all but the lanes that these entries are for. */
LC_INLINE vb vb_look_up(const uint8_t *table, vb x) {
  vb halves[2] = {vb_splat(0), vb_splat(0)};
  vb rest = vb_and(x, vb_splat(0x7F));
  LC_UNROLL
  for (int first = 0; first < 128; first += 16) {
    const vb index = _mm256_adds_epu8(rest, vb_splat(0x70));
    LC_UNROLL
    for (int half = 0; half < 2; half++) {
      const __m128i entries = _mm_loadu_si128((const void *)(table + 128 * half + first));
      halves[half] =
          vb_xor(halves[half], _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), index));
    }
    rest = _mm256_sub_epi8(rest, vb_splat(16));
  }
  return _mm256_blendv_epi8(halves[0], halves[1], x);
}

LC_TARGET_END

#endif
