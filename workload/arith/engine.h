/* Modular arithmetic, as a variant sees it. A variant never knows which engine it has.
 * Numbers are arrays of limbs, least significant first. */
#ifndef RSABENCH_ENGINE_H
#define RSABENCH_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t limb;
#define LIMB_BITS 64
#define MAX_MODULUS_BITS 8192
#define MAX_MODULUS_LIMBS (MAX_MODULUS_BITS / LIMB_BITS)

typedef struct engine engine;
typedef struct modulus modulus;     /* read-only once made, so threads may share it */
typedef struct workspace workspace; /* tables and scratch space, one per thread */

/* The engines that this CPU can run, by index; NULL past the last. The first is the default. */
const engine *engine_at(size_t index);
const char *engine_name(const engine *engine);
/* How many messages it wants at once. */
size_t engine_lanes(const engine *engine);
/* The instructions that it uses here: "ifma", "adx", "avx2" or "portable". */
const char *engine_path(const engine *engine);
/* The most lanes that any engine has on any CPU. It is a multiple of every engine's. */
size_t engine_most_lanes(void);

/* The features that a CPU may keep, so that it takes no path above the one named. */
typedef struct {
    const char *name;
    unsigned features;
} path_cap;

/* NULL past the last. */
const path_cap *engine_cap_at(size_t index);

/* `value` is odd and above 1, and its top limb is not 0. These four allocate or free. */
modulus *modulus_create(const engine *engine, const limb *value, size_t limbs);
void modulus_destroy(modulus *m);
workspace *workspace_create(const engine *engine, size_t largest_modulus_limbs);
void workspace_destroy(workspace *w);

/* Nothing below allocates. Unless said otherwise, each number has as many limbs as the modulus
 * and is below it, `out` may alias any input, and every engine but `division` is constant-time.
 * A residue is a number in the engine's own form. */

/* out = the residue of x, which has any number of limbs. `out` must not overlap x. */
void residue_from(const modulus *m, limb *out, const limb *x, size_t x_limbs);
/* out = the plain number that residue a stands for. */
void residue_to(const modulus *m, limb *out, const limb *a);
/* Two residues give a residue. A residue and a plain number give the plain product. */
void residue_mul(const modulus *m, limb *out, const limb *a, const limb *b);
void residue_sqr(const modulus *m, limb *out, const limb *a);
/* These two work alike on residues and on plain numbers. */
void residue_add(const modulus *m, limb *out, const limb *a, const limb *b);
void residue_sub(const modulus *m, limb *out, const limb *a, const limb *b);
/* out = 1/a, for residues. Returns false, with out = 0, if there is no inverse. */
bool residue_invert(const modulus *m, limb *out, const limb *a);

/* out = base[0]^exponent[0], times base[1]^exponent[1] with shared squarings if base[1] is set. */
typedef struct {
    const modulus *m;
    limb *out;           /* a plain number; may alias a base of this job only */
    const limb *base[2]; /* plain numbers of `base_limbs` limbs, which need not be reduced */
    size_t base_limbs;
    const limb *exponent[2]; /* enough limbs for `exponent_bits` */
    size_t exponent_bits;    /* a public bound; the exponents may be shorter, or 0 */
    bool secret;             /* if false, the time may depend on the exponents */
} power;

/* Computes independent powers. A vector path runs jobs of like shape side by side, so give it
 * all the primes of an operation in one call. */
void engine_powers(workspace *w, const power *jobs, size_t count);

#endif
