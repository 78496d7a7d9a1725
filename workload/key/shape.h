/* All that is known of a variant's key at one size, before any key is made. */
#ifndef RSABENCH_SHAPE_H
#define RSABENCH_SHAPE_H

#include "number/big.h"

#define MIN_MODULUS_BITS 128
#define MAX_PRIMES 16
#define MAX_BATCH 16
#define USUAL_EXPONENT 65537
#define USUAL_EXPONENT_BITS 17

typedef enum { SOUND, UNREVIEWED, WEAK, BROKEN } safety_label; /* from best to worst */

typedef struct {
    safety_label label;
    char reason[768], source[1024];
} key_safety;

typedef struct {
    const struct variant *variant;
    char name[32];    /* in full, with its numbers */
    size_t number[2]; /* those in the name */
    size_t bits;

    /* The variant sets the rest, starting from `crt`'s values. */
    size_t primes;               /* a repeated prime counts each time */
    size_t public_keys;          /* message i uses exponent or modulus i, in turn */
    size_t public_exponent_bits; /* of the longest */
    size_t secret_bits;          /* of each private exponent, or 0 if as long as its prime */
    size_t ciphertext_numbers;
    const char *why_no_signature, *why_no_oaep;
    const char *why_no_pkcs8; /* set it unless the key is just n, e, d and distinct primes */
    char why_impossible[200];
    char note[600];

    /* Derived from the above, unless the variant sets them. */
    size_t public_key_bytes, private_key_bytes;
    size_t theory_thousandths; /* decryption's speed-up over `crt` */
    size_t tasks;              /* how many threads one private operation can keep busy */
    key_safety safety;
} key_shape;

static inline size_t bytes_for_bits(size_t bits) {
    return (bits + 7) / 8;
}

/* The lengths add up to shape->bits, longest first. */
size_t shape_prime_bits(const key_shape *shape, size_t index);
/* Sets secret_bits to `wanted`, or to half a prime, with a note, where that does not fit. */
void shape_use_short_secrets(key_shape *shape, size_t wanted);
/* Adds a sentence to the note. */
void shape_add_note(key_shape *shape, const char *sentence);
/* Primes, their exponents, and Garner's coefficients. */
size_t shape_crt_bytes(const key_shape *shape);
/* Fills in what the variant left to be derived. */
void shape_complete(key_shape *shape);

#endif
