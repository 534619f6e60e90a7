/* GATHER and GATHER_ND */
#include <string.h>

#include "ops/index/rows.h"
#include "ops/shape/elements.h"
#include "ops/shape/operands.h"
#include "ops/string_tensor.h"

static locum_status set_gathered(lc_node *node, const lc_dims *dims, lc_shape *string_shape,
                                 locum_error *error) {
  LC_TRY(lc_check_data(node, node->inputs[0], LC_TYPES_DATA, error));
  LC_CHECK_TYPE(node->inputs[1], "the indices", LC_TYPES_ANY_INDEX);
  lc_shape shape;
  LC_TRY(lc_make_shape(node, dims->at, dims->rank, &shape, error));
  return lc_set_or_defer_shape(node, &shape, string_shape, error);
}

static locum_status prepare_gather(lc_node *node, locum_error *error) {
  lc_gather_params *p = node->params;
  const lc_shape *from = &node->inputs[0]->shape;
  const lc_shape *indices = &node->inputs[1]->shape;
  LC_TRY(lc_check_axis(node, lc_attr_int(node->def, "axis", 0), from->rank, &p->axis, error));
  const int64_t option = lc_attr_int(node->def, "batch_dims", 0);
  const int64_t batch_dims = option < 0 ? option + indices->rank : option;
  LC_REQUIRE(batch_dims >= 0 && batch_dims <= LC_MIN(p->axis, indices->rank),
             "batch_dims %lld does not fit axis %d and indices of rank %d", (long long)option,
             p->axis, indices->rank);
  p->batch_dims = (int)batch_dims;
  for (int d = 0; d < p->batch_dims; d++) {
    LC_REQUIRE(from->dims[d] == indices->dims[d], "batch dimension %d differs in %s and %s", d,
               lc_shape_name(from).text, lc_shape_name(indices).text);
  }
  p->batch = lc_shape_product(from, 0, p->batch_dims);
  p->outer = lc_shape_product(from, p->batch_dims, p->axis);
  p->axis_size = (size_t)from->dims[p->axis];
  p->inner = lc_shape_product(from, p->axis + 1, from->rank);
  p->picks = lc_shape_product(indices, p->batch_dims, indices->rank);

  lc_dims dims = {0};
  lc_append_dims(&dims, from, 0, p->axis);
  lc_append_dims(&dims, indices, p->batch_dims, indices->rank);
  lc_append_dims(&dims, from, p->axis + 1, from->rank);
  return set_gathered(node, &dims, &p->string_shape, error);
}

/* The first input element of a pick. `group` counts batches and outer positions together. */
static inline size_t gather_source(const lc_node *node, size_t batch, size_t group, size_t pick) {
  const lc_gather_params *p = node->params;
  const size_t index = (size_t)lc_index_at(node->inputs[1], batch * p->picks + pick);
  return (group * p->axis_size + index) * p->inner;
}

static lc_string gathered_string(void *context, size_t index) {
  const lc_node *node = context;
  const lc_gather_params *p = node->params;
  const size_t row = index / p->inner;
  const size_t group = row / p->picks;
  const size_t source = gather_source(node, group / p->outer, group, row % p->picks);
  return lc_string_at(node->inputs[0], source + index % p->inner);
}

/* `size` is that of an element, or 0 for a packed type. Short rows are not worth a call. */
static inline void copy_row(const lc_node *node, size_t size, size_t source, size_t target,
                            size_t count) {
  const lc_tensor *input = node->inputs[0];
  const char *from = (const char *)input->data + source * size;
  char *to = (char *)node->outputs[0]->data + target * size;
  if (size == 0) {
    lc_copy_elements(input->type, input->data, source, node->outputs[0]->data, target, count);
  } else {
    memcpy(to, from, size * count);
  }
}

/* With int32 indices. `bytes` is a constant for the shortest rows, as when sound is cut into
 * frames. */
static inline __attribute__((always_inline)) void gather_rows(const lc_node *node, size_t bytes) {
  const lc_gather_params p = *(const lc_gather_params *)node->params;
  const char *from = node->inputs[0]->data;
  char *to = node->outputs[0]->data;
  for (size_t group = 0; group < p.batch * p.outer; group++, from += p.axis_size * bytes) {
    const int32_t *indices = (const int32_t *)node->inputs[1]->data + group / p.outer * p.picks;
    for (size_t pick = 0; pick < p.picks; pick++, to += bytes)
      memcpy(to, from + (size_t)indices[pick] * bytes, bytes);
  }
}

static locum_status run_gather(lc_node *node, locum_error *error) {
  const lc_gather_params *p = node->params;
  const lc_tensor *input = node->inputs[0];
  lc_tensor *output = node->outputs[0];
  LC_TRY(lc_check_indices(node, node->inputs[1], &input->shape.dims[p->axis], 1, error));
  if (input->type == LOCUM_STRING) {
    return lc_write_strings(node, 0, &p->string_shape, gathered_string, node, error);
  }
  const size_t size = lc_type_size(input->type);
  switch (node->inputs[1]->type == LOCUM_INT32 && output->bytes ? size * p->inner : 0) {
    case 0: break;
    case 1: gather_rows(node, 1); return LOCUM_OK;
    case 4: gather_rows(node, 4); return LOCUM_OK;
    case 8: gather_rows(node, 8); return LOCUM_OK;
    default: gather_rows(node, size * p->inner); return LOCUM_OK;
  }
  size_t target = 0;
  for (size_t group = 0; group < p->batch * p->outer; group++) {
    const size_t batch = group / p->outer;
    for (size_t pick = 0; pick < p->picks; pick++, target += p->inner) {
      copy_row(node, size, gather_source(node, batch, group, pick), target, p->inner);
    }
  }
  lc_clear_spare_bits(output);
  return LOCUM_OK;
}

static locum_status prepare_gather_nd(lc_node *node, locum_error *error) {
  lc_index_nd_params *p = node->params;
  const lc_shape *from = &node->inputs[0]->shape;
  const lc_shape *indices = &node->inputs[1]->shape;
  LC_TRY(lc_read_index_nd(node, node->inputs[1], from, p, error));
  lc_dims dims = {0};
  lc_append_dims(&dims, indices, 0, indices->rank - 1);
  lc_append_dims(&dims, from, p->depth, from->rank);
  return set_gathered(node, &dims, &p->string_shape, error);
}

static size_t gather_nd_source(const lc_node *node, size_t pick) {
  const lc_index_nd_params *p = node->params;
  const int32_t *dims = node->inputs[0]->shape.dims;
  return lc_row_of(node->inputs[1], pick * (size_t)p->depth, dims, p->depth) * p->inner;
}

static lc_string gathered_nd_string(void *context, size_t index) {
  const lc_node *node = context;
  const size_t inner = ((const lc_index_nd_params *)node->params)->inner;
  return lc_string_at(node->inputs[0], gather_nd_source(node, index / inner) + index % inner);
}

static locum_status run_gather_nd(lc_node *node, locum_error *error) {
  const lc_index_nd_params *p = node->params;
  const lc_tensor *input = node->inputs[0];
  LC_TRY(lc_check_indices(node, node->inputs[1], input->shape.dims, p->depth, error));
  if (input->type == LOCUM_STRING) {
    return lc_write_strings(node, 0, &p->string_shape, gathered_nd_string, node, error);
  }
  const size_t size = lc_type_size(input->type);
  for (size_t pick = 0; pick < p->picks; pick++) {
    copy_row(node, size, gather_nd_source(node, pick), pick * p->inner, p->inner);
  }
  lc_clear_spare_bits(node->outputs[0]);
  return LOCUM_OK;
}

const lc_op lc_op_GATHER = {LC_ARITY(2, 2, 1), .params_size = sizeof(lc_gather_params),
                            .prepare = prepare_gather, .run = run_gather};
const lc_op lc_op_GATHER_ND = {LC_ARITY(2, 2, 1), .params_size = sizeof(lc_index_nd_params),
                               .prepare = prepare_gather_nd, .run = run_gather_nd};
