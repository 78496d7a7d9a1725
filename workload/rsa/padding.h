/* The encodings of RFC 8017 with SHA-256: PKCS#1 v1.5 and PSS for signatures, and OAEP with an
 * empty label. A block is a number of limbs_for_bits(bits) limbs, for a modulus of `bits` bits that
 * is large enough. Nothing here allocates, and no two arguments overlap. */
#ifndef RSABENCH_PADDING_H
#define RSABENCH_PADDING_H

#include "hash/sha256.h"
#include "key/shape.h"

#define SALT_BYTES SHA256_BYTES /* PSS's salt, and OAEP's seed */

/* The hash with its prefix takes 51 bytes, and the padding at least 11. */
#define PKCS1_LEAST_BYTES 62
/* These lie below the modulus's top bit. */
#define PSS_LEAST_BYTES (SHA256_BYTES + SALT_BYTES + 2)
#define OAEP_OVERHEAD_BYTES (SHA256_BYTES + SALT_BYTES + 2)

void pkcs1_encode(limb *block, size_t bits, const uint8_t *message, size_t length);

void pss_encode(limb *block, size_t bits, const uint8_t hash[SHA256_BYTES],
                const uint8_t salt[SALT_BYTES]);
/* Whether the block encodes the hash, with any salt of SALT_BYTES. Not constant-time. */
bool pss_matches(const limb *block, size_t bits, const uint8_t hash[SHA256_BYTES]);

/* The message is at least OAEP_OVERHEAD_BYTES shorter than the modulus. */
void oaep_encode(limb *block, size_t bits, const uint8_t *message, size_t length,
                 const uint8_t seed[SALT_BYTES]);
/* Fills `out` with as many bytes as the modulus has, of which the last *length are the message.
 * Returns false, with a length of 0, if the padding is wrong. Constant-time: nothing but the
 * returned values tells how it is wrong, or where the message starts. */
bool oaep_decode(uint8_t *out, size_t *length, const limb *block, size_t bits);

#endif
