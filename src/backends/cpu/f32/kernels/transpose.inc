/* Kernels that rearrange lanes. */

/* After as many perfect shuffles as the count has bits, rows have become columns. */
LC_INLINE void transpose_square(vf rows[VF_LANES]) {
  LC_UNROLL
  for (int round = 0; round < __builtin_ctz(VF_LANES); round++) {
    vf zipped[VF_LANES];
    LC_UNROLL
    for (int i = 0; i < VF_LANES / 2; i++) vf_zip(rows[i], rows[i + VF_LANES / 2], &zipped[2 * i]);
    LC_UNROLL
    for (int i = 0; i < VF_LANES; i++) rows[i] = zipped[i];
  }
}

/* Lane i of the result is the sum of the lanes of rows[i]. Rows from `count` on are zero. */
LC_INLINE vf sums_of_rows(vf rows[VF_LANES], int count) {
  LC_UNROLL
  for (int round = 1; round <= __builtin_ctz(VF_LANES); round++) {
    const int half = VF_LANES >> round;
    LC_UNROLL
    for (int i = 0; i < LC_MIN(half, count); i++) {
      vf zipped[2];
      vf_zip(rows[i], i + half < count ? rows[i + half] : vf_splat(0), zipped);
      rows[i] = vf_add(zipped[0], zipped[1]);
    }
  }
  return rows[0];
}

LC_INLINE void transpose_whole(const float *from, size_t from_stride, float *to, size_t to_stride) {
  vf rows[VF_LANES];
#ifdef VF_LOADS_COLUMNS
  LC_UNROLL
  for (int i = 0; i < VF_LANES; i += 4) vf_load_four_columns(from + i, from_stride, rows + i);
#else
  LC_UNROLL
  for (int i = 0; i < VF_LANES; i++) rows[i] = vf_load(i ? step(&from, from_stride) : from);
  transpose_square(rows);
#endif
  const float *line = to;
  LC_UNROLL
  for (int i = 0; i < VF_LANES; i++)
    vf_store((float *)(i ? step(&line, to_stride) : line), rows[i]);
}

static __attribute__((noinline)) void transpose_part(lc_f32_source input,
                                                     const lc_f32_block *output) {
  float square[VF_LANES * VF_LANES];
  for (size_t c = 0; c < VF_LANES; c++) {
    const vf_part part = part_of(c < output->channels ? output->pixels : 0);
    vf_store(square + c * VF_LANES,
             vf_load_part(input.data + LC_MIN(c, output->channels - 1) * input.stride, part));
  }
  transpose_whole(square, VF_LANES, square, VF_LANES);
  for (size_t p = 0; p < output->pixels; p++) {
    vf_store_part(output->data + p * output->stride, vf_load(square + p * VF_LANES),
                  part_of(output->channels));
  }
}

static void transpose(lc_f32_source input, const lc_f32_block *output) {
  const lc_f32_block out = *output;
  for (size_t c = 0; c < out.channels; c += VF_LANES) {
    for (size_t p = 0; p < out.pixels; p += VF_LANES) {
      const lc_f32_source from = {input.data + c * input.stride + p, input.stride};
      const lc_f32_block to = {out.data + p * out.stride + c, out.stride,
                               LC_MIN(out.pixels - p, VF_LANES),
                               LC_MIN(out.channels - c, VF_LANES)};
      if (to.pixels == VF_LANES && to.channels == VF_LANES) {
        transpose_whole(from.data, from.stride, to.data, to.stride);
      } else {
        transpose_part(from, &to);
      }
    }
  }
}
