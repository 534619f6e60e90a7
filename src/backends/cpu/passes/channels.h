/* For passes that keep only some channels of a convolution. */
#ifndef LC_BACKENDS_CPU_PASSES_CHANNELS_H
#define LC_BACKENDS_CPU_PASSES_CHANNELS_H

#include "backends/cpu/passes/passes.h"

typedef struct lc_cpu_channels {
  const int32_t *kept; /* in rising order */
  int count;
} lc_cpu_channels;

/* These change a copy of a layer of one group, or a depthwise one, but not its inputs or output. */
LC_MUST_USE locum_status lc_cpu_keep_inputs(lc_cpu_compiler *compiler, lc_cpu_layer *conv,
                                            lc_cpu_channels channels);
LC_MUST_USE locum_status lc_cpu_keep_outputs(lc_cpu_compiler *compiler, lc_cpu_layer *conv,
                                             lc_cpu_channels channels);

/* A new value like that one, with another number of channels; or NULL. */
lc_cpu_value *lc_cpu_with_channels(lc_cpu_compiler *compiler, const lc_cpu_value *like, int count);

#endif
