#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/threads.h"

/* Sits right before the memory that is handed out. */
typedef struct lc_block {
  lc_heap *heap;
  void *start;
  size_t bytes;
  struct lc_block *previous_in_pool;
} lc_block;

enum { PLAIN_ALIGNMENT = 16, LARGEST_SLAB = 4096 };

static lc_block *block_of(void *memory) { return (lc_block *)memory - 1; }

void *lc_alloc_root(const lc_allocator *allocator, size_t bytes) {
  if (!allocator->allocate) return calloc(1, bytes);
  void *memory = allocator->allocate(allocator->user, bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

void lc_free_root(lc_allocator allocator, void *memory) {
  if (!allocator.allocate) {
    free(memory);
  } else if (memory) {
    allocator.release(allocator.user, memory);
  }
}

lc_heap *lc_process_heap(void) {
  static lc_heap heap = {.limit = SIZE_MAX};
  return &heap;
}

/* Returns whether the parent and the user's allocator may be used until `leave`. */
static bool visit(lc_heap *heap) {
  if (heap->parent) atomic_fetch_add(&heap->visitors, 1);
  return !heap->parent || !heap->is_detached;
}

static void leave(lc_heap *heap) {
  if (heap->parent) atomic_fetch_sub(&heap->visitors, 1);
}

static bool refuse(lc_heap *heap, size_t bytes, size_t used, size_t limit) {
  heap->refused = bytes;
  heap->refused_on = used;
  heap->refused_by = limit;
  return false;
}

static bool count_in(lc_heap *heap, size_t bytes) {
  size_t used = heap->used;
  do {
    if (bytes > heap->limit - used) return refuse(heap, bytes, used, heap->limit);
  } while (!atomic_compare_exchange_weak(&heap->used, &used, used + bytes));
  return true;
}

static bool charge(lc_heap *heap, bool is_attached, size_t bytes) {
  if (!count_in(heap, bytes)) return false;
  lc_heap *parent = is_attached ? heap->parent : NULL;
  if (!parent) return true;
  if (lc_heap_charge(parent, bytes)) {
    heap->owed += bytes;
    return true;
  }
  heap->used -= bytes;
  return refuse(heap, bytes, parent->refused_on, parent->refused_by);
}

static void refund(lc_heap *heap, bool is_attached, size_t bytes) {
  LC_ASSERT(heap->used >= bytes);
  heap->used -= bytes;
  if (!is_attached || !heap->parent) return;
  heap->owed -= bytes;
  lc_heap_refund(heap->parent, bytes);
}

bool lc_heap_charge(lc_heap *heap, size_t bytes) {
  const bool granted = charge(heap, visit(heap), bytes);
  leave(heap);
  return granted;
}

void lc_heap_refund(lc_heap *heap, size_t bytes) {
  refund(heap, visit(heap), bytes);
  leave(heap);
}

void lc_heap_detach(lc_heap *heap) {
  LC_ASSERT(heap->parent && !heap->is_detached);
  heap->is_detached = true;
  while (heap->visitors > 0) lc_yield();
  lc_heap_refund(heap->parent, heap->owed);
}

static char *obtain(lc_heap *heap, bool is_attached, size_t bytes) {
  if (!charge(heap, is_attached, bytes)) return NULL;
  const bool may_ask = bytes <= PTRDIFF_MAX && (is_attached || !heap->allocator.allocate);
  char *start = may_ask ? lc_alloc_root(&heap->allocator, bytes) : NULL;
  if (start) return start;
  refund(heap, is_attached, bytes);
  refuse(heap, bytes, 0, SIZE_MAX);
  return NULL;
}

static void *allocate(lc_heap *heap, size_t bytes, size_t alignment) {
  /* No slack where malloc's own alignment is enough, so that sanitizers see the exact end. */
  const size_t slack = alignment <= _Alignof(max_align_t) ? 0 : alignment - 1;
  const size_t total = lc_size_add(bytes, sizeof(lc_block) + slack);
  char *start = obtain(heap, visit(heap), total);
  leave(heap);
  if (!start) return NULL;
  char *memory = start + sizeof(lc_block);
  if (slack) memory += -(uintptr_t)memory & (alignment - 1);
  *block_of(memory) = (lc_block){.heap = heap, .start = start, .bytes = total};
  return memory;
}

void *lc_alloc(lc_heap *heap, size_t count, size_t size) {
  return allocate(heap, lc_size_mul(count, size), PLAIN_ALIGNMENT);
}

void *lc_alloc_aligned(lc_heap *heap, size_t bytes) {
  return allocate(heap, lc_size_add(bytes, LOCUM_TENSOR_PADDING), LOCUM_TENSOR_ALIGNMENT);
}

void lc_free(void *memory) {
  if (!memory) return;
  const lc_block block = *block_of(memory);
  lc_heap *heap = block.heap;
  const bool is_attached = visit(heap);
  refund(heap, is_attached, block.bytes);
  if (is_attached || !heap->allocator.allocate) lc_free_root(heap->allocator, block.start);
  leave(heap);
}

static void *adopt(lc_pool *pool, void *memory) {
  if (!memory) return NULL;
  block_of(memory)->previous_in_pool = pool->last;
  pool->last = block_of(memory);
  return memory;
}

/* A program's own allocator and the sanitizers see each block by itself. */
static size_t next_slab_bytes(const lc_pool *pool) {
#ifdef LC_SANITIZED
  (void)pool;
  return 0;
#else
  return pool->heap->allocator.allocate ? 0 : LC_MIN(pool->taken, LARGEST_SLAB);
#endif
}

void *lc_pool_alloc(lc_pool *pool, size_t count, size_t size) {
  const size_t bytes = lc_round_up(LC_MAX(lc_size_mul(count, size), 1), PLAIN_ALIGNMENT);
  const size_t slab_bytes = next_slab_bytes(pool);
  pool->taken = lc_size_add(pool->taken, bytes);
  if (bytes > pool->spare_bytes) {
    if (bytes > slab_bytes / 4) return adopt(pool, lc_alloc(pool->heap, count, size));
    char *slab = adopt(pool, lc_alloc(pool->heap, slab_bytes, 1));
    if (!slab) return NULL;
    pool->spare = slab;
    pool->spare_bytes = slab_bytes;
  }
  pool->spare += bytes;
  pool->spare_bytes -= bytes;
  return pool->spare - bytes;
}

void *lc_pool_alloc_aligned(lc_pool *pool, size_t bytes) {
  return adopt(pool, lc_alloc_aligned(pool->heap, bytes));
}

void *lc_pool_copy(lc_pool *pool, const void *data, size_t count, size_t size) {
  void *copy = lc_pool_alloc(pool, count, size);
  return copy && count ? memcpy(copy, data, count * size) : copy;
}

char *lc_pool_string(lc_pool *pool, const char *text, size_t length) {
  char *copy = lc_pool_alloc(pool, lc_size_add(length, 1), 1);
  return copy && length ? memcpy(copy, text, length) : copy;
}

char *lc_pool_printf(lc_pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  const size_t bytes = (size_t)LC_MAX(length, 0) + 1;
  char *text = lc_pool_alloc(pool, bytes, 1);
  if (!text) return NULL;
  va_start(arguments, format);
  vsnprintf(text, bytes, format, arguments);
  va_end(arguments);
  return text;
}

void lc_pool_clear(lc_pool *pool) {
  while (pool->last) {
    lc_block *block = pool->last;
    pool->last = block->previous_in_pool;
    lc_free(block + 1);
  }
  *pool = (lc_pool){.heap = pool->heap};
}

static locum_status replace(lc_buffer *buffer, lc_heap *heap, size_t bytes, size_t kept,
                            locum_error *error) {
  void *data = lc_alloc_aligned(heap, bytes);
  if (!data) return lc_out_of_memory(heap, error);
  if (kept) memcpy(data, buffer->data, kept);
  lc_free(buffer->data);
  *buffer = (lc_buffer){.data = data, .capacity = bytes};
  return LOCUM_OK;
}

locum_status lc_buffer_reserve(lc_buffer *buffer, lc_heap *heap, size_t bytes, locum_error *error) {
  if (buffer->data && bytes <= buffer->capacity) return LOCUM_OK;
  return replace(buffer, heap, bytes, 0, error);
}

locum_status lc_buffer_grow(lc_buffer *buffer, lc_heap *heap, size_t bytes, locum_error *error) {
  if (buffer->data && bytes <= buffer->capacity) return LOCUM_OK;
  const size_t doubled = lc_size_mul(buffer->capacity, 2);
  return replace(buffer, heap, LC_MAX(bytes, doubled), buffer->data ? buffer->capacity : 0, error);
}

void lc_buffer_free(lc_buffer *buffer) {
  lc_free(buffer->data);
  *buffer = (lc_buffer){0};
}
