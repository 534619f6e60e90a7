/* AVX2 on bytes: two pairs of products in each lane. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTHWISE 1
#define VECTORS 2
#define ROWS(vectors) ((vectors) == 2 ? 5 : 8)
#define EACH_ROWS(vectors) ((vectors) == 2 ? 4 : 8)

LC_TARGET_BEGIN(LC_TARGET_AVX2)

LC_INLINE vi pick(const uint8_t *span, vi order) {
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)span)),
                             order);
}

#include "backends/cpu/q8/engines/pair_engine.inc"

LC_TARGET_END

const lc_q8_engine lc_q8_engine_avx2_bytes = {.name = "avx2_bytes",
                                              .needs = LC_FEATURE_AVX2,
                                              .step_time = 13,
                                              .slider = &lc_q8_slider_avx2,
                                              PAIR_ENGINE_FIELDS};

const lc_q8_engine lc_q8_engine_avx2_arranged = {.name = "avx2_arranged",
                                                 .needs = LC_FEATURE_AVX2,
                                                 .step_time = 13,
                                                 .arrange = lc_q8_arrange_pairs,
                                                 PAIR_ENGINE_FIELDS};

#endif
