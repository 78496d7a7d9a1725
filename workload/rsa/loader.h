/* The operation `load`: from PKCS#8 PEM in memory to a checked key with its moduli prepared. */
#ifndef RSABENCH_LOADER_H
#define RSABENCH_LOADER_H

#include "key/pkcs8.h"

typedef struct {
    const key_shape *shape;
    const engine *engine;
    pkcs8_key numbers; /* of the key last loaded */
    modulus *moduli;   /* each prime's, and then n's */
} key_loader;

/* For keys with the size and the number of primes of `shape`, which must outlive it. */
key_loader *loader_create(const key_shape *shape, const engine *engine);
/* Returns what is wrong with the key, or NULL. It does not test that the primes are prime.
 * Allocates nothing, and is not constant-time. */
const char *loader_load(key_loader *loader, const char *pem);
void loader_destroy(key_loader *loader);

#endif
