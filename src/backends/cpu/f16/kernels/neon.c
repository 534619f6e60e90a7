/* The kernels for float16. Unlike those for float32, they read into their inputs' padding. */
#include "backends/cpu/f16/names.h"

#if LC_BUILDS_F16
#include "backends/cpu/f32/kernels/prelude.h"
#include "backends/cpu/vector/neon_halves.h"

LC_ARM_EXTENSION_BEGIN("fullfp16")
/* clang-format off */
#include "backends/cpu/f32/kernels/basics.inc"
#include "backends/cpu/f16/kernels/functions.inc"
#include "backends/cpu/f32/kernels/maps.inc"
#include "backends/cpu/f32/kernels/long_maps.inc"
#include "backends/cpu/f32/kernels/pool.inc"
#include "backends/cpu/f16/kernels/means.inc"
#include "backends/cpu/f32/kernels/product.inc"
#include "backends/cpu/f32/kernels/depthwise.inc"
/* clang-format on */
LC_ARM_EXTENSION_END

const lc_f32_kernels *lc_f16_kernels_for(lc_features features) {
  static const lc_f32_kernels table = {
      .needs = LC_FEATURE_FP16,
      .lanes = VF_LANES,
      .panel_vectors = PANEL_VECTORS,
      .product = product,
      .depthwise = depthwise,
      .pool = pool_halves,
      .unary = {UNARY_FUNCTIONS(MAP_ENTRY) LONG_FUNCTIONS(MAP_ENTRY)},
      .binary = {BINARY_FUNCTIONS(MAP_ENTRY)},
      .fold_pixels = fold_pixels,
      .blend_pixels = blend_pixels,
      .blend_rows = blend_rows};
  (void)features;
  return &table;
}
#endif
