/* Float convolution of any window and groups, and fully connected layers, as matrix products. Each
 * row of the window is one segment of the product's input, since its pixels follow one another. */
#include "backends/cpu/f32/panels.h"
#include "backends/cpu/f32/staging.h"
#include "backends/cpu/vector/target.h"
#include "backends/host.h"

enum {
  TILE_MULTIPLE = 24, /* pixels that every tile divides */
  STAGED_PIXELS = 192,
  NEAR_FLOATS = 8192, /* of input, that stay in the first-level cache from panel to panel */
  FEW_ROWS = 8,
  LEAST_SKIPPING_DEPTH = 48,
  LEAST_SKIPPING_OUTPUTS = 24,
  MOST_PADDING = 16, /* times the pixels of input and output */
};

/* A panel, with its channel and offset counted over all groups. */
typedef struct placed_panel {
  lc_f32_panel panel;
  size_t first_input;
} placed_panel;

typedef struct plan {
  lc_f32_epilogue epilogue;
  lc_f32_panels panels; /* of one group */
  placed_panel *parts;
  const lc_real *weights;
  const struct plan *next; /* of a convolution that runs soon after, or NULL */
  lc_f32_product product;  /* all that is the same for each call */
  bool is_pointwise;
  bool has_large_weights; /* that do not stay in the second-level cache */
  bool splits_pixels;     /* its parts do; otherwise they are panels */
  size_t most_live;       /* inputs of a tile, for which skipping the others pays; or 0 */
  size_t block_pixels;
  int staged_rows; /* of output */
  size_t staged_width;
} plan;

/* With a bfloat16 input, two of its channels count as one float. See lc_f32_bfloat. */
static bool takes_pairs(const lc_cpu_layer *layer) {
  return LC_BUILDS_X86 && layer->inputs[0]->tensor.type == LOCUM_BFLOAT16;
}

static const lc_f32_kernels *multiplier_of(const lc_cpu_compiler *compiler,
                                           const lc_cpu_layer *layer) {
#if LC_BUILDS_X86
  if (takes_pairs(layer)) return &lc_f32_bfloat;
#endif
  (void)layer;
  return lc_f32_kernels_of(compiler);
}

static bool accepts(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  (void)compiler;
  const lc_window_axis *height = &layer->conv.window.height, *width = &layer->conv.window.width;
  const double padded = (double)lc_f32_span(height, (size_t)height->output) *
                        (double)lc_f32_staged_width(width, (size_t)width->output);
  const double plain = (double)height->input * width->input +
                       (double)height->output * width->output + (double)height->size * width->size +
                       STAGED_PIXELS;
  return lc_f32_only(layer) && padded <= MOST_PADDING * plain;
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const lc_f32_panels *panels = &((const plan *)layer->plan)->panels;
  const bool is_depthwise = layer->op == LC_CPU_DEPTHWISE;
  lc_f32_matrix matrix = {.channel_stride = is_depthwise ? 1 : panels->depth << takes_pairs(layer),
                          .depth_stride = is_depthwise ? (size_t)layer->conv.output_channels : 1,
                          .makes_pairs = takes_pairs(layer)};
  for (size_t group = 0; group < (size_t)layer->conv.groups; group++) {
    const size_t channel = group * panels->channels;
    lc_f32_read_constant(&matrix, layer->weights, channel * matrix.channel_stride);
    if (layer->bias) matrix.biases = (const float *)layer->bias->tensor.data + channel;
    lc_f32_fill_panels(panels, &matrix, (lc_real *)packed + group * lc_f32_panel_floats(panels));
  }
}

static locum_status plan_window(lc_cpu_compiler *compiler, lc_cpu_layer *layer, plan *made) {
  const lc_conv_params *conv = &layer->conv;
  const lc_window_axis *height = &conv->window.height, *width = &conv->window.width;
  made->staged_width = lc_f32_staged_width(width, (size_t)width->output);
  const size_t channels = (size_t)conv->input_channels >> takes_pairs(layer);
  const size_t line = lc_size_mul(made->staged_width, channels);
  const size_t rows = LC_MAX(lc_divide_up(STAGED_PIXELS, (size_t)width->output),
                             lc_f32_span(height, 1) / (size_t)height->stride);
  made->staged_rows = (int)LC_MIN(rows, (size_t)height->output);
  layer->scratch_bytes = lc_size_mul(
      lc_size_mul(lc_f32_span(height, (size_t)made->staged_rows), line), sizeof(lc_real));

  const size_t across = conv->groups == 1 && width->dilation == 1 ? 1 : (size_t)width->size;
  /* In an image one window wide, as in models of sound, even the rows follow one another. */
  const bool is_one_run = conv->groups == 1 && across == 1 && height->dilation == 1 &&
                          made->staged_width == (size_t)width->size;
  const size_t segments = is_one_run ? 1 : (size_t)height->size * across;
  const size_t depth = made->panels.depth / segments;
  size_t *gaps, end = depth;
  LC_NEW(gaps, compiler->pool, segments - 1, compiler->error);
  for (size_t i = 1; i < segments; i++) {
    const size_t start = i / across * (size_t)height->dilation * line +
                         i % across * (size_t)width->dilation * channels;
    gaps[i - 1] = start - end;
    end = start + depth;
  }
  made->product = (lc_f32_product){.input.stride = (size_t)width->stride * channels,
                                   .gaps = gaps,
                                   .gaps_end = gaps + segments - 1,
                                   .depth = depth,
                                   .line_pixels = (size_t)width->output,
                                   .line_stride = (size_t)height->stride * line};
  return LOCUM_OK;
}

/* Small weights are swept for a few pixels at a time. Large ones are swept as seldom as the input
 * allows that then has to stay in the second-level cache. */
static size_t choose_block(const lc_cpu *cpu, const lc_cpu_layer *layer) {
  const size_t floats = (size_t)LC_MAX(layer->conv.input_channels, layer->conv.output_channels);
  const bool are_large = ((const plan *)layer->plan)->has_large_weights;
  const size_t pixels = (are_large ? cpu->cache_bytes / 4 / sizeof(lc_real)
                                   : (size_t)NEAR_FLOATS * LC_REALS_PER_FLOAT) /
                        floats;
  return LC_MAX(pixels / TILE_MULTIPLE, 2) * TILE_MULTIPLE;
}

static locum_status place_panels(lc_cpu_compiler *compiler, const lc_cpu_layer *layer, plan *made) {
  const lc_f32_panels *panels = &made->panels;
  LC_NEW(made->parts, compiler->pool, panels->count * layer->conv.groups, compiler->error);
  placed_panel *part = made->parts;
  const size_t inputs = (size_t)layer->conv.group_inputs >> takes_pairs(layer);
  for (size_t group = 0; group < (size_t)layer->conv.groups; group++) {
    for (int i = 0; i < panels->count; i++, part++) {
      *part = (placed_panel){lc_f32_panel_at(panels, i), group * inputs};
      part->panel.channel += group * panels->channels;
      part->panel.offset += group * lc_f32_panel_floats(panels);
    }
  }
  const lc_cpu_layer *before = layer->previous;
  if (before && before->method != layer->method) before = before->previous;
  if (before && before->method == layer->method) ((plan *)before->plan)->next = made;
  return LOCUM_OK;
}

static void plan_skipping(const lc_cpu_compiler *compiler, lc_cpu_layer *layer, plan *made) {
  const size_t depth = made->panels.depth, outputs = made->panels.channels;
  if (!multiplier_of(compiler, layer)->list_live || !made->is_pointwise || layer->conv.groups > 1 ||
      depth < LEAST_SKIPPING_DEPTH || depth > LC_F32_DEEPEST_LIST ||
      outputs < LC_MAX(LEAST_SKIPPING_OUTPUTS, 2 * made->panels.lanes) ||
      !lc_host_int(compiler->cpu->host, "skip_zeros", 1))
    return;
  /* Listing costs about as much as four outputs, and each tile as ten inputs. */
  made->most_live = depth * 15 / 16 - depth * 4 / outputs - 10;
  const size_t tiles = (made->block_pixels + TILE_MULTIPLE) / LC_F32_SKIPPING_PIXELS;
  layer->scratch_bytes += tiles * lc_f32_list_length(depth) * sizeof(uint16_t);
}

static locum_status prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  const lc_conv_params *conv = &layer->conv;
  const lc_f32_kernels *kernels = multiplier_of(compiler, layer);
  const size_t depth =
      lc_count(&layer->weights->tensor) / (size_t)conv->output_channels >> takes_pairs(layer);
  plan *made;
  LC_NEW(made, compiler->pool, 1, compiler->error);
  layer->plan = made;
  made->panels = lc_f32_panels_of(kernels, conv->group_outputs, depth);
  LC_TRY(place_panels(compiler, layer, made));
  made->is_pointwise = lc_cpu_is_pointwise(&conv->window);
  made->product = lc_f32_plain_product(
      (lc_f32_source){NULL, layer->inputs[0]->pixel_stride / sizeof(lc_real)}, depth);
  if (!made->is_pointwise) LC_TRY(plan_window(compiler, layer, made));

  const size_t floats = lc_size_mul(lc_f32_panel_floats(&made->panels), (size_t)conv->groups);
  const int recipe[] = {kernels->lanes, kernels->panel_vectors, conv->groups, (int)layer->op};
  const lc_cpu_packing packing = {
      .layout = takes_pairs(layer) ? "bf16 conv 1" : LC_REAL_NAME " conv 1",
      .sources = {layer->weights, layer->bias},
      .recipe = recipe,
      .recipe_bytes = sizeof recipe,
      .bytes = lc_size_mul(floats, sizeof(lc_real)),
      .fill = fill,
      .decodes = true};
  LC_TRY(lc_cpu_pack(compiler, layer, &packing, (const void **)&made->weights));

  const size_t pixels = lc_cpu_pixels(layer->output);
  layer->cost = (uint64_t)floats * (pixels + 8) / LC_REALS_PER_FLOAT +
                4 * (uint64_t)lc_count(&layer->output->tensor);
  made->epilogue = lc_f32_epilogue_of(compiler, layer, &conv->product.clamp, LC_F32_ADDS_AND_LEAKS);
  made->has_large_weights = layer->weight_bytes > compiler->cpu->cache_bytes / 2;
  made->epilogue.product = kernels->product;
  made->block_pixels = choose_block(compiler->cpu, layer);
  plan_skipping(compiler, layer, made);
  made->splits_pixels =
      layer->rows < FEW_ROWS && pixels >= (size_t)2 * TILE_MULTIPLE &&
      (layer->weight_bytes < layer->inputs[0]->tensor.bytes || made->panels.count == 1);
  layer->parts = made->splits_pixels ? layer->output->width : made->panels.count * conv->groups;
  return LOCUM_OK;
}

/* Has the kernel fetch the weights that will be swept after its own. */
static void fetch_ahead(const plan *made, bool is_last, size_t width, lc_f32_product *product) {
  const plan *owner = is_last ? made->next : made;
  if (!owner) return;
  const size_t bytes = (owner->panels.depth + 1) * width * sizeof(lc_real);
  product->ahead = is_last ? (uintptr_t)owner->weights : (uintptr_t)product->panel + bytes;
  product->ahead_end = product->ahead + bytes;
}

/* A tile in the middle stands for the block. NULL if it has too few zeros. */
static const uint16_t *list_live(const plan *made, lc_f32_source input, size_t pixels,
                                 uint16_t *lists) {
  const size_t tiles = pixels / LC_F32_SKIPPING_PIXELS, depth = made->panels.depth;
  for (size_t i = 0; i < tiles; i++) {
    const size_t tile = (i + tiles / 2) % tiles;
    const lc_f32_source from = {input.data + tile * LC_F32_SKIPPING_PIXELS * input.stride,
                                input.stride};
    const size_t live =
        made->epilogue.kernels->list_live(from, depth, lists + tile * lc_f32_list_length(depth));
    if (i == 0 && live > made->most_live) return NULL;
  }
  return tiles ? lists : NULL;
}

/* Computes a block of pixels, which starts `skipped` pixels into the lines at `input`. */
static void multiply_block(const lc_cpu_layer *layer, const lc_cpu_task *task, const lc_real *input,
                           size_t skipped, const lc_f32_place *pixels, lc_f32_product *product) {
  const plan *made = layer->plan;
  const int all_parts = made->panels.count * layer->conv.groups;
  for (product->column = skipped; product->column >= product->line_pixels;) {
    input += product->line_stride;
    product->column -= product->line_pixels;
  }
  if (made->most_live) {
    const lc_f32_source first = {input + skipped * product->input.stride, product->input.stride};
    product->live = list_live(made, first, pixels->block.pixels, task->scratch);
  }
  const lc_cpu_range parts = made->splits_pixels ? (lc_cpu_range){0, all_parts} : task->parts;
  for (int part = parts.first; part < parts.end; part++) {
    const lc_f32_panel *panel = &made->parts[part].panel;
    lc_f32_place place = *pixels;
    place.channel = panel->channel;
    place.block.data += panel->channel;
    place.block.channels = panel->channels;
    product->input.data = input + made->parts[part].first_input;
    product->panel = made->weights + panel->offset;
    const bool is_last = part == parts.end - 1;
    product->ahead = product->ahead_end = 0;
    /* Large weights have left the cache again by the next block. */
    const bool is_cold = pixels->pixel == 0 || (made->has_large_weights && !is_last);
    if (is_cold && (!is_last || parts.end - parts.first == all_parts)) {
      fetch_ahead(made, is_last, panel->width, product);
    }
    lc_f32_multiply(layer, &made->epilogue, task, product, &place);
  }
}

static void multiply_rows(const lc_cpu_layer *layer, const lc_cpu_task *task, const lc_real *input,
                          int row, int count) {
  const plan *made = layer->plan;
  const lc_f32_block all = lc_f32_output_rows(layer, task, row, count);
  const size_t before = (size_t)(row - task->rows.first) * (size_t)layer->output->width;
  size_t first = 0, end = all.pixels;
  if (made->splits_pixels) {
    first = (size_t)count * (size_t)task->parts.first;
    end = (size_t)count * (size_t)task->parts.end;
  }
  lc_f32_product product = made->product;
  while (first < end) {
    const size_t left = end - first;
    const size_t pixels = left < made->block_pixels + TILE_MULTIPLE ? left : made->block_pixels;
    const lc_f32_place place = {
        {all.data + first * all.stride, all.stride, pixels, 0}, before + first, 0};
    multiply_block(layer, task, input, first, &place, &product);
    first += pixels;
  }
}

/* A task that has a share of one row, as in models of sound, stages only that. */
static lc_f32_columns columns_of(const lc_cpu_layer *layer, const lc_cpu_task *task, int rows) {
  const plan *made = layer->plan;
  const lc_window_axis *width = &layer->conv.window.width;
  if (rows > 1 || !made->splits_pixels)
    return (lc_f32_columns){0, made->staged_width, made->staged_width};
  return (lc_f32_columns){(size_t)task->parts.first * (size_t)width->stride,
                          lc_f32_span(width, (size_t)task->parts.end), made->staged_width};
}

static void run(const lc_cpu_layer *layer, const lc_cpu_task *task) {
  const plan *made = layer->plan;
  const lc_cpu_range rows = task->rows;
  if (made->is_pointwise) {
    multiply_rows(layer, task, lc_cpu_row(task->inputs, rows.first), rows.first,
                  rows.end - rows.first);
    return;
  }
  const lc_window_axis *height = &layer->conv.window.height;
  for (int row = rows.first, count; row < rows.end; row += count) {
    count =
        LC_MIN(LC_MIN(made->staged_rows, rows.end - row), height->output - row % height->output);
    const lc_real *input =
        lc_f32_stage_rows(layer, task->inputs, row, (int)lc_f32_span(height, (size_t)count),
                          columns_of(layer, task, count), task->scratch);
    multiply_rows(layer, task, input, row, count);
  }
}

#define CONVOLUTION(symbol, type, kind)                                 \
  const lc_cpu_method symbol = {                                        \
      .name = type " conv",                                             \
      .op = (kind),                                                     \
      .flags = LC_CPU_STRIDED | LC_CPU_BY_ROWS | LC_CPU_SHORT_OPERANDS, \
      .accepts = accepts,                                               \
      .absorbs = lc_f32_absorbs,                                        \
      .prepare = prepare,                                               \
      .reach = lc_cpu_window_reach,                                     \
      .run = run,                                                       \
  }

CONVOLUTION(lc_cpu_f32_conv, LC_REAL_NAME, LC_CPU_CONV);
CONVOLUTION(lc_cpu_f32_multiplied_depthwise, LC_REAL_NAME, LC_CPU_DEPTHWISE);
#if LC_BUILDS_X86
CONVOLUTION(lc_cpu_bf16_conv, "bf16", LC_CPU_CONV);
#endif
