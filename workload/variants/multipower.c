/* Takagi's N = p^2 q: powers modulo p and q, and a Hensel lift from p to p^2. */
#include "key/safety.h"
#include "rsa/chinese_remainder.h"
#include "variants/variant.h"

typedef struct {
    crt factors; /* p's exponent is dp - 1, which yields the lift's factor on the way */
    const modulus *square;
    const limb *inverse_of_e; /* a residue modulo p */
    const limb *inverse_of_p; /* modulo 2^(64 limbs), for dividing exactly */
    limb *roots, *slopes;     /* for each message: M mod p, and 1/(e M^(e-1)) mod p as a residue */
} multipower;

static size_t repeated_prime_bits(const key_shape *shape) {
    return (shape->bits + 1) / 3;
}

static void describe(key_shape *shape) {
    size_t p = bytes_for_bits(repeated_prime_bits(shape));
    size_t q = bytes_for_bits(shape->bits - 2 * repeated_prime_bits(shape));
    shape->primes = 3;
    shape->tasks = 2;
    shape->why_no_pkcs8 = "PKCS#8 holds only distinct primes, and this modulus repeats one";
    shape->private_key_bytes = 3 * p + 3 * q; /* primes, exponents, 1/e mod p and 1/p^2 mod q */
    shape->theory_thousandths = 3375;
    shape_add_note(shape, "A message that the repeated prime divides cannot be recovered.");
    safety_add(shape, UNREVIEWED, OWN_JUDGEMENT,
               "No attack that rsalab knows reaches N = p^2 q, but PKCS#1 does not cover it.");
}

static void make_key(key_maker *maker) {
    size_t p_bits = repeated_prime_bits(maker->shape);
    big e, n, d;
    big_set(&e, USUAL_EXPONENT);
    const big *p = maker_draw_prime(maker, p_bits, &e);
    maker_draw_prime(maker, maker->shape->bits - 2 * p_bits, &e);
    maker_modulus(maker, &n);
    big_mul(&n, &n, p);
    maker_invert(maker, &d, &e);
    key_add(maker->key, named("n"), &n);
    key_add(maker->key, named("e"), &e);
    maker_add_private(maker, &d);
}

/* From K = C^(dp-1) in `result`: the root M0 = K C, and the slope K/e. */
static void find_root(const multipower *state, const crt_work *work, size_t message) {
    const crt_prime *p = &state->factors.primes[0];
    cipher *c = work->cipher;
    const limb *k = p->results + message * p->result_limbs;
    limb ciphertext[MAX_MODULUS_LIMBS], *slope = state->slopes + message * p->limbs;
    residue_from(p->m, ciphertext, work->in + message * c->limbs, c->limbs);
    c->unrecoverable[message] = crt_divides_mask(p, ciphertext) & 1;
    residue_mul(p->m, state->roots + message * p->result_limbs, ciphertext, k);
    residue_from(p->m, slope, k, p->limbs);
    residue_mul(p->m, slope, slope, state->inverse_of_e);
}

/* From M0^e mod p^2 in `result`: M = M0 + p ((C - M0^e)/p K/e mod p). */
static void lift(const multipower *state, const crt_work *work, size_t message) {
    const crt_prime *p = &state->factors.primes[0];
    size_t limbs = work->cipher->limbs;
    limb *result = p->results + message * p->result_limbs;
    limb error[MAX_MODULUS_LIMBS], digit[MAX_MODULUS_LIMBS], product[MAX_MODULUS_LIMBS + 1];
    residue_from(state->square, error, work->in + message * limbs, limbs);
    residue_to(state->square, error, error);
    residue_sub(state->square, error, error, result);
    limbs_clear(digit, p->limbs);
    for (size_t i = 0; i < p->limbs; i++)
        limbs_addmul(digit + i, state->inverse_of_p, p->limbs - i, error[i]);
    residue_mul(p->m, digit, state->slopes + message * p->limbs, digit);
    limbs_mul(product, p->p, p->limbs, digit, p->limbs);
    limbs_add(result, product, state->roots + message * p->result_limbs, p->result_limbs);
}

static void decrypt_modulo_factors(const crt_work *work) {
    const cipher *c = work->cipher;
    const multipower *state = c->state;
    const crt_prime *p = &state->factors.primes[0];
    crt_raise(&state->factors, work, work->in, c->limbs, work->count);
    if (work->first > 0)
        return;
    for (size_t i = 0; i < work->count; i++) {
        find_root(state, work, i);
        work->jobs[i] = (power){.m = state->square,
                                .out = p->results + i * p->result_limbs,
                                .base = {state->roots + i * p->result_limbs},
                                .base_limbs = p->result_limbs,
                                .exponent = {c->public_keys[0].e},
                                .exponent_bits = c->public_keys[0].e_bits};
    }
    engine_powers(work->workspace, work->jobs, work->count);
    for (size_t i = 0; i < work->count; i++)
        lift(state, work, i);
}

static void decrypt(cipher *c, limb *out, const limb *in, size_t count) {
    const multipower *state = c->state;
    crt_run(&state->factors, decrypt_modulo_factors, c, out, in, count);
}

static void load(cipher *c, key *k) {
    multipower *state = cipher_allocate(c, 1, sizeof *state);
    cipher_add_public_key(c, k, named("n"), named("e"));
    crt_load(&state->factors, c, k,
             (crt_layout){.modulus = named("n"), .primes = 2, .first_is_squared = true});
    crt_prime *first = &state->factors.primes[0];
    limbs_sub_limb(first->exponent, first->exponent, first->limbs, 1);

    big p, x;
    key_take(k, named("p1"), &p);
    key_take(k, named("e"), &x);
    if (!big_invert(&x, &x, &p))
        key_refuse(k, "e shares a factor with p1");
    state->inverse_of_e = cipher_keep_residue(c, first->m, first->limbs, &x);
    big_power_of_two(&x, p.limbs * LIMB_BITS);
    big_invert(&x, &p, &x);
    state->inverse_of_p = cipher_keep_number(c, &x, p.limbs);
    big_mul(&x, &p, &p);
    state->square = cipher_keep_modulus(c, &x);
    state->roots = cipher_allocate(c, c->group * first->result_limbs, sizeof(limb));
    state->slopes = cipher_allocate(c, c->group * first->limbs, sizeof(limb));
    c->state = state;
    c->decrypt = decrypt;
}

const variant multipower_variant = {
    .name = "multipower",
    .summary = "N = p^2 q; exponentiations modulo p and q, then a Hensel lift",
    .describe = describe,
    .make_key = make_key,
    .load = load,
};
