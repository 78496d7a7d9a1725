#include "rsa/loader.h"

#include "arith/modulus.h"

key_loader *loader_create(const key_shape *shape, const engine *engine) {
    key_loader *loader = platform_allocate(sizeof *loader);
    loader->shape = shape;
    loader->engine = engine;
    loader->moduli = platform_allocate((shape->primes + 1) * sizeof(modulus));
    return loader;
}

void loader_destroy(key_loader *loader) {
    platform_free(loader->moduli);
    platform_free(loader);
}

static bool is_odd_above_one(const big *x) {
    return big_is_odd(x) && !big_is(x, 1);
}

static bool primes_make_n(const pkcs8_key *k) {
    big product;
    big_set(&product, 1);
    for (size_t i = 0; i < k->primes; i++) {
        if (!is_odd_above_one(&k->factors[i].prime) || big_compare(&product, &k->n) > 0)
            return false;
        big_mul(&product, &product, &k->factors[i].prime);
    }
    return big_compare(&product, &k->n) == 0;
}

static const char *check_exponent(const pkcs8_key *k, const pkcs8_factor *factor) {
    big order, x;
    big_sub_limb(&order, &factor->prime, 1);
    big_mod(&x, &k->d, &order);
    if (big_compare(&x, &factor->exponent) != 0)
        return "a CRT exponent is not d mod (p - 1)";
    big_mul(&x, &x, &k->e);
    big_mod(&x, &x, &order);
    return big_is(&x, 1) ? NULL : "d does not invert e";
}

static bool coefficient_inverts(const pkcs8_factor *factor, const modulus *m, const big *x) {
    if (big_compare(&factor->coefficient, &factor->prime) >= 0)
        return false;
    limb residue[MAX_MODULUS_LIMBS], product[MAX_MODULUS_LIMBS];
    residue_from(m, residue, x->at, x->limbs);
    big_to_limbs(product, m->limbs, &factor->coefficient);
    residue_mul(m, product, residue, product);
    return limbs_bits(product, m->limbs) == 1;
}

static const char *load_factors(key_loader *loader) {
    const pkcs8_key *k = &loader->numbers;
    big earlier;
    big_set(&earlier, 1);
    for (size_t i = 0; i < k->primes; i++) {
        const pkcs8_factor *factor = &k->factors[i];
        const char *problem = check_exponent(k, factor);
        if (problem)
            return problem;
        modulus *m = &loader->moduli[i];
        modulus_prepare(m, loader->engine, factor->prime.at, factor->prime.limbs);
        if (i != 1 && !coefficient_inverts(factor, m, i == 0 ? &k->factors[1].prime : &earlier))
            return "a CRT coefficient is wrong";
        if (i + 1 < k->primes)
            big_mul(&earlier, &earlier, &factor->prime);
    }
    return NULL;
}

const char *loader_load(key_loader *loader, const char *pem) {
    pkcs8_key *k = &loader->numbers;
    const char *problem = pkcs8_read(k, pem);
    if (problem)
        return problem;
    if (big_bits(&k->n) != loader->shape->bits || k->primes != loader->shape->primes)
        return "its size or its number of primes is not the one expected";
    if (!is_odd_above_one(&k->e) || big_compare(&k->e, &k->n) >= 0)
        return "e must be odd, above 1 and below n";
    if (big_compare(&k->d, &k->n) >= 0)
        return "d is not below n";
    if (!primes_make_n(k))
        return "the primes do not multiply to n";
    modulus_prepare(&loader->moduli[k->primes], loader->engine, k->n.at, k->n.limbs);
    return load_factors(loader);
}
