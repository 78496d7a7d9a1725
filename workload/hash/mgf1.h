/* The mask generation function of PSS and OAEP (RFC 8017), with SHA-256. */
#ifndef RSABENCH_MGF1_H
#define RSABENCH_MGF1_H

#include "hash/sha256.h"

/* XORs the seed's mask into `data`, which it does not overlap. The seed has at most
 * MAX_MODULUS_BYTES. Constant-time. */
void mgf1_mask(uint8_t *data, size_t length, const uint8_t *seed, size_t seed_length);

#endif
