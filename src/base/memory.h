/* All of the library's memory comes from a heap, which can be replaced, capped and counted. */
#ifndef LC_BASE_MEMORY_H
#define LC_BASE_MEMORY_H

#include <stdatomic.h>

#include "base/checked.h"
#include "base/error.h"

typedef struct lc_allocator {
  void *(*allocate)(void *user, size_t bytes); /* NULL: the C library's */
  void (*release)(void *user, void *memory);
  void *user;
} lc_allocator;

/* Any thread may use a heap. It must not move or die before its blocks are freed. */
typedef struct lc_heap {
  lc_allocator allocator;
  size_t limit;
  atomic_size_t used;
  atomic_size_t refused;    /* the size of the last request that failed */
  atomic_size_t refused_on; /* what was in use then, if it was the limit that refused; */
  atomic_size_t refused_by; /* and that limit, or SIZE_MAX */

  /* Optional. Blocks count against this one too, until lc_heap_detach. */
  struct lc_heap *parent;
  atomic_size_t owed; /* to the parent */
  atomic_bool is_detached;
  atomic_int visitors; /* threads that may be reaching for the parent or the allocator */
} lc_heap;

/* The C library's, without a limit: for the few small things that may outlive any session. */
lc_heap *lc_process_heap(void);

static inline lc_heap lc_child_heap(lc_heap *parent) {
  return (lc_heap){.allocator = parent->allocator, .limit = SIZE_MAX, .parent = parent};
}

/* For memory that a thread beyond our control may go on using. From here on the heap touches
 * neither its parent nor the user's allocator: with one of those it refuses and leaks. */
void lc_heap_detach(lc_heap *heap);

/* Counts memory from elsewhere against the limit. Returns false as an allocation would fail. */
bool lc_heap_charge(lc_heap *heap, size_t bytes);
void lc_heap_refund(lc_heap *heap, size_t bytes);

/* Both return zeroed memory, or NULL. A request for nothing still gets a block. */
void *lc_alloc(lc_heap *heap, size_t count, size_t size);
/* With LOCUM_TENSOR_ALIGNMENT, and LOCUM_TENSOR_PADDING bytes to spare. */
void *lc_alloc_aligned(lc_heap *heap, size_t bytes);
void lc_free(void *memory);

/* For the struct that holds a heap: zeroed, uncounted, and freed with lc_free_root. */
void *lc_alloc_root(const lc_allocator *allocator, size_t bytes);
void lc_free_root(lc_allocator allocator, void *memory);

/* Explains the heap's last refusal. Returns LOCUM_NO_MEMORY or LOCUM_OVER_LIMIT. */
static inline locum_status lc_out_of_memory(const lc_heap *heap, locum_error *error) {
  const size_t refused = heap->refused, used = heap->refused_on, limit = heap->refused_by;
  if (limit != SIZE_MAX) {
    return LC_FAIL(error, LOCUM_OVER_LIMIT,
                   "%zu more bytes are needed on top of %zu, which passes the memory limit of %zu",
                   refused, used, limit);
  }
  return LC_FAIL(error, LOCUM_NO_MEMORY, "out of memory: %zu bytes were refused", refused);
}

/* Whether more memory, or for a deadline more time, would have helped. */
static inline bool lc_is_shortage(locum_status status) {
  return status == LOCUM_NO_MEMORY || status == LOCUM_OVER_LIMIT;
}

/* Blocks that die together. Starts as `(lc_pool){.heap = heap}` and may be moved. */
typedef struct lc_pool {
  lc_heap *heap;
  struct lc_block *last;
  size_t taken; /* so far; small blocks are cut from slabs of up to that size */
  char *spare;  /* of the last slab */
  size_t spare_bytes;
} lc_pool;

void *lc_pool_alloc(lc_pool *pool, size_t count, size_t size);
void *lc_pool_alloc_aligned(lc_pool *pool, size_t bytes);
void *lc_pool_copy(lc_pool *pool, const void *data, size_t count, size_t size);
char *lc_pool_string(lc_pool *pool, const char *text, size_t length);
char *lc_pool_printf(lc_pool *pool, const char *format, ...) LOCUM_PRINTF(2, 3);
/* Frees every block. The pool stays usable. */
void lc_pool_clear(lc_pool *pool);

/* Points `pointer` at `count` new zeroed items, or returns from the calling function. */
#define LC_NEW(pointer, pool, count, error)                                     \
  do {                                                                          \
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers */ \
    (pointer) = lc_pool_alloc(pool, (size_t)(count), sizeof *(pointer));        \
    if (!(pointer)) return lc_out_of_memory((pool)->heap, error);               \
  } while (0)

/* Aligned, padded memory that only grows. Starts zeroed. */
typedef struct lc_buffer {
  void *data;
  size_t capacity;
} lc_buffer;

/* Growing drops the content. A failure leaves the buffer as it was. */
LC_MUST_USE locum_status lc_buffer_reserve(lc_buffer *buffer, lc_heap *heap, size_t bytes,
                                           locum_error *error);
/* Keeps the content, and grows by doubling: for arrays that are appended to. */
LC_MUST_USE locum_status lc_buffer_grow(lc_buffer *buffer, lc_heap *heap, size_t bytes,
                                        locum_error *error);
void lc_buffer_free(lc_buffer *buffer);

#endif
