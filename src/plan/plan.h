/* The plan room turns a subgraph, the shapes of its inputs, a chain of backends and their known
 * faults into a plan: regions, compiled and in order. A plan is a value. It owns its graph, and no
 * two share anything but the model's packed weights and, if they take turns, an arena. Every
 * change, be it a fault, a new shape or a new delegate, is met by making another.
 *
 * Inputs, outputs and variables are not the plan's. Each call lends them (bind.c). */
#ifndef LC_PLAN_PLAN_H
#define LC_PLAN_PLAN_H

#include "plan/placement.h"
#include "verify/verify.h"

/* One of the three ways to run nodes. */
typedef struct lc_step {
  lc_slot *slot;
  locum_region region; /* always has the border; compiled if the nodes are static and on the CPU */
  lc_delegated *delegated;    /* on a delegate */
  struct lc_dynamic *dynamic; /* on the CPU, with shapes that come during a run */
  size_t workspace_offset;
} lc_step;

typedef struct lc_plan {
  lc_heap heap; /* counts what it holds */
  lc_pool pool;
  lc_graph graph;
  uint64_t shapes; /* a hash of its inputs' */
  uint64_t serial;

  lc_step *steps;
  int step_count;
  lc_placement placement; /* has the reasons */
  lc_verifier verifier;   /* has the regions on delegates */

  size_t arena_bytes;
  size_t *offsets; /* by tensor */
  void *arena;     /* to which it was last attached */

  lc_indices variables;
  lc_cell_cache *cells; /* of those */
  struct lc_binding *binding;

  bool has_run;
  bool is_stale;     /* a fault has come since */
  bool awaits_check; /* for which its last run had no time */
  struct lc_plan *next;
} lc_plan;

/* Gives the plan a graph, with inputs that are shaped like the arguments. Those that `is_general`
 * marks, if that is not NULL, may have any shape and are never taken as constants. */
LC_MUST_USE locum_status lc_plan_create(const lc_graph_source *source, lc_tensor *const *arguments,
                                        const bool *is_general, lc_runtime *runtime, lc_heap *heap,
                                        lc_plan **plan, locum_error *error);
/* Accepts NULL. */
void lc_plan_destroy(lc_plan *plan);

/* Whether the plan was made for such an argument. */
bool lc_plan_accepts(const lc_plan *plan, int input, const lc_tensor *argument);

/* Places and compiles an inferred graph, adding faults to the chain and starting over until that
 * works. A trial, which may be NULL, gets one attempt. LOCUM_UNSUPPORTED means that some node found
 * no backend. */
LC_MUST_USE locum_status lc_plan_compile(lc_plan *plan, lc_chain *chain, const lc_trial *trial,
                                         lc_verification *verification, locum_error *error);

/* Points it at `arena_bytes` of memory. */
void lc_plan_attach(lc_plan *plan, void *arena);

/* ---- cliffs.c ---- */

/* An estimate, as in graph/cost.h, for one of a step's nodes; and for all steps. */
double lc_plan_node_cost(const lc_plan *plan, const lc_step *step, int node);
double lc_plan_cost(const lc_plan *plan);

/* Whether `cpu` will spend most of a long run on reference kernels. If so, `text` says where. */
bool lc_plan_find_cliff(const lc_plan *plan, locum_error *text);

/* ---- bind.c ---- */

/* Gives its variables, and the results that have fixed shapes, their shapes and memory. */
LC_MUST_USE locum_status lc_plan_shape_call(lc_plan *plan, const lc_call *call, lc_state *state,
                                            locum_error *error);
/* Before the steps: lends it the call's memory. Results are written in place where that is safe. */
LC_MUST_USE locum_status lc_plan_bind(lc_plan *plan, const lc_call *call, bool is_entry,
                                      lc_state *state, locum_error *error);
/* After them: gives the other results their values. */
LC_MUST_USE locum_status lc_plan_deliver(const lc_plan *plan, const lc_call *call,
                                         locum_error *error);

/* ---- dynamic.c ---- */

LC_MUST_USE locum_status lc_dynamic_run(lc_step *step, bool is_called, const lc_profiler *profiler,
                                        locum_error *error);
void lc_dynamic_free(struct lc_dynamic *dynamic);

/* ---- Between the files that plan ---- */

LC_MUST_USE locum_status lc_dynamic_create(lc_step *step, locum_error *error);
LC_MUST_USE locum_status lc_binding_create(lc_plan *plan, locum_error *error);

/* Gives the tensors between regions, and the CPU's workspaces, their places in the arena. */
LC_MUST_USE locum_status lc_plan_lay_out(lc_plan *plan, locum_error *error);

/* Once it is compiled: lets tensors stay on a GPU between its regions. */
void lc_plan_link_regions(const lc_plan *plan);

/* Releases the steps and the placement. The graph stays. */
void lc_plan_clear(lc_plan *plan);
LC_MUST_USE locum_status lc_plan_place(lc_plan *plan, const lc_trial *trial, locum_error *error);

/* What a compile that has failed leaves. */
typedef struct lc_failed_step {
  const lc_step *step;
  lc_indices blamed;
} lc_failed_step;

LC_MUST_USE locum_status lc_plan_compile_steps(lc_plan *plan, bool on_cpu, lc_failed_step *failed,
                                               locum_error *error);

/* Turns a delegate's failed compile, which `error` describes, into faults that cost as few nodes as
 * possible. It clears the plan. */
LC_MUST_USE locum_status lc_plan_diagnose(lc_plan *plan, const lc_failed_step *failed,
                                          bool may_search, locum_error *error);

#endif
