/* Every float32 kernel, over whichever vector header came before. */

/* clang-format off */
#include "backends/cpu/f32/kernels/basics.inc"
#include "backends/cpu/f32/kernels/roundings.inc"
#include "backends/cpu/f32/kernels/functions.inc"
#include "backends/cpu/f32/kernels/maps.inc"
#include "backends/cpu/f32/kernels/long_maps.inc"
#include "backends/cpu/f32/kernels/folds.inc"
#include "backends/cpu/f32/kernels/find.inc"
#include "backends/cpu/f32/kernels/lstm.inc"
#include "backends/cpu/f32/kernels/pool.inc"
#include "backends/cpu/f32/kernels/product.inc"
#include "backends/cpu/f32/kernels/skipping.inc"
#include "backends/cpu/f32/kernels/sparse.inc"
#include "backends/cpu/f32/kernels/depthwise.inc"
#include "backends/cpu/f32/kernels/winograd.inc"
#include "backends/cpu/f32/kernels/transpose.inc"
#include "backends/cpu/f32/kernels/thin.inc"
#include "backends/cpu/f32/kernels/attention.inc"
#include "backends/cpu/f32/kernels/spectrum.inc"
/* clang-format on */

#define F32_KERNELS(features)                                                                     \
  {                                                                                               \
    .needs = (features), .lanes = VF_LANES, .panel_vectors = PANEL_VECTORS, .product = product,   \
    .winograd_input = winograd_input, .winograd_output = winograd_output, .depthwise = depthwise, \
    .pool = pool, .unary = {UNARY_FUNCTIONS(MAP_ENTRY) LONG_FUNCTIONS(MAP_ENTRY)},                \
    .binary = {BINARY_FUNCTIONS(MAP_ENTRY)}, .fold_pixels = fold_pixels,                          \
    .fold_channels = fold_channels, .softmax = softmax, .normalize = normalize,                   \
    .blend_pixels = blend_pixels, .blend_rows = blend_rows, .find = find,                         \
    .log_softmax = log_softmax, .l2_normalize = l2_normalize, .lstm_cell = lstm_cell,             \
    .transpose = transpose, .dot_lines = dot_lines, .add_lines = add_lines,                       \
    .magnitude = magnitude, .find_extent = find_extent, .mask_scores = mask_scores,               \
    .sparse_product = sparse_product, .real_fft = real_fft, .complex_sizes = complex_sizes,       \
    .soften = soften, .rotate = rotate, .widen = widen, .widen_booleans = widen_booleans,         \
    SKIPPING_KERNELS                                                                              \
  }
