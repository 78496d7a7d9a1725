/* What a variant provides. The code that calls it lies below the variants. */
#ifndef RSABENCH_VARIANT_HOOKS_H
#define RSABENCH_VARIANT_HOOKS_H

#include "key/key.h"
#include "key/shape.h"

struct cipher;
struct key_maker;

/* A number in a variant's name. */
typedef struct {
    const char *letter; /* NULL where the name has no such number */
    size_t least, most, usual;
} variant_parameter;

typedef struct variant {
    const char *name, *summary;
    variant_parameter parameters[2];
    /* Set only if a standard covers the key's form. Without it, no key is labelled sound. */
    bool is_standard;
    /* Says how the key differs from `crt`'s, given shape->number and shape->bits. May be NULL. */
    void (*describe)(key_shape *shape);
    /* Adds the numbers of a new key to maker->key. Allocates nothing. */
    void (*make_key)(struct key_maker *maker);
    size_t scratch_bytes; /* for make_key */
    /* Takes and checks every number of the key, and sets the cipher's operations. */
    void (*load)(struct cipher *c, key *k);
} variant;

#endif
