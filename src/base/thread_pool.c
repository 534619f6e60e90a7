#include "base/thread_pool.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/cpu_features.h"
#include "base/process.h"
#include "base/threads.h"

enum { CACHE_LINE = 64, SPINS_BETWEEN_YIELDS = 512, END_SHIFT = 16 };

/* A pause between runs is short if it is within a quarter of a run, or of these bounds. The longer
 * is also how long threads spin inside a run. */
enum { LEAST_SPIN_NS = 200 * 1000, MOST_SPIN_NS = 1000 * 1000 };

/* Waking a thread and filling its cache can cost half a millisecond of processor time. */
enum { WORTH_WAKING_NS = 1500 * 1000, LEAST_TELLING_NS = 200 * 1000 };

/* One thread's share of the job. Whoever claims one of its tasks may read `function` and `job`,
 * which cannot change until that task is counted as finished. */
typedef struct share {
  _Alignas(CACHE_LINE) atomic_uint tasks; /* the next in the low half, the end in the high half */
  lc_task_function function;
  void *job;
  lc_thread_pool *pool;
  lc_thread thread;
} share;

struct lc_thread_pool {
  _Alignas(CACHE_LINE) atomic_int finished; /* tasks, by threads other than the caller */
  _Alignas(CACHE_LINE) atomic_int sleepers;
  atomic_bool closing;
  atomic_uint spin_ns; /* before a thread sleeps */
  atomic_int size;
  int wanted_size;
  uint32_t process;
  lc_monitor alarm;
  unsigned alarms; /* under its lock */
  /* The caller's. */
  _Alignas(CACHE_LINE) uint64_t began_ns;
  uint64_t ended_ns;
  uint64_t short_pause_ns;
  bool is_busy; /* the last pause was short */
  bool may_wake;

  share shares[];
};

/* One turn of a waiting loop. Now and then it lets other threads have the core, and says so. */
static bool spin(unsigned *turns) {
  if (++*turns % SPINS_BETWEEN_YIELDS == 0) {
    lc_yield();
    return true;
  }
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb"); /* a short delay, which "yield" is not */
#endif
  return false;
}

static bool any_left(unsigned tasks) { return (tasks & LC_MAX_TASKS) < tasks >> END_SHIFT; }

/* Returns how many tasks it ran. Thieves take from the end, which the owner would reach last. */
static int drain(share *from, int thread, bool is_owner) {
  int count = 0;
  unsigned tasks = atomic_load_explicit(&from->tasks, memory_order_relaxed);
  while (any_left(tasks)) {
    const unsigned rest = is_owner ? tasks + 1 : tasks - (1U << END_SHIFT);
    if (!atomic_compare_exchange_weak(&from->tasks, &tasks, rest)) continue;
    from->function(from->job, (int)(is_owner ? tasks & LC_MAX_TASKS : rest >> END_SHIFT), thread);
    count++;
    tasks = atomic_load_explicit(&from->tasks, memory_order_relaxed);
  }
  return count;
}

static int work(lc_thread_pool *pool, int thread) {
  const int size = lc_thread_pool_size(pool);
  int count = 0;
  for (int i = 0; i < size; i++) count += drain(&pool->shares[(thread + i) % size], thread, i == 0);
  return count;
}

static bool is_needed(const share *own) {
  return any_left(atomic_load(&own->tasks)) || atomic_load(&own->pool->closing);
}

static void wait_until_needed(const share *own) {
  uint64_t since = 0;
  for (unsigned turns = 0; !is_needed(own);) {
    if (!spin(&turns)) continue;
    const uint64_t now = lc_monotonic_ns();
    if (!since) since = now;
    if (now - since < atomic_load_explicit(&own->pool->spin_ns, memory_order_relaxed)) continue;

    lc_thread_pool *pool = own->pool;
    lc_monitor_lock(&pool->alarm);
    atomic_fetch_add(&pool->sleepers, 1);
    const unsigned alarms = pool->alarms;
    while (pool->alarms == alarms && !is_needed(own)) lc_monitor_wait(&pool->alarm);
    lc_monitor_unlock(&pool->alarm);
    since = 0;
  }
}

static void serve(void *argument) {
  share *own = argument;
  lc_thread_pool *pool = own->pool;
  lc_flush_subnormals();
  lc_prefer_big_cores(pool->wanted_size);
  for (;;) {
    wait_until_needed(own);
    if (atomic_load(&pool->closing)) return;
    atomic_fetch_add(&pool->finished, work(pool, (int)(own - pool->shares)));
  }
}

static bool has_its_threads(const lc_thread_pool *pool) { return pool->process == lc_process_id(); }

static void wake(lc_thread_pool *pool) {
  if (!has_its_threads(pool)) {
    atomic_store(&pool->sleepers, 0);
    return;
  }
  lc_monitor_lock(&pool->alarm);
  atomic_store(&pool->sleepers, 0);
  pool->alarms++;
  lc_monitor_unlock(&pool->alarm);
  lc_monitor_notify(&pool->alarm);
}

static void start_threads(lc_thread_pool *pool, int threads) {
  for (int i = 1; i < threads; i++) {
    pool->shares[i].pool = pool;
    if (lc_thread_start(&pool->shares[i].thread, 0, serve, &pool->shares[i]) != 0) break;
    atomic_store(&pool->size, i + 1);
  }
}

locum_status lc_thread_pool_create(int threads, lc_heap *heap, lc_thread_pool **result,
                                   locum_error *error) {
  const size_t shares = lc_size_mul((size_t)LC_MAX(threads, 1), sizeof(share));
  lc_thread_pool *pool = lc_alloc_aligned(heap, lc_size_add(sizeof *pool, shares));
  if (!pool) return lc_out_of_memory(heap, error);
  lc_monitor_init(&pool->alarm);
  pool->process = lc_process_id();
  pool->wanted_size = threads;
  pool->may_wake = true;
  atomic_store(&pool->size, 1);
  start_threads(pool, threads);
  *result = pool;
  return LOCUM_OK;
}

void lc_thread_pool_destroy(lc_thread_pool *pool) {
  if (pool && has_its_threads(pool)) {
    atomic_store(&pool->closing, true);
    wake(pool);
    for (int i = 1; i < lc_thread_pool_size(pool); i++) lc_thread_join(&pool->shares[i].thread);
    lc_monitor_destroy(&pool->alarm);
  }
  lc_free(pool);
}

int lc_thread_pool_size(const lc_thread_pool *pool) { return atomic_load(&pool->size); }

void lc_thread_pool_begin(lc_thread_pool *pool, bool is_worth_waking) {
  pool->began_ns = lc_monotonic_ns();
  pool->is_busy = pool->began_ns - pool->ended_ns < pool->short_pause_ns;
  pool->may_wake = pool->is_busy || is_worth_waking;
  atomic_store_explicit(&pool->spin_ns, pool->may_wake ? MOST_SPIN_NS : 0, memory_order_relaxed);
}

void lc_thread_pool_note_progress(lc_thread_pool *pool, uint64_t done, uint64_t left) {
  if (pool->may_wake) return;
  const double spent = (double)(lc_monotonic_ns() - pool->began_ns);
  if (spent < LEAST_TELLING_NS || spent * (double)left < (double)WORTH_WAKING_NS * (double)done)
    return;
  pool->may_wake = true;
  atomic_store_explicit(&pool->spin_ns, MOST_SPIN_NS, memory_order_relaxed);
}

void lc_thread_pool_end(lc_thread_pool *pool) {
  pool->ended_ns = lc_monotonic_ns();
  const uint64_t quarter = (pool->ended_ns - pool->began_ns) / 4;
  pool->short_pause_ns = LC_MIN(LC_MAX(quarter, LEAST_SPIN_NS), MOST_SPIN_NS);
  atomic_store_explicit(&pool->spin_ns, pool->is_busy ? (unsigned)pool->short_pause_ns : 0,
                        memory_order_relaxed);
}

void lc_thread_pool_run(lc_thread_pool *pool, lc_task_function function, void *job, int count) {
  const int size = lc_thread_pool_size(pool);
  for (int i = size - 1; i >= 0; i--) {
    share *to = &pool->shares[i];
    const unsigned first = (unsigned)lc_divide_up((size_t)count * (size_t)i, (size_t)size);
    const unsigned end = (unsigned)lc_divide_up((size_t)count * (size_t)(i + 1), (size_t)size);
    to->function = function;
    to->job = job;
    atomic_store(&to->tasks, first | end << END_SHIFT);
  }
  if (pool->may_wake && atomic_load(&pool->sleepers) > 0) wake(pool);

  const int by_others = count - work(pool, 0);
  if (by_others == 0) return;
  for (unsigned turns = 0; atomic_load(&pool->finished) < by_others;) spin(&turns);
  atomic_fetch_sub(&pool->finished, by_others);
}
