/* Signs and roundings. */

typedef int32_t lane_bits __attribute__((vector_size(sizeof(vf))));

LC_INLINE vf negated(vf x) { return (vf)((lane_bits)x ^ INT32_MIN); }

LC_INLINE vf with_sign_of(vf x, vf size) {
  return (vf)(((lane_bits)x & INT32_MIN) | (lane_bits)size);
}

LC_INLINE vf sign_of(vf x) {
  const vf size = vf_abs(x);
  return vf_if_less(vf_splat(0), size, with_sign_of(x, vf_splat(1)), size);
}

#ifndef vf_nearest
/* Floats from 2^23 up have no fraction. */
LC_INLINE vf vf_nearest(vf x) {
  const vf size = vf_abs(x), whole = vf_splat(0x1p23F);
  return vf_if_less(size, whole, with_sign_of(x, vf_sub(vf_add(size, whole), whole)), x);
}

LC_INLINE vf vf_floor(vf x) {
  const vf nearest = vf_nearest(x);
  return vf_if_less(x, nearest, vf_sub(nearest, vf_splat(1)), nearest);
}
#endif
