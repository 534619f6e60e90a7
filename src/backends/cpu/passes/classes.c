/* Makes one layer of an enlargement and the ARG_MAX over its channels, as at the end of a
 * segmentation model. */
#include "backends/cpu/passes/passes.h"

locum_status lc_cpu_pass_classes(lc_cpu_compiler *compiler) {
  for (lc_cpu_layer *layer = compiler->first; layer; layer = layer->next) {
    if (layer->method != &lc_cpu_q8_image_arg_max || layer->function != LC_ARG_MAX) continue;
    const lc_cpu_layer *resize = lc_cpu_made_by(layer->inputs[0], LC_CPU_RESIZE);
    if (!resize || resize->method != &lc_cpu_q8_resize || resize->epilogue_count ||
        resize->output->uses > 1)
      continue;
    lc_cpu_layer fused = *resize;
    fused.function = LC_ARG_MAX;
    fused.output = layer->output;
    fused.method = lc_cpu_choose(compiler, &fused);
    if (!fused.method) continue;
    if (!lc_cpu_replace(compiler, layer, &fused)) return lc_cpu_out_of_memory(compiler);
    LC_TRY(lc_cpu_take_nodes(compiler, layer, resize));
  }
  return LOCUM_OK;
}
