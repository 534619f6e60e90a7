#ifndef LC_BACKENDS_CPU_F32_SPARSE_H
#define LC_BACKENDS_CPU_F32_SPARSE_H

#include "backends/cpu/method.h"

extern const lc_cpu_method lc_cpu_f32_sparse_conv;

/* Of a pointwise convolution by that method. */
double lc_f32_sparse_cost(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                          size_t nonzeros);

#endif
