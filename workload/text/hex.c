#include "text/hex.h"

#define DIGITS_PER_LIMB 16
#define NOT_A_DIGIT 16u

static const char DIGITS[] = "0123456789abcdef";

static unsigned digit_value(char c) {
    c = text_lower(c);
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : NOT_A_DIGIT;
}

static const char *without_prefix(const char *text) {
    const char *rest = text_after(text, "0x");
    return rest ? rest : text;
}

static bool all_digits(const char *text) {
    for (; *text; text++)
        if (digit_value(*text) == NOT_A_DIGIT)
            return false;
    return true;
}

size_t hex_digits(const char *text) {
    return text_length(without_prefix(text));
}

hex_result hex_to_limbs(limb *out, size_t limbs, const char *text) {
    text = without_prefix(text);
    if (!*text || !all_digits(text))
        return HEX_NOT_HEX;
    while (*text == '0')
        text++;
    size_t digits = text_length(text);
    if (digits > limbs * DIGITS_PER_LIMB)
        return HEX_WRONG_LENGTH;
    limbs_clear(out, limbs);
    while (digits-- > 0)
        out[digits / DIGITS_PER_LIMB] |= (limb)digit_value(*text++) << digits % DIGITS_PER_LIMB * 4;
    return HEX_READ;
}

hex_result hex_to_bytes(uint8_t *out, size_t *length, const char *text) {
    text = without_prefix(text);
    if (!all_digits(text))
        return HEX_NOT_HEX;
    size_t digits = text_length(text);
    if (digits % 2)
        return HEX_WRONG_LENGTH;
    *length = digits / 2;
    for (size_t i = 0; i < *length; i++)
        out[i] = (uint8_t)(digit_value(text[2 * i]) << 4 | digit_value(text[2 * i + 1]));
    return HEX_READ;
}

void hex_add(buffer *out, const limb *x, size_t limbs, size_t least_digits) {
    size_t digits = (limbs_bits(x, limbs) + 3) / 4;
    for (size_t i = digits > least_digits ? digits : least_digits; i-- > 0;)
        buffer_add_char(out, DIGITS[limbs_extract(x, limbs, 4 * i, 4)]);
}

void hex_add_bytes(buffer *out, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        buffer_add_char(out, DIGITS[bytes[i] >> 4]);
        buffer_add_char(out, DIGITS[bytes[i] & 15]);
    }
}
