/* What kernels of any element type share. */

/* The lanes that the rest of a run fills. */
LC_INLINE vf_part part_of(size_t rest) { return vf_first((int)LC_MIN(rest, VF_LANES)); }

/* `whole` is a constant at each call, and says that `part` is every lane. */
LC_INLINE vf load(const lc_real *from, bool whole, vf_part part) {
  return whole ? vf_load(from) : vf_load_part(from, part);
}

LC_INLINE void store(lc_real *to, vf x, bool whole, vf_part part) {
  if (whole) {
    vf_store(to, x);
  } else {
    vf_store_part(to, x, part);
  }
}

LC_INLINE const lc_real *step(const lc_real **pointer, size_t stride) {
  *pointer += stride;
  LC_OPAQUE(*pointer);
  return *pointer;
}

LC_INLINE vf clamp(vf x, vf min, vf max) { return vf_min(max, vf_max(min, x)); }
/* Either may be chosen for -0. */
#ifndef vf_if_negative
#define vf_if_negative(x, yes, no) vf_if_less(x, vf_splat(0), yes, no)
#endif

LC_INLINE vf leak(vf x, vf slope) { return vf_if_negative(x, vf_mul(x, slope), x); }

LC_INLINE float neutral(lc_f32_fold fold) {
  if (fold == LC_F32_PRODUCT) return 1;
  return fold == LC_F32_SUM ? 0 : fold == LC_F32_LARGEST ? -INFINITY : INFINITY;
}

LC_INLINE vf combine(lc_f32_fold fold, vf so_far, vf x) {
  if (fold == LC_F32_SUM) return vf_add(so_far, x);
  if (fold == LC_F32_PRODUCT) return vf_mul(so_far, x);
  return fold == LC_F32_LARGEST ? vf_maximum(x, so_far) : vf_minimum(x, so_far);
}

LC_INLINE vf hard_swish(vf x) {
  const vf gate = vf_fma(x, vf_splat(1.0F / 6), vf_splat(0.5F));
  return vf_mul(x, clamp(gate, vf_splat(0), vf_splat(1)));
}

/* A long chain of operations on one vector leaves a core waiting, even one that runs out of order.
 * So such functions take `n` vectors, up to WAYS, and do each step for all before the next. */
enum { WAYS = VF_IS_NATIVE ? 4 : 1 };

#define SIDE_BY_SIDE(to, of_i)    \
  do {                            \
    LC_UNROLL                     \
    for (int i = 0; i < n; i++) { \
      (to)[i] = (of_i);           \
      VF_KEEP((to)[i]);           \
    }                             \
  } while (0)
