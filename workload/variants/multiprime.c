/* More and shorter primes: B exponentiations, each at 1/B of the length. */
#include "rsa/chinese_remainder.h"
#include "variants/variant.h"

static void describe(key_shape *shape) {
    shape->primes = shape->number[0];
}

const variant multiprime_variant = {
    .name = "multiprime",
    .summary = "B primes; one exponentiation modulo each",
    .is_standard = true,
    .parameters = {{"B", 3, MAX_PRIMES, 3}},
    .describe = describe,
    .make_key = make_usual_key,
    .load = load_crt_key,
};
