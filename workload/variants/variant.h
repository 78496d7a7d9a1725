/* A variant of RSA: one file in this folder, and one row in table.c. */
#ifndef RSABENCH_VARIANT_H
#define RSABENCH_VARIANT_H

#include "key/maker.h"
#include "key/variant_hooks.h"
#include "rsa/cipher.h"

/* The variants by index; NULL past the last. */
const variant *variant_at(size_t index);
/* Appends the name with letters for its numbers, as in multiprime-B. */
void variant_pattern(const variant *v, char *out, size_t capacity);
/* Reads a name, whose numbers may be left out, into `shape`. Ends the program if it is unknown,
 * blaming the file at `path` unless that is NULL. */
void variant_choose(key_shape *shape, const char *name, const char *path);
/* Fills in the rest of a chosen shape, for any number of bits. */
void variant_describe(key_shape *shape, size_t bits);

#endif
