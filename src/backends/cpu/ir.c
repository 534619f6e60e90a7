#include "backends/cpu/method.h"
#include "base/hash.h"
#include "ops/shape/moves.h"

bool lc_cpu_same_encoding(const lc_cpu_value *a, const lc_cpu_value *b) {
  const lc_quant *p = &a->tensor.quant, *q = &b->tensor.quant;
  if (a->tensor.type != b->tensor.type) return false;
  if (a->tensor.type == LOCUM_FLOAT32) return true;
  return p->count == q->count && p->count <= 1 && p->scale == q->scale &&
         p->zero_point == q->zero_point;
}

lc_cpu_spread lc_cpu_spread_of(const lc_cpu_value *operand, const lc_cpu_value *result) {
  const bool same_pixels = operand->rows == result->rows && operand->width == result->width;
  if (same_pixels && operand->channels == result->channels) return LC_CPU_EACH_ELEMENT;
  if (lc_cpu_pixels(operand) == 1) {
    return operand->channels == 1 ? LC_CPU_SCALAR : LC_CPU_EACH_CHANNEL;
  }
  return same_pixels ? LC_CPU_EACH_PIXEL : LC_CPU_IRREGULAR;
}

static bool is_identity(const lc_window_axis *axis) {
  return axis->size == 1 && axis->stride == 1 && axis->input == axis->output;
}

bool lc_cpu_is_pointwise(const lc_window *window) {
  return is_identity(&window->height) && is_identity(&window->width);
}

lc_conv_params lc_cpu_as_convolution(const lc_fully_connected_params *params) {
  const lc_window_axis unit = {.input = 1, .output = 1, .size = 1, .stride = 1, .dilation = 1};
  return (lc_conv_params){.product = params->product,
                          .window = {LC_PADDING_VALID, params->rows, unit, unit, unit},
                          .input_channels = params->depth,
                          .output_channels = params->units,
                          .groups = 1,
                          .group_inputs = params->depth,
                          .group_outputs = params->units};
}

lc_cpu_value *lc_cpu_add_value(lc_cpu_compiler *compiler, const lc_tensor *tensor) {
  lc_cpu_value *value = lc_pool_alloc(compiler->pool, 1, sizeof *value);
  if (!value) return NULL;
  const lc_shape *shape = &tensor->shape;
  value->tensor = (lc_tensor){.type = tensor->type,
                              .shape = *shape,
                              .quant = tensor->quant,
                              .bytes = tensor->bytes,
                              .index = -1};
  value->channels = shape->rank ? lc_dim(tensor, -1) : 1;
  value->width = shape->rank == 4 ? shape->dims[2] : 1;
  value->rows = (int)lc_shape_product(shape, 0, shape->rank == 4 ? 2 : shape->rank - 1);
  value->pixel_stride = lc_cpu_pixel_bytes(value);
  value->next = compiler->values;
  compiler->values = value;
  return value;
}

lc_cpu_value *lc_cpu_new_value(lc_cpu_compiler *compiler, const lc_cpu_value *like,
                               const lc_shape *shape) {
  lc_tensor tensor = like->tensor;
  tensor.shape = *shape;
  tensor.bytes = lc_shape_bytes(shape, tensor.type);
  return lc_cpu_add_value(compiler, &tensor);
}

lc_cpu_value *lc_cpu_retyped(lc_cpu_compiler *compiler, const lc_cpu_value *like, locum_type type) {
  const lc_shape *shape = &like->tensor.shape;
  return lc_cpu_add_value(
      compiler, &(lc_tensor){.type = type, .shape = *shape, .bytes = lc_shape_bytes(shape, type)});
}

lc_cpu_value *lc_cpu_new_constant(lc_cpu_compiler *compiler, const lc_cpu_value *source,
                                  const lc_shape *shape, const void *recipe, size_t recipe_bytes) {
  lc_cpu_value *value = lc_cpu_new_value(compiler, source, shape);
  if (!value) return NULL;
  value->is_constant = true;
  value->tensor.storage = LC_STORAGE_CONSTANT;
  const uint64_t shaped =
      lc_hash(lc_cpu_identity(compiler, source), shape->dims, shape->rank * sizeof(int32_t));
  value->identity = lc_hash(shaped, recipe, recipe_bytes);
  value->tensor.data = lc_pool_alloc(&compiler->temporary, 1, value->tensor.bytes);
  return value->tensor.data ? value : NULL;
}

static void count_uses(const lc_cpu_layer *layer, int change) {
  for (int i = 0; i < layer->input_count; i++) {
    if (layer->inputs[i]) layer->inputs[i]->uses += change;
  }
}

/* Fills `slot`, but for its links. */
static bool copy_layer(lc_cpu_compiler *compiler, lc_cpu_layer *slot, const lc_cpu_layer *layer) {
  lc_cpu_layer copy = *layer;
  copy.inputs = lc_pool_copy(compiler->pool, layer->inputs, (size_t)layer->input_count,
                             sizeof(lc_cpu_value *));
  if (!copy.inputs) return false;
  if (!copy.method && copy.op != LC_CPU_NODE) copy.method = lc_cpu_choose(compiler, &copy);
  copy.previous = slot->previous;
  copy.next = slot->next;
  count_uses(slot, -1);
  *slot = copy;
  count_uses(slot, 1);
  if (slot->output) slot->output->producer = slot;
  return true;
}

lc_cpu_layer *lc_cpu_insert(lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                            lc_cpu_layer *before) {
  lc_cpu_layer *slot = lc_pool_alloc(compiler->pool, 1, sizeof *slot);
  if (!slot || !copy_layer(compiler, slot, layer)) return NULL;
  slot->next = before;
  slot->previous = before ? before->previous : compiler->last;
  *(slot->previous ? &slot->previous->next : &compiler->first) = slot;
  *(before ? &before->previous : &compiler->last) = slot;
  return slot;
}

lc_cpu_layer *lc_cpu_replace(lc_cpu_compiler *compiler, lc_cpu_layer *old,
                             const lc_cpu_layer *layer) {
  const lc_indices nodes = old->nodes;
  if (!copy_layer(compiler, old, layer)) return NULL;
  old->nodes = nodes;
  return old;
}

void lc_cpu_set_input(lc_cpu_layer *layer, int index, lc_cpu_value *value) {
  layer->inputs[index]->uses--;
  layer->inputs[index] = value;
  value->uses++;
}

void lc_cpu_unlink(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  *(layer->previous ? &layer->previous->next : &compiler->first) = layer->next;
  *(layer->next ? &layer->next->previous : &compiler->last) = layer->previous;
}

void lc_cpu_remove(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  count_uses(layer, -1);
  lc_cpu_unlink(compiler, layer);
}

/* Of the nodes that run as they are, patterns look only through these, which cannot fail. */
static bool may_be_dropped(const lc_cpu_layer *layer) {
  if (layer->op != LC_CPU_NODE) return true;
  const lc_node *node = layer->node;
  if (node->output_count != 1 || node->op != lc_op_find(node->def) || node->defers_shapes ||
      node->outputs[0]->def->is_variable) {
    return false;
  }
  const int code = layer->function;
  return lc_moves_of(node) || code == LC_CAST || code == LC_NOT_EQUAL || code == LC_SELECT_V2 ||
         (code == LC_POW && layer->output->tensor.type == LOCUM_FLOAT32) ||
         node->op == &lc_op_scaled_dot_product_attention;
}

void lc_cpu_remove_unused(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->last; layer; layer = layer->previous) {
    if (layer->output && layer->output->uses == 0 && may_be_dropped(layer))
      lc_cpu_remove(compiler, layer);
  }
}

locum_status lc_cpu_take_nodes(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                               const lc_cpu_layer *other) {
  int *nodes;
  LC_NEW(nodes, compiler->pool, layer->nodes.count + other->nodes.count, compiler->error);
  int count = 0;
  for (int i = 0; i < other->nodes.count; i++) nodes[count++] = other->nodes.at[i];
  for (int i = 0; i < layer->nodes.count; i++) nodes[count++] = layer->nodes.at[i];
  layer->nodes = (lc_indices){nodes, count};
  return LOCUM_OK;
}

locum_status lc_cpu_add_reshape(lc_cpu_compiler *compiler, lc_cpu_value *from, lc_cpu_value *to,
                                lc_cpu_layer *before) {
  const lc_cpu_layer layer = {
      .op = LC_CPU_RESHAPE, .inputs = &from, .input_count = 1, .output = to};
  return lc_cpu_insert(compiler, &layer, before) ? LOCUM_OK : lc_cpu_out_of_memory(compiler);
}
