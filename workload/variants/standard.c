/* Textbook RSA: one exponentiation by d, modulo N. */
#include "rsa/chinese_remainder.h"
#include "variants/variant.h"

static void describe(key_shape *shape) {
    shape->private_key_bytes = 2 * bytes_for_bits(shape->bits);
    shape->theory_thousandths = 250;
    shape->tasks = 1;
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    power *jobs = c->state;
    for (size_t i = 0; i < count; i++) {
        jobs[i].out = out + i * c->limbs;
        jobs[i].base[0] = in + i * c->limbs;
    }
    engine_powers(c->workspaces[0], jobs, count);
}

static void load(cipher *c, key *k) {
    cipher_add_public_key(c, k, named("n"), named("e"));
    if (key_has(k, named("p1")) || key_has(k, named("p2"))) {
        crt only_checked;
        crt_load(&only_checked, c, k, (crt_layout){.modulus = named("n"), .primes = 2});
    }
    if (!key_has(k, named("d")))
        return;
    big d;
    key_take(k, named("d"), &d);
    if (big_bits(&d) > c->shape->bits)
        key_refuse(k, "d is longer than n");
    power job = {.m = c->public_keys[0].m,
                 .base_limbs = c->limbs,
                 .exponent = {cipher_keep_number(c, &d, c->limbs)},
                 .exponent_bits = c->shape->bits,
                 .secret = true};
    power *jobs = cipher_allocate(c, c->group, sizeof job);
    for (size_t i = 0; i < c->group; i++)
        jobs[i] = job;
    c->state = jobs;
    c->decrypt = decrypt;
}

const variant standard_variant = {
    .name = "standard",
    .summary = "Two primes; one exponentiation modulo N",
    .is_standard = true,
    .describe = describe,
    .make_key = make_usual_key,
    .load = load,
};
