/* One attempt at running a plan, step by step; and what operators ask of the engine. */
#include "base/clock.h"
#include "engine/delegates.h"

static lc_engine *engine_of(lc_runtime *runtime) { return (lc_engine *)runtime; }

/* The time that goes into the care of delegates does not count against the limit. */
static locum_status poll_for_stop(lc_runtime *runtime, locum_error *error) {
  lc_engine *engine = engine_of(runtime);
  if (lc_engine_should_stop(engine))
    return LC_FAIL(error, LOCUM_CANCELLED, "the run was cancelled");
  if (!engine->run.start_ns) return LOCUM_OK;
  const uint64_t limit = runtime->limits->of[LOCUM_LIMIT_RUN_MILLISECONDS];
  if (lc_monotonic_ns() <= engine->run.start_ns + engine->verification.spent_ns +
                               LC_MIN(limit, INT32_MAX) * LC_NS_PER_MS)
    return LOCUM_OK;
  engine->run.is_late = true;
  return LC_FAIL(error, LOCUM_OVER_LIMIT, "the run passed its limit of %llu ms",
                 (unsigned long long)limit);
}

static locum_status run_on_delegate(lc_engine *engine, lc_plan *plan, lc_step *step,
                                    const lc_profiler *profiler, locum_error *error) {
  lc_delegated *region = step->delegated;
  const lc_border *border = &region->border;
  for (int i = 0; i < border->inputs.count; i++)
    region->io.inputs[i] = plan->graph.tensors[border->inputs.at[i]].data;
  for (int i = 0; i < border->outputs.count; i++)
    region->io.outputs[i] = plan->graph.tensors[border->outputs.at[i]].data;
  /* In a trial, delegates elsewhere may be no better, so the CPU stands in for them. */
  const lc_trial *trial = engine->run.trial;
  switch (trial && trial->subgraph != plan->graph.index ? LC_PASS_ON_CPU : engine->run.pass) {
    case LC_PASS_NORMAL: return lc_run_verified(&plan->verifier, region, profiler, error);
    case LC_PASS_UNCHECKED:
      return lc_run_on_delegate(&plan->verifier, region, &region->io, NULL, error);
    case LC_PASS_COMPARED: return lc_run_compared(&plan->verifier, region, error);
    default: return lc_run_on_cpu(&plan->verifier, region, error);
  }
}

static locum_status take_step(lc_engine *engine, lc_plan *plan, lc_step *step, bool is_entry,
                              const lc_profiler *profiler, locum_error *error) {
  if (step->dynamic) return lc_dynamic_run(step, !is_entry, profiler, error);
  if (!step->delegated) return lc_region_run(&step->region, &step->slot->backend, profiler, error);
  LC_TRY(poll_for_stop(&engine->runtime, error));
  const locum_status status = run_on_delegate(engine, plan, step, profiler, error);
  if (status != LOCUM_OK && engine->verification.failed == step->delegated) {
    engine->run.failed_plan = plan;
    engine->run.failed_step = step;
  }
  return status;
}

static locum_status execute(lc_engine *engine, lc_plan *plan, const lc_call *call, bool is_entry,
                            locum_error *error) {
  LC_TRY(lc_plan_bind(plan, call, is_entry, engine->runtime.state, error));
  const bool is_usual = engine->run.pass == LC_PASS_NORMAL && !engine->run.is_rehearsal;
  const lc_profiler *profiler = is_usual && !engine->is_away && engine->controls->profiler.callback
                                    ? &engine->controls->profiler
                                    : NULL;
  const bool is_watched = is_usual && plan->verifier.count > 0;
  if (is_watched) lc_verifier_begin(&plan->verifier);
  locum_status status = LOCUM_OK;
  for (int s = 0; s < plan->step_count && status == LOCUM_OK; s++)
    status = take_step(engine, plan, &plan->steps[s], is_entry, profiler, error);
  if (is_watched) lc_verifier_end(&plan->verifier);
  return status;
}

/* A first run may have nodes left to compile. Near the limit it must be able to start over, with
 * the plain kernels. */
static bool may_run_short(const lc_engine *engine, const lc_plan *plan) {
  if (plan->has_run || engine->heap->used < engine->heap->limit / 2) return false;
  bool compiles = engine->graph_count > 1, is_tuned = false;
  LC_FOR_STEPS(step, plan) {
    compiles |= step->dynamic != NULL;
    is_tuned |= step->slot->next != NULL;
  }
  return compiles && is_tuned;
}

/* With several subgraphs, another may be planned in the middle of the run. */
static bool may_be_undone(const lc_engine *engine, const lc_plan *plan) {
  return engine->run.is_rehearsal || engine->run.trial || engine->is_stand_in ||
         plan->verifier.count > 0 || (engine->graph_count > 1 && lc_may_delegate(engine)) ||
         may_run_short(engine, plan);
}

locum_status lc_attempt(lc_engine *engine, const lc_call *call, lc_pass pass, lc_plan **plan,
                        locum_error *error) {
  lc_run *run = &engine->run;
  lc_state *state = engine->runtime.state;
  lc_state_roll_back(state);
  run->pass = pass;
  run->failed_plan = NULL;
  run->is_late = run->has_started = false;
  run->nodes_planned = 0;
  engine->verification.failed = NULL;
  LC_TRY(lc_find_plan(engine, run->entry, plan, error));
  lc_state_begin(state, may_be_undone(engine, *plan));
  if (engine->config->limits.of[LOCUM_LIMIT_RUN_MILLISECONDS])
    run->start_ns = lc_monotonic_ns() - engine->verification.spent_ns;
  run->is_executing = run->has_started = true;
  const locum_status status = execute(engine, *plan, call, true, error);
  run->is_executing = false;
  run->start_ns = 0;
  if (status == LOCUM_OK) (*plan)->has_run = true;
  if (status != LOCUM_OK) error->status = status;
  return status;
}

static locum_status plan_call(lc_runtime *runtime, const lc_call *call, const lc_tensor **tensors,
                              locum_error *error) {
  lc_plan *plan;
  LC_TRY(lc_find_plan(engine_of(runtime), call, &plan, error));
  *tensors = plan->graph.tensors;
  return LOCUM_OK;
}

static locum_status make_call(lc_runtime *runtime, const lc_call *call, locum_error *error) {
  lc_plan *plan;
  LC_TRY(lc_find_plan(engine_of(runtime), call, &plan, error));
  LC_TRY(execute(engine_of(runtime), plan, call, false, error));
  return lc_plan_deliver(plan, call, error);
}

void lc_runtime_init(lc_engine *engine, lc_state *state) {
  engine->runtime = (lc_runtime){.model = engine->model,
                                 .limits = &engine->config->limits,
                                 .poll = poll_for_stop,
                                 .state = state,
                                 .plan = plan_call,
                                 .call = make_call};
}
