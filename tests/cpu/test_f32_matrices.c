/* Float layers on matrices and on tensors of any rank. */
#include "cpu/shapes.h"

TEST(fully_connected_layers) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(40); i++) {
    const int rows = RANDOM_PICK(&random, int, 1, 1, 2, random_int(&random, 1, 30));
    const int depth = random_int(&random, 1, 70), units = random_channels(&random, 140);
    test_model *model =
        test_model_create("x = f32[%d,%d]; b = const f32[%d]\n", rows, depth, units);
    test_model_add(model,
                   "FULLY_CONNECTED(x, const f32[%d,%d], %s) fused_activation_function=%s "
                   "-> f32[%d,%d]",
                   units, depth, i % 3 ? "b" : "-", random_activation(&random), rows, units);
    assert_tuned(model, "f32 conv");
  }
}

TEST(batched_matrix_products) {
  test_random random = seeded(2);
  for (int i = 0; i < rounds(48); i++) {
    const int rows = random_int(&random, 1, 20), depth = random_int(&random, 1, 30);
    const int columns = random_channels(&random, 80), left = random_int(&random, 1, 2);
    const int right = random_int(&random, 1, 3);
    const bool turns_left = i & 1, turns_right = i & 2;
    test_model *model = test_model_create(
        "y = BATCH_MATMUL(f32[%d,1,%d,%d], %s f32[%d,%d,%d]) adj_x=%d adj_y=%d -> " IMAGE "\n",
        left, turns_left ? depth : rows, turns_left ? rows : depth, i % 3 ? "" : "const", right,
        turns_right ? columns : depth, turns_right ? depth : columns, turns_left, turns_right, left,
        right, rows, columns);
    if (i & 4) test_model_add(model, "z = ADD(y, " IMAGE ")", left, right, rows, columns);
    assert_tuned(model, "f32 matmul");
  }
}

TEST(unary_functions) {
  static const char *const calls[] = {"ABS(x)",
                                      "NEG(x)",
                                      "SQUARE(x)",
                                      "POW(x, const f32[] 2)",
                                      "POW(x, const f32[] 3)",
                                      "POW(p, const f32[] 0.23)",
                                      "POW(p, const f32[] -1.5)",
                                      "SIGN(x)",
                                      "ROUND(x)",
                                      "FLOOR(x)",
                                      "CEIL(x)",
                                      "LOG(p)",
                                      "SIN(x)",
                                      "COS(x)",
                                      "SQRT(p)",
                                      "RSQRT(p)",
                                      "EXP(x)",
                                      "RELU(x)",
                                      "RELU6(x)",
                                      "RELU_N1_TO_1(x)",
                                      "RELU_0_TO_1(x)",
                                      "ELU(x)",
                                      "TANH(x)",
                                      "HARD_SWISH(x)",
                                      "LOGISTIC(x)",
                                      "LEAKY_RELU(x) alpha=0.3",
                                      "GELU(x)",
                                      "GELU(x) approximate=true"};
  test_random random = seeded(3);
  for (int i = 0; i < LC_COUNT(calls) * rounds(3); i++) {
    const shape_text shape = text_of(random_shape(&random, 0, 300));
    const int size = RANDOM_PICK(&random, int, 1, 8, 80);
    assert_tuned(test_model_create("x = f32%s random:-%d:%d; p = f32%s random:0.01:9; y = %s",
                                   shape.text, size, size, shape.text, calls[i % LC_COUNT(calls)]),
                 "f32 unary", .tolerance = 2e-6);
  }
}

TEST(functions_of_extreme_values) {
  static const char *const ops[] = {"EXP", "LOGISTIC", "TANH", "ELU",  "ABS",   "NEG",   "RELU6",
                                    "LOG", "SIN",      "COS",  "SIGN", "ROUND", "FLOOR", "CEIL"};
  for (int i = 0; i < LC_COUNT(ops); i++) {
    assert_tuned(test_model_create("y = %s(f32[20] 0 1e-30 -1e-30 87 -87 89 -89 -200 1e30 -1e30 "
                                   "inf -inf nan 0.5 -2.5 1 11999 -12001 8388607.5 -8388609)",
                                   ops[i]),
                 "f32 unary", .tolerance = 2e-6);
  }
}

TEST(waves_never_pass_one) {
  for (int i = 0; i < 2; i++) {
    assert_tuned(test_model_create("y = %s(f32[50000] random:%s); z = ABS(y); c = CEIL(z)",
                                   i ? "COS" : "SIN", i ? "3.1406:3.1426" : "1.5698:1.5718"),
                 "f32 unary");
  }
}

TEST(binary_functions_with_any_broadcasting) {
  static const char *const ops[] = {"ADD",     "SUB",     "MUL",  "DIV", "SQUARED_DIFFERENCE",
                                    "MAXIMUM", "MINIMUM", "PRELU"};
  test_random random = seeded(4);
  for (int i = 0; i < rounds(120); i++) {
    const char *op = ops[i % LC_COUNT(ops)];
    const lc_shape whole = random_shape(&random, 1, 600);
    lc_shape sides[] = {whole, whole};
    for (int d = 0; d < whole.rank; d++) {
      const int side = random_int(&random, i % LC_COUNT(ops) == LC_COUNT(ops) - 1, 4);
      if (side < 2) sides[side].dims[d] = 1;
    }
    assert_tuned(
        test_model_create("%s(f32%s, f32%s random:0.5:2) -> f32%s", op, text_of(sides[0]).text,
                          text_of(sides[1]).text, text_of(whole).text),
        "f32 b", .tolerance = 1e-6);
  }
}

TEST(operands_of_few_channels) {
  for (int channels = 2; channels <= 8; channels++) {
    assert_tuned(test_model_create("x = SUB(f32[1,5,7,%d], const f32[%d]); y = MUL(x, f32[%d])",
                                   channels, channels, channels),
                 "f32 binary");
  }
}

TEST(reductions_over_neighbouring_axes) {
  static const char *const ops[] = {"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"};
  test_random random = seeded(5);
  for (int i = 0; i < rounds(60); i++) {
    const lc_shape from = random_shape(&random, 1, 3000);
    const int first = random_int(&random, 0, from.rank - 1);
    const int count = random_int(&random, 1, from.rank - first);
    lc_shape to = from;
    for (int d = first; d < first + count; d++) to.dims[d] = 1;
    assert_tuned(test_model_create("%s(f32%s, const i32[%d] iota:%d:1) keep_dims=true -> f32%s",
                                   ops[i % 4], text_of(from).text, count, first, text_of(to).text),
                 "f32 reduce");
  }
}

TEST(products_and_powers_at_the_edges_of_the_range) {
  for (int axis = 0; axis < 2; axis++) {
    assert_tuned(
        test_model_create("REDUCE_PROD(f32[37,21] random:0.5:1.5, const i32[] %d) -> f32[%d]", axis,
                          axis ? 37 : 21),
        "f32 reduce");
  }
  assert_gives(
      "REDUCE_PROD(f32[8] 1e30 1e-30 1e30 1e-30 1e30 1e-30 1e30 2e-30, const i32[] 0) -> f32[] 2");
  assert_gives("REDUCE_PROD(f32[4,2] 1e30 0 1e30 1 1e-30 2 3e-30 3, const i32[] 0) -> f32[2] 3 0");
  assert_gives(
      "POW(f32[7] 0 -0.0 -1 inf -inf nan 4, const f32[] 0.5) -> f32[7] 0 0 nan inf inf nan 2");
  assert_gives("POW(f32[4] 0 inf -inf 4, const f32[] -0.5) -> f32[4] inf 0 0 0.5");
}

TEST(reductions_over_scattered_axes) {
  static const char *const ops[] = {"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"};
  test_random random = seeded(9);
  for (int i = 0; i < rounds(8); i++) {
    const int groups = random_int(&random, 2, 5);
    assert_tuned(
        test_model_create("%s(f32[2,3,%d,%d,%d], const i32[3] 1 2 4) -> f32[2,%d]", ops[i % 4],
                          random_int(&random, 1, 9), groups, random_int(&random, 2, 20), groups),
        "f32 reduce; f32 reduce");
  }
}

TEST(places_of_extremes) {
  test_random random = seeded(10);
  for (int i = 0; i < rounds(40); i++) {
    const lc_shape from = i % 4 ? random_shape(&random, 1, 3000)
                                : (lc_shape){4, {1, 3, 5, random_channels(&random, 40)}};
    const int axis = i % 4 ? random_int(&random, 0, from.rank - 1) : 3;
    lc_shape to = {0};
    for (int d = 0; d < from.rank; d++) {
      if (d != axis) to.dims[to.rank++] = from.dims[d];
    }
    /* Rounding makes ties, and the root makes NaNs. */
    assert_tuned(test_model_create(
                     "x = ROUND(f32%s random:-1:9); y = SQRT(x); %s(y, const i32[] %d) -> %s%s",
                     text_of(from).text, RANDOM_PICK(&random, const char *, "ARG_MAX", "ARG_MIN"),
                     axis, i % 3 ? "i32" : "i64", text_of(to).text),
                 "f32 arg max");
  }
}

TEST(log_softmax_and_l2_normalisation) {
  test_random random = seeded(11);
  for (int i = 0; i < rounds(20); i++) {
    assert_tuned(
        test_model_create("y = %s(f32%s random:-%d:9)", i % 2 ? "LOG_SOFTMAX" : "L2_NORMALIZATION",
                          text_of(random_shape(&random, 1, 1000)).text, i % 3 ? 9 : 900),
        "f32 normalization", .tolerance = 2e-6);
  }
  assert_tuned(test_model_create("y = L2_NORMALIZATION(f32[2,2] 0 0 1e-9 0)"), "f32 normalization");
}

TEST(fully_connected_layers_whose_weights_are_inputs) {
  test_random random = seeded(12);
  for (int i = 0; i < rounds(12); i++) {
    const int rows = random_int(&random, 1, 30), depth = random_int(&random, 1, 40);
    const int units = random_channels(&random, 140);
    assert_tuned(test_model_create("b = f32[%d]; FULLY_CONNECTED(f32[%d,%d], f32[%d,%d], %s) "
                                   "fused_activation_function=%s -> f32[%d,%d]",
                                   units, rows, depth, units, depth, i % 3 ? "b" : "-",
                                   random_activation(&random), rows, units),
                 "f32 unfolded conv");
  }
}

TEST(lstms) {
  test_random random = seeded(13);
  for (int i = 0; i < rounds(16); i++) {
    const int batches = RANDOM_PICK(&random, int, 1, 1, 2, 6), cells = random_channels(&random, 70);
    const int steps = random_int(&random, 1, 30 / batches + 3), depth = random_int(&random, 1, 20);
    const bool is_sequence = i % 4, time_major = i % 2;
    lc_shape shape = {3, {time_major ? steps : batches, time_major ? batches : steps, depth}};
    if (!is_sequence) shape = (lc_shape){2, {batches, depth}};
    test_model *model = test_model_create("x = f32%s; h = var f32[%d,%d]; c = var f32[%d,%d]\n",
                                          text_of(shape).text, batches, cells, batches, cells);
    for (int gate = 0; gate < 4; gate++) {
      test_model_add(
          model,
          "w%d = const f32[%d,%d]; r%d = const f32[%d,%d] random:-0.2:0.2; b%d = const f32[%d]\n",
          gate, cells, depth, gate, cells, cells, gate, cells);
    }
    shape.dims[shape.rank - 1] = cells;
    /* The second goes on from the state that the first leaves. */
    for (int turn = 0; turn < 2; turn++) {
      test_model_add(model,
                     "%s(x, w0, w1, w2, w3, r0, r1, r2, r3, -, -, -, b0, b1, b2, b3, -, -, h, c) "
                     "fused_activation_function=TANH cell_clip=%s %s -> f32%s\n",
                     is_sequence ? "UNIDIRECTIONAL_SEQUENCE_LSTM" : "LSTM", i % 3 ? "0" : "0.7",
                     time_major ? "time_major=true" : "", text_of(shape).text);
    }
    assert_tuned(model, "f32 lstm; f32 lstm");
  }
}

TEST(softmax) {
  test_random random = seeded(6);
  for (int i = 0; i < rounds(30); i++) {
    assert_tuned(test_model_create("y = SOFTMAX(f32%s random:-%d:9) beta=%s",
                                   text_of(random_shape(&random, 1, 1000)).text, i % 3 ? 9 : 900,
                                   i % 2 ? "1" : "0.3"),
                 "f32 softmax", .tolerance = 2e-6);
  }
}

TEST(layer_normalisation) {
  test_random random = seeded(7);
  for (int i = 0; i < rounds(20); i++) {
    const int rows = random_int(&random, 1, 12), channels = random_channels(&random, 100) + 1;
    assert_tuned(
        test_model_create("x = f32[%d,%d]; last = const i32[1] 1\n"
                          "mean = MEAN(x, last) keep_dims=true -> f32[%d,1]\n"
                          "centred = SUB(x, mean); squares = SQUARE(centred)\n"
                          "v = MEAN(squares, last) keep_dims=true -> f32[%d,1]\n"
                          "w = ADD(v, const f32[] 0.001); r = RSQRT(w); y = MUL(centred, r)",
                          rows, channels, rows, rows),
        "f32 norm");
  }
}

TEST(attention) {
  test_random random = seeded(8);
  for (int i = 0; i < rounds(20); i++) {
    const int heads = random_int(&random, 1, 3), queries = random_int(&random, 1, 30);
    const int keys = random_channels(&random, 70), depth = random_int(&random, 1, 20);
    test_model *model = test_model_create(
        "s = BATCH_MATMUL(f32[%d,%d,%d], f32[%d,%d,%d]) adj_y=true -> f32[%d,%d,%d]\n"
        "scaled = MUL(s, const f32[] 0.5)\n",
        heads, queries, depth, heads, keys, depth, heads, queries, keys);
    if (i % 2)
      test_model_add(model, "masked = ADD(scaled, f32[%d,%d])\n", i & 2 ? queries : 1, keys);
    const int values = random_channels(&random, 40);
    test_model_add(model, "p = SOFTMAX(%s) beta=1; BATCH_MATMUL(p, f32[%d,%d,%d]) -> f32[%d,%d,%d]",
                   i % 2 ? "masked" : "scaled", heads, keys, values, heads, queries, values);
    assert_tuned(model, "f32 attention");
  }
}

RUN_TESTS(CASE(fully_connected_layers), CASE(batched_matrix_products), CASE(unary_functions),
          CASE(functions_of_extreme_values), CASE(waves_never_pass_one),
          CASE(binary_functions_with_any_broadcasting), CASE(operands_of_few_channels),
          CASE(reductions_over_neighbouring_axes), CASE(reductions_over_scattered_axes),
          CASE(products_and_powers_at_the_edges_of_the_range), CASE(places_of_extremes),
          CASE(log_softmax_and_l2_normalisation),
          CASE(fully_connected_layers_whose_weights_are_inputs), CASE(lstms), CASE(softmax),
          CASE(layer_normalisation), CASE(attention))
