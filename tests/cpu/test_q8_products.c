/* 8-bit, 16-bit and dynamic-range convolutions and matrix products, on every engine. */
#include "backends/cpu/q8/pack.h"
#include "cpu/quantized.h"

static void check_conv(test_random *random, image x, window w, int channels, int groups) {
  encoding as = random_encoding(random);
  test_model *model = quantized_model_of(x, as);
  add_quantized_conv(model, random, &x, &as, w, channels, groups);
  assert_quantized(model, groups ? "q8 conv" : "q8 depthwise", .steps = 1);
}

TEST(pointwise_convolutions) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(50); i++) {
    const image x = random_image(&random, i % 10 ? 9 : 40, i % 10 ? 70 : 8);
    check_conv(&random, x, square(1, 1), random_channels(&random, i % 10 ? 150 : 20), 1);
  }
}

TEST(convolutions_of_any_window_and_groups) {
  test_random random = seeded(2);
  for (int i = 0; i < rounds(60); i++) {
    image x = random_image(&random, 14, 6);
    const int groups = RANDOM_PICK(&random, int, 1, 1, 1, 2, 3);
    x.channels *= groups;
    const window w = random_window(&random, &x, 3);
    check_conv(&random, x, w, random_channels(&random, 54 / groups) * groups, groups);
  }
}

TEST(depthwise_convolutions) {
  test_random random = seeded(3);
  for (int i = 0; i < rounds(70); i++) {
    const image x = random_image(&random, i % 5 ? 20 : 8, i % 5 ? 70 : 300);
    const window w = i % 2 ? square(3, 1 + i / 2 % 2) : random_window(&random, &x, 3);
    check_conv(&random, x, w, x.channels * (i % 7 ? 1 : 3), 0);
  }
}

TEST(rows_longer_than_a_block) {
  test_random random = seeded(4);
  check_conv(&random, (image){0, 1, 2, 530, 3}, square(3, 1), 5, 1);
  check_conv(&random, (image){0, 1, 2, 170, 70}, square(3, 1), 70, 0);
}

/* A sum is seen exactly: all pixels are alike, the bias takes the expected sum away again, and one
 * step of the result is 1. The values are the worst for instructions that saturate. */
static void check_exact_sums(test_random *random, bool depthwise) {
  const bool u8 = random_int(random, 0, 1);
  const int offset = u8 ? 128 : 0, side = RANDOM_PICK(random, int, 1, 3, 3, 5);
  const int columns = random_channels(random, 70),
            channels = depthwise ? columns : random_channels(random, 100 / side / side);
  const int taps = side * side, depth = depthwise ? taps : taps * channels;
  const int input_zero = random_int(random, -128, 127) + offset;
  const int weight_zero = u8 ? RANDOM_PICK(random, int, 0, 120, 128, 255) : 0;
  const char *type = u8 ? "u8" : "i8";
  test_model *model = test_model_create(
      "x = %s[1,%d,%d,%d] q=1:%d; w = const %s[%d,%d,%d,%d] q=1:%d; b = const i32[%d] q=1\n"
      "%s(x, w, b) padding=VALID -> %s[1,3,3,%d] q=1:%d",
      type, side + 2, side + 2, channels, input_zero, type, depthwise ? 1 : columns, side, side,
      channels, weight_zero, columns, depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", type, columns,
      offset);
  uint8_t *x = test_model_data(model, "x"), *w = test_model_data(model, "w");
  int32_t *bias = test_model_data(model, "b");
  int inputs[128] = {0};
  for (int c = 0; c < channels; c++)
    inputs[c] = RANDOM_PICK(random, int, 127, 127, 127, -128, 5) + offset;
  for (int i = 0; i < (side + 2) * (side + 2) * channels; i++) x[i] = (uint8_t)inputs[i % channels];
  const int rarity = RANDOM_PICK(random, int, 0, 3, 12);
  const bool is_one_sided = random_int(random, 0, 1); /* which fills sums of 16 bits */
  for (int c = 0; c < columns; c++) {
    const int sign = random_int(random, 0, 1);
    bias[c] = c - 50;
    for (int k = 0; k < depth; k++) {
      const int large = sign ? RANDOM_PICK(random, int, 127, 127, 65, 64)
                             : RANDOM_PICK(random, int, -128, -128, -127, -65, -64);
      const int small = is_one_sided ? large / random_int(random, 2, 5) : random_int(random, -9, 9);
      const int weight = (random_int(random, 0, rarity) ? small : large) + offset;
      w[depthwise ? k * columns + c : c * depth + k] = (uint8_t)weight;
      bias[c] -= (inputs[depthwise ? c : k % channels] - input_zero) * (weight - weight_zero);
    }
  }
  assert_quantized(model, depthwise ? "q8 depthwise" : "q8 conv");
}

TEST(extreme_values_give_exact_sums) {
  test_random random = seeded(5);
  for (int i = 0; i < rounds(60); i++) check_exact_sums(&random, i % 2);
}

/* On NEON the extra step takes the place of a blank one, so the panels are equally long. */
TEST(one_panel_has_an_extra_step) {
  test_model *model = test_model_create(
      "w = const i8[40,6] q=1 1; FULLY_CONNECTED(i8[1,6] q=1 0 0 0 0 0 1, w, -) -> i8[1,40] q=1");
  int8_t *weights = test_model_data(model, "w");
  weights[39 * 6 + 5] = INT8_MIN;
  assert_quantized(model, "q8 conv");
}

TEST(huge_results_saturate_with_their_sign) {
  assert_quantized(test_model_create("FULLY_CONNECTED(i8[2,1] q=1 1 -1, const i8[3,1] q=1 1 1 0, "
                                     "const i32[3] q=1 8000000 -8000000 0) -> i8[2,3] q=0.00391"),
                   "q8 conv");
}

TEST(weights_of_four_bits) {
  assert_quantized(
      test_model_create(
          "FULLY_CONNECTED(i8[5,37] q=0.1:3, const i4[19,37] q=0.1@0, -) -> i8[5,19] q=0.5"),
      "q8 conv", .steps = 1);
}

TEST(matrix_products) {
  test_random random = seeded(6);
  for (int i = 0; i < rounds(30); i++) {
    const int rows = random_int(&random, 1, 20), depth = random_channels(&random, 50),
              columns = random_channels(&random, 70);
    const bool is_fixed = i % 3 == 0, adjoint = i % 2;
    const encoding left = random_like(&random, (encoding){.type = "i8"}, 0.04);
    const encoding right = random_like(&random, left, 0.01),
                   result = random_like(&random, left, 0.08 * sqrt(depth));
    const lc_shape weights = {3,
                              {is_fixed ? 1 : random_int(&random, 1, 2), adjoint ? columns : depth,
                               adjoint ? depth : columns}};
    assert_quantized(
        test_model_create("BATCH_MATMUL(" ENCODED ", %s " ENCODED ") adj_y=%s -> " ENCODED,
                          AS(left, ((lc_shape){3, {2, rows, depth}})), is_fixed ? "const" : "",
                          AS(right, weights), adjoint ? "true" : "false",
                          AS(result, ((lc_shape){3, {2, rows, columns}}))),
        "q8 matmul", .steps = 1);
  }
}

TEST(transposed_convolutions) {
  test_random random = seeded(7);
  for (int i = 0; i < rounds(20); i++) {
    const image x = random_image(&random, 8, 20);
    const encoding as = random_encoding(&random);
    const int stride_h = random_int(&random, 1, 3), stride_w = random_int(&random, 1, 3);
    const int height = stride_h + random_int(&random, 0, 2),
              width = stride_w + random_int(&random, 0, 2);
    const bool is_same = i % 2;
    const lc_shape y = {
        4,
        {x.batches, x.height * stride_h + (is_same ? 0 : height - stride_h),
         x.width * stride_w + (is_same ? 0 : width - stride_w), random_channels(&random, 36)}};
    test_model *model = quantized_model_of(x, as);
    const encoding result = add_weights(model, &random, 0, as,
                                        (lc_shape){4, {y.dims[3], height, width, x.channels}}, 0);
    test_model_add(model,
                   "TRANSPOSE_CONV(const i32[4] %s, w0, t0, b0) stride_h=%d stride_w=%d padding=%s "
                   "-> " ENCODED,
                   values_of(y).text, stride_h, stride_w, is_same ? "SAME" : "VALID",
                   AS(result, y));
    assert_quantized(model, "q8 transposed conv", .steps = 1);
  }
}

TEST(activations_of_16_bits_match_to_the_bit) {
  test_random random = seeded(10);
  for (int i = 0; i < rounds(40); i++) {
    const bool depthwise = i % 3 == 0;
    image x = random_image(&random, i % 8 ? 12 : 30, depthwise ? 70 : 8);
    const int groups = depthwise ? 1 : RANDOM_PICK(&random, int, 1, 1, 2);
    const window w = i % 3 == 1 ? square(1, 1) : random_window(&random, &x, 2);
    const int channels = depthwise ? x.channels : groups * random_channels(&random, 40);
    const lc_shape weights = {4, {depthwise ? 1 : channels, w.height, w.width, x.channels}};
    x.channels *= groups;
    test_model *model = test_model_create(
        "t0 = i16%s q=0.001 random:-32768:32767; w = const i8%s q=0.01@%d random:-128:127\n"
        "b = const %s[%d] random:-900000:900000\n",
        text_of(shape_of(x)).text, text_of(weights).text, depthwise ? 3 : 0, i % 2 ? "i32" : "i64",
        channels);
    char call[128];
    snprintf(call, sizeof call, "%s(t0, w, b) dilation_h_factor=%d dilation_w_factor=%d",
             depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", w.dilation_h, w.dilation_w);
    add_quantized_windowed(model, &x, (encoding){"i16", 0.004, 0}, call, w, channels,
                           i % 4 ? "NONE" : "RELU");
    assert_quantized(model, depthwise ? "q16 depthwise" : "q16 conv");
  }
  assert_quantized(
      test_model_create("TRANSPOSE_CONV(const i32[4] 1 10 14 6, const i8[6,3,3,5] q=0.01@0, "
                        "i16[1,5,7,5] q=0.001, const i64[6] random:-900000:900000) stride_h=2 "
                        "stride_w=2 -> i16[1,10,14,6] q=0.004"),
      "q16 conv; transpose");
  assert_quantized(test_model_create("FULLY_CONNECTED(i16[3,37] q=0.001, const i4[19,37] q=0.1@0, "
                                     "-) -> i16[3,19] q=0.005"),
                   "q16 conv");
  assert_quantized(test_model_create("BATCH_MATMUL(i16[2,3,37] q=0.001, const i8[37,19] q=0.01) "
                                     "-> i16[2,3,19] q=0.005"),
                   "q16 matmul");
}

TEST(large_weights_under_16_bits_are_packed_in_each_run) {
  for (int side = 1; side <= 3; side += 2) {
    assert_quantized(
        test_model_create(
            "CONV_2D(i16[2,5,7,19] q=0.001, const i8[192,%d,%d,19] q=0.01@0, const i64[192] "
            "q=0.00001 random:-900000:900000) padding=SAME -> i16[2,5,7,192] q=0.01",
            side, side),
        "q16 conv", "cache_kib=1");
  }
}

/* An input halfway between two steps may go either way. This is one step times the largest weight.
 */
#define HALFWAY 2.6e-3

TEST(dynamic_range_convolutions) {
  test_random random = seeded(8);
  for (int i = 0; i < rounds(30); i++) {
    const bool depthwise = i % 3 == 0;
    const image x = random_image(&random, 12, depthwise ? 70 : 12);
    const window w = i % 3 == 1 ? square(1, 1) : random_window(&random, &x, 2);
    const int channels = depthwise ? x.channels : random_channels(&random, 70);
    char call[256];
    snprintf(call, sizeof call,
             "%s(t0, const i8[%d,%d,%d,%d] q=0.001@%d, const f32[%d]) dilation_h_factor=%d "
             "dilation_w_factor=%d",
             depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", depthwise ? 1 : channels, w.height,
             w.width, x.channels, depthwise ? 3 : 0, channels, w.dilation_h, w.dilation_w);
    test_model *model = model_of(&x);
    image y = add_windowed(model, &x, call, &w, channels, random_activation(&random));
    add_stages(model, &y, &random);
    assert_quantized(model, depthwise ? "dynamic depthwise" : "dynamic conv",
                     .settings = i % 2 ? "bounds=0" : NULL, .tolerance = HALFWAY);
  }
}

TEST(dynamic_range_transposed_convolutions) {
  for (int side = 2; side <= 4; side++) {
    assert_quantized(
        test_model_create("w = const i8[3,%d,%d,5] q=[0.001,0.0005,0.0002]@0\n"
                          "TRANSPOSE_CONV(const i32[4] 2 8 12 3, w, f32[2,4,6,5], const f32[3]) "
                          "stride_h=2 stride_w=2 padding=SAME -> f32[2,8,12,3]",
                          side, side),
        "dynamic conv", .tolerance = HALFWAY);
  }
}

TEST(dynamic_range_matrices) {
  test_random random = seeded(9);
  for (int i = 0; i < rounds(20); i++) {
    const int rows = random_int(&random, 1, 30), depth = random_channels(&random, 80),
              columns = random_channels(&random, 80);
    const char *asymmetric = i / 2 % 2 ? "true" : "false";
    test_model *model =
        test_model_create("x = f32[%d,%d] random:%d:1\n", rows, depth, -(i % 3 > 0));
    test_model_add(
        model, "w = const i8[%d,%d] q=0.001; %s asymmetric_quantize_inputs=%s -> f32[%d,%d]",
        columns, depth, i % 2 ? "BATCH_MATMUL(x, w) adj_y=true" : "FULLY_CONNECTED(x, w, -)",
        asymmetric, rows, columns);
    assert_quantized(model, i % 2 ? "dynamic matmul" : "dynamic conv", .tolerance = HALFWAY);
  }
}

TEST(a_single_row_reads_weights_in_any_number_of_streams) {
  test_random random = seeded(10);
  for (int i = 0; i < rounds(16); i++) {
    const int depth = random_int(&random, 20, 300), columns = random_int(&random, 20, 600);
    char settings[64];
    snprintf(settings, sizeof settings, "cache_kib=1,streams=%d,prefetch_bytes=%d", 2 + i % 7,
             i % 3 * 1024);
    test_model *model = test_model_create(
        i % 2 ? "FULLY_CONNECTED(f32[1,%d], const i8[%d,%d] q=0.001, -) -> f32[1,%d]"
              : "FULLY_CONNECTED(u8[1,%d] q=0.1:9, const u8[%d,%d] q=0.001:100, -) -> u8[1,%d] "
                "q=0.5:128",
        depth, columns, depth, columns);
    assert_quantized(model, i % 2 ? "dynamic conv" : "q8 conv", settings, HALFWAY, 1);
  }
}

TEST(a_row_of_zeros_gives_the_bias) {
  assert_gives(
      "FULLY_CONNECTED(f32[1,3] 0, const i8[2,3] q=0.1, const f32[2] 4 5) -> f32[1,2] 4 5");
}

/* The tests above rely on it. */
TEST(any_engine_can_be_asked_for) {
  static const int8_t weights[4 * 16];
  const lc_q8_packing packing = {
      .filter = {LOCUM_INT8, .columns = 4, .height = 1, .width = 1, .channels = 16, .groups = 1,
                 .dilation = 1, .column_stride = 16, .tap_stride = 16, .channel_stride = 1},
      .weights = weights};
  for (const lc_q8_engine *const *engine = lc_q8_engines; *engine; engine++) {
    if ((*engine)->needs & ~lc_cpu_features()) continue;
    assert_ptr_equal(lc_q8_choose_engine(&packing, 1, lc_cpu_features(), *engine), *engine);
  }
  assert_rejects_on("cpu[engine=steam]", LOCUM_BACKEND_FAILED, "\"steam\"",
                    "FULLY_CONNECTED(i8[1,1] q=1, const i8[1,1] q=1, -) -> i8[1,1] q=1");
}

static const lc_q8_engine *quickest_engine(void) {
  const lc_q8_engine *const *engine = lc_q8_engines;
  while ((*engine)->needs & ~lc_cpu_features()) engine++;
  return *engine;
}

/* With channels that fill enough of any slider's lanes. */
TEST(depthwise_windows_slide) {
  const lc_q8_slider *slider = quickest_engine()->slider;
  test_random random = seeded(11);
  for (int i = 0; i < rounds(48); i++) {
    const int side = i % 2 ? 3 : 5, stride = 1 + i / 2 % 2,
              dilation = stride == 1 && i % 3 == 0 ? 2 + i / 4 % 2 : 1;
    const int span = (side - 1) * dilation + 1, least = dilation > 1 ? 2 * span + 2 : 2 * side;
    image x = {
        0, 1 + i % 5 / 4, random_int(&random, 1, 14), least + random_int(&random, 0, 12),
        RANDOM_PICK(&random, int, random_int(&random, 48, 64), random_int(&random, 96, 128), 152)};
    const bool is_same = x.height < span || x.width < span || random_int(&random, 0, 1);
    encoding as = random_encoding(&random);
    const bool slides = slider && slider->slide[is_unsigned(as)][side == 5][stride - 1];
    test_model *model = quantized_model_of(x, as);
    add_quantized_conv(model, &random, &x, &as,
                       (window){side, side, stride, stride, dilation, dilation, is_same},
                       x.channels, 0);
    assert_quantized(model, slides ? "q8 depthwise, sliding" : "q8 depthwise", .steps = 1);
  }
}

static const char *label_of_3x3(void) {
  const lc_q8_engine *engine = quickest_engine();
  return engine->limits_pairs && engine->lanes == 8 ? "q8 conv by winograd" : "q8 conv";
}

/* Engines that do not limit pairs convolve directly, and must give the same bytes. */
TEST(winograd_is_exact) {
  test_random random = seeded(12);
  for (int i = 0; i < rounds(10); i++) {
    image x = {0, 1 + i % 2, random_int(&random, 15, 20), random_int(&random, 15, 20),
               random_int(&random, 28, 36)};
    encoding as = random_encoding(&random);
    test_model *model = quantized_model_of(x, as);
    window w = square(3, 1);
    w.is_same = i % 3;
    add_quantized_conv(model, &random, &x, &as, w, random_int(&random, 28, 32), 1);
    test_model_add(model, "ADD(t1, " ENCODED ") -> " ENCODED, AS(as, shape_of(x)),
                   AS(as, shape_of(x)));
    assert_quantized(model, label_of_3x3(), .oracle = "cpu[winograd=0]");
  }
}

/* The deepest layer that it takes, with the largest sums, and the largest transformed values. */
TEST(winograd_is_exact_at_its_limits) {
  for (int is_chequered = 0; is_chequered < 2; is_chequered++) {
    test_model *model = test_model_create(
        "x = i8[1,8,16,227] q=1; w = const i8[16,3,3,227] q=1\n"
        "CONV_2D(x, w, -) padding=SAME -> i8[1,8,16,16] q=270000");
    int8_t *x = test_model_data(model, "x"), *w = test_model_data(model, "w");
    for (int i = 0; i < 8 * 16 * 227; i++)
      x[i] = is_chequered && (i / 227 / 2 + i / 227 / 32) % 2 ? INT8_MAX : INT8_MIN;
    for (int i = 0; i < 16 * 9 * 227; i++) w[i] = i / (9 * 227) % 2 ? INT8_MAX : INT8_MIN;
    assert_quantized(model, label_of_3x3(), "cache_kib=4096", .oracle = "cpu[winograd=0]");
  }
}

RUN_TESTS(CASE(pointwise_convolutions), CASE(convolutions_of_any_window_and_groups),
          CASE(depthwise_convolutions), CASE(rows_longer_than_a_block),
          CASE(extreme_values_give_exact_sums), CASE(one_panel_has_an_extra_step),
          CASE(huge_results_saturate_with_their_sign), CASE(weights_of_four_bits),
          CASE(matrix_products), CASE(transposed_convolutions),
          CASE(activations_of_16_bits_match_to_the_bit),
          CASE(large_weights_under_16_bits_are_packed_in_each_run),
          CASE(dynamic_range_convolutions), CASE(dynamic_range_transposed_convolutions),
          CASE(dynamic_range_matrices), CASE(a_single_row_reads_weights_in_any_number_of_streams),
          CASE(a_row_of_zeros_gives_the_bias), CASE(any_engine_can_be_asked_for),
          CASE(depthwise_windows_slide), CASE(winograd_is_exact),
          CASE(winograd_is_exact_at_its_limits))
