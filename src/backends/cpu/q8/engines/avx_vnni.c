/* AVX-VNNI: four products of bytes in each lane. */
#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

#if LC_BUILDS_X86

#include "backends/cpu/vector/avx2_integers.h"

#define DEPTH 4
#define ELEMENT_BYTES 1
#define DEPTHWISE 1
#define VECTORS 2
#define ROWS(vectors) ((vectors) == 2 ? 6 : 8)
#define EACH_ROWS(vectors) ROWS(vectors)

LC_TARGET_BEGIN(LC_TARGET_AVX2)

#include "backends/cpu/q8/engines/avx_vnni_dots.inc"

LC_INLINE vi load_weights(const int8_t *from) { return vi_load(from); }

LC_INLINE vi dot(vi sums, vi input, vi columns) { return dot_quads(sums, input, columns); }

#include "backends/cpu/q8/engines/word_engine.inc"

#define SLIDE_FLIP INT8_MIN
#define add_taps dot_quads

#include "backends/cpu/q8/engines/quad_slider.inc"

/* The sums of a window of 5 would not fit the registers. */
DEFINE_SLIDES(int8, false, 3)

LC_TARGET_END

static const lc_q8_slider slider = {SLIDER_FIELDS, .unsigned_input = true,
                                    .slide = {{SLIDES(int8, 3)}}};

const lc_q8_engine lc_q8_engine_avx_vnni = {.name = "avx_vnni",
                                            .needs = LC_FEATURE_AVX2 | LC_FEATURE_AVX_VNNI,
                                            .step_time = 5,
                                            .least_weight = INT8_MIN,
                                            .unsigned_input = true,
                                            .slider = &slider,
                                            ENGINE_FIELDS};

#endif
