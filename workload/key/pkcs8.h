/* A key as libraries take it: PKCS#1's RSAPrivateKey (RFC 8017), inside PKCS#8 (RFC 5208), as PEM.
 * Nothing here is constant-time. */
#ifndef RSABENCH_PKCS8_H
#define RSABENCH_PKCS8_H

#include "key/key.h"
#include "key/shape.h"
#include "text/buffer.h"

typedef struct {
    big prime, exponent;
    big coefficient; /* 1/(the earlier primes); but the first has 1/p2, and the second none */
} pkcs8_factor;

typedef struct {
    big n, e, d;
    size_t primes;
    pkcs8_factor factors[MAX_PRIMES];
} pkcs8_key;

/* For a key that has been proved, and a shape without why_no_pkcs8. */
void pkcs8_add(buffer *out, key *k, const key_shape *shape);
/* Returns what is wrong with the text's form, or NULL. Each number then has at most
 * MAX_MODULUS_BITS, but they may disagree. Allocates nothing. */
const char *pkcs8_read(pkcs8_key *out, const char *text);

#endif
