/* What passes and methods may ask for while a region is compiled. */
#ifndef LC_BACKENDS_CPU_COMPILER_H
#define LC_BACKENDS_CPU_COMPILER_H

#include "backends/cpu/ir.h"
#include "base/cpu_features.h"
#include "graph/region.h"
#include "ops/decode.h"

typedef struct lc_cpu_weights lc_cpu_weights;

/* What all regions of a session share. */
typedef struct lc_cpu {
  locum_host *host;
  lc_features features; /* the processor's, capped by the setting "isa" */
  size_t cache_bytes;
  int streams;        /* in which a single row reads weights: see vector/streaming.h */
  int prefetch_bytes; /* ahead of each; or 0 */
  int task_cost;      /* of a layer, below which another thread is no help */
  int strip_rows;     /* if set, chains are as long as can be, with strips of that many rows */
  struct lc_thread_pool *pool;
  int threads;
  lc_cpu_weights *weights;
} lc_cpu;

/* The values of the model's tensors. Its size follows the region's, not the graph's. */
typedef struct lc_cpu_value_table {
  lc_cpu_value **slots;
  size_t size;
} lc_cpu_value_table;

struct lc_cpu_compiler {
  lc_cpu *cpu;
  locum_region *region;
  lc_pool *pool;      /* lasts as long as the program */
  lc_pool temporary;  /* until compiling ends */
  locum_error *error; /* for every failure */

  lc_cpu_layer *first;
  lc_cpu_layer *last;
  lc_cpu_value *values;
  lc_cpu_value_table table;
  struct lc_cpu_lease *leases; /* on packed weights */
};

static inline locum_status lc_cpu_out_of_memory(const lc_cpu_compiler *compiler) {
  return lc_out_of_memory(compiler->pool->heap, compiler->error);
}

static inline bool lc_cpu_has(const lc_cpu_compiler *compiler, lc_features needed) {
  return (compiler->cpu->features & needed) == needed;
}

/* For NULL, or a tensor that a node of the region reads or writes. */
lc_cpu_value *lc_cpu_value_of(const lc_cpu_compiler *compiler, const lc_tensor *tensor);

/* Gives a constant its `tensor.data`, which has no padding behind it, until the matching release.
 * Constants of up to LC_SMALL_CONSTANT_BYTES always have theirs. Both accept NULL. */
LC_MUST_USE locum_status lc_cpu_hold(lc_cpu_compiler *compiler, lc_cpu_value *constant);
void lc_cpu_release(lc_cpu_compiler *compiler, lc_cpu_value *constant);

/* Some values of a float constant: where they lie, or decoded into `spare` from its `encoded` form.
 * Whichever it reads must be held. */
static inline const float *lc_cpu_floats_at(const lc_cpu_value *constant, size_t first,
                                            size_t count, float *spare) {
  if (!constant->encoded) return (const float *)constant->tensor.data + first;
  lc_decode(&constant->encoded->tensor, first, count, spare);
  return spare;
}

/* The same for two constants only if their content is. */
uint64_t lc_cpu_identity(const lc_cpu_compiler *compiler, const lc_cpu_value *constant);

/* How to turn constants into what a kernel reads. The result goes into the model's store, where
 * other signatures, sessions and later launches find it. So it holds no pointers, and should not
 * depend on the number of rows. */
typedef struct lc_cpu_packing {
  /* A name and a version, such as "f32 panels 1". Raise that whenever `fill` writes other bytes. */
  const char *layout;
  lc_cpu_value *sources[3]; /* constants, or NULL */
  /* Everything else that the result depends on, such as tile sizes and zero points. */
  const void *recipe;
  size_t recipe_bytes;
  size_t bytes;
  /* Fills zeroed memory that is aligned and padded like a tensor. The sources are held. */
  void (*fill)(const lc_cpu_layer *layer, void *packed);
  bool decodes;         /* if sources[0] has an encoded form, that is held in its place */
  bool states_its_size; /* so a result that is found need not have `bytes` */
} lc_cpu_packing;

/* Finds the result, without touching the sources, or makes it; they leave memory afterwards. The
 * result lasts as long as the program. A source that is an input of the layer has no data in a run.
 */
LC_MUST_USE locum_status lc_cpu_pack(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                     const lc_cpu_packing *packing, const void **packed);

/* Only the first half, for a result whose size is not known until its sources have been read. It
 * gives NULL if there is none yet. */
LC_MUST_USE locum_status lc_cpu_find_packed(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                            const lc_cpu_packing *packing, const void **packed);

#endif
