/* Running a product: staging a block's input, and multiplying it by each panel. */
#include "backends/cpu/q8/product.h"

static lc_cpu_range slab_columns(const lc_q8_product *product, lc_cpu_range slabs) {
  return (lc_cpu_range){slabs.first * product->slab,
                        LC_MIN(slabs.end * product->slab, product->filter.columns)};
}

lc_cpu_range lc_q8_product_columns(const lc_q8_product *product, lc_cpu_range parts) {
  if (lc_q8_is_depthwise(&product->filter)) return slab_columns(product, parts);
  const lc_q8_panel *last = &product->packed->panels[parts.end - 1];
  return (lc_cpu_range){product->packed->panels[parts.first].first_column,
                        last->first_column + last->columns};
}

/* For the first column. */
static lc_q8_block block_of(const lc_q8_product *product, const uint8_t *input, lc_q8_target output,
                            int pixels) {
  return (lc_q8_block){.input = input,
                       .output = output.data,
                       .sites = product->sites,
                       .count = pixels,
                       .encoding = product->packing.keeps_sums ? NULL : &product->output,
                       .unscaling = output.unscaling};
}

static lc_q8_block at_panel(lc_q8_block block, const lc_q8_panel *panel) {
  block.output += (size_t)panel->first_column * (block.encoding ? 1 : sizeof(float));
  return block;
}

static void stream_panels(const lc_q8_product *product, const lc_q8_block *all,
                          lc_streams streams) {
  const lc_q8_engine *engine = product->packing.engine;
  _Alignas(LOCUM_TENSOR_ALIGNMENT) int32_t sums[LC_MOST_STREAMS][LC_Q8_MAX_COLUMNS];
  lc_q8_panel panels[LC_MOST_STREAMS];
  int full = 0, others = streams.count;
  for (int s = 0; s < streams.count; s++) {
    const lc_q8_panel *panel = &product->packed->panels[streams.first + s * streams.distance];
    panels[panel->columns == engine->lanes * engine->vectors ? full++ : --others] = *panel;
    /* These come from memory too, and are needed only at the end. */
    const size_t bytes = (size_t)panel->columns * sizeof(float);
    lc_prefetch(panel->bias + panel->columns, bytes); /* the next panel's */
    lc_prefetch(panel->scales, bytes);
    if (!panel->weight_sums) continue;
    lc_prefetch(panel->weight_sums, bytes);
    lc_prefetch(panel->real_bias, bytes);
  }
  engine->stream(panels, full, all->input + all->sites->input, product->prefetch_bytes, sums);
  for (int s = 0; s < streams.count; s++) {
    const lc_q8_block block = at_panel(*all, &panels[s]);
    lc_prefetch_stream(panels[s].weights, LC_STREAM_TURN_BYTES, product->prefetch_bytes);
    engine->multiply(&panels[s], &block);
  }
}

static void multiply_panels(const lc_q8_product *product, const uint8_t *staged,
                            lc_q8_target output, int pixels, lc_cpu_range panels) {
  const lc_q8_engine *engine = product->packing.engine;
  lc_q8_block whole = block_of(product, staged, output, pixels);
  lc_q8_site started[LC_Q8_MAX_SITES];
  if (engine->start_sites) {
    engine->start_sites(product->packed->panels, &product->crossing, &whole, started);
    whole.sites = started;
  }
  /* Raw sums are written in whole vectors, over the next panel's, so those have to go in order. */
  const bool is_raw = product->packing.keeps_sums && !output.unscaling;
  if (pixels == 1 && product->streams > 1 && !is_raw) {
    const lc_streams all = lc_streams_over(panels.first, panels.end, product->streams);
    for (int i = 0; i < all.distance; i++)
      stream_panels(product, &whole, lc_streams_at(all, panels.end, i));
    return;
  }
  for (int i = panels.first; i < panels.end; i++) {
    const lc_q8_panel *panel = &product->packed->panels[i];
    const lc_q8_block block = at_panel(whole, panel);
    engine->multiply(panel, &block);
  }
}

/* A line of `pixels`, of which `channels` are read. */
static lc_q8_line line_of(const lc_q8_product *product, size_t pixels, int channels) {
  const size_t slab = (size_t)product->slab;
  const bool is_one_run = product->input_stride == slab;
  return (lc_q8_line){.row_count = 1,
                      .run = is_one_run ? pixels * slab : (size_t)channels,
                      .runs = is_one_run ? 1 : pixels,
                      .from_stride = product->input_stride,
                      .to_stride = slab,
                      .flip = product->flip};
}

void lc_q8_multiply_pixels(const lc_q8_product *product, const uint8_t *input, lc_q8_target output,
                           int pixels, lc_cpu_range parts, void *scratch) {
  if (!lc_q8_reads_in_place(product)) {
    lc_q8_line line = line_of(product, (size_t)pixels, product->slab);
    line.rows[0] = input;
    product->packing.engine->stage(&line, scratch);
    input = scratch;
  }
  multiply_panels(product, input, output, pixels, parts);
}

/* Some pixels of some output rows. */
typedef struct patch {
  const uint8_t **rows; /* of the input, in the order of staging; NULL in the padding */
  const uint8_t **rows_end;
  int row_count; /* of the output */
  int x;
  int width;
  int padding;
  uint8_t *staged;
} patch;

static const uint8_t **find_rows(const lc_q8_product *product, const lc_cpu_view *input,
                                 lc_cpu_range rows, const uint8_t **found) {
  const lc_window_axis *height = &product->height;
  int y = rows.first % height->output;
  int batch_start = rows.first / height->output * height->input;
  for (int row = rows.first; row < rows.end; row++, y++) {
    if (y == height->output) {
      y = 0;
      batch_start += height->input;
    }
    const int shared = row > rows.first ? product->lines - product->new_lines : 0;
    for (int tap = shared; tap < height->size; tap++) {
      const int at = y * height->stride + tap * height->dilation - height->pad_before;
      *found++ = at >= 0 && at < height->input ? lc_cpu_row(input, batch_start + at) : NULL;
    }
  }
  return found;
}

static void stage_patch(const lc_q8_product *product, const patch *at, lc_cpu_range channels) {
  const lc_window_axis *width = &product->width;
  const int span = (at->width - 1) * width->stride + (width->size - 1) * width->dilation + 1;
  const int left = at->x * width->stride - width->pad_before;
  const int first = LC_MAX(left, 0);
  const int inside = LC_MAX(LC_MIN(left + span, width->input) - first, 0);
  /* A patch that lies wholly in the padding is staged as rows of it. */
  lc_q8_line line =
      line_of(product, (size_t)(inside ? inside : span), channels.end - channels.first);
  line.before = inside ? (size_t)(first - left) * line.to_stride : 0;
  line.after = inside ? (size_t)(left + span - first - inside) * line.to_stride : 0;
  /* The last slab may be short. */
  if (line.after && line.runs * line.run < (size_t)inside * line.to_stride) {
    line.after += line.to_stride - line.run;
  }
  line.padding = at->padding;

  const lc_q8_engine *engine = product->packing.engine;
  const size_t offset = (size_t)first * product->input_stride + (size_t)channels.first;
  const size_t line_bytes = product->packing.staging.line_bytes;
  const uint8_t **row = at->rows;
  uint8_t *to = at->staged;
  if (!lc_q8_is_depthwise(&product->filter)) {
    for (; row < at->rows_end; row++, to += line_bytes) {
      line.rows[0] = inside && *row ? *row + offset : NULL;
      engine->stage(&line, to);
    }
    return;
  }
  while (row < at->rows_end) {
    for (int taps = product->height.size; taps > 0; taps -= line.row_count, to += line_bytes) {
      line.row_count = LC_MIN(taps, engine->depth);
      for (int r = 0; r < LC_Q8_MAX_PLANE_ROWS; r++) {
        line.rows[r] = r < line.row_count && inside && row[r] ? row[r] + offset : NULL;
      }
      engine->stage_plane(&line, to);
      row += line.row_count;
    }
  }
}

static void multiply_slab(const lc_q8_product *product, const patch *at, lc_q8_target output,
                          int slab) {
  const lc_q8_engine *engine = product->packing.engine;
  const lc_cpu_range channels = slab_columns(product, (lc_cpu_range){slab, slab + 1});
  stage_patch(product, at, channels);
  const lc_q8_panel *panel =
      &product->packed->panels[channels.first / (engine->lanes * engine->vectors)];
  for (int c = channels.first; c < channels.end; c += panel++->columns) {
    const uint8_t *staged =
        at->staged + (c - channels.first) * engine->depth * engine->element_bytes;
    const lc_q8_block block =
        at_panel(block_of(product, staged, output, at->row_count * at->width), panel);
    engine->multiply_each(panel, &block);
  }
}

static void multiply_patches(const lc_q8_product *product, const lc_cpu_view *input, int padding,
                             lc_q8_target output, lc_cpu_range rows, lc_cpu_range parts,
                             void *scratch) {
  const size_t table_bytes = (size_t)product->block_rows * product->height.size * sizeof(void *);
  patch at = {.rows = scratch,
              .row_count = rows.end - rows.first,
              .padding = padding,
              .staged = (uint8_t *)scratch + lc_round_up(table_bytes, LOCUM_TENSOR_ALIGNMENT)};
  at.rows_end = find_rows(product, input, rows, at.rows);
  for (; at.x < product->width.output; at.x += at.width) {
    at.width = LC_MIN(product->block_width, product->width.output - at.x);
    const lc_q8_target first = {output.data + (size_t)at.x * product->output_stride,
                                output.unscaling};
    if (lc_q8_is_depthwise(&product->filter)) {
      for (int slab = parts.first; slab < parts.end; slab++)
        multiply_slab(product, &at, first, slab);
    } else {
      stage_patch(product, &at, (lc_cpu_range){0, product->slab});
      multiply_panels(product, at.staged, first, at.row_count * at.width, parts);
    }
  }
}

void lc_q8_multiply_rows(const lc_q8_product *product, const lc_cpu_view *input, int padding,
                         lc_q8_target output, lc_cpu_range rows, lc_cpu_range parts,
                         void *scratch) {
  const int height = product->height.output;
  for (int count; rows.first < rows.end; rows.first += count) {
    count = rows.end - rows.first;
    if (product->new_lines < product->lines) count = LC_MIN(count, height - rows.first % height);
    multiply_patches(product, input, padding, output,
                     (lc_cpu_range){rows.first, rows.first + count}, parts, scratch);
    output.data += (size_t)count * product->output_row_stride;
  }
}
