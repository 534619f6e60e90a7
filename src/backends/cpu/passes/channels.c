#include "backends/cpu/passes/channels.h"

#include <string.h>

static void gather(void *to, const void *from, size_t run, lc_cpu_channels channels) {
  for (int i = 0, count; i < channels.count; i += count) {
    const int32_t *kept = channels.kept + i;
    for (count = 1; i + count < channels.count && kept[count] == kept[0] + count;) count++;
    memcpy((char *)to + (size_t)i * run, (const char *)from + (size_t)kept[0] * run,
           (size_t)count * run);
  }
}

static locum_status keep_along(lc_cpu_compiler *compiler, lc_cpu_value **constant, int axis,
                               lc_cpu_channels channels) {
  lc_cpu_value *whole = *constant;
  lc_shape shape = whole->tensor.shape;
  const size_t length = (size_t)shape.dims[axis];
  const size_t run =
      lc_shape_product(&shape, axis + 1, shape.rank) * lc_type_size(whole->tensor.type);
  shape.dims[axis] = channels.count;
  *constant = lc_cpu_new_constant(compiler, whole, &shape, channels.kept,
                                  (size_t)channels.count * sizeof(int32_t));
  if (!*constant) return lc_cpu_out_of_memory(compiler);
  LC_TRY(lc_cpu_hold(compiler, whole));
  for (size_t i = 0; i < lc_shape_product(&shape, 0, axis); i++) {
    gather((char *)(*constant)->tensor.data + i * (size_t)channels.count * run,
           (const char *)whole->tensor.data + i * length * run, run, channels);
  }
  lc_cpu_release(compiler, whole);
  return LOCUM_OK;
}

locum_status lc_cpu_keep_inputs(lc_cpu_compiler *compiler, lc_cpu_layer *conv,
                                lc_cpu_channels channels) {
  conv->conv.input_channels = conv->conv.group_inputs = channels.count;
  return keep_along(compiler, &conv->weights, 3, channels);
}

locum_status lc_cpu_keep_outputs(lc_cpu_compiler *compiler, lc_cpu_layer *conv,
                                 lc_cpu_channels channels) {
  lc_conv_params *params = &conv->conv;
  const bool is_depthwise = conv->op == LC_CPU_DEPTHWISE;
  params->output_channels = params->product.channels = channels.count;
  if (is_depthwise) params->input_channels = params->groups = channels.count;
  if (!is_depthwise) params->group_outputs = channels.count;
  params->product.multipliers = NULL; /* which only 16-bit layers read */
  if (params->product.weight_scales) {
    float *scales;
    LC_NEW(scales, compiler->pool, channels.count, compiler->error);
    gather(scales, params->product.weight_scales, sizeof *scales, channels);
    params->product.weight_scales = scales;
  }
  if (conv->bias)
    LC_TRY(keep_along(compiler, &conv->bias, conv->bias->tensor.shape.rank - 1, channels));
  return keep_along(compiler, &conv->weights, is_depthwise ? 3 : 0, channels);
}

lc_cpu_value *lc_cpu_with_channels(lc_cpu_compiler *compiler, const lc_cpu_value *like, int count) {
  lc_shape shape = like->tensor.shape;
  shape.dims[shape.rank - 1] = count;
  return lc_cpu_new_value(compiler, like, &shape);
}
