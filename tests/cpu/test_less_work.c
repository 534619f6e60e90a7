/* The passes that leave work out. */
#include <string.h>

#include "cpu/quantized.h"

/* Gives most of the last axis only zeros, but for one weight far down in some of those places. */
static void kill_inputs(test_model *model, const char *name, size_t size, int zero, int rows,
                        int channels) {
  char *weights = test_model_data(model, name);
  for (int i = 0; i < rows * channels; i++) {
    const int c = i % channels;
    if (c % 3 && (c % 16 != 1 || i / channels != rows - 2))
      memset(weights + (size_t)i * size, zero, size);
  }
}

static test_model *float_block(const char *weights, const char *outputs) {
  test_model *model = test_model_create(
      "a = CONV_2D(f32[1,9,9,8], const f32[70,1,1,8], const f32[70]) -> f32[1,9,9,70]\n"
      "b = DEPTHWISE_CONV_2D(a, const f32[1,3,3,70], const f32[70]) padding=SAME; c = TANH(b)\n"
      "%s; d = CONV_2D(c, w, const f32[24]) padding=SAME -> f32[1,9,9,24]; output %s",
      weights, outputs);
  return model;
}

TEST(dead_channels_leave_their_block) {
  for (int is_half = 0; is_half < 2; is_half++) {
    test_model *model =
        float_block(is_half ? "v = const f16[24,1,1,70]; w = DEQUANTIZE(v) -> f32[24,1,1,70]"
                            : "w = const f32[24,1,1,70]",
                    "d");
    kill_inputs(model, is_half ? "v" : "w", is_half ? 2 : 4, 0, 24, 70);
    const char *steps = "f32 conv; f32 depthwise; f32 conv";
    assert_pass("pruning", steps, steps, model);
  }
}

/* The later channels are infinite, which would make NaNs with their weights of 0. */
TEST(dead_channels_are_not_computed) {
#define DEAD_INFINITIES                                                               \
  "a = CONV_2D(f32[1,9,9,8] 1, const f32[64,1,1,8] 1, const f32[64] iota:0:1e37) -> " \
  "f32[1,9,9,64]\n"                                                                   \
  "CONV_2D(a, const f32[24,1,1,64] 0, -) -> f32[1,9,9,24] "
  assert_gives_on("cpu[sparse=0,skip_zeros=0]", DEAD_INFINITIES "0");
  assert_gives_on("cpu[sparse=0,skip_zeros=0,pruning=0]", DEAD_INFINITIES "nan");
}

TEST(live_channels_are_picked_from_what_others_need_too) {
  test_model *model = float_block("w = const f32[24,3,3,70]", "a, d");
  kill_inputs(model, "w", 4, 0, 24 * 9, 70);
  assert_tuned(model, "f32 conv; pick channels; f32 depthwise", "chains=0");
  assert_pass("pruning", "f32 conv; f32 depthwise; f32 conv", "f32 conv; f32 depthwise; f32 conv",
              float_block("w = const f32[24,1,1,70]", "a, d"));
}

TEST(quantised_channels_take_their_scales_along) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(8); i++) {
    image x = {0, 1, 9, 9, 8};
    encoding as = random_like(&random, (encoding){.type = i % 2 ? "u8" : "i8"}, 0.04);
    test_model *model = quantized_model_of(x, as);
    add_quantized_conv(model, &random, &x, &as, square(1, 1), 70, 1);
    add_quantized_conv(model, &random, &x, &as, square(3, 1), 70, 0);
    const int zero = i % 2 ? 131 : 0;
    test_model_add(model,
                   "w = const %s[24,1,1,70] q=0.001:%d; y = CONV_2D(t2, w, -) -> %s[1,9,9,24] "
                   "q=%g:%d\noutput y%s",
                   as.type, zero, as.type, as.scale, zero, i < 4 ? "" : ", t1");
    kill_inputs(model, "w", 1, zero, 24, 70);
    assert_quantized(model, i < 4 ? "q8 conv" : "pick channels", .oracle = "cpu[pruning=0]");
  }
}

TEST(an_enlarged_piece_is_multiplied_while_it_is_small) {
  static const struct {
    const char *small, *kind, *pieces, *off, *on;
    int channels;
  } cases[] = {
      {"1,1,1", "BILINEAR", "r, f32[1,6,8,5]", "f32 resize; concat; f32 conv", "f32 conv; f32 conv",
       37},
      {"1,3,4", "BILINEAR", "f32[1,6,8,5], r", "f32 resize; concat; f32 conv",
       "f32 conv; f32 resize; f32 conv", 37},
      {"1,3,4", "NEAREST_NEIGHBOR", "f32[1,6,8,5], r, f32[1,6,8,2]",
       "resize nearest; concat; f32 conv", "f32 conv; resize nearest; concat; f32 conv", 39},
      {"1,6,7", "BILINEAR", "r, f32[1,6,8,5]", "f32 resize; concat; f32 conv",
       "f32 resize; concat; f32 conv", 37},
  };
  for (int i = 0; i < LC_COUNT(cases); i++) {
    assert_pass("concats", cases[i].off, cases[i].on,
                test_model_create("r = RESIZE_%s(f32[%s,32], const i32[2] 6 8) -> f32[1,6,8,32]\n"
                                  "c = CONCATENATION(%s) axis=3 -> f32[1,6,8,%d]\n"
                                  "CONV_2D(c, const f32[11,1,1,%d], const f32[11]) "
                                  "fused_activation_function=RELU6 -> f32[1,6,8,11]",
                                  cases[i].kind, cases[i].small, cases[i].pieces, cases[i].channels,
                                  cases[i].channels));
  }
}

/* Few levels give many ties, and few channels many cells whose corners agree. */
TEST(classes_are_those_of_the_whole_enlargement) {
  test_random random = seeded(2);
  for (int i = 0; i < rounds(30); i++) {
    const image x = random_image(&random, 6, i % 2 ? 3 : 24);
    const int height = random_int(&random, 1, 20),
              width = x.width * 4 + random_int(&random, 0, i % 5 ? 9 : 200);
    const char *type = i / 2 % 2 ? "u8" : "i8";
    assert_quantized(
        test_model_create(
            "x = %s[%d,%d,%d,%d] q=0.1 random:%d:%d\n"
            "r = RESIZE_BILINEAR(x, const i32[2] %d %d) %s -> %s[%d,%d,%d,%d] q=0.1\n"
            "ARG_MAX(r, const i32[] 3) output_type=%s -> %s[%d,%d,%d]",
            type, DIMS(x), i % 3 ? 125 : 0, 127, height, width,
            RANDOM_PICK(&random, const char *, "", "align_corners=true", "half_pixel_centers=true"),
            type, x.batches, height, width, x.channels, i % 4 ? "i64" : "i32",
            i % 4 ? "i64" : "i32", x.batches, height, width),
        "q8 resize and arg max", .oracle = "cpu[classes=0]");
  }
}

/* Some rows are left with no weight, and half of the others with an odd number. */
TEST(sparse_weights_are_left_out) {
  test_random random = seeded(3);
  for (int i = 0; i < rounds(12); i++) {
    const int width = random_int(&random, 10, 23), depth = random_int(&random, 90, 130),
              channels = random_int(&random, 90, 130), size = i % 2 ? 2 : 4;
    test_model *model = test_model_create(
        "%s[%d,1,1,%d]", i % 2 ? "v = const f16" : "w = const f32", channels, depth);
    if (i % 2) test_model_add(model, "w = DEQUANTIZE(v) -> f32[%d,1,1,%d]", channels, depth);
    test_model_add(model, "a = CONV_2D(f32[2,11,%d,%d], w, const f32[%d]) %s -> f32[2,11,%d,%d]",
                   width, depth, channels, i % 3 ? "fused_activation_function=RELU6" : "", width,
                   channels);
    if (i % 4 < 2)
      test_model_add(model, "ADD(a, f32[2,11,%d,%d]) -> f32[2,11,%d,%d]", width, channels, width,
                     channels);
    char *weights = test_model_data(model, i % 2 ? "v" : "w");
    for (int k = 0; k < channels * depth; k++) {
      if (k / depth % 17 == 5 || random_int(&random, 0, 9))
        memset(weights + k * size, 0, (size_t)size);
    }
    assert_pass("sparse", "f32 conv", "f32 sparse conv", model);
  }
}

RUN_TESTS(CASE(dead_channels_leave_their_block), CASE(dead_channels_are_not_computed),
          CASE(live_channels_are_picked_from_what_others_need_too),
          CASE(quantised_channels_take_their_scales_along),
          CASE(an_enlarged_piece_is_multiplied_while_it_is_small),
          CASE(sparse_weights_are_left_out), CASE(classes_are_those_of_the_whole_enlargement))
