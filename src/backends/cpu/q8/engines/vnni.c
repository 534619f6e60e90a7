/* AVX-512 VNNI: four products of bytes in each lane. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx512_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 1
#define DEPTHWISE 1
#define VECTORS 4
#define ROWS(vectors) ((vectors) == 4 ? 6 : 8)
#define EACH_ROWS(vectors) ((vectors) > 2 ? 4 : 8)

LC_TARGET_BEGIN(LC_TARGET_AVX512_VNNI)

#include "backends/cpu/q8/engines/x86_dots.inc"

LC_INLINE vi load_weights(const int8_t *from) { return vi_load(from); }

LC_INLINE vi dot(vi sums, vi input, vi columns) { return dot_quads(sums, input, columns); }

#include "backends/cpu/q8/engines/word_engine.inc"

#define SLIDE_FLIP INT8_MIN
#define add_taps dot_quads

#include "backends/cpu/q8/engines/quad_slider.inc"

DEFINE_SLIDES(int8, false, 3)
DEFINE_SLIDES(int8, false, 5)

LC_TARGET_END

static const lc_q8_slider slider = {SLIDER_FIELDS, .unsigned_input = true,
                                    .slide = {{SLIDES(int8, 3), SLIDES(int8, 5)}}};

const lc_q8_engine lc_q8_engine_vnni = {.name = "vnni",
                                        .needs = LC_FEATURE_AVX512 | LC_FEATURE_AVX512_VNNI,
                                        .step_time = 2,
                                        .least_weight = INT8_MIN,
                                        .unsigned_input = true,
                                        .slider = &slider,
                                        ENGINE_FIELDS};

#endif
