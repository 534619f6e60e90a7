#include <string.h>

#include "base/memory.h"
#include "support/allocator.h"
#include "support/test.h"

TEST(size_arithmetic_sticks_at_the_top) {
  assert_int_equal(lc_size_add(SIZE_MAX - 1, 2), SIZE_MAX);
  assert_int_equal(lc_size_mul(SIZE_MAX / 2 + 1, 2), SIZE_MAX);
  assert_int_equal(lc_divide_up(SIZE_MAX, 2), SIZE_MAX / 2 + 1);
  assert_int_equal(lc_round_up(65, 64), 128);
  assert_int_equal(lc_round_up(SIZE_MAX - 1, 64), SIZE_MAX);
}

TEST(blocks_are_zeroed_aligned_padded_and_counted) {
  test_allocator counter = {0};
  lc_heap heap = {.allocator = test_allocator_hooks(&counter), .limit = SIZE_MAX};
  static const char zeros[LOCUM_TENSOR_PADDING + 100];
  for (size_t bytes = 0; bytes <= 100; bytes++) {
    char *block = lc_alloc_aligned(&heap, bytes);
    assert_int_equal((uintptr_t)block % LOCUM_TENSOR_ALIGNMENT, 0);
    assert_memory_equal(block, zeros, bytes + LOCUM_TENSOR_PADDING);
    assert_true(heap.used > bytes);
    memset(block, 1, bytes + LOCUM_TENSOR_PADDING);
    lc_free(block);
  }
  assert_int_equal(heap.used, 0);
  assert_int_equal(counter.requests, 101);
  assert_int_equal(counter.live, 0);
}

TEST(a_refusal_tells_the_limit_from_the_allocator) {
  test_allocator failing = {.fail_at = 1};
  lc_heap heap = {.allocator = test_allocator_hooks(&failing), .limit = 1000};
  assert_null(lc_alloc(&heap, 1000, 1));
  assert_fails(lc_out_of_memory(&heap, &last_error), LOCUM_OVER_LIMIT, "limit of 1000");
  assert_null(lc_alloc(&heap, SIZE_MAX / 2 + 1, 2));
  assert_int_equal(failing.requests, 0);
  assert_null(lc_alloc(&heap, 10, 1));
  assert_fails(lc_out_of_memory(&heap, &last_error), LOCUM_NO_MEMORY, "out of memory");
}

TEST(a_pool_frees_everything_at_once) {
  lc_heap heap = {.limit = SIZE_MAX};
  lc_pool pool = {.heap = &heap};
  for (int round = 0; round < 2; round++) {
    assert_string_equal(lc_pool_string(&pool, "abcdef", 3), "abc");
    assert_string_equal(lc_pool_printf(&pool, "%s%03d", "node ", 7), "node 007");
    assert_memory_equal(lc_pool_copy(&pool, "abcdef", 3, 2), "abcdef", 6);
    assert_non_null(lc_pool_copy(&pool, NULL, 0, 4));
    lc_pool_clear(&pool);
    assert_int_equal(heap.used, 0);
  }
}

TEST(a_buffer_keeps_its_content_when_it_grows_or_fails_to) {
  lc_heap heap = {.limit = 4096};
  lc_buffer buffer = {0};
  assert_ok(lc_buffer_reserve(&buffer, &heap, 4, &last_error));
  memcpy(buffer.data, "abc", 4);
  assert_ok(lc_buffer_grow(&buffer, &heap, 5, &last_error));
  assert_int_equal(buffer.capacity, 8);
  assert_fails(lc_buffer_reserve(&buffer, &heap, 5000, &last_error), LOCUM_OVER_LIMIT, "4096");
  assert_string_equal(buffer.data, "abc");
  lc_buffer_free(&buffer);
  assert_int_equal(heap.used, 0);
}

TEST(a_pools_blocks_are_zeroed_aligned_and_apart) {
  enum { BLOCKS = 400 };
  lc_heap heap = {.limit = SIZE_MAX};
  lc_pool pool = {.heap = &heap};
  unsigned char *blocks[BLOCKS];
  for (size_t i = 0; i < BLOCKS; i++) {
    blocks[i] = lc_pool_alloc(&pool, i * i % 1500, 1);
    assert_int_equal((uintptr_t)blocks[i] % 8, 0);
    for (size_t at = 0; at < i * i % 1500; at++) assert_int_equal(blocks[i][at], 0);
    memset(blocks[i], (int)(i % 255 + 1), i * i % 1500);
  }
  for (size_t i = 0; i < BLOCKS; i++) {
    for (size_t at = 0; at < i * i % 1500; at++) assert_int_equal(blocks[i][at], i % 255 + 1);
  }
  assert_null(lc_pool_alloc(&pool, SIZE_MAX / 2 + 1, 2));
  lc_pool_clear(&pool);
  assert_int_equal(heap.used, 0);
}

RUN_TESTS(CASE(size_arithmetic_sticks_at_the_top),
          CASE(blocks_are_zeroed_aligned_padded_and_counted),
          CASE(a_refusal_tells_the_limit_from_the_allocator), CASE(a_pool_frees_everything_at_once),
          CASE(a_buffer_keeps_its_content_when_it_grows_or_fails_to),
          CASE(a_pools_blocks_are_zeroed_aligned_and_apart))
