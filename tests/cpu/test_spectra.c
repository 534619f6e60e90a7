/* The front end of a model of sound. */
#include <math.h>

#include "base/error.h"
#include "support/tuned.h"

TEST(frames_of_any_count_are_padded_or_cropped) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(24); i++) {
    const int length = 16 << i % 8, frames = random_int(&random, 1, 40);
    const int given = RANDOM_PICK(&random, int, length, random_int(&random, 1, 2 * length));
    assert_tuned(test_model_create("RFFT2D(f32[%d,1,%d], const i32[2] 1 %d) -> c64[%d,1,%d]",
                                   frames, given, length, frames, length / 2 + 1),
                 "f32 spectrum", .tolerance = 1e-5);
  }
}

TEST(other_transforms_keep_the_reference_kernel) {
  assert_tuned(test_model_create("RFFT2D(f32[3,2,32], const i32[2] 2 32) -> c64[3,2,17]"),
               "RFFT2D");
  assert_tuned(test_model_create("RFFT2D(f32[3,2,32], const i32[2] 1 32) -> c64[3,1,17]"),
               "RFFT2D");
}

TEST(sizes_of_complex_numbers) {
  for (int count = 1; count < 70; count += 7)
    assert_tuned(test_model_create("COMPLEX_ABS(c64[3,%d]) -> f32[3,%d]", count, count),
                 "f32 complex abs", .tolerance = 1e-6);
}

TEST(sizes_whose_squares_leave_the_range) {
  /* Both parts, and a factor that brings the size near 1. */
  static const float cases[][3] = {
      {3e30F, 4e30F, 2e-31F}, {3e-30F, -4e-30F, 2e29F}, {INFINITY, NAN, 1}, {NAN, 1, 1}, {0, 0, 1}};
  for (int i = 0; i < LC_COUNT(cases); i++) {
    test_model *model = test_model_create(
        "x = c64[16]; s = COMPLEX_ABS(x) -> f32[16]; y = MUL(s, const f32[] %g)", cases[i][2]);
    float *parts = test_model_data(model, "x");
    for (int k = 0; k < 32; k++) parts[k] = cases[i][k % 2];
    assert_tuned(model, "f32 complex abs", .tolerance = 1e-6);
  }
}

RUN_TESTS(CASE(frames_of_any_count_are_padded_or_cropped),
          CASE(other_transforms_keep_the_reference_kernel), CASE(sizes_of_complex_numbers),
          CASE(sizes_whose_squares_leave_the_range))
