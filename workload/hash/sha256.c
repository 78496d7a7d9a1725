#include "hash/sha256.h"

#include "platform/cpu.h"
#include "sha256_constants.h"

#define BLOCK_BYTES 64

typedef void compress_function(uint32_t hash[8], const uint8_t *blocks, size_t count);

static uint32_t rotate(uint32_t x, unsigned places) {
    return x >> places | x << (32 - places);
}

static uint32_t big_endian_word(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void compress_portable(uint32_t hash[8], const uint8_t *blocks, size_t count) {
    for (; count > 0; count--, blocks += BLOCK_BYTES) {
        uint32_t a = hash[0], b = hash[1], c = hash[2], d = hash[3];
        uint32_t e = hash[4], f = hash[5], g = hash[6], h = hash[7], w[16];
#pragma GCC unroll 64
        for (unsigned t = 0; t < 64; t++) {
            if (t < 16) {
                w[t] = big_endian_word(blocks + 4 * t);
            } else {
                uint32_t old = w[(t - 15) % 16], recent = w[(t - 2) % 16];
                w[t % 16] += (rotate(old, 7) ^ rotate(old, 18) ^ old >> 3) + w[(t - 7) % 16] +
                             (rotate(recent, 17) ^ rotate(recent, 19) ^ recent >> 10);
            }
            uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                             (g ^ (e & (f ^ g))) + ROUND_CONSTANTS[t] + w[t % 16];
            uint32_t second =
                (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
            h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
        }
        hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;
        hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;
    }
}

#ifdef __x86_64__

/* The intrinsics' headers need a C library, so this uses the built-ins that gcc and clang share. */
typedef uint32_t four_words __attribute__((vector_size(16)));
typedef int four_ints __attribute__((vector_size(16)));
typedef char sixteen_bytes __attribute__((vector_size(16)));
#define TWO_ROUNDS(older, newer, words)                                                            \
    (four_words)                                                                                   \
        __builtin_ia32_sha256rnds2((four_ints)(older), (four_ints)(newer), (four_ints)(words))

__attribute__((target("sha,sse4.1"))) static void
compress_with_sha_instructions(uint32_t hash[8], const uint8_t *blocks, size_t count) {
    four_words abef = {hash[5], hash[4], hash[1], hash[0]};
    four_words cdgh = {hash[7], hash[6], hash[3], hash[2]};
    for (; count > 0; count--, blocks += BLOCK_BYTES) {
        four_words abef_before = abef, cdgh_before = cdgh, w[4], sums;
#pragma GCC unroll 16
        for (unsigned t = 0; t < 16; t++) {
            if (t < 4) {
                sixteen_bytes bytes;
                __builtin_memcpy(&bytes, blocks + 16 * t, 16);
                w[t] = (four_words)__builtin_shufflevector(bytes, bytes, 3, 2, 1, 0, 7, 6, 5, 4, 11,
                                                           10, 9, 8, 15, 14, 13, 12);
            } else {
                four_words last = w[(t + 3) % 4];
                four_words partial = (four_words)__builtin_ia32_sha256msg1(
                    (four_ints)w[t % 4], (four_ints)w[(t + 1) % 4]);
                partial += __builtin_shufflevector(w[(t + 2) % 4], last, 1, 2, 3, 4);
                w[t % 4] =
                    (four_words)__builtin_ia32_sha256msg2((four_ints)partial, (four_ints)last);
            }
            __builtin_memcpy(&sums, ROUND_CONSTANTS + 4 * t, 16);
            sums += w[t % 4];
            cdgh = TWO_ROUNDS(cdgh, abef, sums);
            abef = TWO_ROUNDS(abef, cdgh, __builtin_shufflevector(sums, sums, 2, 3, 2, 3));
        }
        abef += abef_before;
        cdgh += cdgh_before;
    }
    hash[0] = abef[3], hash[1] = abef[2], hash[4] = abef[1], hash[5] = abef[0];
    hash[2] = cdgh[3], hash[3] = cdgh[2], hash[6] = cdgh[1], hash[7] = cdgh[0];
}

static compress_function *fastest_compress(void) {
    return cpu_has(CPU_SHA | CPU_SSE41) ? compress_with_sha_instructions : compress_portable;
}

#else

static compress_function *fastest_compress(void) {
    return compress_portable;
}

#endif

sha256_digest sha256(const uint8_t *message, size_t length) {
    compress_function *compress = fastest_compress();
    sha256_digest digest;
    __builtin_memcpy(digest.word, INITIAL_HASH, sizeof digest.word);
    size_t rest = length % BLOCK_BYTES;
    compress(digest.word, message, length / BLOCK_BYTES);

    uint8_t tail[2 * BLOCK_BYTES] = {0};
    size_t tail_blocks = rest + 9 > BLOCK_BYTES ? 2 : 1;
    if (rest > 0)
        memcpy(tail, message + length - rest, rest);
    tail[rest] = 0x80;
    for (unsigned i = 0; i < 8; i++)
        tail[tail_blocks * BLOCK_BYTES - 1 - i] = (uint8_t)((uint64_t)length * 8 >> 8 * i);
    compress(digest.word, tail, tail_blocks);
    return digest;
}

void sha256_bytes(uint8_t out[SHA256_BYTES], const uint8_t *message, size_t length) {
    sha256_digest digest = sha256(message, length);
    for (unsigned i = 0; i < SHA256_BYTES; i++)
        out[i] = (uint8_t)(digest.word[i / 4] >> (24 - 8 * (i % 4)));
}
