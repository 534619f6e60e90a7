/* Planning a product: its engine, its blocks and its packed weights. */
#include "backends/cpu/q8/product.h"

#include <string.h>

#include "backends/cpu/q8/steps.h"
#include "base/hash.h"

enum {
  LARGEST_WINDOW = 1 << 20, /* in input bytes */
  LARGEST_BLOCK = 1 << 20,
  BLOCK_BYTES = 20 * 1024, /* of staged input, to stay in the first-level cache beside a panel */
  FEWEST_PIXELS = 96,      /* in a block, to repay the fetching of weights; */
  MOST_PIXELS = LC_Q8_MAX_SITES,
  FAR_PIXELS = 240, /* the same for weights that do not stay in the second-level cache */
  WHOLE_SLAB = 192, /* up to which a depthwise convolution stages all channels at once */
  SLAB = 128,
  OUTPUT_COST = 3,
  LARGE_MATRIX_BYTES = 1 << 16,
  LARGE_MODEL_BYTES = 8 << 20,
  STREAMED_SHARE = 16, /* of the cache; smaller weights are too short for several streams */
};

bool lc_q8_can_stage(const lc_q8_filter *filter, int stride) {
  const double span = LC_MAX((filter->width - 1.0) * filter->dilation + 1, stride);
  return span * filter->height * filter->channels * filter->groups <= LARGEST_WINDOW;
}

lc_q8_filter lc_q8_plain_filter(const lc_product *arithmetic, const lc_cpu_value *weights,
                                int height, int width, int channels) {
  const bool mislabelled =
      arithmetic->arithmetic == LC_ARITHMETIC_DYNAMIC && weights->tensor.type == LOCUM_UINT8;
  return (lc_q8_filter){.type = mislabelled ? LOCUM_INT8 : weights->tensor.type,
                        .zero_point = arithmetic->weight_zero_point,
                        .columns = arithmetic->channels,
                        .height = height,
                        .width = width,
                        .channels = channels,
                        .groups = 1,
                        .dilation = 1,
                        .column_stride = height * width * channels,
                        .row_stride = width * channels,
                        .tap_stride = channels,
                        .channel_stride = 1};
}

static int pixels_in_a_block(const lc_cpu *cpu, const lc_q8_product *product, size_t staged_bytes) {
  const bool far = product->extent.weight_bytes > cpu->cache_bytes / 2;
  size_t pixels = LC_MAX(BLOCK_BYTES / staged_bytes, far ? FAR_PIXELS : FEWEST_PIXELS);
  pixels = LC_MIN(lc_round_up(pixels, LC_Q8_TILE_MULTIPLE), MOST_PIXELS);
  pixels = LC_MIN(pixels, LC_MAX(LARGEST_BLOCK / staged_bytes, LC_Q8_TILE_MULTIPLE));
  /* A site has 32 bits for each offset. */
  const size_t stride = LC_MAX(product->input_stride, product->output_stride);
  return (int)LC_MAX(LC_MIN(pixels, INT32_MAX / stride), 1);
}

/* Windows that overlap share lines, but only within a batch, so a batch must fill a block. */
static bool can_share_lines(const lc_q8_product *product) {
  const lc_window_axis *height = &product->height;
  const size_t in_a_batch = (size_t)height->output * (size_t)product->width.output;
  return !lc_q8_is_depthwise(&product->filter) && height->dilation == 1 &&
         height->stride < height->size && in_a_batch >= LC_MIN(product->pixels, FEWEST_PIXELS);
}

static void plan_blocks(const lc_cpu *cpu, lc_q8_product *product) {
  const lc_q8_engine *engine = product->packing.engine;
  const lc_q8_filter *filter = &product->filter;
  const lc_window_axis *width = &product->width;
  const bool depthwise = lc_q8_is_depthwise(filter);
  const int plane_rows = depthwise ? engine->depth : 1;
  product->slab = filter->channels * filter->groups;
  if (depthwise && product->slab > WHOLE_SLAB) product->slab = SLAB;
  product->lines = (int)lc_divide_up((size_t)filter->height, (size_t)plane_rows);
  product->parts = depthwise ? (int)lc_divide_up((size_t)filter->columns, (size_t)product->slab)
                             : product->extent.panels;

  const size_t pixel_bytes = (size_t)product->slab * plane_rows * engine->element_bytes;
  const size_t step_bytes = pixel_bytes * width->stride;
  const bool shares =
      can_share_lines(product) &&
      pixels_in_a_block(cpu, product, step_bytes * product->height.stride) / 2 >= width->output;
  product->new_lines = shares ? product->height.stride : product->lines;
  const int pixels = pixels_in_a_block(cpu, product, step_bytes * product->new_lines);
  product->packing.staging.pixel_bytes = (uint32_t)pixel_bytes;
  product->block_rows = 1;
  if (product->pointwise) {
    product->block_width = (int)LC_MIN((size_t)pixels, product->pixels);
    product->scratch_bytes = pixel_bytes * product->block_width + LC_Q8_STAGE_SLACK;
    return;
  }
  product->block_width = lc_q8_even_block((size_t)width->output, pixels, 8);
  const size_t span = (size_t)(product->block_width - 1) * width->stride +
                      (size_t)(filter->width - 1) * filter->dilation + 1;
  const size_t line_bytes = lc_round_up(span * pixel_bytes, LOCUM_TENSOR_ALIGNMENT);
  const size_t row_bytes = line_bytes * product->new_lines;
  if (product->block_width == width->output) {
    const size_t rows = LC_MIN((size_t)(pixels / width->output), product->pixels / width->output);
    const size_t most = LC_MIN(LARGEST_BLOCK / row_bytes, INT32_MAX / product->output_row_stride);
    product->block_rows = (int)LC_MAX(LC_MIN(rows, most), 1);
  }
  product->packing.staging.line_bytes = (uint32_t)line_bytes;
  product->scratch_bytes = product->block_rows * (row_bytes + filter->height * sizeof(void *)) +
                           (product->lines - product->new_lines) * line_bytes + LC_Q8_STAGE_SLACK +
                           LOCUM_TENSOR_ALIGNMENT;
}

static locum_status list_sites(lc_cpu_compiler *compiler, lc_q8_product *product) {
  const lc_q8_staging *staging = &product->packing.staging;
  const size_t step = lc_q8_reads_in_place(product)
                          ? product->input_stride
                          : (size_t)staging->pixel_bytes * product->width.stride;
  lc_q8_site *site;
  LC_NEW(site, compiler->pool, product->block_rows * product->block_width, compiler->error);
  product->sites = site;
  for (size_t y = 0; y < (size_t)product->block_rows; y++) {
    for (size_t x = 0; x < (size_t)product->block_width; x++, site++) {
      site->input = (uint32_t)(y * product->new_lines * staging->line_bytes + x * step);
      site->output = (uint32_t)(y * product->output_row_stride + x * product->output_stride);
    }
  }
  return LOCUM_OK;
}

/* Weights are packed for lines that hold just one window, whatever the width of the image. */
static uint32_t packed_line_bytes(const lc_q8_product *product) {
  const lc_q8_filter *filter = &product->filter;
  return (uint32_t)((filter->width - 1) * filter->dilation + 1) *
         product->packing.staging.pixel_bytes;
}

static void fill(const lc_cpu_layer *layer, void *packed) {
  const lc_q8_product *product = layer->plan;
  lc_q8_packing packing = product->packing;
  packing.staging.line_bytes = packed_line_bytes(product);
  lc_q8_pack(&packing, &product->extent, packed);
}

uint64_t lc_q8_hash_scales(uint64_t hash, const lc_product *arithmetic, const lc_tensor *input,
                           const lc_tensor *result) {
  hash = lc_hash(hash, arithmetic->weight_scales, (size_t)arithmetic->channels * sizeof(float));
  hash = lc_hash(hash, &arithmetic->weight_zero_point, sizeof arithmetic->weight_zero_point);
  if (arithmetic->arithmetic != LC_ARITHMETIC_INT8) return hash;
  const float facts[] = {input->quant.scale, (float)input->quant.zero_point, (float)input->type,
                         result->quant.scale};
  return lc_hash(hash, facts, sizeof facts);
}

/* The engine is no part of it: all give the same sums, so one copy serves any number of rows. */
static uint64_t recipe_of(const lc_q8_product *product, const lc_product *arithmetic,
                          const lc_q8_engine *preferred) {
  uint64_t recipe = lc_hash(arithmetic->arithmetic, &product->filter, sizeof product->filter);
  recipe = lc_hash_string(recipe, preferred ? preferred->name : "");
  return lc_q8_hash_scales(recipe, arithmetic, product->input, product->result);
}

static locum_status bind(lc_cpu_compiler *compiler, lc_q8_product *product,
                         const lc_q8_header *memory) {
  lc_q8_packed *packed = lc_pool_alloc(compiler->pool, 1, lc_q8_bound_bytes(&memory->extent));
  if (!packed) return lc_cpu_out_of_memory(compiler);
  uint32_t *offsets = NULL;
  if (product->lines > 1) LC_NEW(offsets, compiler->pool, memory->extent.offsets, compiler->error);
  lc_q8_bind(&product->packing, memory, packed_line_bytes(product), offsets, packed);
  product->packed = packed;
  return LOCUM_OK;
}

static const lc_q8_engine *named_engine(const char *name) {
  const lc_q8_engine *const *engines = lc_q8_engines;
  while (*engines && (!name || strcmp(name, (*engines)->name) != 0)) engines++;
  return *engines;
}

static locum_status find_preferred(const lc_cpu_compiler *compiler,
                                   const lc_q8_engine **preferred) {
  const char *name = locum_host_setting(compiler->cpu->host, "engine");
  *preferred = named_engine(name);
  if (!name || *preferred) return LOCUM_OK;
  return LC_FAIL(compiler->error, LOCUM_BAD_ARGUMENT,
                 "the setting engine is \"%s\", which this build lacks", name);
}

const lc_q8_engine *lc_q8_first_engine(const lc_cpu_compiler *compiler) {
  const lc_q8_engine *engine = named_engine(locum_host_setting(compiler->cpu->host, "engine"));
  for (int i = 0; !engine || !lc_cpu_has(compiler, engine->needs); i++) engine = lc_q8_engines[i];
  return engine;
}

/* A model that stays in the cache has no memory to wait for. */
static bool repays_streams(const lc_cpu_compiler *compiler, size_t weight_bytes) {
  const size_t cache_bytes = compiler->cpu->cache_bytes;
  return weight_bytes > cache_bytes / STREAMED_SHARE &&
         compiler->region->graph->model->total_bytes > cache_bytes;
}

/* All that follows from the engine and the extent of the weights. */
static void settle(const lc_cpu_compiler *compiler, lc_q8_product *product,
                   const lc_product *arithmetic, const lc_q8_engine *engine,
                   const lc_q8_extent *extent) {
  const lc_cpu *cpu = compiler->cpu;
  lc_q8_packing *packing = &product->packing;
  packing->engine = engine;
  if (!packing->keeps_sums) {
    packing->input_scale = product->input->quant.scale;
    packing->output_scale = product->result->quant.scale;
    const lc_q8_encoding input = lc_q8_encoding_for(product->input, NULL);
    product->flip = input.flip ^ (engine->unsigned_input ? INT8_MIN : 0);
    packing->input_zero_point = lc_q8_engine_level(product, input.zero_point);
    product->output = lc_q8_encoding_for(product->result, &arithmetic->clamp);
  }
  product->extent = extent ? *extent : lc_q8_measure(packing);
  plan_blocks(cpu, product);
  const lc_q8_filter *filter = &product->filter;
  product->crossing = (lc_q8_crossing){
      lc_q8_run_steps(packing, &(lc_q8_panel){.columns = 1}),
      -lc_q8_encoding_of((locum_type)filter->type, filter->zero_point, NULL).zero_point};
  product->streams =
      engine->stream && repays_streams(compiler, product->extent.weight_bytes) ? cpu->streams : 1;
  product->prefetch_bytes = cpu->prefetch_bytes;
  const uint64_t step_cost = (product->extent.weight_bytes >> engine->widens_weights) /
                             (size_t)engine->depth * engine->step_time;
  product->cost =
      product->pixels * (step_cost / 2 + (uint64_t)product->filter.columns * OUTPUT_COST);
}

/* The engines that are quickest for many pixels make weights up to half as large again, and are
 * slow to pack them. That is too dear for most of a large model. And another signature may multiply
 * a single row by the same copy of a matrix, as in decoding, which takes as long as reading it. */
static bool must_stay_compact(const lc_cpu_compiler *compiler, const lc_q8_product *product) {
  const locum_model *model = compiler->region->graph->model;
  const lc_q8_filter *filter = &product->filter;
  const double bytes = (double)filter->columns * filter->height * filter->width * filter->channels;
  const bool is_matrix =
      product->pointwise && product->height.input == 1 && product->width.input == 1;
  return bytes > LARGE_MATRIX_BYTES &&
         (model->total_bytes > LARGE_MODEL_BYTES || (is_matrix && model->signature_count > 1));
}

static void choose(const lc_cpu_compiler *compiler, lc_q8_product *product,
                   const lc_product *arithmetic, const lc_q8_engine *preferred) {
  const lc_cpu *cpu = compiler->cpu;
  const size_t pixels = must_stay_compact(compiler, product) ? 1 : product->pixels;
  settle(compiler, product, arithmetic,
         lc_q8_choose_engine(&product->packing, pixels, cpu->features, preferred), NULL);
}

/* The engine and the size depend on the weights, so those are held before they are packed. */
static locum_status pack(lc_cpu_compiler *compiler, lc_cpu_layer *layer, lc_q8_product *product,
                         const lc_product *arithmetic, const lc_q8_engine *preferred,
                         lc_cpu_packing *packing, const void **memory) {
  lc_cpu_value *weights = packing->sources[0], *bias = packing->sources[1];
  LC_TRY(lc_cpu_hold(compiler, weights));
  locum_status status = lc_cpu_hold(compiler, bias);
  if (status == LOCUM_OK) {
    product->packing.weights = weights->tensor.data;
    if (bias && arithmetic->arithmetic != LC_ARITHMETIC_WIDE)
      product->packing.bias = bias->tensor.data;
    choose(compiler, product, arithmetic, preferred);
    packing->bytes = lc_q8_packed_bytes(&product->packing, &product->extent);
    void *plan = layer->plan;
    layer->plan = product;
    status = lc_cpu_pack(compiler, layer, packing, memory);
    layer->plan = plan;
    lc_cpu_release(compiler, bias);
  }
  lc_cpu_release(compiler, weights);
  return status;
}

locum_status lc_q8_product_prepare(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                   lc_q8_product *product, const lc_product *arithmetic,
                                   lc_cpu_value *weights, lc_cpu_value *bias) {
  const lc_q8_engine *preferred;
  LC_TRY(find_preferred(compiler, &preferred));
  product->packing = (lc_q8_packing){.filter = product->filter,
                                     .weight_scales = arithmetic->weight_scales,
                                     .keeps_sums = arithmetic->arithmetic != LC_ARITHMETIC_INT8};
  if (!weights) {
    choose(compiler, product, arithmetic, preferred);
    return list_sites(compiler, product);
  }
  const uint64_t recipe = recipe_of(product, arithmetic, preferred);
  lc_cpu_packing packing = {.layout = "q8 panels 3",
                            .sources = {weights, bias},
                            .recipe = &recipe,
                            .recipe_bytes = sizeof recipe,
                            .fill = fill,
                            .states_its_size = true};
  const void *memory;
  LC_TRY(lc_cpu_find_packed(compiler, layer, &packing, &memory));
  if (!memory) LC_TRY(pack(compiler, layer, product, arithmetic, preferred, &packing, &memory));
  /* Another thread may have been quicker, with another engine. */
  const lc_q8_header *header = memory;
  settle(compiler, product, arithmetic, lc_q8_engines[header->engine], &header->extent);
  LC_TRY(list_sites(compiler, product));
  return bind(compiler, product, header);
}
