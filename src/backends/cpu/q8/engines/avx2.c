/* AVX2: two products of 16-bit values in each lane. Weights stay bytes in memory. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTH 2
#define ELEMENT_BYTES 2
#define DEPTHWISE 1
#define VECTORS 2
#define ROWS(vectors) ((vectors) == 2 ? 6 : 8)
#define EACH_ROWS(vectors) ROWS(vectors)

LC_TARGET_BEGIN(LC_TARGET_AVX2)

#include "backends/cpu/q8/engines/x86_dots.inc"

LC_INLINE vi load_weights(const int8_t *from) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)from));
}

LC_INLINE vi dot(vi sums, vi input, vi columns) { return dot_halves(sums, input, columns); }

#include "backends/cpu/q8/engines/word_engine.inc"

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2 = {.name = "avx2",
                                        .needs = LC_FEATURE_AVX2,
                                        .step_time = 9,
                                        .least_weight = INT8_MIN,
                                        .unsigned_input = true,
                                        .slider = &lc_q8_slider_avx2,
                                        ENGINE_FIELDS};

#endif
