/* SHA-256 (FIPS 180-4), on the CPU's SHA instructions where it has them. */
#ifndef RSABENCH_SHA256_H
#define RSABENCH_SHA256_H

#include "platform/platform.h"

#define SHA256_BYTES 32

/* The eight words of the hash, most significant first. */
typedef struct {
    uint32_t word[8];
} sha256_digest;

/* Both are constant-time. */
sha256_digest sha256(const uint8_t *message, size_t length);
void sha256_bytes(uint8_t out[SHA256_BYTES], const uint8_t *message, size_t length);

#endif
