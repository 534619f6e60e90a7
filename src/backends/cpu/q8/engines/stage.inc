/* An engine's `stage` and `stage_plane`, given its DEPTH and ELEMENT_BYTES. Whole vectors are read
 * and written, in rising order, so each write mends the excess of the one before. */

/* Stores the bytes of `count` rows, interleaved, as the engine's elements. */
LC_INLINE void store_elements(uint8_t *to, const vb *rows, int count) {
  const vb zero = vb_splat(0);
  if (count * ELEMENT_BYTES == 1) {
    vb_store(to, rows[0]);
  } else if (count * ELEMENT_BYTES == 2) {
    vb_store_pairs(to, rows[0], count == 2 ? rows[1] : zero);
  } else if (count == 2) {
    vb_store_quads(to, rows[0], zero, rows[1], zero);
  } else {
    vb_store_quads(to, rows[0], rows[1], rows[2], rows[3]);
  }
}

LC_INLINE void pad(uint8_t *to, int padding, size_t bytes) {
  const vb value = ELEMENT_BYTES == 1 ? vb_splat(padding) : (vb)vi_splat(padding * 0x10001);
  for (size_t i = 0; i < bytes; i += VB_LANES) vb_store(to + i, value);
}

/* Reads `read` rows and writes `count`, repeating the middle one. A row of padding reads from
 * `any_row` and keeps none of it. */
LC_INLINE void stage_runs(const lc_q8_line *line, const uint8_t *any_row, uint8_t *to, int read,
                          int count) {
  const uint8_t *from[LC_Q8_MAX_PLANE_ROWS];
  vb keep[LC_Q8_MAX_PLANE_ROWS];
  vb flip[LC_Q8_MAX_PLANE_ROWS];
  LC_UNROLL
  for (int r = 0; r < read; r++) {
    const bool present = count == 1 || line->rows[r];
    from[r] = present ? line->rows[r] : any_row;
    keep[r] = vb_splat(present ? -1 : 0);
    flip[r] = vb_splat(present ? line->flip : line->padding);
  }
  const size_t size = (size_t)count * ELEMENT_BYTES;
  const size_t run = line->run;
  const size_t from_stride = line->from_stride;
  const size_t to_stride = line->to_stride * size;
  for (size_t left = line->runs, at = 0; left > 0; left--, at += from_stride, to += to_stride) {
    for (size_t i = 0; i < run; i += VB_LANES) {
      vb rows[LC_Q8_MAX_PLANE_ROWS];
      LC_UNROLL
      for (int r = 0; r < count; r++) {
        rows[r] =
            r < read ? vb_xor(vb_and(vb_load(from[r] + at + i), keep[r]), flip[r]) : rows[read / 2];
      }
      store_elements(to + i * size, rows, count);
    }
  }
}

LC_INLINE void stage_line(const lc_q8_line *line, uint8_t *to, int count) {
  const uint8_t *any_row = NULL;
  LC_UNROLL
  for (int r = 0; r < count; r++) any_row = line->rows[r] ? line->rows[r] : any_row;
  const size_t size = (size_t)count * ELEMENT_BYTES;
  const size_t inside = (line->runs - 1) * line->to_stride + line->run;
  pad(to, line->padding, (line->before + (any_row ? 0 : inside)) * size);
  to += line->before * size;
  if (any_row && count > 1 && line->row_count < count) {
    stage_runs(line, any_row, to, count - 1, count);
  } else if (any_row) {
    stage_runs(line, any_row, to, count, count);
  }
#ifdef CROSSES
  /* A last step may read past its line. Its weights there are 0, but x + w must not overflow. */
  pad(to + inside * size, line->padding, (line->after + DEPTH) * size);
#else
  pad(to + inside * size, line->padding, line->after * size);
#endif
}

static void stage(const lc_q8_line *line, uint8_t *to) { stage_line(line, to, 1); }

#if DEPTHWISE
static void stage_plane(const lc_q8_line *line, uint8_t *to) { stage_line(line, to, DEPTH); }
#endif
