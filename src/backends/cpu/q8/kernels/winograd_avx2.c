#include "backends/cpu/q8/winograd_kernels.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

LC_TARGET_BEGIN(LC_TARGET_AVX2)

#include "backends/cpu/q8/engines/x86_dots.inc"
#include "backends/cpu/q8/kernels/finish.inc"

enum {
  SIDE = LC_WINOGRAD_SIDE,
  OUTPUT_SIDE = LC_WINOGRAD_OUTPUT_SIDE,
  GROUP = LC_Q8_WINOGRAD_GROUP,
  VECTORS = GROUP / VF_LANES,
  TILES = 4,
  INVERSE_OF_NINE = 0x38E38E39,
};

/* Unsigned, so that they wrap. */
typedef uint16_t halves __attribute__((vector_size(sizeof(vi))));
typedef uint32_t words __attribute__((vector_size(sizeof(vi))));

LC_INLINE void spread_line(const halves *d, halves *to) {
  const halves even4 = d[4] - 4 * d[2], odd4 = d[3] - 4 * d[1];
  const halves even = d[4] - d[2], odd = d[3] - d[1];
  to[0] = 4 * (d[0] - d[2]) + even;
  to[1] = even4 + odd4;
  to[2] = even4 - odd4;
  to[3] = even + 2 * odd;
  to[4] = even - 2 * odd;
  to[5] = d[5] - d[3] - 4 * odd;
}

LC_INLINE void gather_line(const words *m, words *to) {
  const words sum1 = m[1] + m[2], difference1 = m[1] - m[2];
  const words sum2 = m[3] + m[4], difference2 = m[3] - m[4];
  to[0] = 2 * (m[0] + sum1) + sum2;
  to[1] = 2 * (difference1 + difference2);
  to[2] = 2 * sum1 + 4 * sum2;
  to[3] = 2 * difference1 + 8 * (difference2 + m[5]);
}

LC_INLINE void transform_input(const lc_winograd_tile *tile, bool is_uint8) {
  const size_t stride = tile->point_stride, channels = tile->channels;
  for (size_t c = 0; c < channels; c += GROUP) {
    halves lines[SIDE][SIDE], line[SIDE], result[SIDE];
    for (int y = 0; y < SIDE; y++) {
      LC_UNROLL
      for (int x = 0; x < SIDE; x++) {
        const __m128i bytes = _mm_loadu_si128((const void *)(tile->pixels[y * SIDE + x] + c));
        line[x] = is_uint8 ? (halves)_mm256_cvtepu8_epi16(bytes) - 128
                           : (halves)_mm256_cvtepi8_epi16(bytes);
      }
      spread_line(line, lines[y]);
    }
    char *points = tile->points + c * sizeof(int16_t);
    for (int x = 0; x < SIDE; x++, points += stride) {
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) line[y] = lines[y][x];
      spread_line(line, result);
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) vi_store(points + y * SIDE * stride, (vi)result[y]);
    }
  }
}

void lc_q8_winograd_input_int8(const lc_winograd_tile *tile) { transform_input(tile, false); }
void lc_q8_winograd_input_uint8(const lc_winograd_tile *tile) { transform_input(tile, true); }

void lc_q8_winograd_multiply(const int16_t *inputs, const int16_t *weights, int32_t *sums,
                             size_t tiles, size_t input_channels, size_t output_channels) {
  const size_t from_stride = lc_round_up(input_channels, GROUP),
               depth = lc_round_up(input_channels, 2);
  const size_t to_stride = lc_round_up(output_channels, GROUP);
  for (size_t c = 0; c < output_channels; c += GROUP, weights += depth * GROUP) {
    for (size_t first = 0; first < tiles; first += TILES) {
      const int16_t *from = inputs + first * from_stride, *step = weights;
      vi tile[TILES * VECTORS];
      LC_UNROLL
      for (int i = 0; i < TILES * VECTORS; i++) tile[i] = vi_splat(0);
      for (const int16_t *end = from + depth; from != end; from += 2, step += 2 * GROUP) {
        const vi columns[VECTORS] = {vi_load(step), vi_load(step + GROUP)};
        LC_UNROLL
        for (int i = 0; i < TILES * VECTORS; i++) {
          int32_t pair;
          memcpy(&pair, from + i / VECTORS * from_stride, sizeof pair);
          tile[i] = dot_halves(tile[i], vi_splat(pair), columns[i % VECTORS]);
        }
      }
      int32_t *to = sums + first * to_stride + c;
      LC_UNROLL
      for (int i = 0; i < TILES * VECTORS; i++)
        vi_store(to + i / VECTORS * to_stride + i % VECTORS * VF_LANES, tile[i]);
    }
  }
}

LC_INLINE vi requantize(words scaled, const int32_t *bias, const float *scales) {
  const vi sums =
      vi_add(vi_shift_right(vi_mul((vi)scaled, vi_splat(INVERSE_OF_NINE)), 6), vi_load(bias));
  return vi_round(vf_min(vf_splat(LC_Q8_SATURATED), vf_mul(vi_to_float(sums), vf_load(scales))));
}

void lc_q8_winograd_output(const lc_winograd_tile *tile, const lc_q8_winograd_finish *finishing) {
  const size_t stride = tile->point_stride, channels = tile->channels;
  const finish to = finish_of(&finishing->encoding);
  for (size_t c = 0; c < channels; c += VF_LANES) {
    words columns[SIDE][OUTPUT_SIDE], line[SIDE], result[OUTPUT_SIDE];
    const char *points = tile->points + c * sizeof(int32_t);
    for (int x = 0; x < SIDE; x++, points += stride) {
      LC_UNROLL
      for (int y = 0; y < SIDE; y++) line[y] = (words)vi_load(points + y * SIDE * stride);
      gather_line(line, columns[x]);
    }
    const int32_t *bias = finishing->bias + c;
    const float *scales = finishing->scales + c;
    for (int y = 0; y < OUTPUT_SIDE; y++) {
      char *const *pixels = tile->pixels + y * OUTPUT_SIDE;
      vi four[OUTPUT_SIDE];
      LC_UNROLL
      for (int x = 0; x < SIDE; x++) line[x] = columns[x][y];
      gather_line(line, result);
      LC_UNROLL
      for (int x = 0; x < OUTPUT_SIDE; x++) four[x] = requantize(result[x], bias, scales);
      const vb bytes =
          store_levels(&to, vb_narrow(four[0], four[1], four[2], four[3], to.zero_point));
      if (c + VF_LANES <= channels) {
        LC_UNROLL
        for (int x = 0; x < OUTPUT_SIDE; x++)
          vb_store_piece((uint8_t *)pixels[x] + c, bytes, 1, x, VF_LANES);
        continue;
      }
      uint8_t spare[OUTPUT_SIDE][VF_LANES];
      vb_store(spare[0], bytes);
      for (int x = 0; x < OUTPUT_SIDE; x++)
        lc_short_copy((uint8_t *)pixels[x] + c, spare[x], channels - c);
    }
  }
}

LC_TARGET_END

#endif
