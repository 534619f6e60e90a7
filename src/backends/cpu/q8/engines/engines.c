#include "backends/cpu/q8/engines/engine.h"
#include "backends/cpu/vector/target.h"

const lc_q8_engine *const lc_q8_engines[] = {
#if LC_BUILDS_X86
    &lc_q8_engine_vnni,
    &lc_q8_engine_vnni_narrow,
    &lc_q8_engine_avx512_bytes,
    &lc_q8_engine_avx512_arranged,
    &lc_q8_engine_avx512,
    &lc_q8_engine_avx_vnni,
    &lc_q8_engine_avx2_bytes,
    &lc_q8_engine_avx2_arranged,
    &lc_q8_engine_avx2_short,
    &lc_q8_engine_avx2_crossed,
    &lc_q8_engine_avx2_crossed_wide,
    &lc_q8_engine_avx2,
#endif
#if LC_BUILDS_NEON && defined(__aarch64__)
    &lc_q8_engine_i8mm,
    &lc_q8_engine_dotprod,
#endif
#if LC_BUILDS_NEON
    &lc_q8_engine_neon,
#endif
    &lc_q8_engine_portable,
    NULL,
};
