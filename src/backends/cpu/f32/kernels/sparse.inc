/* Products with weights that are mostly 0. A vector holds neighbouring pixels of one channel, so
 * that each weight can be left out by itself. */

LC_INLINE void sum_sparse_rows(const lc_f32_sparse_product *p, int vectors) {
  const lc_f32_sparse_weight *weight = p->weights;
  const vf min = vf_splat(p->min), max = vf_splat(p->max);
  float *to = p->outputs;
  for (size_t c = 0; c < p->channels; c++, to += LC_F32_SPARSE_VECTORS * VF_LANES) {
    vf sums[2][LC_F32_SPARSE_VECTORS];
    LC_UNROLL
    for (int v = 0; v < vectors; v++) {
      sums[0][v] = vf_splat(weight->value);
      sums[1][v] = vf_splat(0);
    }
    const lc_f32_sparse_weight *end = weight + 1 + weight->place;
    for (weight++; weight != end; weight += 2) {
      LC_UNROLL
      for (int i = 0; i < 2; i++) {
        const float *from = p->inputs + weight[i].place;
        const vf factor = vf_splat(weight[i].value);
        LC_OPAQUE(from);
        LC_UNROLL
        for (int v = 0; v < vectors; v++)
          sums[i][v] = vf_fma(vf_load(from + v * VF_LANES), factor, sums[i][v]);
      }
    }
    LC_UNROLL
    for (int v = 0; v < vectors; v++)
      vf_store(to + v * VF_LANES, clamp(vf_add(sums[0][v], sums[1][v]), min, max));
  }
}

static void sparse_product(const lc_f32_sparse_product *shared) {
  const lc_f32_sparse_product p = *shared;
  if (p.pixels > LC_F32_SPARSE_VECTORS / 2 * VF_LANES) {
    sum_sparse_rows(&p, LC_F32_SPARSE_VECTORS);
  } else {
    sum_sparse_rows(&p, LC_F32_SPARSE_VECTORS / 2);
  }
}
