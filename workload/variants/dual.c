/* Dual RSA with a small e (Sun, Wu, Ting and Hinek): two moduli share e and d, because their
 * primes are x1 x2 + 1 and y1 y2 + 1, and x1 y2 + 1 and k x2 + 1. */
#include "key/safety.h"
#include "rsa/chinese_remainder.h"
#include "variants/variant.h"

/* Two such factors have two leading ones in their product, as a prime of the key must. */
#define FACTOR_LEADING_ONES 3

typedef struct {
    crt factors[2];
} dual;

static void describe(key_shape *shape) {
    shape->public_keys = 2;
    shape->why_no_pkcs8 = "PKCS#8 holds one modulus, and a dual key has two";
    shape->public_exponent_bits = 3 * shape->bits / 8;
    shape->public_key_bytes =
        2 * bytes_for_bits(shape->bits) + bytes_for_bits(shape->public_exponent_bits);
    shape->private_key_bytes = 2 * shape_crt_bytes(shape);
    shape->theory_thousandths = 1000;
    shape_add_note(shape, "The key holds two moduli, and messages alternate between them.");
    safety_add(shape, UNREVIEWED, OWN_JUDGEMENT,
               "No attack that rsalab knows reaches this e, but the primes are related, and no "
               "standard covers that.");
}

static bool count_try(void *maker, const limb *candidate, size_t limbs) {
    (void)candidate;
    (void)limbs;
    maker_count_tries(maker, 1);
    return true;
}

/* Finds a factor of `bits` bits for which given * factor + 1 is a new prime, and keeps that.
 * The factor is even if `given` is odd. */
static bool find_factor(key_maker *maker, big *factor, size_t bits, const big *given) {
    big p, step;
    random_big(&maker->random, factor, bits, FACTOR_LEADING_ONES);
    big_mul_limb(&step, given, big_is_odd(given) ? 2 : 1);
    factor->at[0] &= ~(limb)big_is_odd(given);
    big_mul(&p, given, factor);
    big_add_limb(&p, &p, 1);
    if (!prime_next(maker->search, p.at, p.limbs, step.at, step.limbs, count_try, maker))
        return false;
    big_divide(factor, NULL, &p, given);
    return big_bits(factor) == bits && maker_keep_prime(maker, &p);
}

/* Keeps x1 x2 + 1, x1 y2 + 1 and y1 y2 + 1, in this order. */
static bool find_three_primes(key_maker *maker, big *x2) {
    size_t long_bits = maker->shape->public_exponent_bits;
    size_t short_bits = maker->shape->bits / 2 - long_bits;
    big x1, y1, y2;
    maker->prime_count = 0;
    random_big(&maker->random, x2, short_bits, FACTOR_LEADING_ONES);
    x2->at[0] &= ~(limb)1;
    return find_factor(maker, &x1, long_bits, x2) && find_factor(maker, &y2, short_bits, &x1) &&
           find_factor(maker, &y1, long_bits, &y2);
}

/* Draws e, and keeps the prime k x2 + 1, where e d = 1 + k totient. */
static bool try_exponent(key_maker *maker, big *e, const big *x2, const big *totient) {
    big k, q, n2;
    maker_count_tries(maker, 1);
    random_odd_big(&maker->random, e, maker->shape->public_exponent_bits, FACTOR_LEADING_ONES);
    if (!big_invert(&k, totient, e))
        return false;
    big_sub(&k, e, &k);
    big_mul(&q, &k, x2);
    big_add_limb(&q, &q, 1);
    big_mul(&n2, &q, &maker->primes[2]);
    return big_bits(&n2) == maker->shape->bits &&
           prime_test_candidate(maker->search, q.at, q.limbs) && maker_keep_prime(maker, &q);
}

static void make_key(key_maker *maker) {
    big *primes = maker->primes, x2, totient, e, x;
    while (!find_three_primes(maker, &x2))
        continue;
    big_copy(&x, &primes[1]); /* the first modulus takes the first and the third */
    big_copy(&primes[1], &primes[2]);
    big_copy(&primes[2], &x);
    big_sub_limb(&totient, &primes[0], 1);
    big_sub_limb(&x, &primes[1], 1);
    big_mul(&totient, &totient, &x);
    while (!try_exponent(maker, &e, &x2, &totient))
        continue;
    big_mul(&x, &primes[0], &primes[1]);
    key_add(maker->key, named("n"), &x);
    big_mul(&x, &primes[2], &primes[3]);
    key_add(maker->key, named("n2"), &x);
    key_add(maker->key, named("e"), &e);
    big_invert(&x, &e, &totient);
    maker_add_private(maker, &x);
}

static size_t messages_for(size_t which, size_t count) {
    return (count + 1 - which) / 2;
}

/* A share takes the same primes of each modulus, so that threads share each message, as in `crt`.
 */
static void decrypt_modulo_primes(const crt_work *work) {
    const cipher *c = work->cipher;
    const dual *state = c->state;
    for (size_t which = 0; which < 2; which++)
        crt_raise(&state->factors[which], work, work->in + which * c->limbs, 2 * c->limbs,
                  messages_for(which, work->count));
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    const dual *state = c->state;
    crt_spread(state->factors, decrypt_modulo_primes, c, in, count);
    for (size_t which = 0; which < 2; which++)
        crt_join(&state->factors[which], out + which * c->limbs, 2 * c->limbs,
                 messages_for(which, count));
}

static void load(cipher *c, key *k) {
    dual *state = cipher_allocate(c, 1, sizeof *state);
    for (size_t which = 0; which < 2; which++) {
        key_name n = named(which ? "n2" : "n");
        cipher_add_public_key(c, k, n, named("e"));
        crt_load(&state->factors[which], c, k,
                 (crt_layout){.modulus = n, .first_prime = 2 * which, .primes = 2});
    }
    c->state = state;
    c->decrypt = decrypt;
}

const variant dual_variant = {
    .name = "dual",
    .summary = "Two moduli that share e and d, with e 3/8 as long as N",
    .describe = describe,
    .make_key = make_key,
    .load = load,
};
