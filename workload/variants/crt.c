/* RSA as libraries ship it, and the baseline of every speed-up. */
#include "rsa/chinese_remainder.h"
#include "variants/variant.h"

const variant crt_variant = {
    .name = "crt",
    .summary = "Two primes; one exponentiation modulo each, joined by Garner's rule",
    .is_standard = true,
    .make_key = make_usual_key,
    .load = load_crt_key,
};
