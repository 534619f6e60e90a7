/* Products that skip the inputs that are 0 in all pixels of a tile, as after a ReLU. Neighbouring
 * pixels mostly agree on those. */

#ifdef vf_nonzero_lanes

enum { SKIPPING_PIXELS = LC_F32_SKIPPING_PIXELS };

static size_t list_live(lc_f32_source input, size_t depth, uint16_t *list) {
  /* The places of the set bits of each number below 16, and how many they are. */
  static const uint64_t places[16] = {
      0, 0,       1,       0x10000,     2,       0x20000,     0x20001,     0x200010000,
      3, 0x30000, 0x30001, 0x300010000, 0x30002, 0x300020000, 0x300020001, 0x3000200010000};
  static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  const uint64_t ones = 0x1000100010001;
  uint16_t *end = list + 1;
  size_t k = 0;
  for (uint64_t first = 0; k + VF_LANES <= depth; k += VF_LANES) {
    lane_bits any = {0};
    LC_UNROLL
    for (size_t m = 0; m < SKIPPING_PIXELS; m++)
      any |= (lane_bits)vf_load(input.data + m * input.stride + k);
    const unsigned live = (unsigned)vf_nonzero_lanes((vf)any);
    LC_UNROLL
    for (int lane = 0; lane < VF_LANES; lane += 4, first += 4 * ones) {
      const uint64_t four = first + places[live >> lane & 15];
      memcpy(end, &four, sizeof four);
      end += counts[live >> lane & 15];
    }
  }
  for (; k < depth; k++) *end++ = (uint16_t)k;
  return *list = (uint16_t)(end - list - 1);
}

LC_INLINE void multiply_live(const lc_f32_product *p, const uint16_t *list, int vectors) {
  const size_t width = (size_t)vectors * VF_LANES;

  for (size_t pixel = 0; pixel + SKIPPING_PIXELS <= p->output.pixels; pixel += SKIPPING_PIXELS) {
    LC_OPAQUE(p);
    const float *inputs[SKIPPING_PIXELS], *weights = p->panel + width;
    tile sums;
    LC_UNROLL
    for (size_t m = 0; m < SKIPPING_PIXELS; m++) {
      inputs[m] = p->input.data + (p->column + pixel + m) * p->input.stride;
      LC_OPAQUE(inputs[m]);
    }
    start_sums(p, sums, SKIPPING_PIXELS, vectors);
    for (const uint16_t *k = list + 1, *end = k + *list; k != end; k++)
      multiply_value(sums, SKIPPING_PIXELS, vectors, inputs, *k, weights + *k * width);
    finish_tile(p, sums, SKIPPING_PIXELS, vectors, pixel);
    list += lc_f32_list_length(p->depth);
  }
}

static void skipping_product(const lc_f32_product *p) {
  const size_t vectors = (p->output.channels - 1) / VF_LANES + 1, count = p->output.pixels;
  if (vectors == 1) {
    product(p);
    return;
  }
  if (vectors == 2) multiply_live(p, p->live, 2);
  if (vectors == 3) multiply_live(p, p->live, 3);
#if PANEL_VECTORS == 4
  if (vectors == 4) multiply_live(p, p->live, 4);
#endif
  finish_product(p, count - count % SKIPPING_PIXELS);
}

#define SKIPPING_KERNELS .list_live = list_live, .skipping_product = skipping_product,
#else
#define SKIPPING_KERNELS
#endif
