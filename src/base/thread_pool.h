/* Threads that share out the tasks of one job at a time with the caller. Between the jobs of a run
 * they spin. After it they sleep, unless runs have been following each other closely. */
#ifndef LC_BASE_THREAD_POOL_H
#define LC_BASE_THREAD_POOL_H

#include "base/memory.h"

typedef struct lc_thread_pool lc_thread_pool;

enum { LC_MAX_TASKS = 0xFFFF };

/* `thread` is below lc_thread_pool_size, and 0 on the caller's thread. */
typedef void (*lc_task_function)(void *job, int task, int thread);

/* `threads` counts the caller. If the system refuses a thread, the pool makes do with fewer. The
 * new threads flush subnormal floats to zero. */
LC_MUST_USE locum_status lc_thread_pool_create(int threads, lc_heap *heap, lc_thread_pool **pool,
                                               locum_error *error);
/* Accepts NULL. */
void lc_thread_pool_destroy(lc_thread_pool *pool);

int lc_thread_pool_size(const lc_thread_pool *pool);

/* Around the jobs of one run. After a long pause, threads that sleep are woken only if that is
 * worth its cost. */
void lc_thread_pool_begin(lc_thread_pool *pool, bool is_worth_waking);
/* Lets them be woken after all if, at the pace so far, the work that is left takes long enough. */
void lc_thread_pool_note_progress(lc_thread_pool *pool, uint64_t done, uint64_t left);
void lc_thread_pool_end(lc_thread_pool *pool);

/* Returns when tasks 0 to `count` - 1 have run. Each thread starts on the same share of every job,
 * whose data its cache may hold, and then helps the others. So the caller never waits for a thread
 * that is asleep, or that was left behind by a fork. */
void lc_thread_pool_run(lc_thread_pool *pool, lc_task_function function, void *job, int count);

#endif
