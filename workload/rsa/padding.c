#include "rsa/padding.h"

#include "hash/mgf1.h"
#include "number/octets.h"

#define SEPARATOR 0x01
#define PSS_TRAILER 0xbc
#define PSS_LEADING_ZEROS 8

void pkcs1_encode(limb *block, size_t bits, const uint8_t *message, size_t length) {
    /* The block's bytes are 00 01, ff ... ff, 00, the DER that names SHA-256, and the hash. */
    sha256_digest digest = sha256(message, length);
    for (size_t i = 0; i < 4; i++)
        block[i] = (limb)digest.word[6 - 2 * i] << 32 | digest.word[7 - 2 * i];
    block[4] = UINT64_C(0x0304020105000420);
    block[5] = UINT64_C(0x0d06096086480165);
    block[6] = UINT64_C(0xffffffff00303130);
    size_t top_bit = 8 * (bytes_for_bits(bits) - 2), top_limb = top_bit / LIMB_BITS;
    for (size_t i = 7; i < top_limb; i++)
        block[i] = ~(limb)0;
    block[limbs_for_bits(bits) - 1] = 0;
    block[top_limb] = ((limb)2 << top_bit % LIMB_BITS) - 1;
}

static void hash_with_salt(uint8_t *out, const uint8_t *hash, const uint8_t *salt) {
    uint8_t joined[PSS_LEADING_ZEROS + SHA256_BYTES + SALT_BYTES] = {0};
    memcpy(joined + PSS_LEADING_ZEROS, hash, SHA256_BYTES);
    memcpy(joined + PSS_LEADING_ZEROS + SHA256_BYTES, salt, SALT_BYTES);
    sha256_bytes(out, joined, sizeof joined);
}

/* A PSS block has one bit less than the modulus. Its data (00 ... 00, 01, the salt) is masked by
 * the salted hash, which follows it, and then comes the trailer. */
static size_t pss_data_bytes(size_t bits) {
    return bytes_for_bits(bits - 1) - SHA256_BYTES - 1;
}

static void mask_pss_data(uint8_t *bytes, size_t bits) {
    mgf1_mask(bytes, pss_data_bytes(bits), bytes + pss_data_bytes(bits), SHA256_BYTES);
    bytes[0] &= 0xff >> (8 * bytes_for_bits(bits - 1) - (bits - 1));
}

void pss_encode(limb *block, size_t bits, const uint8_t hash[SHA256_BYTES],
                const uint8_t salt[SALT_BYTES]) {
    size_t data = pss_data_bytes(bits), zeros = data - SALT_BYTES - 1;
    uint8_t bytes[MAX_MODULUS_BYTES];
    memset(bytes, 0, zeros);
    bytes[zeros] = SEPARATOR;
    memcpy(bytes + zeros + 1, salt, SALT_BYTES);
    hash_with_salt(bytes + data, hash, salt);
    bytes[data + SHA256_BYTES] = PSS_TRAILER;
    mask_pss_data(bytes, bits);
    octets_to_limbs(block, limbs_for_bits(bits), bytes, bytes_for_bits(bits - 1));
}

bool pss_matches(const limb *block, size_t bits, const uint8_t hash[SHA256_BYTES]) {
    if (limbs_bits(block, limbs_for_bits(bits)) >= bits)
        return false;
    size_t data = pss_data_bytes(bits), zeros = data - SALT_BYTES - 1;
    uint8_t bytes[MAX_MODULUS_BYTES], expected[SHA256_BYTES], stray_bits = 0;
    octets_from_limbs(bytes, bytes_for_bits(bits - 1), block);
    mask_pss_data(bytes, bits);
    for (size_t i = 0; i < zeros; i++)
        stray_bits |= bytes[i];
    hash_with_salt(expected, hash, bytes + zeros + 1);
    return !stray_bits && bytes[zeros] == SEPARATOR && bytes[data + SHA256_BYTES] == PSS_TRAILER &&
           memcmp(expected, bytes + data, SHA256_BYTES) == 0;
}

static void hash_empty_label(uint8_t *out) {
    sha256_bytes(out, (const uint8_t *)"", 0);
}

/* An OAEP block is 00, the seed, and the data: the label's hash, 00 ... 00, 01, the message. The
 * seed masks the data, and that masks the seed. */
void oaep_encode(limb *block, size_t bits, const uint8_t *message, size_t length,
                 const uint8_t seed[SALT_BYTES]) {
    size_t total = bytes_for_bits(bits), data_length = total - 1 - SALT_BYTES;
    uint8_t bytes[MAX_MODULUS_BYTES], *data = bytes + 1 + SALT_BYTES;
    memset(bytes, 0, total);
    memcpy(bytes + 1, seed, SALT_BYTES);
    hash_empty_label(data);
    bytes[total - length - 1] = SEPARATOR;
    memcpy(bytes + total - length, message, length);
    mgf1_mask(data, data_length, bytes + 1, SALT_BYTES);
    mgf1_mask(bytes + 1, SALT_BYTES, data, data_length);
    octets_to_limbs(block, limbs_for_bits(bits), bytes, total);
}

bool oaep_decode(uint8_t *out, size_t *length, const limb *block, size_t bits) {
    size_t total = bytes_for_bits(bits), data_length = total - 1 - SALT_BYTES;
    uint8_t *data = out + 1 + SALT_BYTES, label_hash[SHA256_BYTES];
    octets_from_limbs(out, total, block);
    mgf1_mask(out + 1, SALT_BYTES, data, data_length);
    mgf1_mask(data, data_length, out + 1, SALT_BYTES);

    hash_empty_label(label_hash);
    limb wrong = out[0], searching = ~(limb)0, message_bytes = 0;
    for (size_t i = 0; i < SHA256_BYTES; i++)
        wrong |= data[i] ^ label_hash[i];
    for (size_t i = SHA256_BYTES; i < data_length; i++) {
        limb is_zero = limb_zero_mask(data[i]);
        message_bytes += ~searching & 1;
        wrong |= searching & ~is_zero & (data[i] ^ SEPARATOR);
        searching &= is_zero;
    }
    limb good = limb_zero_mask(wrong | searching);
    *length = message_bytes & good;
    return good & 1;
}
