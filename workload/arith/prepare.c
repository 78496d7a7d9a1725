/* Makes a modulus, with the constants that its engine needs. */
#include "arith/lanes.h"
#include "platform/platform.h"

void modulus_prepare(modulus *m, const engine *engine, const limb *value, size_t limbs) {
    m->engine = engine;
    m->kernels = engine->scalar->for_length(limbs);
    m->limbs = limbs;
    m->bits = limbs_bits(value, limbs);
    m->negated_inverse = 0 - limb_inverse(value[0]);
    limbs_copy(m->value, value, limbs);
    limbs_clear(m->complement, limbs);
    limbs_sub(m->complement, m->complement, value, limbs);
    engine->reduction->prepare(m);
    if (engine->side_by_side)
        lanes_prepare(m);
}

modulus *modulus_create(const engine *engine, const limb *value, size_t limbs) {
    modulus *m = platform_allocate(sizeof *m);
    modulus_prepare(m, engine, value, limbs);
    return m;
}

void modulus_destroy(modulus *m) {
    platform_free(m);
}
