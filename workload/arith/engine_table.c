/* Which engines and kernels this CPU gets. */
#include "arith/x86_64/adx.h"
#include "arith/cpu_features.h"

static const engine MONT = {.name = "mont", .lanes = 1};
static const engine DIVISION = {.name = "division", .lanes = 1, .divides = true};
static const engine SIDE_BY_SIDE = {.name = "lanes", .lanes = LANES};

/* Set by the first call of engine_at, which precedes any modulus and so any thread's work. */
static bool detected;
static unsigned features;

/* The ADX path looks up its tables with AVX2. It needs both, so that a path's name always stands
 * for the same instructions. */
static bool takes_adx_path(void) {
    return features == (CPU_ADX | CPU_AVX2);
}

const engine *engine_at(size_t index) {
    if (!detected) {
        features = detect_cpu_features();
        detected = true;
    }
    const engine *engines[] = {&MONT, &DIVISION, features & CPU_AVX2 ? &SIDE_BY_SIDE : NULL};
    return index < sizeof engines / sizeof *engines ? engines[index] : NULL;
}

const char *engine_name(const engine *engine) {
    return engine->name;
}

size_t engine_lanes(const engine *engine) {
    return engine->lanes;
}

const char *engine_path(const engine *engine) {
    return engine->lanes > 1 ? "avx2" : takes_adx_path() ? "adx" : "portable";
}

void engine_force_portable(void) {
    features = 0;
    detected = true;
}

#ifdef __x86_64__

const adx_kernels *adx_kernels_for(size_t limbs) {
    return takes_adx_path() ? &adx_kernels_by_limbs[limbs] : NULL;
}

select_function *select_for_this_cpu(void) {
    return takes_adx_path() ? select_avx2 : select_portable;
}

#else

const adx_kernels *adx_kernels_for(size_t limbs) {
    (void)limbs;
    return NULL;
}

select_function *select_for_this_cpu(void) {
    return select_portable;
}

#endif
