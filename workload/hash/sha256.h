/* SHA-256 (FIPS 180-4), on the CPU's SHA instructions where it has them. */
#ifndef RSABENCH_SHA256_H
#define RSABENCH_SHA256_H

#include "platform/platform.h"

/* The eight words of the hash, most significant first. */
typedef struct {
    uint32_t word[8];
} sha256_digest;

sha256_digest sha256(const uint8_t *message, size_t length);

#endif
