#include "support/run.h"

#define TWO_BRANCHES "subgraph one; NEG(f32[2]) -> f32[2]\nsubgraph two; SQUARE(f32[2]) -> f32[2]\n"

TEST(branches) {
  assert_gives(
      "IF(bool[] true | false, f32[2] 2 3) then_subgraph_index=1 else_subgraph_index=2"
      " -> f32[2] -2 -3 | 4 9\n" TWO_BRANCHES);
  assert_gives(
      "STABLEHLO_CASE(i32[] 0 | -7, f32[2] 2 3) branch_subgraph_indices=[1,2]"
      " -> f32[2] -2 -3 | 4 9\n" TWO_BRANCHES);
  assert_gives(
      "STABLEHLO_COMPOSITE(f32[2] 2 3) name='square' decomposition_subgraph_index=2"
      " -> f32[2] 4 9\n" TWO_BRANCHES);
}

TEST(branches_may_differ_in_shape) {
  assert_gives(
      "IF(bool[] false, f32[2] 2 3) then_subgraph_index=1 else_subgraph_index=2 -> f32[4] 2 3 2 3\n"
      "subgraph one; NEG(f32[2]) -> f32[2]\n"
      "subgraph two; x = f32[2]; CONCATENATION(x, x) -> f32[4]");
}

#define COUNT_TO_FOUR                                       \
  "subgraph condition; i = i32[]; a = f32[1]; b = f32[1]\n" \
  "LESS(i, const i32[] 4) -> bool[]\n"                      \
  "subgraph body; i = i32[]; a = f32[1]; b = f32[1]; j = ADD(i, const i32[] 1)\n"

TEST(loops) {
  assert_gives(
      "WHILE(i32[] 0 | 9, f32[1] 1, f32[1] 1) cond_subgraph_index=1 body_subgraph_index=2"
      " -> i32[] 4 | 9, f32[1] 5 | 1, f32[1] 8 | 1\n" COUNT_TO_FOUR
      "c = ADD(a, b); output j, b, c");
  assert_gives(
      "WHILE(i32[] 1, f32[1] 1, f32[1] 2) cond_subgraph_index=1 body_subgraph_index=2"
      " -> i32[] 4, f32[1] 2, f32[1] 1\n" COUNT_TO_FOUR "output j, b, a");
}

TEST(a_loops_values_may_grow) {
  assert_gives(
      "WHILE(i32[] 0 | 0, f32[1] 1 | 3, f32[1] 2) cond_subgraph_index=1 body_subgraph_index=2"
      " -> i32[] 4, f32[5] 1 2 2 2 2 | 3 2 2 2 2, f32[1] 2\n" COUNT_TO_FOUR
      "c = CONCATENATION(a, b) -> f32[2]; output j, c, b");
}

TEST(variables_are_initialised_once_and_carried) {
  assert_gives(
      "x = f32[2] 1 2 | 10 20; CALL_ONCE() init_subgraph_index=1\n"
      "v = VAR_HANDLE() shared_name='sum' -> resource[]; old = READ_VARIABLE(v) -> f32[2]\n"
      "sum = ADD(old, x); ASSIGN_VARIABLE(v, sum); READ_VARIABLE(v) -> f32[2] 6 7 | 16 27\n"
      "subgraph init; v = VAR_HANDLE() shared_name='sum' -> resource[]\n"
      "ASSIGN_VARIABLE(v, const f32[2] 5)");
  assert_gives(
      "x = f32[] 3; ASSIGN_VARIABLE(const i32[1] 7, x); READ_VARIABLE(const i32[1] 7) -> f32[] 3");
}

TEST(errors) {
  assert_rejects(
      LOCUM_BAD_MODEL, "is float32, but is given int32",
      "IF(bool[], i32[2]) then_subgraph_index=1 else_subgraph_index=2 -> f32[2]\n" TWO_BRANCHES);
  assert_rejects(
      LOCUM_BAD_MODEL, "expected one value",
      "IF(bool[2], f32[2]) then_subgraph_index=1 else_subgraph_index=2 -> f32[2]\n" TWO_BRANCHES);
  assert_rejects(
      LOCUM_BAD_MODEL, "must give one bool",
      "WHILE(f32[2]) cond_subgraph_index=1 body_subgraph_index=2 -> f32[2]\n" TWO_BRANCHES);
  assert_rejects(LOCUM_BAD_INPUT, "names no variable", "READ_VARIABLE(i32[] 5) -> f32[2]");
  assert_rejects(
      LOCUM_BAD_INPUT, "its value is float32[3]",
      "v = VAR_HANDLE() -> resource[]; ASSIGN_VARIABLE(v, f32[3]); READ_VARIABLE(v) -> f32[2]");
}

/* As Keras writes a recurrent layer's outputs. After a few turns its moves are no longer compiled.
 */
TEST(a_loop_fills_an_array_between_two_slices) {
  assert_gives(
      "WHILE(i32[1] 0 | 2 | 7, f32[8] 1, f32[1] 10 | 20 | 30) cond_subgraph_index=1 "
      "body_subgraph_index=2"
      " -> i32[1] 8, f32[8] 10 11 12 13 14 15 16 17 | 1 1 20 21 22 23 24 25 | 1 1 1 1 1 1 1 30, "
      "f32[1] 18 | 26 | 31\n"
      "subgraph more; i = i32[1]; a = f32[8]; v = f32[1]; LESS(i, const i32[1] 8) -> bool[1]\n"
      "subgraph turn; i = i32[1]; a = f32[8]; v = f32[1]; j = ADD(i, const i32[1] 1)\n"
      "before = SLICE(a, const i32[1] 0, i) -> f32[?1]; after = SLICE(a, j, const i32[1] -1) -> "
      "f32[?1]\n"
      "b = CONCATENATION(before, v, after) -> f32[?1]; c = CAST(b); w = ADD(v, const f32[1] 1)\n"
      "output j, c, w");
}

RUN_TESTS(CASE(branches), CASE(branches_may_differ_in_shape), CASE(loops),
          CASE(a_loops_values_may_grow), CASE(variables_are_initialised_once_and_carried),
          CASE(errors), CASE(a_loop_fills_an_array_between_two_slices))
