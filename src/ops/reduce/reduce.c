/* Reductions. Floats accumulate in float64, so that a long sum is fit to judge other backends by;
 * integers accumulate in 64 bits and wrap. */
#include "ops/reduce/reduce.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "ops/elementwise/convert.h"

/* Folds `count` values into one total if `step` is 0, and into one total each if it is 1. */
typedef void (*fold_kernel)(void *restrict totals, size_t step, const void *restrict values,
                            size_t count);

#define FOLD_KERNEL(name, type, expression)                                              \
  static inline type name##_step(type total, type x) { return (expression); }            \
  static void name(void *restrict totals, size_t step, const void *restrict values,      \
                   size_t count) {                                                       \
    for (size_t i = 0; step == 0 && i < count; i++) {                                    \
      *(type *)totals = name##_step(*(type *)totals, ((const type *)values)[i]);         \
    }                                                                                    \
    for (size_t i = 0; step == 1 && i < count; i++) {                                    \
      ((type *)totals)[i] = name##_step(((type *)totals)[i], ((const type *)values)[i]); \
    }                                                                                    \
  }

FOLD_KERNEL(sum_doubles, double, total + x)
FOLD_KERNEL(sum_integers, uint64_t, total + x)
FOLD_KERNEL(product_doubles, double, (total * x))
FOLD_KERNEL(product_integers, uint64_t, (total * x))
FOLD_KERNEL(max_doubles, double, x > total || isnan(x) ? x : total)
FOLD_KERNEL(max_integers, int64_t, x > total ? x : total)
FOLD_KERNEL(min_doubles, double, x < total || isnan(x) ? x : total)
FOLD_KERNEL(min_integers, int64_t, x < total ? x : total)

typedef enum fold_kind { SUM, MEAN, PRODUCT, MAXIMUM, MINIMUM } fold_kind;

typedef struct reduction {
  fold_kind kind;
  lc_types types;
} reduction;

static fold_kind kind_of(const lc_node *node) { return ((const reduction *)node->op->user)->kind; }

static locum_status read_axes(const lc_node *node, uint32_t *axes, locum_error *error) {
  const lc_tensor *list = node->inputs[1];
  const int rank = node->inputs[0]->shape.rank;
  LC_CHECK_TYPE(list, "the list of axes", LC_TYPES_INDEX);
  if (rank == 0) return LOCUM_OK; /* TFLite lets a scalar have any axes */
  for (size_t i = 0, count = lc_count(list); i < count; i++) {
    int axis;
    LC_TRY(lc_check_axis(node, lc_integer_at(list, i), rank, &axis, error));
    *axes |= 1U << axis;
  }
  return LOCUM_OK;
}

/* Divides as TFLite does, without normalising the mantissa, since that decides how ties round. */
static lc_multiplier divided(lc_multiplier multiplier, size_t count) {
  int shift = 0;
  while (count >> shift > 1 && multiplier.exponent - shift > -31) shift++;
  const int64_t mantissa = ((int64_t)multiplier.mantissa << shift) / (int64_t)count;
  return (lc_multiplier){.mantissa = (int32_t)mantissa, .exponent = multiplier.exponent - shift};
}

static locum_status prepare_scales(const lc_node *node, lc_reduce_params *params,
                                   locum_error *error) {
  const lc_quant *from = &node->inputs[0]->quant;
  const lc_quant *to = &node->outputs[0]->quant;
  const fold_kind kind = kind_of(node);
  if (kind == MAXIMUM || kind == MINIMUM) return LOCUM_OK;
  LC_REQUIRE(kind != PRODUCT, "only one of the input and the output has a scale");
  LC_CHECK_QUANTIZED(node->inputs[0], "the input");
  LC_CHECK_QUANTIZED(node->outputs[0], "the output");
  const size_t count = LC_MAX(params->count, 1);
  params->quantized = true;
  params->multiplier = lc_multiplier_of((double)from->scale / to->scale);
  if (kind == MEAN) params->multiplier = divided(params->multiplier, count);
  return LOCUM_OK;
}

static locum_status reduce_prepare(lc_node *node, locum_error *error) {
  lc_reduce_params *params = node->params;
  const lc_tensor *input = node->inputs[0];
  const lc_tensor *output = node->outputs[0];
  LC_CHECK_TYPE(input, "the input", ((const reduction *)node->op->user)->types);
  LC_CHECK_SAME_TYPE(output, "the output", input->type);
  LC_TRY(read_axes(node, &params->axes, error));
  params->keep_dims = lc_attr_int(node->def, "keep_dims", 0) != 0;

  lc_shape kept = input->shape;
  lc_shape dropped = {0};
  params->count = 1;
  for (int axis = 0; axis < kept.rank; axis++) {
    if (params->axes & (1U << axis)) {
      params->count *= (size_t)kept.dims[axis];
      kept.dims[axis] = 1;
    } else {
      dropped.dims[dropped.rank++] = kept.dims[axis];
    }
  }
  const lc_shape *const operand = &kept;
  lc_broadcast_init(&params->walk, &input->shape, &operand, 1);
  if (lc_is_quantized(input) || lc_is_quantized(output))
    LC_TRY(prepare_scales(node, params, error));
  node->scratch_bytes = lc_size_mul(lc_shape_count(&kept), sizeof(int64_t));
  return lc_set_shape(node, 0, params->keep_dims ? &kept : &dropped, error);
}

static void fold_input(const lc_node *node, locum_type wide, fold_kernel fold) {
  const lc_reduce_params *params = node->params;
  const lc_tensor *input = node->inputs[0];
  const size_t step = lc_row_step(&params->walk, 0);
  const size_t total = lc_count(input);
  int64_t *totals = node->scratch; /* or doubles, which have the same size */
  lc_walker walker = {.broadcast = &params->walk};
  for (size_t start = 0; start < total; start += LC_CHUNK) {
    const size_t count = LC_MIN(total - start, LC_CHUNK);
    lc_chunk spare;
    const int64_t *values = lc_load(input->type, lc_element(input, start), count, wide, &spare);
    for (size_t done = 0; done < count;) {
      size_t index;
      const size_t run = lc_walk(&walker, count - done, &index);
      fold(totals + index, step, values + done, run);
      done += run;
    }
  }
}

static void reduce_floats(const lc_node *node, double *totals, size_t count) {
  const lc_reduce_params *params = node->params;
  const double far = params->count ? INFINITY : FLT_MAX; /* TFLite's extreme of nothing is finite */
  const double starts[] = {[PRODUCT] = 1, [MAXIMUM] = -far, [MINIMUM] = far};
  static const fold_kernel folds[] = {[SUM] = sum_doubles,
                                      [MEAN] = sum_doubles,
                                      [PRODUCT] = product_doubles,
                                      [MAXIMUM] = max_doubles,
                                      [MINIMUM] = min_doubles};
  const fold_kind kind = kind_of(node);
  for (size_t i = 0; i < count; i++) totals[i] = starts[kind];
  fold_input(node, LOCUM_FLOAT64, folds[kind]);
  if (kind != MEAN) return;
  for (size_t i = 0; i < count; i++) {
    totals[i] = params->count ? totals[i] / (double)params->count : NAN;
  }
}

/* A total in the output's steps. */
static int64_t rescaled(const lc_node *node, int64_t total) {
  const lc_reduce_params *params = node->params;
  const lc_multiplier by = params->multiplier;
  const int64_t sum = total - (int64_t)params->count * node->inputs[0]->quant.zero_point;
  if (sum == lc_saturate_int32(sum)) return lc_multiply((int32_t)sum, by);
  const double steps = ldexp((double)sum * by.mantissa, by.exponent - 31);
  return llround(fmin(fmax(steps, INT32_MIN), INT32_MAX));
}

static void reduce_integers(const lc_node *node, int64_t *totals, size_t count) {
  const lc_reduce_params *params = node->params;
  const lc_tensor *output = node->outputs[0];
  const int64_t min = lc_integer_min(output->type);
  const int64_t max = lc_integer_max(output->type);
  const int64_t starts[] = {[PRODUCT] = 1, [MAXIMUM] = min, [MINIMUM] = max};
  const fold_kernel folds[] = {[SUM] = sum_integers,
                               [MEAN] = sum_integers,
                               [PRODUCT] = product_integers,
                               [MAXIMUM] = max_integers,
                               [MINIMUM] = min_integers};
  const fold_kind kind = kind_of(node);
  for (size_t i = 0; i < count; i++) totals[i] = starts[kind];
  fold_input(node, LOCUM_INT64, folds[kind]);
  for (size_t i = 0; i < count; i++) {
    if (params->quantized) {
      const int64_t stored = rescaled(node, totals[i]) + output->quant.zero_point;
      totals[i] = LC_MIN(LC_MAX(stored, min), max);
    } else if (kind == MEAN && params->count > 0) {
      totals[i] /= (int64_t)params->count;
    }
  }
}

typedef uint8_t flags __attribute__((vector_size(16)));

/* Not zero for each byte that settles the result: a true one for ANY, a false one for ALL. */
static inline flags deciding(const uint8_t *values, bool is_all) {
  flags x;
  memcpy(&x, values, sizeof x);
  return is_all ? (flags)(x == 0) : x;
}

static inline bool any_decides(const uint8_t *values, size_t count, bool is_all) {
  flags any = {0};
  size_t i = 0;
  for (; i + sizeof any <= count; i += sizeof any) any |= deciding(values + i, is_all);
  uint64_t halves[2];
  memcpy(halves, &any, sizeof any);
  for (; i < count; i++) halves[0] |= (values[i] == 0) == is_all;
  return halves[0] | halves[1];
}

static inline void note_deciding(const uint8_t *values, size_t count, bool is_all, uint8_t *seen) {
  size_t i = 0;
  for (flags any; i + sizeof any <= count; i += sizeof any) {
    memcpy(&any, seen + i, sizeof any);
    any |= deciding(values + i, is_all);
    memcpy(seen + i, &any, sizeof any);
  }
  for (; i < count; i++) seen[i] |= (values[i] == 0) == is_all;
}

/* The output first notes whether a deciding value has been seen. */
static void reduce_booleans(const lc_node *node, bool is_all) {
  const lc_reduce_params *params = node->params;
  const size_t step = lc_row_step(&params->walk, 0), count = lc_count(node->outputs[0]);
  const uint8_t *values = node->inputs[0]->data;
  uint8_t *seen = memset(node->outputs[0]->data, 0, count);
  lc_walker walker = {.broadcast = &params->walk};
  size_t index = 0, run = 0;
  for (size_t left = lc_count(node->inputs[0]); left > 0; left -= run, values += run) {
    /* If one run covers the whole output, so do all. */
    if (step == 0 || run != count) run = lc_walk(&walker, left, &index);
    if (step == 0) {
      seen[index] |= any_decides(values, run, is_all);
    } else {
      note_deciding(values, run, is_all, seen + index);
    }
  }
  for (size_t i = 0; i < count; i++) seen[i] = (seen[i] == 0) == is_all;
}

static locum_status reduce_run(lc_node *node, locum_error *error) {
  (void)error;
  const lc_tensor *output = node->outputs[0];
  if (output->type == LOCUM_BOOL && output->bytes &&
      (kind_of(node) == MAXIMUM || kind_of(node) == MINIMUM)) {
    reduce_booleans(node, kind_of(node) == MINIMUM);
    return LOCUM_OK;
  }
  const size_t count = lc_count(output);
  const bool floats = lc_wide_type(output->type) != LOCUM_INT64;
  if (floats) {
    reduce_floats(node, node->scratch, count);
  } else {
    reduce_integers(node, node->scratch, count);
  }
  lc_convert(floats ? LOCUM_FLOAT64 : LOCUM_INT64, node->scratch, output->type, output->data,
             count);
  return LOCUM_OK;
}

#define NUMBERS (LC_TYPES_FLOAT | LC_TYPE(FLOAT64) | LC_TYPES_INTEGER)
#define REDUCTION(kind, types)                                                               \
  {                                                                                          \
    LC_ARITY(2, 2, 1), .shape_inputs = LC_INPUT(1), .params_size = sizeof(lc_reduce_params), \
                       .prepare = reduce_prepare, .run = reduce_run,                         \
                       .user = &(const reduction){kind, types},                              \
  }

const lc_op lc_op_MEAN = REDUCTION(MEAN, NUMBERS);
const lc_op lc_op_SUM = REDUCTION(SUM, NUMBERS | LC_TYPE(BOOL));
const lc_op lc_op_REDUCE_PROD = REDUCTION(PRODUCT, NUMBERS | LC_TYPE(BOOL));
const lc_op lc_op_REDUCE_MAX = REDUCTION(MAXIMUM, NUMBERS | LC_TYPE(BOOL));
const lc_op lc_op_REDUCE_MIN = REDUCTION(MINIMUM, NUMBERS | LC_TYPE(BOOL));
const lc_op lc_op_REDUCE_ANY = REDUCTION(MAXIMUM, LC_TYPE(BOOL));
const lc_op lc_op_REDUCE_ALL = REDUCTION(MINIMUM, LC_TYPE(BOOL));
