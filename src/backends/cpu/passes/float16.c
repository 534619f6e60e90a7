/* Chooses the layers that compute in float16. Convolutions do unless their numbers may not fit, and
 * the light layers after them follow, so that activations stay narrow in between. Each result gets
 * a cast back to float32, which is removed as unused if every reader takes the float16 form. */
#include <math.h>
#include <string.h>

#include "backends/cpu/passes/halves.h"
#include "backends/cpu/vector/target.h"
#include "base/half.h"

#include "ops/elementwise/convert.h"

#if LC_BUILDS_F16

#define LARGEST_HALF 65504.0F
#define SMALLEST_NORMAL_HALF 0x1p-14F

enum { MAY_BE_HUGE = 1 }; /* a value's mark */
enum { MOST_TAPS = 256 }; /* of a depthwise window, whose sum is never carried */

/* ---- Methods ---- */

#define TWINS(X)          \
  X(conv)                 \
  X(multiplied_depthwise) \
  X(depthwise)            \
  X(column_depthwise) X(pool) X(global_pool) X(reduce) X(resize) X(unary) X(binary) X(broadcast)
#define DECLARE(name) extern const lc_cpu_method lc_cpu_f16_##name;
#define PAIR(name) {&lc_cpu_f32_##name, &lc_cpu_f16_##name},

TWINS(DECLARE)

static bool is_move(const lc_cpu_layer *layer) {
  return layer->op >= LC_CPU_RESHAPE || layer->method == &lc_cpu_resize_nearest;
}

/* The method that does the same in float16, or NULL. */
static const lc_cpu_method *twin_of(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  static const lc_cpu_method *const twins[][2] = {TWINS(PAIR)};
  if (is_move(layer)) return layer->method;
  if (layer->op == LC_CPU_CONV)
    return lc_cpu_gains_from_halves(compiler, layer) ? &lc_cpu_f16_conv : NULL;
  for (int i = 0; i < LC_COUNT(twins); i++) {
    if (twins[i][0] == layer->method) return twins[i][1];
  }
  return NULL;
}

/* ---- Ranges ---- */

static bool is_square(const lc_cpu_layer *layer) {
  return layer->function == LC_MUL && layer->inputs[0] == layer->inputs[1];
}

/* Whether ordinary inputs can give results beyond float16. */
static bool expands_range(const lc_cpu_layer *layer) {
  switch (layer->function) {
    case LC_SQUARE:
    case LC_CPU_CUBE:
    case LC_POW:
    case LC_EXP:
    case LC_SQUARED_DIFFERENCE:
    case LC_SUM:
    case LC_CUMSUM:
    case LC_REDUCE_PROD:
    case LC_RFFT2D: return true;
    case LC_CPU_POWER: return layer->unary.alpha > 1;
    default: return is_square(layer);
  }
}

/* Whether huge inputs give ordinary results. */
static bool compresses_range(const lc_cpu_layer *layer) {
  switch (layer->function) {
    case LC_LOG:
    case LC_SQRT:
    case LC_RSQRT:
    case LC_LOGISTIC:
    case LC_TANH:
    case LC_SOFTMAX:
    case LC_L2_NORMALIZATION: return true;
    case LC_CPU_POWER: return layer->unary.alpha <= 0.5F;
    default: return layer->op == LC_CPU_NORM || layer->op == LC_CPU_ATTENTION;
  }
}

/* Whether a light layer keeps its range, and has a kernel. */
static bool can_follow(const lc_cpu_layer *layer) {
  if (layer->op == LC_CPU_PAD) {
    float fill;
    memcpy(&fill, layer->pad.fill, sizeof fill);
    return fabsf(fill) <= LARGEST_HALF;
  }
  if (layer->op != LC_CPU_UNARY && layer->op != LC_CPU_BINARY) return true;
  switch (layer->function) {
    case LC_RELU:
    case LC_RELU6:
    case LC_RELU_N1_TO_1:
    case LC_RELU_0_TO_1:
    case LC_LEAKY_RELU:
    case LC_ABS:
    case LC_NEG:
    case LC_LOGISTIC:
    case LC_CPU_SWISH:
    case LC_HARD_SWISH:
    case LC_ADD:
    case LC_SUB:
    case LC_MUL:
    case LC_MAXIMUM:
    case LC_MINIMUM:
    case LC_PRELU: return true;
    case LC_DIV:
      return layer->inputs[1]->is_constant &&
             lc_count(&layer->inputs[0]->tensor) == lc_count(&layer->output->tensor);
    default: return false;
  }
}

static void fill_magnitude(const lc_cpu_layer *probe, void *packed) {
  const lc_cpu_value *constant = probe->weights;
  const size_t count = lc_count(&constant->tensor);
  float decoded[256], largest = 0;
  for (size_t first = 0; first < count; first += LC_COUNT(decoded)) {
    const size_t run = LC_MIN(count - first, LC_COUNT(decoded));
    const float *x = lc_cpu_floats_at(constant, first, run, decoded);
    for (size_t i = 0; i < run; i++) largest = fmaxf(largest, fabsf(x[i]));
  }
  memcpy(packed, &largest, sizeof largest);
}

/* A constant's largest absolute value. It is stored like packed weights, so that a launch which
 * finds those need not read the model's. */
static locum_status magnitude_of(lc_cpu_compiler *compiler, lc_cpu_value *constant, float *result) {
  lc_cpu_layer probe = {.weights = constant};
  const lc_cpu_packing packing = {.layout = "magnitude 1",
                                  .sources = {constant},
                                  .bytes = sizeof *result,
                                  .fill = fill_magnitude,
                                  .decodes = true};
  const void *packed;
  LC_TRY(lc_cpu_pack(compiler, &probe, &packing, &packed));
  memcpy(result, packed, sizeof *result);
  return LOCUM_OK;
}

typedef struct fit {
  bool overflows;
  bool underflows;
} fit;

static locum_status check_constant(lc_cpu_compiler *compiler, lc_cpu_value *value, fit *found) {
  if (!value || !value->is_constant ||
      (value->encoded && value->encoded->tensor.type == LOCUM_FLOAT16))
    return LOCUM_OK;
  float magnitude;
  LC_TRY(magnitude_of(compiler, value, &magnitude));
  found->overflows |= magnitude > LARGEST_HALF;
  found->underflows |= magnitude > 0 && magnitude < SMALLEST_NORMAL_HALF;
  return LOCUM_OK;
}

/* A tiny bias does no harm, but a tiny factor or an epsilon would vanish. */
static locum_status check_constants(lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                                    fit *found) {
  LC_TRY(check_constant(compiler, layer->bias, found));
  found->underflows = false;
  for (int i = 0; i < layer->input_count; i++)
    LC_TRY(check_constant(compiler, layer->inputs[i], found));
  return check_constant(compiler, layer->weights, found);
}

/* ---- Choosing ---- */

/* Whether float16 is the value's own form, rather than a rounded copy. */
static bool is_born_narrow(const lc_cpu_value *value) {
  const lc_cpu_layer *cast = lc_cpu_made_by(value, LC_CPU_UNARY);
  return cast && cast->inputs[0] == value->narrowed;
}

/* A light layer is not worth a cast, and a move must not round what is exact. */
static bool is_worthwhile(const lc_cpu_layer *layer) {
  if (layer->op == LC_CPU_CONV) return true;
  if (layer->op == LC_CPU_DEPTHWISE) {
    const lc_window *window = &layer->conv.window;
    return !layer->inputs[0]->is_constant &&
           (int64_t)window->height.size * window->width.size <= MOST_TAPS;
  }
  bool follows = false;
  for (int i = 0; i < layer->input_count; i++) {
    const lc_cpu_value *input = layer->inputs[i];
    if (input->is_constant) continue;
    if (is_move(layer) ? !is_born_narrow(input) : !input->narrowed) return false;
    follows |= is_born_narrow(input);
  }
  return follows && can_follow(layer);
}

/* Kernels read past the end of it, so it is padded like any other value. */
static locum_status fill_constant(lc_cpu_compiler *compiler, lc_cpu_value *from, lc_cpu_value *to) {
  to->is_constant = true;
  to->tensor.storage = LC_STORAGE_OWNED;
  to->tensor.data = lc_pool_alloc(compiler->pool, 1, to->tensor.bytes + LOCUM_TENSOR_PADDING);
  if (!to->tensor.data) return lc_cpu_out_of_memory(compiler);
  LC_TRY(lc_cpu_hold(compiler, from));
  lc_convert(LOCUM_FLOAT32, from->tensor.data, LOCUM_FLOAT16, to->tensor.data,
             lc_count(&to->tensor));
  lc_cpu_release(compiler, from);
  return LOCUM_OK;
}

/* Leaves the layer as it is if the twin does not accept it. */
static locum_status narrow_layer(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                 const lc_cpu_method *twin) {
  lc_cpu_value *result = layer->output;
  lc_cpu_layer narrow = *layer;
  narrow.method = twin;
  narrow.output = lc_cpu_retyped(compiler, result, LOCUM_FLOAT16);
  if (!narrow.output) return lc_cpu_out_of_memory(compiler);
  LC_NEW(narrow.inputs, &compiler->temporary, layer->input_count, compiler->error);
  for (int i = 0; i < layer->input_count; i++) {
    lc_cpu_value *input = layer->inputs[i];
    if (input->is_constant && !input->narrowed) {
      input->narrowed = lc_cpu_retyped(compiler, input, LOCUM_FLOAT16);
      if (!input->narrowed) return lc_cpu_out_of_memory(compiler);
      LC_TRY(fill_constant(compiler, input, input->narrowed));
    }
    LC_TRY(lc_cpu_narrow(compiler, input, LOCUM_FLOAT16, layer));
    narrow.inputs[i] = input->narrowed;
  }
  if (!twin->accepts(compiler, &narrow)) return LOCUM_OK;
  if (layer->op == LC_CPU_PAD)
    lc_convert(LOCUM_FLOAT32, layer->pad.fill, LOCUM_FLOAT16, narrow.pad.fill, 1);
  if (!lc_cpu_replace(compiler, layer, &narrow)) return lc_cpu_out_of_memory(compiler);
  lc_cpu_note_precision(compiler, layer, LOCUM_FLOAT16);
  return lc_cpu_add_cast(compiler, narrow.output, result, layer->next);
}

static locum_status visit(lc_cpu_compiler *compiler, lc_cpu_layer *layer) {
  if (layer->method == &lc_cpu_half_cast && layer->output->tensor.type == LOCUM_FLOAT32 &&
      !layer->inputs[0]->is_constant) {
    layer->output->narrowed = layer->inputs[0];
    return LOCUM_OK;
  }
  bool may_be_huge = expands_range(layer);
  for (int i = 0; i < layer->input_count; i++)
    may_be_huge |= layer->inputs[i] && layer->inputs[i]->mark == MAY_BE_HUGE;

  const bool is_float = layer->method && layer->output->tensor.type == LOCUM_FLOAT32;
  const lc_cpu_method *twin = is_float && !may_be_huge ? twin_of(compiler, layer) : NULL;
  if (twin) {
    fit found = {0};
    LC_TRY(check_constants(compiler, layer, &found));
    may_be_huge = found.overflows;
    if (!found.overflows && !found.underflows && is_worthwhile(layer))
      return narrow_layer(compiler, layer, twin);
  }
  for (int i = 0; may_be_huge && !compresses_range(layer) && i < lc_cpu_output_count(layer); i++)
    lc_cpu_output(layer, i)->mark = MAY_BE_HUGE;
  return LOCUM_OK;
}

locum_status lc_cpu_use_float16(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next)
    LC_TRY(visit(compiler, layer));
  return LOCUM_OK;
}

#endif
