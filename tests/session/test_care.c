/* The care taken over a delegate never breaks a model that the CPU runs. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/rig.h"

static const mock_backend MANNERS[] = {
    {0},
    {.rounds = true},
    {.miscalculates = NODE(2), .flaw = FLAW_SCALE},
    {.miscalculates = NODE(2), .flaw = FLAW_SWAPPED_CHANNELS, .only_when_fused = true},
    {.fails_to_run = NODE(1)},
    {.declines = NODE(2), .flags = LOCUM_BACKEND_ANY_THREAD},
};

static void run_with(rig *r, int manner, mock_phase slow_phase, int sleep_ms) {
  mock_backend mock = MANNERS[manner];
  mock.sleeps = slow_phase;
  mock.sleep_ms = sleep_ms;
  r->tolerance = mock.rounds ? 0.05 : 1e-4;
  rig_start(r, &mock);
  for (int run = 0; run < 4; run++) rig_run(r);
  locum_session_destroy(r->session);
  r->session = NULL;
  /* In background mode it may clear up later, and must still find the mock then. */
  while (!mock.destroyed) lc_sleep_ms(1);
}

static size_t least_memory_on_cpu(rig *r) {
  for (size_t limit = 4096;; limit += 1024) {
    locum_session *session = NULL;
    locum_options_set_limit(r->options, LOCUM_LIMIT_MEMORY_BYTES, limit);
    locum_status status = locum_session_create(r->model, r->options, &session, &last_error);
    if (status == LOCUM_OK) status = locum_session_run(session, &last_error);
    locum_session_destroy(session);
    if (status == LOCUM_OK) return limit;
  }
}

TEST(any_chain_fits_a_memory_limit_that_the_cpu_fits) {
  const char *const models[] = {SMALL_NETWORK, MIXED_NETWORK};
  for (int i = 0; i < 4; i++) {
    rig r;
    rig_init(&r, models[i % 2]);
    const size_t least = least_memory_on_cpu(&r);
    locum_options_set_flag(r.options, LOCUM_FLAG_BACKGROUND, i / 2);
    for (size_t limit = least; limit < 6 * least; limit += least / 3) {
      locum_options_set_limit(r.options, LOCUM_LIMIT_MEMORY_BYTES, limit);
      for (int manner = 0; manner < LC_COUNT(MANNERS); manner++) run_with(&r, manner, NOWHERE, 0);
    }
    rig_free(&r);
  }
}

/* At some limit the tuned kernels fit the plan, but not what the run adds once its state has
 * changed. */
TEST(more_memory_never_breaks_a_model) {
  rig r;
  rig_init(&r, MIXED_NETWORK);
  const size_t least = least_memory_on_cpu(&r);
  for (size_t limit = least; limit < 2 * least; limit += 512) {
    locum_options_set_limit(r.options, LOCUM_LIMIT_MEMORY_BYTES, limit);
    run_with(&r, 0, NOWHERE, 0);
  }
  rig_free(&r);
}

TEST(any_chain_fits_a_time_limit_that_the_cpu_fits) {
  rig r;
  rig_init(&r, SMALL_NETWORK);
  locum_options_set_limit(r.options, LOCUM_LIMIT_RUN_MILLISECONDS, 200);
  run_with(&r, 2, IN_COMPILE, 110);
  run_with(&r, 3, IN_COMPILE, 110);
  run_with(&r, 5, IN_RUN, 210);
  rig_free(&r);
}

TEST(a_delegate_that_runs_out_of_memory_falls_back) {
  const mock_backend mocks[] = {{.lacks_memory = true, .fails_to_compile = EVERY_NODE},
                                {.lacks_memory = true, .fails_to_run = EVERY_NODE},
                                {.open_status = LOCUM_NO_MEMORY}};
  for (int i = 0; i < LC_COUNT(mocks); i++) {
    rig r;
    mock_backend mock = mocks[i];
    rig_init(&r, SMALL_NETWORK);
    rig_start(&r, &mock);
    rig_run(&r);
    assert_string_equal(rig_placement(&r), "cccccc");
    assert_true(r.events > 0);
    mock.fails_to_compile = mock.fails_to_run = 0;
    mock.open_status = LOCUM_OK;
    for (int run = 0; run < 40; run++) rig_run(&r);
    assert_string_equal(rig_placement(&r), "mmmmmm");
    rig_free(&r);
  }
}

static void in_child(rig *r, bool runs) {
  const pid_t child = fork();
  if (child == 0) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    alarm(60);
    for (int run = 0; runs && run < 3; run++) rig_run(r);
    if (runs) assert_string_equal(rig_placement(r), "cccccc");
    locum_session_destroy(r->session);
    _exit(0);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

TEST(the_child_of_a_fork_runs_and_frees_its_session_on_the_cpu) {
  for (int is_preparing = 0; is_preparing < 2; is_preparing++) {
    rig r;
    mock_backend mock = {.flags = LOCUM_BACKEND_ANY_THREAD,
                         .hangs = is_preparing ? IN_COMPILE : NOWHERE};
    rig_init(&r, SMALL_NETWORK);
    locum_options_set_threads(r.options, 2);
    locum_options_set_flag(r.options, LOCUM_FLAG_BACKGROUND, is_preparing);
    rig_start(&r, &mock);
    rig_run(&r);
    if (is_preparing) mock_wait_until_hanging(&mock);
    in_child(&r, true);
    in_child(&r, false);
    mock.hangs = NOWHERE;
    assert_ok(locum_session_wait(r.session, -1, NULL, &last_error));
    assert_string_equal(rig_placement(&r), "mmmmmm");
    rig_free(&r);
  }
}

RUN_TESTS(CASE(any_chain_fits_a_memory_limit_that_the_cpu_fits),
          CASE(more_memory_never_breaks_a_model),
          CASE(any_chain_fits_a_time_limit_that_the_cpu_fits),
          CASE(a_delegate_that_runs_out_of_memory_falls_back),
          CASE(the_child_of_a_fork_runs_and_frees_its_session_on_the_cpu))
