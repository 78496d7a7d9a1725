/* Encrypt-assisted multi-prime RSA (Liu, Li, Hao and Peng). Modulo each p - 1, d is split as
 * d1 e1 + d2 e2, with short secrets d1 and d2. The sender raises the ciphertext to every e. */
#include "key/safety.h"
#include "rsa/chinese_remainder.h"
#include "rsa/fixed_base.h"
#include "variants/variant.h"

typedef struct {
    crt factors;
    const limb *secrets[MAX_PRIMES][2];
    fixed_base *assistance;
    limb *plain_ciphertexts; /* M^e, for a group */
} eamrsa;

static void describe(key_shape *shape) {
    shape->primes = shape->number[0];
    shape->ciphertext_numbers = 2 * shape->primes;
    shape->why_no_signature = "EAMRSA has no signature: its private operation needs numbers that "
                              "only the sender of a ciphertext computes";
    shape->why_no_oaep = "OAEP's decryption is blinded and checked, which for EAMRSA would repeat "
                         "the sender's work";
    shape->why_no_pkcs8 = "PKCS#8 has no place for the split exponents of EAMRSA";
    shape_use_short_secrets(shape, shape->number[1]);
    shape->public_key_bytes = (1 + shape->ciphertext_numbers) * bytes_for_bits(shape->bits) +
                              bytes_for_bits(USUAL_EXPONENT_BITS);
    shape->private_key_bytes =
        shape_crt_bytes(shape) + shape->primes * bytes_for_bits(shape->secret_bits);
    shape_add_note(shape, "Encryption bears most of the cost that decryption saves.");
    safety_add(shape, safety_of_strength(shape->secret_bits), OWN_JUDGEMENT,
               "One prime's two secrets are enough to factor N, and meeting in the middle finds "
               "them in about 2^%zu steps, not the 2^%zu that the paper claims.",
               shape->secret_bits, 2 * shape->primes * shape->secret_bits);
}

/* Adds the multiple of `order` that gives x as many bits as the modulus, and a random top. */
static void pad(key_maker *maker, big *x, const big *order) {
    big padded, rest;
    do {
        random_big(&maker->random, &padded, maker->shape->bits, 1);
        big_mod(&rest, &padded, order);
        big_sub(&padded, &padded, &rest);
        big_add(&padded, &padded, x);
    } while (big_bits(&padded) != maker->shape->bits);
    big_copy(x, &padded);
}

static void split_exponent(key_maker *maker, size_t prime, const big *d) {
    big order, d1, d2, e1, e2, x;
    big_sub_limb(&order, &maker->primes[prime], 1);
    maker_draw_secret(maker, &d1, &order);
    random_big(&maker->random, &d2, maker->shape->secret_bits, 1);
    random_big(&maker->random, &e2, maker->shape->bits, 1);
    big_mul(&x, &d2, &e2);
    big_mod(&x, &x, &order);
    big_sub(&x, &order, &x);
    big_add(&x, &x, d);
    big_invert(&e1, &d1, &order);
    big_mul(&e1, &e1, &x);
    big_mod(&e1, &e1, &order);
    pad(maker, &e1, &order);
    key_add(maker->key, numbered_twice("e", prime, 0), &e1);
    key_add(maker->key, numbered_twice("e", prime, 1), &e2);
    key_add(maker->key, numbered_twice("d", prime, 0), &d1);
    key_add(maker->key, numbered_twice("d", prime, 1), &d2);
}

static void make_key(key_maker *maker) {
    big d;
    make_usual_key(maker);
    key_take(maker->key, named("d"), &d);
    for (size_t i = 0; i < maker->prime_count; i++)
        split_exponent(maker, i, &d);
}

static void encrypt(cipher *c, limb *out, const limb *in, size_t count) {
    const eamrsa *state = c->state;
    cipher_raise_to_e(c, state->plain_ciphertexts, in, count);
    for (size_t i = 0; i < count; i++)
        fixed_base_raise(state->assistance, out + i * c->ciphertext_limbs,
                         state->plain_ciphertexts + i * c->limbs);
}

static void decrypt_modulo_primes(const crt_work *work) {
    const cipher *c = work->cipher;
    const eamrsa *state = c->state;
    size_t jobs = 0;
    for (size_t prime = work->first; prime < work->end; prime++) {
        const crt_prime *p = &state->factors.primes[prime];
        for (size_t i = 0; i < work->count; i++) {
            const limb *pair = work->in + i * c->ciphertext_limbs + 2 * prime * c->limbs;
            work->jobs[jobs++] =
                (power){.m = p->m,
                        .out = p->results + i * p->result_limbs,
                        .base = {pair, pair + c->limbs},
                        .base_limbs = c->limbs,
                        .exponent = {state->secrets[prime][0], state->secrets[prime][1]},
                        .exponent_bits = c->shape->secret_bits,
                        .secret = true};
        }
    }
    engine_powers(work->workspace, work->jobs, jobs);
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    const eamrsa *state = c->state;
    crt_run(&state->factors, decrypt_modulo_primes, c, out, in, count);
}

static void take_sized(key *k, key_name name, big *out, size_t bits) {
    key_take(k, name, out);
    if (big_bits(out) != bits)
        key_refuse(k, "%s has %zu bits, not %zu: was it cut or altered?", name.text, big_bits(out),
                   bits);
}

static void load_split(cipher *c, key *k, eamrsa *state, size_t prime) {
    const crt_prime *p = &state->factors.primes[prime];
    big order, sum, secret, public;
    big_from_limbs(&order, p->p, p->limbs);
    big_sub_limb(&order, &order, 1);
    big_set(&sum, 0);
    for (size_t j = 0; j < 2; j++) {
        take_sized(k, numbered_twice("e", prime, j), &public, c->shape->bits);
        take_sized(k, numbered_twice("d", prime, j), &secret, c->shape->secret_bits);
        fixed_base_set_exponent(state->assistance, 2 * prime + j, &public);
        state->secrets[prime][j] = cipher_keep_number(c, &secret, secret.limbs);
        big_mul(&public, &public, &secret);
        big_add(&sum, &sum, &public);
    }
    big_mod(&sum, &sum, &order);
    big_from_limbs(&secret, p->exponent, p->limbs);
    if (big_compare(&sum, &secret) != 0)
        key_refuse(k, "the parts of d for p%zu do not add up to it, so one of them was altered",
                   prime + 1);
}

static void load(cipher *c, key *k) {
    eamrsa *state = cipher_allocate(c, 1, sizeof *state);
    cipher_add_public_key(c, k, named("n"), named("e"));
    crt_load(&state->factors, c, k,
             (crt_layout){.modulus = named("n"), .primes = c->shape->primes});
    state->assistance = fixed_base_create(c, c->shape->ciphertext_numbers);
    state->plain_ciphertexts = cipher_allocate(c, c->group * c->limbs, sizeof(limb));
    for (size_t i = 0; i < c->shape->primes; i++)
        load_split(c, k, state, i);
    c->state = state;
    c->encrypt = encrypt;
    c->decrypt = decrypt;
}

const variant eamrsa_variant = {
    .name = "eamrsa",
    .summary = "B primes, each with two C-bit secrets; the sender does most of the work",
    .parameters = {{"B", 2, MAX_PRIMES, 4}, {"C", 16, MAX_MODULUS_BITS / 2, 128}},
    .describe = describe,
    .make_key = make_key,
    .load = load,
};
