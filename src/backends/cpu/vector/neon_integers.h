/* Vectors of integers on NEON, 64-bit and 32-bit. See portable_integers.h. */
#ifndef LC_BACKENDS_CPU_VECTOR_NEON_INTEGERS_H
#define LC_BACKENDS_CPU_VECTOR_NEON_INTEGERS_H

#include "backends/cpu/vector/neon.h"
#include "backends/cpu/vector/short_copy.h"

#define VB_LANES 16

/* Keeps the making of a vector in its place among others, where a compiler would spill. */
#define LC_IN_ORDER(vector) __asm__ volatile("" : "+w"(vector))

LC_NEON_BEGIN

typedef int32x4_t vi;
typedef int8x16_t vb;

LC_INLINE vb vb_splat(int x) { return vdupq_n_s8((int8_t)x); }
LC_INLINE vb vb_load(const uint8_t *from) { return vld1q_s8((const int8_t *)from); }
LC_INLINE void vb_store(uint8_t *to, vb x) { vst1q_s8((int8_t *)to, x); }

LC_INLINE void vb_store_first(uint8_t *to, vb x, int count) {
  uint8_t bytes[VB_LANES];
  vb_store(bytes, x);
  lc_short_copy(to, bytes, (size_t)(count < VB_LANES ? count : VB_LANES));
}

LC_INLINE void vb_store_piece(uint8_t *to, vb x, int vectors, int index, int count) {
  (void)count;
  if (vectors == 4) {
    vb_store(to, x);
  } else if (vectors == 2) {
    vst1_s8((int8_t *)to, index ? vget_high_s8(x) : vget_low_s8(x));
  } else {
    LC_UNROLL
    for (int i = 0; i < vectors; i++) {
      const int32_t word = vreinterpretq_s32_s8(x)[index + i];
      memcpy(to + i * VF_LANES, &word, sizeof word);
    }
  }
}

LC_INLINE vb vb_and(vb a, vb b) { return vandq_s8(a, b); }
LC_INLINE vb vb_xor(vb a, vb b) { return veorq_s8(a, b); }
LC_INLINE vb vb_min(vb a, vb b) { return vminq_s8(a, b); }
LC_INLINE vb vb_max(vb a, vb b) { return vmaxq_s8(a, b); }

LC_INLINE vb vb_zip_low(vb a, vb b) { return vzipq_s8(a, b).val[0]; }
LC_INLINE vb vb_zip_high(vb a, vb b) { return vzipq_s8(a, b).val[1]; }
LC_INLINE vb vb_before_pairs(vb x) { return x; }
LC_INLINE vb vb_before_quads(vb x) { return x; }
#include "backends/cpu/vector/zips.inc"

LC_INLINE vi vi_splat(int32_t x) { return vdupq_n_s32(x); }
LC_INLINE vi vi_load(const void *from) { return vreinterpretq_s32_s8(vb_load(from)); }
LC_INLINE void vi_store(void *to, vi x) { vb_store(to, vreinterpretq_s8_s32(x)); }

LC_INLINE vi vi_load_bytes(const uint8_t *from) {
  return vmovl_s16(vget_low_s16(vmovl_s8(vld1_s8((const int8_t *)from))));
}

LC_INLINE void vi_store_bytes(uint8_t *to, vi x, int count) {
  const int16x4_t halves = vmovn_s32(x);
  const int32_t bytes =
      vget_lane_s32(vreinterpret_s32_s8(vmovn_s16(vcombine_s16(halves, halves))), 0);
  lc_short_copy(to, (const uint8_t *)&bytes, (size_t)(count < VF_LANES ? count : VF_LANES));
}

/* Unsigned, since gcc's signed intrinsics may be plain C operators, which must not overflow. */
typedef uint32x4_t vi_wrapping;
LC_INLINE vi vi_add(vi a, vi b) { return (vi)((vi_wrapping)a + (vi_wrapping)b); }
LC_INLINE vi vi_sub(vi a, vi b) { return (vi)((vi_wrapping)a - (vi_wrapping)b); }
LC_INLINE vi vi_mul(vi a, vi b) { return (vi)((vi_wrapping)a * (vi_wrapping)b); }
LC_INLINE vi vi_xor(vi a, vi b) { return veorq_s32(a, b); }
LC_INLINE vi vi_min(vi a, vi b) { return vminq_s32(a, b); }
LC_INLINE vi vi_max(vi a, vi b) { return vmaxq_s32(a, b); }
LC_INLINE vi vi_shift_left(vi x, int bits) { return (vi)((vi_wrapping)x << bits); }
LC_INLINE vi vi_shift_right(vi x, int bits) { return x >> bits; }
LC_INLINE vf vi_to_float(vi x) { return vcvtq_f32_s32(x); }
LC_INLINE vi vi_truncate(vf x) { return vcvtq_s32_f32(x); }

LC_INLINE void vb_widen(vb x, vi *to) {
  const int16x8_t halves[2] = {vmovl_s8(vget_low_s8(x)), vmovl_s8(vget_high_s8(x))};
  LC_UNROLL
  for (int i = 0; i < 2; i++) {
    to[2 * i] = vmovl_s16(vget_low_s16(halves[i]));
    to[2 * i + 1] = vmovl_s16(vget_high_s16(halves[i]));
  }
}

typedef int16x8_t vb_offset;
LC_INLINE vb_offset vb_offset_of(int offset) { return vdupq_n_s16((int16_t)offset); }

LC_INLINE vb vb_narrow(vi a, vi b, vi c, vi d, vb_offset offset) {
  const int16x8_t low = vqaddq_s16(vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)), offset);
  const int16x8_t high = vqaddq_s16(vcombine_s16(vqmovn_s32(c), vqmovn_s32(d)), offset);
  return vcombine_s8(vqmovn_s16(low), vqmovn_s16(high));
}

#define vb_narrow_zipped vb_narrow

#if defined(__aarch64__)

#define VB_LOOKS_UP 1

LC_INLINE int32_t vi_largest(vi x) { return vmaxvq_s32(x); }
LC_INLINE vi vi_round(vf x) { return vcvtnq_s32_f32(x); }

LC_INLINE vb vb_look_up(const uint8_t *table, vb x) {
  uint8x16_t index = vreinterpretq_u8_s8(x);
  uint8x16_t found = vqtbl4q_u8(vld1q_u8_x4(table), index);
  LC_UNROLL
  for (int first = 64; first < 256; first += 64) {
    index = vsubq_u8(index, vdupq_n_u8(64));
    found = vqtbx4q_u8(found, vld1q_u8_x4(table + first), index);
  }
  return vreinterpretq_s8_u8(found);
}

#else

LC_INLINE int32_t vi_largest(vi x) {
  const int32x2_t pairs = vmax_s32(vget_low_s32(x), vget_high_s32(x));
  return vget_lane_s32(vpmax_s32(pairs, pairs), 0);
}

/* The bound also keeps a compiler from fusing the caller's multiplication with the addition. */
LC_INLINE vi vi_round(vf x) {
  const vf shifter = vf_splat(0x1.8p23F);
  const vf shifted = vf_add(vf_max(vf_splat(-0x1p15F), x), shifter);
  return vi_sub(vreinterpretq_s32_f32(shifted), vreinterpretq_s32_f32(shifter));
}

#endif

LC_NEON_END

#endif
