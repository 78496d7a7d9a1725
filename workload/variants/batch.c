#include "variants/batch.h"

#include "key/safety.h"
#include "rsa/chinese_remainder.h"
#include "rsa/fiat_tree.h"

static const limb EXPONENTS[MAX_BATCH] = {3,  5,  7,  11, 13, 17, 19, 23,
                                          29, 31, 37, 41, 43, 47, 53, 59};

/* What one prime works on. Each array holds a residue, or a mask, for every place in a group. */
typedef struct {
    const limb *one;
    limb *products; /* for each node of each batch's tree */
    limb *is_zero;  /* for each message */
    limb *tops;     /* for each batch */
} prime_work;

typedef struct {
    crt factors; /* with the exponents negated, as the tree wants */
    fiat_tree tree;
    prime_work work[MAX_PRIMES];
} batch;

void describe_batch(key_shape *shape, size_t batch_size, size_t primes) {
    shape->primes = primes;
    shape->public_keys = batch_size;
    shape->why_no_pkcs8 = "PKCS#8 holds one public exponent, and a batch key has several";
    shape->public_key_bytes = bytes_for_bits(shape->bits) + batch_size;
    safety_add(shape, UNREVIEWED, OWN_JUDGEMENT,
               "The exponents are tiny and share a modulus, so a bare number sent under two of "
               "them is revealed; safety rests on random padding.");
}

static void multiply_exponents(big *product, const key_shape *shape) {
    big_set(product, 1);
    for (size_t i = 0; i < shape->public_keys; i++)
        big_mul_limb(product, product, EXPONENTS[i]);
}

void make_batch_key(key_maker *maker) {
    big product, x;
    multiply_exponents(&product, maker->shape);
    maker_draw_primes(maker, &product);
    maker_modulus(maker, &x);
    key_add(maker->key, named("n"), &x);
    for (size_t i = 0; i < maker->shape->public_keys; i++) {
        big_set(&x, EXPONENTS[i]);
        key_add(maker->key, numbered("e", i), &x);
    }
    maker_invert(maker, &x, &product);
    maker_add_private(maker, &x);
}

/* One multiple of the prime would wipe out its whole batch, so 1 stands in for it, as for the
 * messages that a short batch lacks. */
static void set_leaves(const crt_work *work, size_t prime, limb *leaves, size_t first) {
    const cipher *c = work->cipher;
    const batch *state = c->state;
    const crt_prime *p = &state->factors.primes[prime];
    const prime_work *own = &state->work[prime];
    for (size_t i = first; i < first + state->tree.leaves; i++, leaves += p->limbs) {
        own->is_zero[i] = ~(limb)0;
        if (i < work->count) {
            residue_from(p->m, leaves, work->in + i * c->limbs, c->limbs);
            own->is_zero[i] = crt_divides_mask(p, leaves);
        }
        limbs_select(leaves, own->is_zero[i], own->one, leaves, p->limbs);
    }
}

/* Takes each batch up its tree, and writes the job for its top. */
static void ascend(const crt_work *work, size_t prime, size_t batches, power *jobs) {
    const batch *state = work->cipher->state;
    const crt_prime *p = &state->factors.primes[prime];
    const prime_work *own = &state->work[prime];
    size_t leaves = state->tree.leaves, tree_limbs = fiat_tree_nodes(&state->tree) * p->limbs;
    for (size_t i = 0; i < batches; i++) {
        limb *products = own->products + i * tree_limbs;
        set_leaves(work, prime, products, i * leaves);
        fiat_tree_up(&state->tree, p->m, p->limbs, products);
        residue_to(p->m, own->tops + i * p->limbs, products + tree_limbs - p->limbs);
        jobs[i] = crt_job(p, i, own->tops + i * p->limbs, p->limbs);
    }
}

static void descend(const crt_work *work, size_t prime, size_t batches) {
    const batch *state = work->cipher->state;
    const crt_prime *p = &state->factors.primes[prime];
    const prime_work *own = &state->work[prime];
    size_t leaves = state->tree.leaves, tree_limbs = fiat_tree_nodes(&state->tree) * p->limbs;
    for (size_t i = 0; i < batches; i++)
        residue_from(p->m, own->tops + i * p->limbs, p->results + i * p->limbs, p->limbs);
    for (size_t i = 0; i < batches; i++)
        fiat_tree_down(&state->tree, p->m, p->limbs, p->results + i * leaves * p->limbs,
                       own->products + i * tree_limbs, own->tops + i * p->limbs);
    for (size_t i = 0; i < work->count; i++) {
        limb *result = p->results + i * p->limbs;
        residue_to(p->m, result, result);
        for (size_t j = 0; j < p->limbs; j++)
            result[j] &= ~own->is_zero[i];
    }
}

static void decrypt_modulo_primes(const crt_work *work) {
    const batch *state = work->cipher->state;
    size_t batches = (work->count + state->tree.leaves - 1) / state->tree.leaves, jobs = 0;
    for (size_t prime = work->first; prime < work->end; prime++, jobs += batches)
        ascend(work, prime, batches, work->jobs + jobs);
    engine_powers(work->workspace, work->jobs, jobs);
    for (size_t prime = work->first; prime < work->end; prime++)
        descend(work, prime, batches);
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    const batch *state = c->state;
    crt_run(&state->factors, decrypt_modulo_primes, c, out, in, count);
}

static void prepare_prime(cipher *c, batch *state, size_t prime) {
    crt_prime *p = &state->factors.primes[prime];
    size_t batches = c->group / state->tree.leaves;
    limbs_sub(p->exponent, p->p, p->exponent, p->limbs);
    limbs_sub_limb(p->exponent, p->exponent, p->limbs, 1);
    big one;
    big_set(&one, 1);
    state->work[prime] = (prime_work){
        .one = cipher_keep_residue(c, p->m, p->limbs, &one),
        .products =
            cipher_allocate(c, batches * fiat_tree_nodes(&state->tree) * p->limbs, sizeof(limb)),
        .is_zero = cipher_allocate(c, c->group, sizeof(limb)),
        .tops = cipher_allocate(c, batches * p->limbs, sizeof(limb)),
    };
}

void load_batch_key(cipher *c, key *k) {
    batch *state = cipher_allocate(c, 1, sizeof *state);
    for (size_t i = 0; i < c->shape->public_keys; i++) {
        cipher_add_public_key(c, k, named("n"), numbered("e", i));
        if (c->public_keys[i].e_bits > LIMB_BITS || c->public_keys[i].e[0] != EXPONENTS[i])
            key_refuse(k, "e%zu is not the prime %zu", i + 1, (size_t)EXPONENTS[i]);
    }
    big product;
    multiply_exponents(&product, c->shape);
    crt_load(&state->factors, c, k,
             (crt_layout){.modulus = named("n"), .primes = c->shape->primes, .e = &product});
    fiat_tree_plan(&state->tree, EXPONENTS, c->shape->public_keys);
    for (size_t i = 0; i < c->shape->primes; i++)
        prepare_prime(c, state, i);
    c->state = state;
    c->decrypt = decrypt;
}

static void describe(key_shape *shape) {
    describe_batch(shape, shape->number[0], 2);
}

const variant batch_variant = {
    .name = "batch",
    .summary = "Fiat: L small public exponents, and L messages for one exponentiation",
    .parameters = {BATCH_SIZE_PARAMETER},
    .describe = describe,
    .make_key = make_batch_key,
    .load = load_batch_key,
};
