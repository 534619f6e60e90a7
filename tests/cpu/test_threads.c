#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "base/thread_pool.h"
#include "support/tuned.h"

enum { THREADS = 3, MOST_TASKS = 40 };

static lc_heap heap = {.limit = SIZE_MAX};

static lc_thread_pool *new_pool(int threads) {
  lc_thread_pool *pool;
  assert_ok(lc_thread_pool_create(threads, &heap, &pool, &last_error));
  assert_int_equal(lc_thread_pool_size(pool), threads);
  return pool;
}

static void nap(long milliseconds) {
  nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

typedef struct tally {
  int runs[MOST_TASKS];
  atomic_int busy[THREADS];
  atomic_bool clashed;
} tally;

static void count_task(void *job, int task, int thread) {
  tally *counts = job;
  if (atomic_exchange(&counts->busy[thread], 1)) counts->clashed = true;
  counts->runs[task]++;
  counts->busy[thread] = 0;
}

static bool runs_each_once(lc_thread_pool *pool, int tasks) {
  tally counts = {0};
  lc_thread_pool_run(pool, count_task, &counts, tasks);
  for (int i = 0; i < MOST_TASKS; i++) {
    if (counts.runs[i] != (i < tasks)) return false;
  }
  return !counts.clashed;
}

TEST(every_task_runs_once) {
  for (int threads = 1; threads <= THREADS; threads++) {
    lc_thread_pool *pool = new_pool(threads);
    for (int i = 0; i < rounds(4000); i++) assert_true(runs_each_once(pool, i % MOST_TASKS));
    lc_thread_pool_destroy(pool);
  }
  assert_int_equal(heap.used, 0);
}

/* Returns only if all threads have a task at once. */
static void meet(void *job, int task, int thread) {
  (void)task;
  atomic_int *arrived = job;
  *arrived |= 1 << thread;
  while (*arrived != (1 << THREADS) - 1) nap(1);
}

TEST(idle_threads_sleep_and_wake) {
  lc_thread_pool *pool = new_pool(THREADS);
  for (int i = 0; i < 2; i++) {
    atomic_int arrived = 0;
    lc_thread_pool_run(pool, meet, &arrived, THREADS);
    /* Spinning threads would use processor time in every nap. */
    for (int naps = 0;; naps++) {
      assert_true(naps < 200);
      const clock_t before = clock();
      nap(40);
      if (clock() - before <= CLOCKS_PER_SEC / 2000) break;
    }
  }
  lc_thread_pool_destroy(pool);
}

TEST(a_run_that_proves_slow_wakes_them) {
  lc_thread_pool *pool = new_pool(THREADS);
  nap(20);
  lc_thread_pool_begin(pool, false);
  nap(2);
  lc_thread_pool_note_progress(pool, 1, 1);
  atomic_int arrived = 0;
  lc_thread_pool_run(pool, meet, &arrived, THREADS);
  lc_thread_pool_end(pool);
  assert_int_equal(arrived, (1 << THREADS) - 1);
  lc_thread_pool_destroy(pool);
}

TEST(a_forked_child_works_alone) {
#ifdef _WIN32
  skip();
#else
  lc_thread_pool *pool = new_pool(THREADS);
  nap(20);
  const pid_t child = fork();
  if (child == 0) {
    const bool works = runs_each_once(pool, MOST_TASKS);
    lc_thread_pool_destroy(pool);
    _exit(!works);
  }
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
  lc_thread_pool_destroy(pool);
#endif
}

TEST(a_run_leaves_the_callers_subnormals_alone) {
  assert_tuned(test_model_create("y = TANH(f32[40,9])"), "f32 unary");
  volatile float tiny = 0x1p-126F;
  tiny /= 4;
  assert_true(tiny * 4 == 0x1p-126F);
}

RUN_TESTS(CASE(every_task_runs_once), CASE(idle_threads_sleep_and_wake),
          CASE(a_run_that_proves_slow_wakes_them), CASE(a_forked_child_works_alone),
          CASE(a_run_leaves_the_callers_subnormals_alone))
