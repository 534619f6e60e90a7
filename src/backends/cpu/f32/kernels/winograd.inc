/* The transforms of Winograd's method. */

enum { SIDE = LC_WINOGRAD_SIDE, OUTPUT_SIDE = LC_WINOGRAD_OUTPUT_SIDE };

LC_INLINE vf scale_add(float factor, vf x, vf addend) {
  return vf_fma(x, vf_splat(factor), addend);
}

LC_INLINE void spread_line(const vf *d, vf *to) {
  const vf even4 = scale_add(-4, d[2], d[4]), odd4 = scale_add(-4, d[1], d[3]);
  const vf even = vf_sub(d[4], d[2]), odd = vf_sub(d[3], d[1]);
  to[0] = scale_add(4, vf_sub(d[0], d[2]), even);
  to[1] = vf_add(even4, odd4);
  to[2] = vf_sub(even4, odd4);
  to[3] = scale_add(2, odd, even);
  to[4] = scale_add(-2, odd, even);
  to[5] = scale_add(-4, odd, vf_sub(d[5], d[3]));
}

LC_INLINE void gather_line(const vf *m, vf *to) {
  const vf sum1 = vf_add(m[1], m[2]), difference1 = vf_sub(m[1], m[2]);
  const vf sum2 = vf_add(m[3], m[4]), difference2 = vf_sub(m[3], m[4]);
  to[0] = vf_add(vf_add(m[0], sum1), sum2);
  to[1] = scale_add(2, difference2, difference1);
  to[2] = scale_add(4, sum2, sum1);
  to[3] = vf_add(scale_add(8, difference2, difference1), m[5]);
}

static void winograd_input(const lc_winograd_tile *square) {
  const size_t stride = square->point_stride / sizeof(float), channels = square->channels;
  for (size_t c = 0; c < channels; c += VF_LANES) {
    vf lines[SIDE][SIDE], line[SIDE], result[SIDE];
    for (int y = 0; y < SIDE; y++) {
      LC_UNROLL
      for (int x = 0; x < SIDE; x++)
        line[x] = vf_load((const float *)square->pixels[y * SIDE + x] + c);
      spread_line(line, lines[y]);
    }
    float *points = (float *)square->points + c;
    for (int x = 0; x < SIDE; x++, points += stride) {
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) line[y] = lines[y][x];
      spread_line(line, result);
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) vf_store(points + y * SIDE * stride, result[y]);
    }
  }
}

static void winograd_output(const lc_winograd_tile *square, float min, float max) {
  const size_t stride = square->point_stride / sizeof(float), channels = square->channels;
  for (size_t c = 0; c < channels; c += VF_LANES) {
    const vf_part part = part_of(channels - c);
    vf columns[SIDE][OUTPUT_SIDE], line[SIDE], result[OUTPUT_SIDE];
    const float *points = (const float *)square->points + c;
    for (int x = 0; x < SIDE; x++, points += stride) {
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) line[y] = vf_load(points + y * SIDE * stride);
      gather_line(line, columns[x]);
    }
    for (int y = 0; y < OUTPUT_SIDE; y++) {
      char *const *pixels = square->pixels + y * OUTPUT_SIDE;
      LC_UNROLL
      for (int x = 0; x < SIDE; x++) line[x] = columns[x][y];
      gather_line(line, result);
      LC_UNROLL
      for (int x = 0; x < OUTPUT_SIDE; x++)
        result[x] = clamp(result[x], vf_splat(min), vf_splat(max));
      if (!VF_FREE_MASKS && c + VF_LANES <= channels) {
        LC_UNROLL
        for (int x = 0; x < OUTPUT_SIDE; x++) vf_store((float *)pixels[x] + c, result[x]);
      } else {
        LC_UNROLL
        for (int x = 0; x < OUTPUT_SIDE; x++)
          vf_store_part((float *)pixels[x] + c, result[x], part);
      }
    }
  }
}
