#include "number/octets.h"

/* Every platform of the build is little-endian. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a limb's bytes are swapped below");

void octets_from_limbs(uint8_t *out, size_t length, const limb *x) {
    for (; length >= sizeof(limb); length -= sizeof(limb)) {
        limb swapped = __builtin_bswap64(*x++);
        __builtin_memcpy(out + length - sizeof(limb), &swapped, sizeof(limb));
    }
    for (size_t i = 0; i < length; i++)
        out[length - 1 - i] = (uint8_t)(*x >> 8 * i);
}

void octets_to_limbs(limb *out, size_t limbs, const uint8_t *bytes, size_t length) {
    limbs_clear(out, limbs);
    for (; length >= sizeof(limb); length -= sizeof(limb)) {
        limb swapped;
        __builtin_memcpy(&swapped, bytes + length - sizeof(limb), sizeof(limb));
        *out++ = __builtin_bswap64(swapped);
    }
    for (size_t i = 0; i < length; i++)
        *out = *out << 8 | bytes[i];
}
