/* Nodes that compute in float16 become float32 layers between casts, and so get every float kernel
 * and epilogue. A value that one such layer passes to the next is never narrowed, and only matrices
 * of weights stay float16. */
#include "backends/cpu/lift.h"
#include "ops/elementwise/convert.h"

static bool is_half(const lc_cpu_value *value) {
  return value && value->tensor.type == LOCUM_FLOAT16;
}

/* `node` is NULL for a cast that the model does not have. */
static locum_status add_cast(lc_cpu_compiler *compiler, const lc_cpu_layer *node,
                             lc_cpu_value *from, lc_cpu_value *to) {
  lc_cpu_layer cast = {
      .op = LC_CPU_UNARY, .function = LC_CAST, .inputs = &from, .input_count = 1, .output = to};
  if (node) {
    cast.node = node->node;
    cast.nodes = node->nodes;
  }
  if (is_half(to)) to->widened = from;
  return lc_cpu_insert(compiler, &cast, NULL) ? LOCUM_OK : lc_cpu_out_of_memory(compiler);
}

static locum_status widen_constant(lc_cpu_compiler *compiler, lc_cpu_value *half) {
  lc_cpu_value floats = *half;
  floats.tensor.type = LOCUM_FLOAT32;
  half->widened =
      lc_cpu_new_constant(compiler, &floats, &half->tensor.shape, "widened", sizeof "widened");
  if (!half->widened) return lc_cpu_out_of_memory(compiler);
  LC_TRY(lc_cpu_hold(compiler, half));
  lc_convert(LOCUM_FLOAT16, half->tensor.data, LOCUM_FLOAT32, half->widened->tensor.data,
             lc_count(&half->tensor));
  lc_cpu_release(compiler, half);
  return LOCUM_OK;
}

static locum_status widen(lc_cpu_compiler *compiler, lc_cpu_value *half) {
  if (half->widened) return LOCUM_OK;
  if (half->is_constant) return widen_constant(compiler, half);
  half->widened = lc_cpu_retyped(compiler, half, LOCUM_FLOAT32);
  return half->widened ? add_cast(compiler, NULL, half, half->widened)
                       : lc_cpu_out_of_memory(compiler);
}

static bool is_matrix_of_weights(const lc_cpu_layer *node, int input) {
  if (input != 1 || !node->inputs[1]->is_constant) return false;
  if (node->function != LC_BATCH_MATMUL) return node->function == LC_FULLY_CONNECTED;
  const lc_batch_matmul_params *params = node->node->params;
  return params->right_batches == 1 && !params->transpose_left;
}

typedef locum_status lifter(lc_cpu_compiler *compiler, const lc_cpu_layer *node);

static locum_status lift_in_floats(lc_cpu_compiler *compiler, const lc_cpu_layer *node,
                                   lifter *lift) {
  const lc_cpu_layer *start = compiler->last;
  const int outputs = node->node->output_count;
  lc_cpu_layer floats = *node;
  LC_NEW(floats.inputs, &compiler->temporary, node->input_count, compiler->error);
  LC_NEW(floats.outputs, &compiler->temporary, outputs, compiler->error);
  for (int i = 0; i < node->input_count; i++) {
    floats.inputs[i] = node->inputs[i];
    if (!is_half(node->inputs[i]) || is_matrix_of_weights(node, i)) continue;
    LC_TRY(widen(compiler, node->inputs[i]));
    floats.inputs[i] = node->inputs[i]->widened;
  }
  for (int i = 0; i < outputs; i++) {
    lc_cpu_value *output = node->outputs[i];
    floats.outputs[i] = is_half(output) ? lc_cpu_retyped(compiler, output, LOCUM_FLOAT32) : output;
    if (!floats.outputs[i]) return lc_cpu_out_of_memory(compiler);
  }
  floats.output = floats.outputs[0];
  LC_TRY(lift(compiler, &floats));
  /* If no method has taken it, the casts of its inputs go again. */
  while (!floats.output->producer && compiler->last != start) {
    compiler->last->inputs[0]->widened = NULL;
    lc_cpu_remove(compiler, compiler->last);
  }
  for (int i = 0; floats.output->producer && i < outputs; i++) {
    if (is_half(node->outputs[i]))
      LC_TRY(add_cast(compiler, NULL, floats.outputs[i], node->outputs[i]));
  }
  return LOCUM_OK;
}

static locum_status lift_cast(lc_cpu_compiler *compiler, const lc_cpu_layer *node) {
  lc_cpu_value *from = node->inputs[0], *to = node->output;
  const bool narrows = from->tensor.type == LOCUM_FLOAT32 && is_half(to);
  if (!narrows && !(is_half(from) && to->tensor.type == LOCUM_FLOAT32)) return LOCUM_OK;
  if (narrows || !lc_cpu_is_narrowed_result(from)) return add_cast(compiler, node, from, to);
  LC_TRY(lc_cpu_add_reshape(compiler, from->widened, to, NULL));
  compiler->last->nodes = node->nodes;
  return LOCUM_OK;
}

/* Padding has a stored value of its own, and a table is not worth widening for a few rows. */
static bool moves_results(const lc_cpu_layer *node) {
  if (node->function == LC_PAD || node->function == LC_PADV2) return false;
  for (int i = 0; i < node->input_count; i++) {
    if (is_half(node->inputs[i]) && !lc_cpu_is_narrowed_result(node->inputs[i])) return false;
  }
  return is_half(node->output);
}

locum_status lc_cpu_lift_halves(lc_cpu_compiler *compiler, const lc_cpu_layer *node) {
  bool reads_halves = false;
  for (int i = 0; i < node->input_count; i++) reads_halves |= is_half(node->inputs[i]);
  if (node->function == LC_CAST || node->function == LC_DEQUANTIZE)
    return lift_cast(compiler, node);
  if (!reads_halves) return LOCUM_OK;
  if (node->function == LC_POW || lc_cpu_is_arithmetic(node)) {
    return lift_in_floats(compiler, node, lc_cpu_lift_arithmetic);
  }
  return moves_results(node) ? lift_in_floats(compiler, node, lc_cpu_lift_move) : LOCUM_OK;
}
