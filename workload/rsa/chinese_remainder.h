/* The private operation by the Chinese remainder theorem: a result modulo each prime, joined by
 * Garner's rule. Loading allocates from the cipher and is not constant-time; the rest allocates
 * nothing and is constant-time. */
#ifndef RSABENCH_CHINESE_REMAINDER_H
#define RSABENCH_CHINESE_REMAINDER_H

#include "rsa/cipher.h"

typedef struct {
    const modulus *m;
    const limb *p;
    size_t limbs;
    limb *exponent; /* d mod (p - 1), in `limbs` limbs */
    size_t exponent_bits;

    limb *results;       /* one for each message of a group, */
    size_t result_limbs; /* this far apart */

    const limb *product; /* of the factors before this one */
    size_t product_limbs;
    const limb *coefficient; /* 1/product mod p, as a plain number */
} crt_prime;

typedef struct {
    size_t count;
    crt_prime primes[MAX_PRIMES];
    size_t limbs; /* of the modulus */
    power *jobs;  /* room for a group for each prime */
} crt;

/* Which of a key's numbers make up one modulus. */
typedef struct {
    key_name modulus;
    size_t first_prime, primes; /* 2 and 2 mean p3 and p4 */
    bool first_is_squared;      /* the caller must then lift the first result to p^2 */
    const big *e;               /* what d must invert; NULL for the key's own e */
} crt_layout;

/* Checks that the primes make the modulus and that d inverts e, and derives the rest. */
void crt_load(crt *out, cipher *c, key *k, crt_layout layout);
/* Refuses the key unless its CRT exponents have at most shape->secret_bits, and relies on it. */
void crt_expect_short_exponents(crt *factors, const cipher *c, const key *k);

/* Joins the first `count` results of all primes into numbers that lie `stride` apart. */
void crt_join(const crt *factors, limb *out, size_t stride, size_t count);

/* All ones if the prime divides the number that this residue stands for, else 0. */
static inline limb crt_divides_mask(const crt_prime *prime, const limb *residue) {
    limb any = 0;
    for (size_t i = 0; i < prime->limbs; i++)
        any |= residue[i];
    return limb_zero_mask(any);
}

/* One thread's share of a private operation: some primes of a group of messages. */
typedef struct {
    cipher *cipher;
    const limb *in;
    size_t count;      /* of messages */
    size_t first, end; /* of the primes */
    workspace *workspace;
    power *jobs; /* room for one for each of those primes and messages */
} crt_work;

typedef void crt_task(const crt_work *work);

/* The job that sets the prime's result for one message to the power of `base`. */
static inline power crt_job(const crt_prime *prime, size_t message, const limb *base,
                            size_t base_limbs) {
    return (power){.m = prime->m,
                   .out = prime->results + message * prime->result_limbs,
                   .base = {base},
                   .base_limbs = base_limbs,
                   .exponent = {prime->exponent},
                   .exponent_bits = prime->exponent_bits,
                   .secret = true};
}

/* Sets the first `count` results of the work's primes to the powers of numbers, as long as the
 * modulus, that lie `stride` apart. */
void crt_raise(const crt *factors, const crt_work *work, const limb *in, size_t stride,
               size_t count);
/* Shares the primes among the cipher's threads, and runs `task` on each share. */
void crt_spread(const crt *factors, crt_task *task, cipher *c, const limb *in, size_t count);
/* The same, and then joins the results. */
void crt_run(const crt *factors, crt_task *task, cipher *c, limb *out, const limb *in,
             size_t count);

/* The `load` of a variant that has n, e, d and primes, and decrypts as `crt` does. */
void load_crt_key(cipher *c, key *k);

#endif
