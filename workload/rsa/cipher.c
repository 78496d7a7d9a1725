#include "rsa/cipher.h"

#include "key/variant_hooks.h"

typedef struct possession {
    struct possession *next;
    void *memory;
    modulus *m;
} possession;

static possession *new_possession(cipher *c) {
    possession *added = platform_allocate(sizeof *added);
    added->next = c->possessions;
    return c->possessions = added;
}

void *cipher_allocate(cipher *c, size_t count, size_t bytes_each) {
    return new_possession(c)->memory = platform_allocate(count * bytes_each);
}

limb *cipher_keep_number(cipher *c, const big *value, size_t limbs) {
    limb *kept = cipher_allocate(c, limbs, sizeof *kept);
    big_to_limbs(kept, limbs, value);
    return kept;
}

limb *cipher_keep_residue(cipher *c, const modulus *m, size_t limbs, const big *value) {
    limb *kept = cipher_allocate(c, limbs, sizeof *kept);
    residue_from(m, kept, value->at, value->limbs);
    return kept;
}

const modulus *cipher_keep_modulus(cipher *c, const big *value) {
    return new_possession(c)->m = modulus_create(c->engine, value->at, value->limbs);
}

void cipher_add_public_key(cipher *c, key *k, key_name n_name, key_name e_name) {
    big n, e;
    key_take(k, n_name, &n);
    key_take(k, e_name, &e);
    if (big_bits(&n) != c->shape->bits)
        key_refuse(k, "%s has %zu bits, not %zu", n_name.text, big_bits(&n), c->shape->bits);
    if (!big_is_odd(&n))
        key_refuse(k, "%s is even", n_name.text);
    if (!big_is_odd(&e) || big_is(&e, 1) || big_compare(&e, &n) >= 0)
        key_refuse(k, "%s must be odd, above 1 and below %s", e_name.text, n_name.text);

    public_key *first = c->public_keys, *added = first + c->public_key_count++;
    if (added != first && limbs_compare(first->n, n.at, c->limbs) == 0) {
        *added = *first;
    } else {
        added->n = cipher_keep_number(c, &n, c->limbs);
        added->m = cipher_keep_modulus(c, &n);
    }
    added->e = cipher_keep_number(c, &e, e.limbs);
    added->e_bits = big_bits(&e);
}

void cipher_raise_to_e(cipher *c, limb *out, const limb *in, size_t count) {
    /* Key by key, so that only an engine that asks for several messages runs them side by side. */
    for (size_t first = 0; first < c->public_key_count; first++) {
        const public_key *public = &c->public_keys[first];
        power *job = c->public_jobs;
        for (size_t i = first; i < count; i += c->public_key_count)
            *job++ = (power){.m = public->m,
                             .out = out + i * c->limbs,
                             .base = {in + i * c->limbs},
                             .base_limbs = c->limbs,
                             .exponent = {public->e},
                             .exponent_bits = public->e_bits};
        engine_powers(c->workspaces[0], c->public_jobs, (size_t)(job - c->public_jobs));
    }
}

void cipher_spread(cipher *c, void (*task)(void *context, size_t index, size_t thread),
                   void *context, size_t count) {
    if (c->pool && count > 1) {
        platform_pool_run(c->pool, task, context, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        task(context, i, 0);
}

cipher *cipher_open(const key_shape *shape, key *k, const engine *engine, size_t threads) {
    cipher *c = platform_allocate(sizeof *c);
    c->shape = shape;
    c->engine = engine;
    c->limbs = limbs_for_bits(shape->bits);
    c->ciphertext_limbs = c->limbs * shape->ciphertext_numbers;
    c->group = shape->public_keys * engine_lanes(engine);
    c->encrypt = cipher_raise_to_e;
    c->unrecoverable = cipher_allocate(c, c->group, sizeof *c->unrecoverable);
    c->public_jobs = cipher_allocate(c, c->group, sizeof *c->public_jobs);
    c->threads = threads < shape->tasks ? threads : shape->tasks;
    c->workspaces = cipher_allocate(c, c->threads, sizeof *c->workspaces);
    for (size_t i = 0; i < c->threads; i++)
        c->workspaces[i] = workspace_create(engine, c->limbs);
    shape->variant->load(c, k);
    key_check_all_taken(k);
    if (c->threads > 1)
        c->pool = platform_pool_create(c->threads);
    return c;
}

void cipher_close(cipher *c) {
    if (c->pool)
        platform_pool_destroy(c->pool);
    for (size_t i = 0; i < c->threads; i++)
        workspace_destroy(c->workspaces[i]);
    while (c->possessions) {
        possession *p = c->possessions;
        c->possessions = p->next;
        if (p->m)
            modulus_destroy(p->m);
        else
            platform_free(p->memory);
        platform_free(p);
    }
    platform_free(c);
}
