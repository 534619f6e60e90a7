/* Vectors of integers on AVX-512. See portable_integers.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_AVX512_INTEGERS_H
#define LC_BACKENDS_CPU_VECTOR_AVX512_INTEGERS_H

#include "backends/cpu/vector/avx512.h"
#include "backends/cpu/vector/short_copy.h"

#define VB_LANES 64
#define VB_LOOKS_UP 1

LC_TARGET_BEGIN(LC_TARGET_AVX512)

typedef __m512i vi;
typedef __m512i vb;

LC_INLINE vi vi_splat(int32_t x) { return _mm512_set1_epi32(x); }
LC_INLINE vi vi_load(const void *from) { return _mm512_loadu_si512(from); }
LC_INLINE void vi_store(void *to, vi x) { _mm512_storeu_si512(to, x); }

LC_INLINE vi vi_load_bytes(const uint8_t *from) {
  return _mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
}

LC_INLINE void vi_store_bytes(uint8_t *to, vi x, int count) {
  _mm_mask_storeu_epi8(to, vf_first(count), _mm512_cvtepi32_epi8(x));
}

LC_INLINE vi vi_add(vi a, vi b) { return _mm512_add_epi32(a, b); }
LC_INLINE vi vi_sub(vi a, vi b) { return _mm512_sub_epi32(a, b); }
LC_INLINE vi vi_mul(vi a, vi b) { return _mm512_mullo_epi32(a, b); }
LC_INLINE vi vi_xor(vi a, vi b) { return _mm512_xor_si512(a, b); }
LC_INLINE vi vi_min(vi a, vi b) { return _mm512_min_epi32(a, b); }
LC_INLINE vi vi_max(vi a, vi b) { return _mm512_max_epi32(a, b); }
LC_INLINE vi vi_shift_left(vi x, int bits) { return _mm512_slli_epi32(x, (unsigned)bits); }
LC_INLINE vi vi_shift_right(vi x, int bits) { return _mm512_srai_epi32(x, (unsigned)bits); }
LC_INLINE int32_t vi_largest(vi x) { return _mm512_reduce_max_epi32(x); }
LC_INLINE vf vi_to_float(vi x) { return _mm512_cvtepi32_ps(x); }
LC_INLINE vi vi_truncate(vf x) { return _mm512_cvttps_epi32(x); }
LC_INLINE vi vi_round(vf x) { return _mm512_cvtps_epi32(x); }

LC_INLINE vb vb_splat(int x) { return _mm512_set1_epi8((char)x); }
LC_INLINE vb vb_load(const uint8_t *from) { return vi_load(from); }
LC_INLINE void vb_store(uint8_t *to, vb x) { vi_store(to, x); }
LC_INLINE __mmask64 vb_first(int count) { return UINT64_MAX >> (VB_LANES - count); }

LC_INLINE void vb_store_first(uint8_t *to, vb x, int count) {
  _mm512_mask_storeu_epi8(to, vb_first(count), x);
}

LC_INLINE void vb_store_piece(uint8_t *to, vb x, int vectors, int index, int count) {
  if (vectors > 2) {
    vb_store_first(to, x, count);
  } else if (vectors == 2) {
    const __m256i half = index ? _mm512_extracti64x4_epi64(x, 1) : _mm512_castsi512_si256(x);
    _mm256_mask_storeu_epi8(to, (__mmask32)vb_first(count), half);
  } else {
    const __m128i quarter = index == 0   ? _mm512_castsi512_si128(x)
                            : index == 1 ? _mm512_extracti32x4_epi32(x, 1)
                            : index == 2 ? _mm512_extracti32x4_epi32(x, 2)
                                         : _mm512_extracti32x4_epi32(x, 3);
    _mm_mask_storeu_epi8(to, (__mmask16)vb_first(count), quarter);
  }
}

LC_INLINE vb vb_and(vb a, vb b) { return _mm512_and_si512(a, b); }
LC_INLINE vb vb_xor(vb a, vb b) { return _mm512_xor_si512(a, b); }
LC_INLINE vb vb_min(vb a, vb b) { return _mm512_min_epi8(a, b); }
LC_INLINE vb vb_max(vb a, vb b) { return _mm512_max_epi8(a, b); }

/* Packing and unpacking work within lanes of 128 bits; this undoes, or prepares for, two rounds. */
LC_INLINE vb vb_transpose_words(vb x) {
  const vi order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return _mm512_permutexvar_epi32(order, x);
}

LC_INLINE void vb_widen(vb x, vi *to) {
  to[0] = _mm512_cvtepi8_epi32(_mm512_castsi512_si128(x));
  to[1] = _mm512_cvtepi8_epi32(_mm512_extracti32x4_epi32(x, 1));
  to[2] = _mm512_cvtepi8_epi32(_mm512_extracti32x4_epi32(x, 2));
  to[3] = _mm512_cvtepi8_epi32(_mm512_extracti32x4_epi32(x, 3));
}

typedef __m512i vb_offset;
LC_INLINE vb_offset vb_offset_of(int offset) { return _mm512_set1_epi16((short)offset); }

LC_INLINE vb vb_narrow_zipped(vi a, vi b, vi c, vi d, vb_offset offset) {
  return _mm512_packs_epi16(_mm512_adds_epi16(_mm512_packs_epi32(a, b), offset),
                            _mm512_adds_epi16(_mm512_packs_epi32(c, d), offset));
}

LC_INLINE vb vb_narrow(vi a, vi b, vi c, vi d, vb_offset offset) {
  return vb_transpose_words(vb_narrow_zipped(a, b, c, d, offset));
}

LC_INLINE vb vb_zip_low(vb a, vb b) { return _mm512_unpacklo_epi8(a, b); }
LC_INLINE vb vb_zip_high(vb a, vb b) { return _mm512_unpackhi_epi8(a, b); }
LC_INLINE vb vb_before_pairs(vb x) {
  return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), x);
}
LC_INLINE vb vb_before_quads(vb x) { return vb_transpose_words(x); }
#include "backends/cpu/vector/zips.inc"

/* Looks pairs of entries up as 16-bit words, since a permutation of bytes would need VBMI. */
LC_INLINE vb vb_look_up_words(const uint8_t *table, vb index) {
  const vb pair = _mm512_srli_epi16(index, 1);
  const vb low = _mm512_permutex2var_epi16(vb_load(table), pair, vb_load(table + 64));
  const vb high = _mm512_permutex2var_epi16(vb_load(table + 128), pair, vb_load(table + 192));
  const vb both =
      _mm512_mask_mov_epi16(low, _mm512_test_epi16_mask(index, _mm512_set1_epi16(0x80)), high);
  return _mm512_mask_srli_epi16(both, _mm512_test_epi16_mask(index, _mm512_set1_epi16(1)), both, 8);
}

LC_INLINE vb vb_look_up(const uint8_t *table, vb x) {
  const vb odd = _mm512_slli_epi16(vb_look_up_words(table, _mm512_srli_epi16(x, 8)), 8);
  return _mm512_mask_mov_epi8(odd, UINT64_MAX / 3, vb_look_up_words(table, x));
}

LC_TARGET_END

#endif
