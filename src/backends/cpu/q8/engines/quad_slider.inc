/* The slider's functions for an engine that sums four products of bytes, given its `add_taps` and
 * SLIDE_FLIP, from an int8 to its bytes. */

#define SLIDE_DEPTH 4
#define SLIDE_VECTORS 4

LC_INLINE vb load_row(const uint8_t *from, bool is_uint8) {
  (void)is_uint8;
  return SLIDE_FLIP ? vb_xor(vb_load(from), vb_splat(SLIDE_FLIP)) : vb_load(from);
}

LC_INLINE vb padding_row(int stored) { return vb_splat(stored ^ SLIDE_FLIP); }

LC_INLINE void interleave(const vb *rows, vb *to) {
  const vb even[2] = {vb_zip_low(rows[0], rows[2]), vb_zip_high(rows[0], rows[2])};
  const vb odd[2] = {vb_zip_low(rows[1], rows[3]), vb_zip_high(rows[1], rows[3])};
  LC_UNROLL
  for (int i = 0; i < 2; i++) {
    to[2 * i] = vb_zip_low(even[i], odd[i]);
    to[2 * i + 1] = vb_zip_high(even[i], odd[i]);
  }
}

LC_INLINE vb narrow_group(const vi *x, vb_offset zero_point) {
  return vb_narrow_zipped(x[0], x[1], x[2], x[3], zero_point);
}

LC_INLINE void store_group(uint8_t *output, vb levels, int channels) {
  if (__builtin_expect(channels >= VB_LANES, 1)) {
    vb_store(output, levels);
  } else {
    vb_store_first(output, levels, channels);
  }
}

#include "backends/cpu/q8/engines/slide.inc"
