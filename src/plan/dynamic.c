/* Nodes that learn their shapes during a run. They are cut into segments as the run reaches them:
 * each is as many nodes as can be prepared at that moment, compiled as one region. A segment
 * remembers what it was prepared for, so a run like the one before costs no planning and no
 * allocation. One of a called subgraph that keeps changing, as in a loop that fills an array,
 * copies at once what it would otherwise compile. */
#include <string.h>

#include "graph/fold.h"
#include "ops/shape/moves.h"
#include "plan/plan.h"

enum { CHANGES_BEFORE_COPYING = 3 };

/* A tensor from outside a segment, as it was when that was prepared. */
typedef struct premise {
  const lc_tensor *tensor;
  lc_shape shape;
  const void *value; /* if a shape was derived from it */
} premise;

typedef struct segment {
  int first; /* places among the step's nodes */
  int end;
  premise *premises;
  int premise_count;
  int changes;         /* in a row, of the segments in its place */
  bool has_copied;     /* values while it was built, so it serves no other run */
  locum_region region; /* of the nodes that are left to run, if any */
  lc_pool pool;
  struct segment *next;
} segment;

typedef struct lc_dynamic {
  const lc_slot *slot;
  lc_graph *graph;
  lc_indices nodes;
  segment *segments;
  lc_buffer workspace;
} lc_dynamic;

/* A segment in the making. Its tensors' marks say whether they are `pending` or `known`. */
typedef struct builder {
  lc_dynamic *step;
  segment *segment;
  int pending; /* computed by its region */
  int known;   /* computed while preparing, from shapes alone */
  int *nodes;
  int node_count;
  lc_pool scratch;
} builder;

locum_status lc_dynamic_create(lc_step *step, locum_error *error) {
  lc_graph *graph = step->region.graph;
  step->dynamic = lc_alloc(graph->pool.heap, 1, sizeof *step->dynamic);
  if (!step->dynamic) return lc_out_of_memory(graph->pool.heap, error);
  *step->dynamic =
      (lc_dynamic){.slot = step->slot, .graph = graph, .nodes = step->region.border.nodes};
  return LOCUM_OK;
}

/* Drops the segments from `link` on that begin before `end`. */
static void drop_segments(const lc_dynamic *step, segment **link, int end) {
  while (*link && (*link)->first < end) {
    segment *old = *link;
    *link = old->next;
    lc_region_release(&old->region, &step->slot->backend);
    lc_pool_clear(&old->pool);
    lc_free(old);
  }
}

void lc_dynamic_free(lc_dynamic *dynamic) {
  if (!dynamic) return;
  drop_segments(dynamic, &dynamic->segments, INT32_MAX);
  lc_buffer_free(&dynamic->workspace);
  lc_free(dynamic);
}

static bool still_holds(const segment *self) {
  for (const premise *at = self->premises; at < self->premises + self->premise_count; at++) {
    if (!lc_shape_equal(&at->shape, &at->tensor->shape) ||
        (at->value && memcmp(at->value, at->tensor->data, at->tensor->bytes) != 0))
      return false;
  }
  return true;
}

/* ---- Building a segment ---- */

static int mark_of(const builder *self, const lc_tensor *tensor) {
  return self->step->graph->tensor_uses[tensor->index].mark;
}

static bool is_inside(const builder *self, const lc_tensor *tensor) {
  return mark_of(self, tensor) == self->pending || mark_of(self, tensor) == self->known;
}

/* Its prepare may reach beyond the node, or must come right before its run. */
static bool stands_alone(const lc_node *node) {
  return node->op->flags & (LC_OP_STATEFUL | LC_OP_IMPURE);
}

static bool waits_for_segment(const builder *self, const lc_node *node) {
  for (int i = 0; i < node->input_count; i++) {
    if (node->inputs[i] && lc_is_shape_input(node, i) &&
        mark_of(self, node->inputs[i]) == self->pending)
      return true;
  }
  return false;
}

static bool follows_from_shapes(const builder *self, const lc_node *node) {
  if (stands_alone(node) || node->defers_shapes || node->scratch_bytes > LC_SMALL_CONSTANT_BYTES)
    return false;
  for (int i = 0; i < node->output_count; i++) {
    if (node->outputs[i]->bytes > LC_SMALL_CONSTANT_BYTES) return false;
  }
  for (int i = 0; i < node->input_count && !(node->op->flags & LC_OP_READS_ONLY_SHAPES); i++) {
    const lc_tensor *input = node->inputs[i];
    if (input && !(lc_is_constant(input) && input->data) && mark_of(self, input) != self->known)
      return false;
  }
  return true;
}

static bool can_copy_at_once(const builder *self, const lc_node *node) {
  if (self->segment->changes < CHANGES_BEFORE_COPYING || node->defers_shapes ||
      !(lc_moves_of(node) || node->op == &lc_op_CAST))
    return false;
  for (int i = 0; i < node->output_count; i++) {
    if (!node->outputs[i]->dynamic || node->outputs[i]->def->is_variable) return false;
  }
  for (int i = 0; i < node->input_count; i++) {
    const lc_tensor *input = node->inputs[i];
    if (input && (mark_of(self, input) == self->pending || (input->bytes && !input->data)))
      return false;
  }
  return true;
}

static locum_status note_premises(builder *self, const lc_node *node, locum_error *error) {
  segment *made = self->segment;
  for (int i = 0; i < node->input_count; i++) {
    const lc_tensor *input = node->inputs[i];
    const bool gives_shape = lc_is_shape_input(node, i);
    if (!input || lc_is_constant(input) || is_inside(self, input) ||
        (!input->dynamic && !gives_shape))
      continue;
    premise *added = &made->premises[made->premise_count++];
    *added = (premise){input, input->shape, NULL};
    if (!gives_shape || input->bytes == 0) continue;
    added->value = lc_pool_copy(&made->pool, input->data, input->bytes, 1);
    if (!added->value) return lc_out_of_memory(made->pool.heap, error);
  }
  return LOCUM_OK;
}

static locum_status allocate(lc_tensor *tensor, lc_heap *heap, locum_error *error) {
  return lc_tensor_reshape(tensor, &tensor->shape, tensor->bytes, heap, error);
}

static locum_status add_node(builder *self, lc_node *node, locum_error *error) {
  const bool copies = can_copy_at_once(self, node);
  const bool is_known = copies || follows_from_shapes(self, node);
  self->segment->has_copied |= copies;
  LC_TRY(note_premises(self, node, error));
  for (int i = 0; i < node->output_count; i++) {
    self->step->graph->tensor_uses[node->outputs[i]->index].mark =
        is_known ? self->known : self->pending;
    if (is_known) LC_TRY(allocate(node->outputs[i], self->scratch.heap, error));
  }
  self->segment->end++;
  if (!is_known) {
    self->nodes[self->node_count++] = node->index;
    return LOCUM_OK;
  }
  if (!node->scratch_bytes) return lc_node_run(node, error);
  node->scratch = lc_pool_alloc_aligned(&self->scratch, node->scratch_bytes);
  return node->scratch ? lc_node_run(node, error) : lc_out_of_memory(self->scratch.heap, error);
}

static locum_status gather_nodes(builder *self, locum_error *error) {
  const lc_dynamic *step = self->step;
  segment *made = self->segment;
  while (made->end < step->nodes.count) {
    lc_node *node = &step->graph->nodes[step->nodes.at[made->end]];
    const bool is_first = made->end == made->first;
    if (!is_first && (stands_alone(node) || waits_for_segment(self, node))) break;
    /* Preparing a node takes it from the segment that had it. */
    drop_segments(step, &made->next, made->end + 1);
    LC_TRY(lc_node_prepare(node, error));
    if (!is_first && node->defers_shapes) break;
    LC_TRY(add_node(self, node, error));
    if (stands_alone(node) || node->defers_shapes) break;
  }
  return LOCUM_OK;
}

static locum_status build(builder *self, locum_error *error) {
  lc_dynamic *step = self->step;
  segment *made = self->segment;
  size_t inputs = 0;
  for (int n = made->first; n < step->nodes.count; n++)
    inputs += (size_t)step->graph->nodes[step->nodes.at[n]].input_count;
  LC_NEW(made->premises, &self->scratch, inputs, error);
  LC_NEW(self->nodes, &self->scratch, step->nodes.count - made->first, error);
  LC_TRY(gather_nodes(self, error));
  made->premises =
      lc_pool_copy(&made->pool, made->premises, (size_t)made->premise_count, sizeof(premise));
  if (!made->premises) return lc_out_of_memory(made->pool.heap, error);
  if (self->node_count == 0) return LOCUM_OK;

  lc_border border;
  LC_TRY(lc_border_of(step->graph, self->nodes, self->node_count, &made->pool, &border, error));
  for (int i = 0; i < border.outputs.count && !step->graph->nodes[self->nodes[0]].defers_shapes;
       i++) {
    lc_tensor *output = &step->graph->tensors[border.outputs.at[i]];
    if (output->dynamic && !output->def->is_variable)
      LC_TRY(allocate(output, made->pool.heap, error));
  }
  lc_region_init(&made->region, step->graph, &border, step->slot->name);
  LC_TRY(lc_region_compile(&made->region, &step->slot->backend, step->slot->self, error));
  return lc_buffer_reserve(&step->workspace, made->pool.heap, made->region.workspace_bytes, error);
}

static locum_status insert_segment(lc_dynamic *step, segment **link, int first, int changes,
                                   locum_error *error) {
  lc_heap *heap = step->graph->pool.heap;
  segment *made = lc_alloc(heap, 1, sizeof *made);
  if (!made) return lc_out_of_memory(heap, error);
  *made =
      (segment){.first = first, .end = first, .changes = changes, .pool.heap = heap, .next = *link};
  *link = made;
  builder self = {.step = step, .segment = made, .scratch.heap = heap};
  self.pending = lc_graph_new_mark(step->graph);
  self.known = lc_graph_new_mark(step->graph);
  const locum_status status = build(&self, error);
  lc_pool_clear(&self.scratch);
  if (status != LOCUM_OK) drop_segments(step, link, first + 1);
  return status;
}

locum_status lc_dynamic_run(lc_step *step, bool is_called, const lc_profiler *profiler,
                            locum_error *error) {
  lc_dynamic *self = step->dynamic;
  segment **link = &self->segments;
  for (int first = 0; first < self->nodes.count; first = (*link)->end, link = &(*link)->next) {
    segment *old = *link && (*link)->first == first ? *link : NULL;
    const bool holds = old && still_holds(old);
    const int changes =
        is_called && old && !holds ? LC_MIN(old->changes + 1, CHANGES_BEFORE_COPYING) : 0;
    if (!holds || old->has_copied) LC_TRY(insert_segment(self, link, first, changes, error));
    (*link)->changes = changes; /* also of one that was kept */
    locum_region *region = &(*link)->region;
    region->workspace = self->workspace.data;
    if (region->compiled) LC_TRY(lc_region_run(region, &self->slot->backend, profiler, error));
  }
  return LOCUM_OK;
}
