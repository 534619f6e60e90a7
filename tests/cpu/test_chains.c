/* Layers that are computed together in strips, and random networks with every pass at work. */
#include "cpu/networks.h"

TEST(strips_of_any_height) {
  test_random random = seeded(1);
  for (int i = 0; i < rounds(80); i++) {
    char settings[32];
    snprintf(settings, sizeof settings, "strip_rows=%d", RANDOM_PICK(&random, int, 1, 1, 2, 3, 5));
    assert_tuned(random_network(&random), " > ", .settings = settings);
  }
}

TEST(whole_layers) {
  test_random random = seeded(2);
  for (int i = 0; i < rounds(20); i++) {
    assert_tuned(random_network(&random), "f32 conv; f32 depthwise; f32 conv",
                 .settings = "chains=0");
  }
}

TEST(a_block_is_chained_when_its_middle_outgrows_the_cache) {
  const image x = {0, 1, 48, 24, 4};
  test_model *model = model_of(&x);
  image y = add_conv(model, &x, square(1, 1), 24, 1, "RELU6");
  y = add_conv(model, &y, square(3, 2), 24, 0, "RELU6");
  add_conv(model, &y, square(1, 1), 4, 1, "NONE");
  assert_tuned(model, "f32 conv > f32 depthwise", .settings = "cache_kib=64");
}

/* Its rows come in fours, whatever the strips, and in each place of a chain. */
TEST(winograd_in_a_chain) {
  test_random random = seeded(3);
  for (int i = 0; i < rounds(9); i++) {
    image x = {0, 1 + i % 2, random_int(&random, 19, 26), random_int(&random, 15, 20), 32};
    test_model *model = model_of(&x);
    if (i % 3) x = add_conv(model, &x, square(3, 1), 32, 0, "RELU");
    const image before = x;
    x = add_conv(model, &x, square(3, 1), 32, 1, "RELU");
    x = add_conv(model, &x, square(3, 1), 32, 1, "NONE");
    test_model_add(model, "t%d = ADD(t%d, t%d)\n", x.id + 1, x.id, before.id);
    x.id++;
    if (i % 3 < 2) add_conv(model, &x, square(3, 2), 32, 0, "NONE");
    char settings[32];
    snprintf(settings, sizeof settings, "strip_rows=%d", RANDOM_PICK(&random, int, 1, 2, 3, 5));
    assert_tuned(model, "f32 winograd > f32 winograd", .settings = settings);
  }
}

RUN_TESTS(CASE(strips_of_any_height), CASE(whole_layers),
          CASE(a_block_is_chained_when_its_middle_outgrows_the_cache), CASE(winograd_in_a_chain))
