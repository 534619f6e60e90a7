/* The parts of the pass `halves`, which computes float32 layers in 16 bits where that is asked for.
 */
#ifndef LC_BACKENDS_CPU_PASSES_HALVES_H
#define LC_BACKENDS_CPU_PASSES_HALVES_H

#include "backends/cpu/passes/passes.h"

/* A float32 value in `type`. If it has no such form yet, a cast goes in front of `reader`. */
LC_MUST_USE locum_status lc_cpu_narrow(lc_cpu_compiler *compiler, lc_cpu_value *value,
                                       locum_type type, lc_cpu_layer *reader);

LC_MUST_USE locum_status lc_cpu_add_cast(lc_cpu_compiler *compiler, lc_cpu_value *from,
                                         lc_cpu_value *to, lc_cpu_layer *before);

/* Whether a layer is a float32 convolution that gains from twice the rate of multiplication. */
bool lc_cpu_gains_from_halves(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer);

/* For the report. */
void lc_cpu_note_precision(const lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                           locum_type type);

/* Only if LC_BUILDS_F16. */
LC_MUST_USE locum_status lc_cpu_use_float16(lc_cpu_compiler *compiler);

#endif
