#include "rsa/chinese_remainder.h"

static void load_exponent(crt_prime *prime, cipher *c, key *k, key_name name, const big *e) {
    big order, exponent, product;
    big_from_limbs(&order, prime->p, prime->limbs);
    big_sub_limb(&order, &order, 1);
    key_take(k, named("d"), &exponent);
    big_mod(&exponent, &exponent, &order);
    big_mul(&product, &exponent, e);
    big_mod(&product, &product, &order);
    if (!big_is(&product, 1))
        key_refuse(k, "d does not invert e modulo %s - 1, so one of them was cut or altered",
                   name.text);
    prime->exponent = cipher_keep_number(c, &exponent, prime->limbs);
    prime->exponent_bits = big_bits(&order);
}

static void check_product(key *k, crt_layout layout) {
    big n, p, product;
    key_take(k, layout.modulus, &n);
    big_set(&product, 1);
    for (size_t i = 0; i < layout.primes; i++) {
        key_name name = numbered("p", layout.first_prime + i);
        key_take(k, name, &p);
        if (big_bits(&p) < 2)
            key_refuse(k, "%s is not a prime", name.text);
        for (size_t times = i == 0 && layout.first_is_squared ? 2 : 1; times > 0; times--)
            if (big_compare(&product, &n) <= 0) /* past n, it is wrong already and must not grow */
                big_mul(&product, &product, &p);
    }
    if (big_compare(&product, &n) != 0)
        key_refuse(k, "the primes do not multiply to %s, so one of them was cut or altered",
                   layout.modulus.text);
}

void crt_load(crt *out, cipher *c, key *k, crt_layout layout) {
    check_product(k, layout);
    big own_e, p, product, coefficient;
    if (!layout.e)
        key_take(k, named("e"), &own_e);
    out->count = layout.primes;
    out->limbs = c->limbs;
    out->jobs = cipher_allocate(c, layout.primes * c->group, sizeof(power));
    big_set(&product, 1);
    for (size_t i = 0; i < layout.primes; i++) {
        crt_prime *prime = &out->primes[i];
        key_name name = numbered("p", layout.first_prime + i);
        key_take(k, name, &p);
        if (!big_invert(&coefficient, &product, &p))
            key_refuse(k, "%s shares a factor with an earlier prime", name.text);
        prime->limbs = p.limbs;
        prime->p = cipher_keep_number(c, &p, p.limbs);
        prime->m = cipher_keep_modulus(c, &p);
        prime->coefficient = cipher_keep_number(c, &coefficient, p.limbs);
        prime->product = cipher_keep_number(c, &product, product.limbs);
        prime->product_limbs = product.limbs;
        load_exponent(prime, c, k, name, layout.e ? layout.e : &own_e);

        if (i == 0 && layout.first_is_squared)
            big_mul(&p, &p, &p);
        big_mul(&product, &product, &p);
        prime->result_limbs = p.limbs;
        prime->results = cipher_allocate(c, c->group * p.limbs, sizeof(limb));
    }
}

void crt_expect_short_exponents(crt *factors, const cipher *c, const key *k) {
    size_t bound = c->shape->secret_bits;
    for (size_t i = 0; i < factors->count; i++) {
        crt_prime *prime = &factors->primes[i];
        size_t bits = limbs_bits(prime->exponent, prime->limbs);
        if (bits > bound)
            key_refuse(k, "d mod (p%zu - 1) has %zu bits, where %s has %zu", i + 1, bits,
                       c->shape->name, bound);
        if (bound < prime->exponent_bits)
            prime->exponent_bits = bound;
    }
}

void crt_raise(const crt *factors, const crt_work *work, const limb *in, size_t stride,
               size_t count) {
    size_t jobs = 0;
    for (size_t prime = work->first; prime < work->end; prime++)
        for (size_t i = 0; i < count; i++)
            work->jobs[jobs++] =
                crt_job(&factors->primes[prime], i, in + i * stride, factors->limbs);
    engine_powers(work->workspace, work->jobs, jobs);
}

/* x, which is right modulo prime->product, becomes right modulo that times the prime. */
static void garner_step(const crt_prime *prime, limb *x, const limb *result) {
    limb digit[MAX_MODULUS_LIMBS], known[MAX_MODULUS_LIMBS];
    residue_from(prime->m, digit, result, prime->limbs);
    residue_from(prime->m, known, x, prime->product_limbs);
    residue_sub(prime->m, digit, digit, known);
    residue_mul(prime->m, digit, digit, prime->coefficient);
    for (size_t i = 0; i < prime->limbs; i++)
        x[i + prime->product_limbs] =
            limbs_addmul(x + i, prime->product, prime->product_limbs, digit[i]);
}

void crt_join(const crt *factors, limb *out, size_t stride, size_t count) {
    const crt_prime *first = factors->primes, *end = first + factors->count;
    for (size_t i = 0; i < count; i++) {
        limb x[MAX_MODULUS_LIMBS + 1]; /* two factors may have one limb more than their product */
        limbs_copy(x, first->results + i * first->result_limbs, first->result_limbs);
        for (const crt_prime *prime = first + 1; prime < end; prime++)
            garner_step(prime, x, prime->results + i * prime->result_limbs);
        limbs_copy(out + i * stride, x, factors->limbs);
    }
}

typedef struct {
    const crt *factors;
    crt_task *task;
    crt_work whole;
} spread;

static void run_share(void *context, size_t share, size_t thread) {
    const spread *s = context;
    crt_work work = s->whole;
    const cipher *c = work.cipher;
    work.first = share * s->factors->count / c->threads;
    work.end = (share + 1) * s->factors->count / c->threads;
    work.workspace = c->workspaces[thread];
    work.jobs = s->factors->jobs + work.first * c->group;
    s->task(&work);
}

void crt_spread(const crt *factors, crt_task *task, cipher *c, const limb *in, size_t count) {
    spread s = {factors, task, {.cipher = c, .in = in, .count = count}};
    cipher_spread(c, run_share, &s, c->threads);
}

void crt_run(const crt *factors, crt_task *task, cipher *c, limb *out, const limb *in,
             size_t count) {
    crt_spread(factors, task, c, in, count);
    crt_join(factors, out, c->limbs, count);
}

static void raise_modulo_primes(const crt_work *work) {
    crt_raise(work->cipher->state, work, work->in, work->cipher->limbs, work->count);
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    crt_run(c->state, raise_modulo_primes, c, out, in, count);
}

void load_crt_key(cipher *c, key *k) {
    crt *factors = cipher_allocate(c, 1, sizeof *factors);
    cipher_add_public_key(c, k, named("n"), named("e"));
    crt_load(factors, c, k, (crt_layout){.modulus = named("n"), .primes = c->shape->primes});
    if (c->shape->secret_bits)
        crt_expect_short_exponents(factors, c, k);
    c->state = factors;
    c->decrypt = decrypt;
}
