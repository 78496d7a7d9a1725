/* Repeatable pseudo-random numbers (SplitMix64): the same on every system, and no secret. */
#ifndef RSABENCH_RANDOM_H
#define RSABENCH_RANDOM_H

#include "number/big.h"

typedef struct {
    uint64_t state;
} random_stream;

/* Each purpose has its own stream, so that drawing more for one never moves another. */
typedef enum {
    FOR_KEYS,
    FOR_MESSAGES,
    FOR_ROUND_TRIP,
    FOR_BLINDING,
    FOR_ORDER,
    FOR_SALTS
} random_purpose;

random_stream random_start(uint64_t seed, random_purpose purpose, uint64_t index);

static inline limb random_limb(random_stream *stream) {
    uint64_t x = stream->state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

void random_limbs(random_stream *stream, limb *out, size_t limbs);
/* A number whose top limb is below that of `bound`, which is not 0. */
void random_below(random_stream *stream, limb *out, const limb *bound, size_t limbs);
/* A number of exactly `bits` bits, the first `leading_ones` (at least one) of them set. */
void random_big(random_stream *stream, big *out, size_t bits, size_t leading_ones);
void random_odd_big(random_stream *stream, big *out, size_t bits, size_t leading_ones);

#endif
