/* A region as the CPU backend's compiler sees it: a list of layers that compute values.
 *
 * Nodes are lifted to layers (lift.c), passes rewrite the list (passes/), methods prepare the
 * layers (method.h), and those are grouped into steps and given memory (schedule.h). Nothing here
 * depends on the type of the elements. */
#ifndef LC_BACKENDS_CPU_IR_H
#define LC_BACKENDS_CPU_IR_H

#include "ops/conv/conv.h"
#include "ops/conv/pool.h"
#include "ops/conv/resize.h"
#include "ops/elementwise/elementwise.h"
#include "ops/matrix/matrix.h"
#include "ops/normalize/softmax.h"
#include "ops/reduce/reduce.h"
#include "patterns/patterns.h"

typedef struct lc_cpu_compiler lc_cpu_compiler;
typedef struct lc_cpu_layer lc_cpu_layer;
typedef struct lc_cpu_method lc_cpu_method;

typedef struct lc_cpu_value {
  /* Its type, shape and quantisation. `data` is set only for a constant, and only while held. */
  lc_tensor tensor;
  lc_tensor *origin; /* NULL if the compiler made it up */
  bool is_constant;
  bool is_border; /* its memory is its origin's, and it must be computed as it is */
  /* Of a constant's content, if the compiler made it up; see lc_cpu_identity. */
  uint64_t identity;
  /* The narrower constant of which this float one is the DEQUANTIZE, or NULL. See lc_decode. */
  struct lc_cpu_value *encoded;
  lc_cpu_layer *producer; /* NULL for constants and the region's inputs */
  int uses;               /* by the inputs of layers, plus one if it leaves the region */

  /* Any value is `rows` of `width` pixels of `channels`, which is its last dimension. Only one of
   * rank 4 has a width above 1; the rows of all its batches are counted through. */
  int rows;
  int width;
  int channels;

  /* Set after the passes. A view lies in its parent's memory. */
  struct lc_cpu_value *parent;
  size_t offset;       /* in bytes */
  size_t pixel_stride; /* in bytes; known when layers are prepared */

  struct lc_cpu_value *widened;  /* until patterns are fused: a float16 value as float32, or NULL */
  struct lc_cpu_value *narrowed; /* in the pass `halves`: a float32 value in 16 bits, or NULL */
  int mark;                      /* scratch for one pass */
  struct lc_cpu_value *next;
} lc_cpu_value;

typedef enum lc_cpu_op {
  /* Any node that is not lifted to one of the others, with the node's own inputs (NULL for an
   * omitted one) and outputs. If no method takes it, its reference kernel runs. */
  LC_CPU_NODE,

  /* CONV_2D of any groups, and FULLY_CONNECTED as a 1x1 window whose batches are the rows. The
   * weights are [outputs, height, width, group_inputs]. Padding is what the window says. */
  LC_CPU_CONV,
  LC_CPU_DEPTHWISE, /* `conv` too; the weights are [1, height, width, outputs] */
  LC_CPU_MATMUL,    /* BATCH_MATMUL: the inputs are left and right */
  LC_CPU_POOL,
  LC_CPU_RESIZE,    /* `function` is either resize, or LC_ARG_MAX of a bilinear one's channels */
  LC_CPU_UNARY,     /* `function` of each element; also QUANTIZE and DEQUANTIZE with one scale */
  LC_CPU_BINARY,    /* `function` of two inputs that broadcast */
  LC_CPU_REDUCE,    /* `function` is LC_MEAN, LC_SUM, LC_REDUCE_MAX, _MIN or _PROD */
  LC_CPU_SOFTMAX,   /* over the channels */
  LC_CPU_NORM,      /* over the channels; without `centres`, the mean counts as 0 */
  LC_CPU_ATTENTION, /* see lc_attention */
  LC_CPU_EXTENTS,   /* an lc_f32_extent for each row of an attention mask */
  LC_CPU_ROTARY,    /* the inputs are the operands of both halves of an lc_rotary */
  LC_CPU_BOUNDS,    /* the least and the greatest of each row and 0, as [2 * rows] floats */

  /* These move stored values of any type of whole bytes. Input and output have one rank, except in
   * a reshape. */
  LC_CPU_RESHAPE,
  LC_CPU_TRANSPOSE,
  LC_CPU_SLICE,
  LC_CPU_CONCAT,
  LC_CPU_PAD,
  LC_CPU_PICK, /* some channels of each pixel, in any order */
} lc_cpu_op;

/* Functions beyond the builtin operators. */
enum {
  LC_CPU_SWISH = LC_BUILTIN_COUNT, /* x * LOGISTIC(x) */
  LC_CPU_CUBE,
  LC_CPU_POWER, /* by `unary.alpha`, which is no integer */
  LC_CPU_TABLE, /* whatever `unary.table` holds */
};

/* The inputs of attention. The last two are optional. */
enum { LC_CPU_QUERIES, LC_CPU_KEYS, LC_CPU_VALUES, LC_CPU_MASK, LC_CPU_MASK_EXTENTS };

enum { LC_CPU_MAX_EPILOGUE = 4 };

/* A unary or binary layer that another has absorbed, and applies to its own results. */
typedef struct lc_cpu_stage {
  const lc_cpu_layer *layer; /* out of the list; its values still tell types and scales */
  int through;               /* which of that layer's inputs the results are */
  /* A binary layer's other input, as a position among the absorbing layer's inputs; otherwise -1.
   * With LC_CPU_SHORT_OPERANDS it may have fewer channels than the results. */
  int operand;
} lc_cpu_stage;

struct lc_cpu_layer {
  lc_cpu_op op;
  int function;     /* an lc_builtin, or one of the above */
  lc_node *node;    /* that it was lifted from; NULL if a pass made it up */
  lc_indices nodes; /* all that it stands for, for profiles */

  /* What is read during a run, constants included. Change them with lc_cpu_set_input. */
  lc_cpu_value **inputs;
  int input_count;
  lc_cpu_value *output;   /* after the epilogue. Of a node: its first, if any. */
  lc_cpu_value **outputs; /* only of a node */
  lc_cpu_value *weights;  /* constants that are packed, and not read during a run; or NULL */
  lc_cpu_value *bias;
  size_t nonzeros; /* among the weights, if the pass `sparse` has counted them */

  /* The tensors in a `product` are NULL, and shapes are the values': passes change both. */
  union {
    lc_conv_params conv;
    lc_batch_matmul_params matmul;
    lc_pool_params pool;
    lc_resize_params resize;
    lc_unary_params unary;          /* of QUANTIZE and DEQUANTIZE: only `table`, if they have one */
    const lc_binary_params *binary; /* its `broadcast` may be out of date */
    const lc_reduce_params *reduce;
    lc_softmax_params softmax;
    struct {
      float epsilon;
      bool centres;
    } norm;
    struct {
      const lc_attention *form; /* both last only until the layer is prepared */
      const lc_view *extents;   /* which of them each query has */
    } attention;
    struct {
      const lc_view *mask;
      lc_masking masking;
    } extents;
    const lc_rotary *rotary;
    int perm[LOCUM_MAX_RANK]; /* the input dimension that each output dimension is */
    struct {
      int32_t begin[LOCUM_MAX_RANK];
      int32_t step[LOCUM_MAX_RANK];
    } slice;
    int axis;             /* of a concatenation */
    const int32_t *picks; /* the input channel that each output channel is */
    struct {
      int32_t before[LOCUM_MAX_RANK];
      unsigned char fill[16]; /* one stored element */
      bool is_zero;           /* `fill` is the real value 0 */
    } pad;
  };

  lc_cpu_stage epilogue[LC_CPU_MAX_EPILOGUE];
  int epilogue_count;

  const lc_cpu_method *method; /* NULL only for a node that runs its reference kernel */

  /* Set by the method's prepare. */
  void *plan;             /* the method's own */
  size_t scratch_bytes;   /* for each thread, however many rows a task has */
  size_t weight_bytes;    /* read by every task that covers all parts; lc_cpu_pack adds to it */
  uint64_t cost;          /* roughly, in float multiply-adds; by default 4 for each element moved */
  uint64_t packed_inputs; /* a bit for each input that is read only in packed form */
  int rows;               /* how its work splits: see lc_cpu_task. By default the output's rows, */
  int parts;              /* and 1. */
  /* If set, a convolution with LC_CPU_BY_ROWS computes its rows in groups of this many, from the
   * top of each batch. Then `rows` counts those groups, a task has whole ones, and it looks up each
   * row of any value by itself. */
  int row_group;

  lc_cpu_layer *previous;
  lc_cpu_layer *next;
};

static inline size_t lc_cpu_pixels(const lc_cpu_value *value) {
  return (size_t)value->rows * (size_t)value->width;
}

static inline size_t lc_cpu_pixel_bytes(const lc_cpu_value *value) {
  return (size_t)value->channels * lc_type_size(value->tensor.type);
}

static inline bool lc_cpu_is_dense(const lc_cpu_value *value) {
  return value->pixel_stride == lc_cpu_pixel_bytes(value);
}

static inline int lc_cpu_output_count(const lc_cpu_layer *layer) {
  return layer->op == LC_CPU_NODE ? layer->node->output_count : 1;
}

static inline lc_cpu_value *lc_cpu_output(const lc_cpu_layer *layer, int index) {
  return layer->op == LC_CPU_NODE ? layer->outputs[index] : layer->output;
}

/* The layer that computes `value`, if that is an `op`; or NULL. */
static inline lc_cpu_layer *lc_cpu_made_by(const lc_cpu_value *value, lc_cpu_op op) {
  return value && value->producer && value->producer->op == op ? value->producer : NULL;
}

/* Whether a layer has computed a float16 value in float32, and the model did not ask for the
 * rounding. */
static inline bool lc_cpu_is_narrowed_result(const lc_cpu_value *value) {
  return value->widened && lc_cpu_made_by(value, LC_CPU_UNARY) && !value->producer->node;
}

/* What a layer computes before its epilogue. */
static inline const lc_cpu_value *lc_cpu_own_result(const lc_cpu_layer *layer) {
  const lc_cpu_stage *first = &layer->epilogue[0];
  return layer->epilogue_count ? first->layer->inputs[first->through] : layer->output;
}

/* Whether the same stored bytes mean the same in both. */
bool lc_cpu_same_encoding(const lc_cpu_value *a, const lc_cpu_value *b);

/* How an operand broadcasts to a result. */
typedef enum lc_cpu_spread {
  LC_CPU_EACH_ELEMENT, /* it has the result's rows, width and channels */
  LC_CPU_EACH_PIXEL,   /* the result's rows and width, and one channel */
  LC_CPU_EACH_CHANNEL, /* one pixel */
  LC_CPU_SCALAR,
  LC_CPU_IRREGULAR,
} lc_cpu_spread;

lc_cpu_spread lc_cpu_spread_of(const lc_cpu_value *operand, const lc_cpu_value *result);

/* A 1x1 window with no stride and no padding. */
bool lc_cpu_is_pointwise(const lc_window *window);

/* With a 1x1 window, and a batch for each row. */
lc_conv_params lc_cpu_as_convolution(const lc_fully_connected_params *params);

/* ---- Editing. Allocation failures give NULL; report them with lc_cpu_out_of_memory. ---- */

/* A value with the type, shape and scales of `tensor`. */
lc_cpu_value *lc_cpu_add_value(lc_cpu_compiler *compiler, const lc_tensor *tensor);

/* A value with the type and scales of `like`. */
lc_cpu_value *lc_cpu_new_value(lc_cpu_compiler *compiler, const lc_cpu_value *like,
                               const lc_shape *shape);

/* A value of that type with the shape of `like`, or NULL. */
lc_cpu_value *lc_cpu_retyped(lc_cpu_compiler *compiler, const lc_cpu_value *like, locum_type type);

/* A constant that a pass derives from `source`, in a way that the `recipe` bytes tell from any
 * other. The caller fills its zeroed `tensor.data`, which is freed when compiling ends, unless a
 * layer has it as an input. */
lc_cpu_value *lc_cpu_new_constant(lc_cpu_compiler *compiler, const lc_cpu_value *source,
                                  const lc_shape *shape, const void *recipe, size_t recipe_bytes);

/* Copies `layer` and its array of inputs into the list, in front of `before` or else at the end,
 * and makes it its output's producer. Chooses a method if it has none: one must exist. */
lc_cpu_layer *lc_cpu_insert(lc_cpu_compiler *compiler, const lc_cpu_layer *layer,
                            lc_cpu_layer *before);

/* Inserts a reshape, as above. */
LC_MUST_USE locum_status lc_cpu_add_reshape(lc_cpu_compiler *compiler, lc_cpu_value *from,
                                            lc_cpu_value *to, lc_cpu_layer *before);

/* Puts a copy of `layer` in the place of `old`, for whose nodes it then stands. */
lc_cpu_layer *lc_cpu_replace(lc_cpu_compiler *compiler, lc_cpu_layer *old,
                             const lc_cpu_layer *layer);

void lc_cpu_set_input(lc_cpu_layer *layer, int index, lc_cpu_value *value);

/* A removed layer keeps its `previous` and `next`, so a loop can go on from it. */
void lc_cpu_remove(lc_cpu_compiler *compiler, lc_cpu_layer *layer);
/* The same, but its inputs still count as used. */
void lc_cpu_unlink(lc_cpu_compiler *compiler, lc_cpu_layer *layer);

/* Removes layers whose outputs nothing uses any more. It runs after every pass. */
void lc_cpu_remove_unused(lc_cpu_compiler *compiler);

/* Makes `layer` stand for the nodes of `other` too. */
LC_MUST_USE locum_status lc_cpu_take_nodes(lc_cpu_compiler *compiler, lc_cpu_layer *layer,
                                           const lc_cpu_layer *other);

#endif
