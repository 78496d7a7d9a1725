/* The private operation as libraries do it: blinded, and checked with the public key. */
#ifndef RSABENCH_BLINDING_H
#define RSABENCH_BLINDING_H

#include "rsa/cipher.h"

typedef struct blinder blinder;

/* Lives until cipher_close. The seed changes no result. */
blinder *blinder_create(cipher *c, uint64_t seed);
/* As c->decrypt, on numbers of c->limbs limbs, and says of each result whether it passed its
 * check. Constant-time, and allocates nothing. */
void blinder_decrypt(blinder *b, limb *out, bool *passed, const limb *in, size_t count);

#endif
