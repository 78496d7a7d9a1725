/* What the variants share when they make a key. Only maker_create allocates, and nothing here is
 * constant-time. */
#ifndef RSABENCH_MAKER_H
#define RSABENCH_MAKER_H

#include "arith/prime.h"
#include "key/key.h"
#include "key/shape.h"
#include "number/random.h"

typedef struct key_maker {
    const key_shape *shape;
    prime_search *search;
    random_stream random;
    key *key; /* the one being made */
    size_t prime_count;
    big primes[MAX_PRIMES];
    void *scratch; /* as many bytes as the variant asks for */
    bool shows_progress;
    uint64_t started_ns, reported_ns;
    size_t tries;
} key_maker;

key_maker *maker_create(const key_shape *shape, const engine *engine, bool shows_progress);
void maker_destroy(key_maker *maker);
/* Makes key `index` of `seed`. It depends on those two and the shape, and on nothing else. */
void maker_make(key_maker *maker, key *out, uint64_t seed, uint64_t index);

/* The rest is for variants. */

/* Counts tries at the next prime, and reports progress once a second if the key is slow. */
void maker_count_tries(key_maker *maker, size_t tries);
/* With this many leading ones in each prime, the modulus has exactly its length. */
size_t maker_leading_ones(const key_maker *maker);
/* Keeps p as the next prime, unless the key has it already. */
bool maker_keep_prime(key_maker *maker, const big *p);
/* The same, if p has the next prime's length and leading ones, and is prime. */
bool maker_try_prime(key_maker *maker, const big *p);
/* Draws and keeps a prime p for which (p - 1)/2 is coprime to `coprime_to`. */
const big *maker_draw_prime(key_maker *maker, size_t bits, const big *coprime_to);
/* Draws all of the shape's primes so. */
void maker_draw_primes(key_maker *maker, const big *coprime_to);
/* Draws a number of shape->secret_bits that is coprime to `order`, which is even. */
void maker_draw_secret(key_maker *maker, big *out, const big *order);

/* The product of the primes. */
void maker_modulus(const key_maker *maker, big *n);
/* Inverts modulo the product of the primes less one. */
void maker_invert(const key_maker *maker, big *inverse, const big *exponent);
/* Adds p1, p2, ... to the key, and then d. With d last, a file that was cut never passes. */
void maker_add_private(key_maker *maker, const big *d);
/* Adds n, e, the primes, and d = 1/e. */
void maker_add_all(key_maker *maker, const big *e);
/* The whole of it, for e = 65537. */
void make_usual_key(key_maker *maker);

#endif
