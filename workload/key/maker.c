#include "key/maker.h"

#include "key/variant_hooks.h"

#define SECOND_NS UINT64_C(1000000000)

key_maker *maker_create(const key_shape *shape, const engine *engine, bool shows_progress) {
    key_maker *maker = platform_allocate(sizeof *maker);
    maker->shape = shape;
    maker->search = prime_search_create(engine, limbs_for_bits(shape_prime_bits(shape, 0)));
    maker->shows_progress = shows_progress;
    if (shape->variant->scratch_bytes)
        maker->scratch = platform_allocate(shape->variant->scratch_bytes);
    return maker;
}

void maker_destroy(key_maker *maker) {
    prime_search_destroy(maker->search);
    if (maker->scratch)
        platform_free(maker->scratch);
    platform_free(maker);
}

void maker_make(key_maker *maker, key *out, uint64_t seed, uint64_t index) {
    out->path = NULL;
    out->count = 0;
    memcpy(out->variant, maker->shape->name, sizeof maker->shape->name);
    maker->key = out;
    maker->random = random_start(seed, FOR_KEYS, index);
    maker->prime_count = maker->tries = 0;
    if (maker->shows_progress)
        maker->started_ns = maker->reported_ns = platform_nanoseconds();
    maker->shape->variant->make_key(maker);
}

void maker_count_tries(key_maker *maker, size_t tries) {
    maker->tries += tries;
    if (!maker->shows_progress)
        return;
    uint64_t now = platform_nanoseconds();
    if (now - maker->reported_ns < SECOND_NS)
        return;
    maker->reported_ns = now;
    report("making a key for %s at %zu bits: looking for prime %zu, after %zu tries and %zu s",
           maker->shape->name, maker->shape->bits, maker->prime_count + 1, maker->tries,
           (size_t)((now - maker->started_ns) / SECOND_NS));
}

/* B factors of at least 1 - 1/(2B) have a product of at least 1/2. */
size_t maker_leading_ones(const key_maker *maker) {
    size_t ones = 1;
    while ((size_t)1 << ones < 2 * maker->shape->primes)
        ones++;
    return ones;
}

bool maker_keep_prime(key_maker *maker, const big *p) {
    for (size_t i = 0; i < maker->prime_count; i++)
        if (big_compare(p, &maker->primes[i]) == 0)
            return false;
    big_copy(&maker->primes[maker->prime_count++], p);
    return true;
}

bool maker_try_prime(key_maker *maker, const big *p) {
    size_t bits = shape_prime_bits(maker->shape, maker->prime_count);
    unsigned ones = (unsigned)maker_leading_ones(maker);
    return big_bits(p) == bits && big_is_odd(p) &&
           limbs_extract(p->at, p->limbs, bits - ones, ones) == ((limb)1 << ones) - 1 &&
           prime_test_candidate(maker->search, p->at, p->limbs) && maker_keep_prime(maker, p);
}

typedef struct {
    key_maker *maker;
    const big *coprime_to;
} prime_wish;

static bool half_is_coprime(void *context, const limb *candidate, size_t limbs) {
    const prime_wish *wish = context;
    maker_count_tries(wish->maker, 1);
    big half;
    big_from_limbs(&half, candidate, limbs);
    big_shift_right(&half, &half, 1);
    return big_coprime(&half, wish->coprime_to);
}

const big *maker_draw_prime(key_maker *maker, size_t bits, const big *coprime_to) {
    prime_wish wish = {maker, coprime_to};
    /* An even `coprime_to` wants p = 3 mod 4, and stepping by 4 spares half of the sieving. */
    const limb step = big_is_odd(coprime_to) ? 2 : 4;
    big p;
    do {
        random_big(&maker->random, &p, bits, maker_leading_ones(maker));
        p.at[0] |= step - 1;
    } while (!prime_next(maker->search, p.at, p.limbs, &step, 1, half_is_coprime, &wish) ||
             !maker_keep_prime(maker, &p));
    return &maker->primes[maker->prime_count - 1];
}

void maker_draw_primes(key_maker *maker, const big *coprime_to) {
    for (size_t i = 0; i < maker->shape->primes; i++)
        maker_draw_prime(maker, shape_prime_bits(maker->shape, i), coprime_to);
}

void maker_draw_secret(key_maker *maker, big *out, const big *order) {
    do
        random_odd_big(&maker->random, out, maker->shape->secret_bits, 1);
    while (!big_coprime(order, out));
}

static void multiply_primes(const key_maker *maker, big *product, limb less) {
    big_set(product, 1);
    for (size_t i = 0; i < maker->prime_count; i++) {
        big factor;
        big_sub_limb(&factor, &maker->primes[i], less);
        big_mul(product, product, &factor);
    }
}

void maker_modulus(const key_maker *maker, big *n) {
    multiply_primes(maker, n, 0);
}

void maker_add_private(key_maker *maker, const big *d) {
    for (size_t i = 0; i < maker->prime_count; i++)
        key_add(maker->key, numbered("p", i), &maker->primes[i]);
    key_add(maker->key, named("d"), d);
}

void maker_invert(const key_maker *maker, big *inverse, const big *exponent) {
    big totient;
    multiply_primes(maker, &totient, 1);
    if (!big_invert(inverse, exponent, &totient))
        key_refuse(maker->key, "its exponent has no inverse");
}

void maker_add_all(key_maker *maker, const big *e) {
    big n, d;
    maker_modulus(maker, &n);
    maker_invert(maker, &d, e);
    key_add(maker->key, named("n"), &n);
    key_add(maker->key, named("e"), e);
    maker_add_private(maker, &d);
}

void make_usual_key(key_maker *maker) {
    big e;
    big_set(&e, USUAL_EXPONENT);
    maker_draw_primes(maker, &e);
    maker_add_all(maker, &e);
}
