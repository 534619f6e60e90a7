/* Leaves out the channels for which a convolution has only zeros, as weight decay leaves them: in
 * it, and in the layers that compute them for it alone. */
#include "backends/cpu/passes/channels.h"

enum {
  MULTIPLE = 8, /* of the channels that are kept */
  FEWEST_KEPT = 16,
  LEAST_WORK = 1 << 16,
  LONGEST_TRAIL = 6,
  PICK_COST = 16, /* in multiply-adds, for one value */
};

static bool has_plain_weights(const lc_cpu_layer *layer) {
  const lc_arithmetic arithmetic = layer->conv.product.arithmetic;
  const bool is_depthwise = layer->op == LC_CPU_DEPTHWISE;
  return (is_depthwise ? layer->conv.group_outputs == 1
                       : layer->function == LC_CONV_2D && layer->conv.groups == 1) &&
         (arithmetic == LC_ARITHMETIC_FLOAT || arithmetic == LC_ARITHMETIC_INT8) &&
         lc_type_in(layer->weights->tensor.type, LC_TYPES_8BIT | LC_TYPE(FLOAT32)) &&
         (!layer->bias || layer->bias->channels == layer->output->channels);
}

static bool is_zero(const lc_tensor *weights, size_t index, int zero_point) {
  if (weights->type == LOCUM_FLOAT32) return ((const float *)weights->data)[index] == 0;
  if (weights->type == LOCUM_FLOAT16)
    return !(((const uint16_t *)weights->data)[index] & INT16_MAX);
  return ((const uint8_t *)weights->data)[index] == (uint8_t)zero_point;
}

/* Marks the channels that have a weight, and counts them. Once they are more than `most` it stops,
 * so that of most filters only the first row is read. */
static int mark_live(const lc_tensor *weights, int zero_point, int most, int32_t *is_live) {
  const size_t channels = (size_t)lc_dim(weights, -1), count = lc_count(weights);
  int live = 0;
  for (size_t row = 0; row < count && live <= most; row += channels) {
    for (size_t c = 0; c < channels; c++) {
      if (is_live[c] || is_zero(weights, row + c, zero_point)) continue;
      is_live[c] = true;
      live++;
    }
  }
  return live;
}

/* Gives no channels if too few can go. */
static locum_status find_kept(lc_cpu_compiler *compiler, const lc_cpu_layer *conv,
                              lc_cpu_channels *channels) {
  const int all = conv->conv.input_channels,
            most = (all - LC_MAX(all / 16, MULTIPLE)) / MULTIPLE * MULTIPLE;
  lc_cpu_value *stored = conv->weights->encoded ? conv->weights->encoded : conv->weights;
  *channels = (lc_cpu_channels){0};
  if (most < FEWEST_KEPT || (stored != conv->weights && stored->tensor.type != LOCUM_FLOAT16))
    return LOCUM_OK;
  int32_t *list;
  LC_NEW(list, &compiler->temporary, all, compiler->error);
  LC_TRY(lc_cpu_hold(compiler, stored));
  const int live = mark_live(&stored->tensor, conv->conv.product.weight_zero_point, most, list);
  lc_cpu_release(compiler, stored);
  if (live > most) return LOCUM_OK;
  /* The marks become indices in place. The first dead channels fill up the last vector. */
  int fillers = LC_MAX((int)lc_round_up((size_t)live, MULTIPLE), FEWEST_KEPT) - live;
  for (int c = 0; c < all; c++) {
    if (list[c] || fillers-- > 0) list[channels->count++] = c;
  }
  channels->kept = list;
  return LOCUM_OK;
}

/* The layers before a convolution that treat each channel by itself, from the last to the first,
 * and perhaps the convolution before those. */
typedef struct trail {
  lc_cpu_layer *layers[LONGEST_TRAIL];
  int count;
  bool has_source;
  double cost; /* of one channel */
} trail;

static trail trail_of(const lc_cpu_layer *conv) {
  trail found = {.cost = (double)lc_count(&conv->weights->tensor) / conv->conv.input_channels *
                         (double)lc_cpu_pixels(conv->output)};
  for (const lc_cpu_value *value = conv->inputs[0];
       !found.has_source && found.count < LONGEST_TRAIL;) {
    lc_cpu_layer *layer = value->producer;
    if (!layer || value->uses > 1) break;
    const bool multiplies = layer->op == LC_CPU_CONV || layer->op == LC_CPU_DEPTHWISE;
    if (multiplies ? !has_plain_weights(layer) : layer->op != LC_CPU_UNARY) break;
    if (multiplies)
      found.cost += (double)lc_count(&layer->weights->tensor) / value->channels *
                    (double)lc_cpu_pixels(value);
    found.layers[found.count++] = layer;
    found.has_source = layer->op == LC_CPU_CONV;
    value = layer->inputs[0];
  }
  return found;
}

static locum_status pick(lc_cpu_compiler *compiler, lc_cpu_value **value, lc_cpu_channels channels,
                         lc_cpu_layer *before) {
  const lc_cpu_layer layer = {.op = LC_CPU_PICK,
                              .inputs = value,
                              .input_count = 1,
                              .output = lc_cpu_with_channels(compiler, *value, channels.count),
                              .picks = lc_pool_copy(compiler->pool, channels.kept,
                                                    (size_t)channels.count, sizeof(int32_t))};
  if (!layer.output || !layer.picks || !lc_cpu_insert(compiler, &layer, before))
    return lc_cpu_out_of_memory(compiler);
  *value = layer.output;
  return LOCUM_OK;
}

/* Whatever took the layer with all its channels, or a more general method, takes it with fewer. */
static locum_status narrow(lc_cpu_compiler *compiler, lc_cpu_layer *layer, bool is_last,
                           lc_cpu_channels channels, lc_cpu_value **value) {
  lc_cpu_layer fewer = *layer;
  fewer.inputs = value;
  fewer.method = NULL;
  if (is_last) {
    LC_TRY(lc_cpu_keep_inputs(compiler, &fewer, channels));
  } else {
    if (layer->op != LC_CPU_UNARY) LC_TRY(lc_cpu_keep_outputs(compiler, &fewer, channels));
    fewer.output = lc_cpu_with_channels(compiler, layer->output, channels.count);
  }
  if (!fewer.output || !lc_cpu_replace(compiler, layer, &fewer))
    return lc_cpu_out_of_memory(compiler);
  *value = fewer.output;
  return LOCUM_OK;
}

static locum_status prune(lc_cpu_compiler *compiler, lc_cpu_layer *conv) {
  const trail before = trail_of(conv);
  lc_cpu_layer *first = before.count ? before.layers[before.count - 1] : conv;
  lc_cpu_value *value = first->inputs[0];
  if (before.cost * conv->conv.input_channels < LEAST_WORK || value->is_constant) return LOCUM_OK;
  lc_cpu_channels channels;
  LC_TRY(find_kept(compiler, conv, &channels));
  const double saved = before.cost * (conv->conv.input_channels - channels.count);
  const double picking =
      before.has_source ? 0 : (double)PICK_COST * channels.count * (double)lc_cpu_pixels(value);
  if (!channels.count || saved <= picking) return LOCUM_OK;

  if (!before.has_source) LC_TRY(pick(compiler, &value, channels, first));
  for (int i = before.count - 1; i >= 0; i--)
    LC_TRY(narrow(compiler, before.layers[i], false, channels, &value));
  return narrow(compiler, conv, true, channels, &value);
}

/* Backwards, since a convolution that loses outputs may then need fewer inputs. */
locum_status lc_cpu_pass_pruning(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->last; layer; layer = layer->previous) {
    if (layer->op == LC_CPU_CONV && has_plain_weights(layer)) LC_TRY(prune(compiler, layer));
  }
  return LOCUM_OK;
}
