/* Splits a float pointwise convolution of a concatenation that has an enlarged image among its
 * pieces, as in feature pyramids. That piece's share is computed before it is enlarged, and added.
 */
#include "backends/cpu/passes/channels.h"

/* In multiply-adds, to enlarge and add one value. */
enum { RESIZE_COST = 12 };

typedef struct split {
  const lc_cpu_layer *concat;
  const lc_cpu_layer *resize;
  int piece;
  int first_channel;
} split;

static bool find_split(const lc_cpu_layer *conv, split *found) {
  const lc_cpu_layer *concat = lc_cpu_made_by(conv->inputs[0], LC_CPU_CONCAT);
  if (!concat || concat->axis != 3 || concat->input_count < 2 || conv->function != LC_CONV_2D ||
      conv->conv.groups != 1 || !lc_cpu_is_pointwise(&conv->conv.window) ||
      conv->conv.product.arithmetic != LC_ARITHMETIC_FLOAT ||
      conv->weights->tensor.type != LOCUM_FLOAT32)
    return false;
  const double pixels = (double)lc_cpu_pixels(concat->output);
  for (int i = 0, channel = 0; i < concat->input_count; channel += concat->inputs[i++]->channels) {
    const lc_cpu_layer *resize = lc_cpu_made_by(concat->inputs[i], LC_CPU_RESIZE);
    if (!resize || resize->inputs[0]->is_constant) continue;
    const lc_cpu_value *small = resize->inputs[0];
    *found = (split){concat, resize, i, channel};
    if ((pixels - (double)lc_cpu_pixels(small)) * small->channels > RESIZE_COST * pixels)
      return true;
  }
  return false;
}

/* Inserts the convolution of `*value`, which has the channels of `piece` or else all the
 * others, and makes `*value` its result. */
static locum_status add_share(lc_cpu_compiler *compiler, lc_cpu_layer *conv, lc_cpu_range piece,
                              bool is_piece, lc_cpu_value **value) {
  int32_t *kept;
  LC_NEW(kept, &compiler->temporary, (*value)->channels, compiler->error);
  for (int c = 0, count = 0; count < (*value)->channels; c++) {
    if ((c >= piece.first && c < piece.end) == is_piece) kept[count++] = c;
  }
  lc_cpu_layer share = *conv;
  LC_TRY(lc_cpu_keep_inputs(compiler, &share, (lc_cpu_channels){kept, (*value)->channels}));
  share.method = NULL;
  share.inputs = value;
  share.output = lc_cpu_with_channels(compiler, *value, conv->output->channels);
  share.conv.product.clamp = lc_clamp_of(LC_ACTIVATION_NONE, &conv->output->tensor);
  share.conv.window.height.input = share.conv.window.height.output = lc_dim(&(*value)->tensor, 1);
  share.conv.window.width.input = share.conv.window.width.output = (*value)->width;
  if (is_piece) share.bias = NULL;
  if (!share.output || !lc_cpu_insert(compiler, &share, conv))
    return lc_cpu_out_of_memory(compiler);
  *value = share.output;
  return LOCUM_OK;
}

/* A single pixel is left to the addition's broadcasting. */
static locum_status enlarge(lc_cpu_compiler *compiler, lc_cpu_layer *conv,
                            const lc_cpu_layer *resize, lc_cpu_value **value) {
  if (lc_cpu_pixels(*value) == 1) return LOCUM_OK;
  lc_cpu_layer late = *resize;
  late.inputs = value;
  late.resize.channels = conv->output->channels;
  late.output = lc_cpu_with_channels(compiler, conv->output, conv->output->channels);
  if (!late.output || !lc_cpu_insert(compiler, &late, conv)) return lc_cpu_out_of_memory(compiler);
  *value = late.output;
  return LOCUM_OK;
}

static locum_status join_the_rest(lc_cpu_compiler *compiler, lc_cpu_layer *conv, const split *at,
                                  lc_cpu_value **rest) {
  lc_cpu_layer fewer = *at->concat;
  *rest = fewer.inputs[!at->piece];
  if (--fewer.input_count == 1) return LOCUM_OK;
  LC_NEW(fewer.inputs, &compiler->temporary, fewer.input_count, compiler->error);
  for (int i = 0; i < fewer.input_count; i++)
    fewer.inputs[i] = at->concat->inputs[i + (i >= at->piece)];
  *rest = fewer.output = lc_cpu_with_channels(
      compiler, fewer.output, fewer.output->channels - at->resize->output->channels);
  return *rest && lc_cpu_insert(compiler, &fewer, conv) ? LOCUM_OK : lc_cpu_out_of_memory(compiler);
}

static locum_status split_conv(lc_cpu_compiler *compiler, lc_cpu_layer *conv, const split *at) {
  lc_cpu_value *shares[2] = {NULL, at->resize->inputs[0]};
  const lc_cpu_range piece = {at->first_channel, at->first_channel + shares[1]->channels};
  LC_TRY(add_share(compiler, conv, piece, true, &shares[1]));
  LC_TRY(enlarge(compiler, conv, at->resize, &shares[1]));
  LC_TRY(join_the_rest(compiler, conv, at, &shares[0]));
  LC_TRY(add_share(compiler, conv, piece, false, &shares[0]));
  lc_binary_params *params;
  LC_NEW(params, compiler->pool, 1, compiler->error);
  params->clamp = conv->conv.product.clamp;
  const lc_cpu_layer sum = {.op = LC_CPU_BINARY,
                            .function = LC_ADD,
                            .inputs = shares,
                            .input_count = 2,
                            .output = conv->output,
                            .binary = params};
  if (!lc_cpu_insert(compiler, &sum, conv)) return lc_cpu_out_of_memory(compiler);
  lc_cpu_remove(compiler, conv);
  return LOCUM_OK;
}

locum_status lc_cpu_pass_concats(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) {
    split at;
    if (layer->op == LC_CPU_CONV && find_split(layer, &at))
      LC_TRY(split_conv(compiler, layer, &at));
  }
  return LOCUM_OK;
}
