#include "text/pem.h"

#define FIRST_LINE "-----BEGIN PRIVATE KEY-----"
#define LAST_LINE "-----END PRIVATE KEY-----"
#define BYTES_PER_LINE 48

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void pem_add(buffer *out, const uint8_t *bytes, size_t length) {
    buffer_add(out, FIRST_LINE);
    for (size_t at = 0; at < length; at += 3) {
        size_t present = length - at < 3 ? length - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < present ? bytes[at + i] : 0);
        buffer_add(out, at % BYTES_PER_LINE ? "" : "\n");
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out, i <= present ? DIGITS[bits >> (18 - 6 * i) & 63] : '=');
    }
    buffer_add(out, "\n" LAST_LINE "\n");
}

/* One more than the digit's value, or 0. Masks, since branches on random digits would be a large
 * part of the time of `load`. */
static unsigned digit_rank(char digit) {
    unsigned c = (unsigned char)digit;
    return (-(unsigned)(c - 'A' < 26) & (c - 'A' + 1)) |
           (-(unsigned)(c - 'a' < 26) & (c - 'a' + 27)) |
           (-(unsigned)(c - '0' < 10) & (c - '0' + 53)) | (-(unsigned)(c == '+') & 63) |
           (-(unsigned)(c == '/') & 64);
}

static bool ends_line(char c) {
    return c == '\n' || c == '\r';
}

size_t pem_read(uint8_t *out, size_t capacity, const char *text) {
    if (!(text = text_after(text, FIRST_LINE)))
        return 0;
    size_t length = 0;
    unsigned bits = 0, waiting_bits = 0;
    for (unsigned rank; (rank = digit_rank(*text)) || ends_line(*text); text++) {
        if (!rank)
            continue;
        bits = bits << 6 | (rank - 1);
        if ((waiting_bits += 6) < 8)
            continue;
        if (length == capacity)
            return 0;
        out[length++] = (uint8_t)(bits >> (waiting_bits -= 8));
    }
    for (; waiting_bits > 0 && *text == '='; text++)
        waiting_bits -= 2;
    while (ends_line(*text))
        text++;
    return waiting_bits == 0 && text_after(text, LAST_LINE) ? length : 0;
}
