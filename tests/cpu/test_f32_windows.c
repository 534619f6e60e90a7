/* Float layers on images, with random epilogues. */
#include "base/cpu_features.h"
#include "cpu/images.h"

TEST(pointwise_convolutions) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(60); i++) {
    const image x = random_image(&random, 14, 40);
    test_model *model = model_of(&x);
    const int channels = random_channels(&random, 100);
    image y = add_conv(model, &x, square(1, 1), channels, 1, random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 conv");
  }
}

TEST(convolutions_of_any_window_and_groups) {
  test_random random = seeded(2);
  for (int i = 0; i < rounds(80); i++) {
    image x = random_image(&random, 20, 6);
    const int groups = RANDOM_PICK(&random, int, 1, 1, 1, 2, 3);
    x.channels *= groups;
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 3);
    const int channels = random_channels(&random, 36 / groups) * groups;
    image y = add_conv(model, &x, w, channels, groups, random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 conv", .settings = "winograd=0");
  }
}

TEST(convolutions_along_one_long_row) {
  test_random random = seeded(23);
  for (int i = 0; i < rounds(20); i++) {
    const image x = {0, 1 + i % 2, 1, random_int(&random, 150, 200), random_channels(&random, 8)};
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 40);
    image y = add_conv(model, &x, (window){1, w.width, 1, w.stride_w, 1, w.dilation_w, w.is_same},
                       random_channels(&random, 12), 1, "NONE");
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 conv");
  }
}

TEST(weights_that_outgrow_the_cache) {
  test_random random = seeded(3);
  for (int i = 0; i < rounds(6); i++) {
    image x = random_image(&random, 12, 1);
    x.channels = random_int(&random, 100, 300);
    test_model *model = model_of(&x);
    add_conv(model, &x, square(1, 1), random_int(&random, 65, 140), 1, "RELU");
    assert_tuned(model, "f32 conv", .settings = "cache_kib=16");
  }
}

TEST(winograd_convolutions) {
  test_random random = seeded(4);
  for (int i = 0; i < rounds(4); i++) {
    image x = {.batches = 1 + i % 2, .channels = random_int(&random, 30, 36)};
    x.height = random_int(&random, 19, 24);
    x.width = random_int(&random, 19, 24);
    test_model *model = model_of(&x);
    window w = square(3, 1);
    w.is_same = i % 3 != 2;
    image y = add_conv(model, &x, w, random_int(&random, 29, 36), 1, random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 winograd");
  }
}

TEST(depthwise_convolutions) {
  test_random random = seeded(5);
  for (int i = 0; i < rounds(120); i++) {
    const image x = random_image(&random, 30, i % 8 ? 36 : 140);
    test_model *model = model_of(&x);
    const window w =
        i % 2 ? random_window(&random, &x, 5) : square(3 + i / 2 % 2 * 2, 1 + i / 4 % 2);
    image y = add_conv(model, &x, w, x.channels, 0, random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 depthwise");
  }
}

TEST(depthwise_convolutions_down_a_column) {
  test_random random = seeded(20);
  for (int i = 0; i < rounds(20); i++) {
    const image x = {0, 1 + i % 2, random_int(&random, 35, 60), 1, random_channels(&random, 80)};
    test_model *model = model_of(&x);
    window w = random_window(&random, &x, 3);
    w.width = 1;
    w.is_same = i % 3;
    image y = add_conv(model, &x, w, x.channels, 0, random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 depthwise down a column");
  }
}

TEST(convolutions_whose_weights_are_inputs) {
  test_random random = seeded(21);
  for (int i = 0; i < rounds(20); i++) {
    image x = random_image(&random, 12, 6);
    const int groups = RANDOM_PICK(&random, int, 1, 1, 2), depth = x.channels;
    x.channels *= groups;
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 3);
    const int channels = random_channels(&random, 70 / groups) * groups;
    char call[128];
    snprintf(call, sizeof call,
             "CONV_2D(t0, " IMAGE ", f32[%d]) dilation_h_factor=%d dilation_w_factor=%d", channels,
             w.height, w.width, depth, channels, w.dilation_h, w.dilation_w);
    add_windowed(model, &x, call, &w, channels, random_activation(&random));
    assert_tuned(model, "f32 unfolded conv");
  }
}

TEST(convolutions_in_three_dimensions) {
  test_random random = seeded(22);
  for (int i = 0; i < rounds(12); i++) {
    const image x = random_image(&random, 8, 3);
    const window w = random_window(&random, &x, 2);
    const int channels = random_channels(&random, 70), planes = random_int(&random, 5, 7);
    const int size = random_int(&random, 1, 3), stride = 1 + i % 2, dilation = 1 + i / 2 % 2;
    assert_tuned(
        test_model_create(
            "CONV_3D(f32[%d,%d,%d,%d,%d], const f32[%d,%d,%d,%d,%d], const f32[%d]) padding=%s "
            "stride_d=%d stride_h=%d stride_w=%d dilation_d_factor=%d dilation_h_factor=%d "
            "dilation_w_factor=%d -> f32[%d,%d,%d,%d,%d]",
            x.batches, planes, x.height, x.width, x.channels, size, w.height, w.width, x.channels,
            channels, channels, w.is_same ? "SAME" : "VALID", stride, w.stride_h, w.stride_w,
            dilation, w.dilation_h, w.dilation_w, x.batches,
            outputs_along(planes, size, stride, dilation, w.is_same),
            outputs_along(x.height, w.height, w.stride_h, w.dilation_h, w.is_same),
            outputs_along(x.width, w.width, w.stride_w, w.dilation_w, w.is_same), channels),
        "f32 unfolded conv");
  }
}

TEST(depth_multipliers) {
  test_random random = seeded(6);
  for (int i = 0; i < rounds(20); i++) {
    const image x = random_image(&random, 14, 4);
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 2);
    add_conv(model, &x, w, x.channels * random_int(&random, 2, 18), 0, "RELU");
    assert_tuned(model, "f32 conv");
  }
}

TEST(transposed_convolutions) {
  test_random random = seeded(7);
  for (int i = 0; i < rounds(30); i++) {
    const image x = random_image(&random, 8, 8);
    const int size = random_int(&random, 2, 4), stride = random_int(&random, 1, size);
    const int extra = i % 2 ? size - stride : 0;
    const image y = {1, x.batches, x.height * stride + extra, x.width * stride + extra,
                     random_channels(&random, 12)};
    test_model *model = model_of(&x);
    test_model_add(model,
                   "TRANSPOSE_CONV(const i32[4] %d %d %d %d, const " IMAGE
                   ", t0, const f32[%d]) "
                   "stride_h=%d stride_w=%d padding=%s -> " IMAGE,
                   DIMS(y), y.channels, size, size, x.channels, y.channels, stride, stride,
                   i % 2 ? "VALID" : "SAME", DIMS(y));
    assert_tuned(model, "f32 conv");
  }
}

TEST(pools) {
  test_random random = seeded(8);
  for (int i = 0; i < rounds(60); i++) {
    image x = random_image(&random, 16, 36);
    x.width += 7;
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 1);
    image y = add_pool(model, &x, i % 2 ? "MAX_POOL_2D" : "AVERAGE_POOL_2D", w,
                       random_activation(&random));
    add_stages(model, &y, &random);
    assert_tuned(model, "f32 pool");
  }
}

TEST(global_pools) {
  test_random random = seeded(9);
  for (int i = 0; i < rounds(16); i++) {
    const image x = random_image(&random, 20, i % 4 ? 40 : 300);
    test_model *model = model_of(&x);
    add_pool(model, &x, i % 2 ? "MAX_POOL_2D" : "AVERAGE_POOL_2D",
             (window){x.height, x.width, 1, 1, 1, 1, false}, "NONE");
    assert_tuned(model, "f32 global pool");
  }
}

TEST(resizes) {
  test_random random = seeded(10);
  for (int i = 0; i < rounds(50); i++) {
    const image x = random_image(&random, 12, 36);
    test_model *model = model_of(&x);
    image y = add_resize(model, &x, i % 2 ? "RESIZE_BILINEAR" : "RESIZE_NEAREST_NEIGHBOR", &random);
    add_stages(model, &y, &random);
    assert_tuned(model, i % 2 ? "f32 resize" : "resize nearest");
  }
}

TEST(convolutions_down_a_column) {
  test_random random = seeded(24);
  for (int i = 0; i < rounds(20); i++) {
    const int groups = 1 + i % 2;
    const image x = {0, 1 + i / 2 % 2, random_int(&random, 10, 40), 1,
                     groups * random_channels(&random, 8)};
    test_model *model = model_of(&x);
    const window w = random_window(&random, &x, 3);
    add_conv(model, &x, (window){w.height, 1, w.stride_h, 1, w.dilation_h, 1, w.is_same},
             groups * random_channels(&random, 12), groups, "NONE");
    assert_tuned(model, "f32 conv");
  }
}

/* Most channels are 0 in runs of pixels, so that some blocks skip them and others do not. */
TEST(pointwise_convolutions_of_many_zeros) {
  test_random random = seeded(25);
  for (int i = 0; i < rounds(24); i++) {
    const image x = {0, 1, random_int(&random, 1, 9), random_int(&random, 1, 30),
                     random_int(&random, 48, 130)};
    test_model *model = model_of(&x);
    image y = add_conv(model, &x, square(1, 1), random_int(&random, 32, 80), 1,
                       random_activation(&random));
    add_stages(model, &y, &random);
    float *values = test_model_data(model, "t0");
    for (int p = 0; p < x.height * x.width; p++) {
      for (int c = 0; c < x.channels; c++, values++) {
        if ((c * 7 + p / 11) % 10 < 5 + i % 6 && random_int(&random, 0, 40))
          *values = c % 2 ? 0 : -0.0F;
      }
    }
    assert_tuned(model, "f32 conv");
  }
}

/* Only so can a test see that they are skipped. */
TEST(skipped_zeros_meet_no_weight) {
  if (!(lc_cpu_features() & LC_FEATURE_AVX2)) skip();
#define ZEROS_TIMES_INFINITY "FULLY_CONNECTED(f32[4,64] 0, const f32[32,64] inf, -) -> f32[4,32] "
  assert_gives_on("cpu", ZEROS_TIMES_INFINITY "0");
  assert_gives_on("cpu[skip_zeros=0]", ZEROS_TIMES_INFINITY "nan");
}

RUN_TESTS(CASE(pointwise_convolutions), CASE(convolutions_of_any_window_and_groups),
          CASE(convolutions_along_one_long_row), CASE(weights_that_outgrow_the_cache),
          CASE(winograd_convolutions), CASE(depthwise_convolutions),
          CASE(depthwise_convolutions_down_a_column), CASE(convolutions_whose_weights_are_inputs),
          CASE(convolutions_in_three_dimensions), CASE(depth_multipliers),
          CASE(transposed_convolutions), CASE(pools), CASE(global_pools), CASE(resizes),
          CASE(convolutions_down_a_column), CASE(pointwise_convolutions_of_many_zeros),
          CASE(skipped_zeros_meet_no_weight))
