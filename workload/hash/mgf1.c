#include "hash/mgf1.h"

#include "number/big.h"

#define COUNTER_BYTES 4

void mgf1_mask(uint8_t *data, size_t length, const uint8_t *seed, size_t seed_length) {
    _Static_assert(MAX_MODULUS_BYTES / SHA256_BYTES <= 256, "the counter stays in its last byte");
    uint8_t input[MAX_MODULUS_BYTES + COUNTER_BYTES], mask[SHA256_BYTES];
    memcpy(input, seed, seed_length);
    memset(input + seed_length, 0, COUNTER_BYTES);
    for (size_t at = 0; at < length; at += SHA256_BYTES) {
        input[seed_length + COUNTER_BYTES - 1] = (uint8_t)(at / SHA256_BYTES);
        sha256_bytes(mask, input, seed_length + COUNTER_BYTES);
        size_t used = length - at < SHA256_BYTES ? length - at : SHA256_BYTES;
        for (size_t i = 0; i < used; i++)
            data[at + i] ^= mask[i];
    }
}
