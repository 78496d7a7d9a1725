#include "rsa/blinding.h"

#include "number/random.h"

/* As in OpenSSL: a blinding pair is squared after each use, and drawn anew after this many. */
#define BLINDING_USES 32

typedef struct {
    limb *blind, *unblind; /* the residues of r^e and 1/r */
    unsigned uses_left;
} blinding;

struct blinder {
    cipher *cipher;
    random_stream random;
    blinding blindings[MAX_BATCH]; /* one for each public key */
    limb *numbers, *unblinds;      /* a group of each */
};

blinder *blinder_create(cipher *c, uint64_t seed) {
    blinder *b = cipher_allocate(c, 1, sizeof *b);
    b->cipher = c;
    b->random = random_start(seed, FOR_BLINDING, 0);
    for (size_t i = 0; i < c->public_key_count; i++) {
        b->blindings[i].blind = cipher_allocate(c, c->limbs, sizeof(limb));
        b->blindings[i].unblind = cipher_allocate(c, c->limbs, sizeof(limb));
    }
    b->numbers = cipher_allocate(c, c->group * c->limbs, sizeof(limb));
    b->unblinds = cipher_allocate(c, c->group * c->limbs, sizeof(limb));
    return b;
}

static void draw_blinding(blinder *b, blinding *pair, const public_key *public) {
    const cipher *c = b->cipher;
    limb r[MAX_MODULUS_LIMBS];
    do {
        random_below(&b->random, r, public->n, c->limbs);
        residue_from(public->m, pair->unblind, r, c->limbs);
    } while (!residue_invert(public->m, pair->unblind, pair->unblind));
    power job = {.m = public->m,
                 .out = r,
                 .base = {r},
                 .base_limbs = c->limbs,
                 .exponent = {public->e},
                 .exponent_bits = public->e_bits};
    engine_powers(c->workspaces[0], &job, 1);
    residue_from(public->m, pair->blind, r, c->limbs);
    pair->uses_left = BLINDING_USES;
}

static const blinding *next_blinding(blinder *b, size_t message) {
    const public_key *public = cipher_public_key(b->cipher, message);
    blinding *pair = &b->blindings[public - b->cipher->public_keys];
    if (pair->uses_left == 0) {
        draw_blinding(b, pair, public);
    } else {
        residue_sqr(public->m, pair->blind, pair->blind);
        residue_sqr(public->m, pair->unblind, pair->unblind);
    }
    pair->uses_left--;
    return pair;
}

static bool are_equal(const limb *x, const limb *y, size_t limbs) {
    limb difference = 0;
    for (size_t i = 0; i < limbs; i++)
        difference |= x[i] ^ y[i];
    return limb_zero_mask(difference) & 1;
}

void blinder_decrypt(blinder *b, limb *out, bool *passed, const limb *in, size_t count) {
    cipher *c = b->cipher;
    for (size_t i = 0, at = 0; i < count; i++, at += c->limbs) {
        const blinding *pair = next_blinding(b, i);
        residue_mul(cipher_public_key(c, i)->m, b->numbers + at, pair->blind, in + at);
        limbs_copy(b->unblinds + at, pair->unblind, c->limbs);
    }
    c->decrypt(c, out, b->numbers, count);
    for (size_t i = 0, at = 0; i < count; i++, at += c->limbs)
        residue_mul(cipher_public_key(c, i)->m, out + at, b->unblinds + at, out + at);
    cipher_raise_to_e(c, b->numbers, out, count);
    for (size_t i = 0, at = 0; i < count; i++, at += c->limbs)
        passed[i] = are_equal(b->numbers + at, in + at, c->limbs);
}
