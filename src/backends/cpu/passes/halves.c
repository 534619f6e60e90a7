/* Half precision on request: float16 on Arm64, and bfloat16 products on x86-64. */
#include "backends/cpu/passes/halves.h"

#include <string.h>

#include "backends/cpu/f32/panels.h"
#include "backends/cpu/vector/target.h"
#include "backends/host.h"

/* ---- Who asks ---- */

typedef struct permissions {
  bool float16; /* for sums too */
  bool bfloat16;
} permissions;

static bool take_word(const char **text, size_t *left, const char *word) {
  const size_t length = strlen(word);
  if (*left < length || memcmp(*text, word, length) != 0) return false;
  *text += length;
  *left -= length;
  return true;
}

/* The converter lists the types for products, then "acc" and the type for sums: "fp16bf16accfp32".
 */
static permissions read_metadata(const locum_model *model) {
  size_t left;
  const char *text = locum_model_metadata(model, "reduced_precision_support", &left);
  permissions given = {0};
  for (size_t before = 0; text && left != before;) {
    before = left;
    given.float16 |= take_word(&text, &left, "fp16");
    given.bfloat16 |= take_word(&text, &left, "bf16");
  }
  if (!text || !take_word(&text, &left, "acc")) return (permissions){0};
  const bool sums_in_float16 = take_word(&text, &left, "fp16");
  if (!(sums_in_float16 || take_word(&text, &left, "fp32")) || left) return (permissions){0};
  return (permissions){given.float16 && sums_in_float16, given.bfloat16};
}

static permissions permissions_of(const lc_cpu_compiler *compiler) {
  const locum_host *host = compiler->cpu->host;
  const long asked = lc_host_int(host, "fp16", host->prefers_fp16 ? 1 : -1);
  permissions given = {asked > 0, asked > 0};
  if (asked < 0) given = read_metadata(compiler->region->graph->model);
  given.bfloat16 = lc_host_int(host, "bf16", given.bfloat16) > 0;
  return given;
}

/* ---- Editing ---- */

locum_status lc_cpu_add_cast(lc_cpu_compiler *compiler, lc_cpu_value *from, lc_cpu_value *to,
                             lc_cpu_layer *before) {
  lc_cpu_layer cast = {
      .op = LC_CPU_UNARY, .function = LC_CAST, .inputs = &from, .input_count = 1, .output = to};
#if LC_BUILDS_X86
  if (to->tensor.type == LOCUM_BFLOAT16) cast.method = &lc_cpu_bf16_cast;
#endif
  return lc_cpu_insert(compiler, &cast, before) ? LOCUM_OK : lc_cpu_out_of_memory(compiler);
}

locum_status lc_cpu_narrow(lc_cpu_compiler *compiler, lc_cpu_value *value, locum_type type,
                           lc_cpu_layer *reader) {
  if (value->narrowed) return LOCUM_OK;
  value->narrowed = lc_cpu_retyped(compiler, value, type);
  return value->narrowed ? lc_cpu_add_cast(compiler, value, value->narrowed, reader)
                         : lc_cpu_out_of_memory(compiler);
}

/* Winograd's method rounds too much for 16 bits, so it stays where it saves more than they do. */
bool lc_cpu_gains_from_halves(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer) {
  if (layer->op != LC_CPU_CONV || layer->inputs[0]->is_constant) return false;
  if (layer->method == &lc_cpu_f32_winograd) return lc_f32_winograd_share(compiler, layer) > 0.45;
  const lc_cpu_value *encoded = layer->weights->encoded;
  return layer->method == &lc_cpu_f32_conv ||
         (layer->method == &lc_cpu_narrow_float_conv && lc_f32_only(layer) && encoded &&
          encoded->tensor.type == LOCUM_FLOAT16);
}

void lc_cpu_note_precision(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                           locum_type type) {
  for (int n = 0; n < layer->nodes.count; n++) {
    compiler->region->graph->node_uses[layer->nodes.at[n]].precision = type;
  }
}

/* ---- bfloat16 ---- */

#if LC_BUILDS_X86

/* Channels go in pairs. Rounding an input must save far more multiplications than it costs. */
static bool suits_bfloat16(const lc_cpu_layer *layer) {
  enum { LEAST_PRODUCTS = 32 };
  const lc_conv_params *conv = &layer->conv;
  const double products =
      (double)lc_count(&layer->weights->tensor) * (double)lc_cpu_pixels(layer->output);
  return conv->group_inputs % 2 == 0 &&
         products >= LEAST_PRODUCTS * (double)lc_count(&layer->inputs[0]->tensor);
}

/* Its range is float32's, and so are the sums and the results: no layer needs to be kept wide. */
static locum_status use_bfloat16(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) {
    if (!lc_cpu_gains_from_halves(compiler, layer) || !suits_bfloat16(layer)) continue;
    LC_TRY(lc_cpu_narrow(compiler, layer->inputs[0], LOCUM_BFLOAT16, layer));
    lc_cpu_set_input(layer, 0, layer->inputs[0]->narrowed);
    layer->method = &lc_cpu_bf16_conv;
    lc_cpu_note_precision(compiler, layer, LOCUM_BFLOAT16);
  }
  return LOCUM_OK;
}

#endif

locum_status lc_cpu_pass_halves(lc_cpu_compiler *compiler) {
  const permissions given = permissions_of(compiler);
#if LC_BUILDS_F16
  if (given.float16 && lc_cpu_has(compiler, LC_FEATURE_FP16)) return lc_cpu_use_float16(compiler);
#elif LC_BUILDS_X86
  if (given.bfloat16 && lc_cpu_has(compiler, lc_f32_bfloat.needs)) return use_bfloat16(compiler);
#endif
  (void)given;
  return LOCUM_OK;
}
