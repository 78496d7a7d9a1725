/* Hexadecimal. The readers take either letter case, with or without 0x. */
#ifndef RSABENCH_HEX_H
#define RSABENCH_HEX_H

#include "arith/limbs.h"
#include "text/buffer.h"

typedef enum { HEX_READ, HEX_NOT_HEX, HEX_WRONG_LENGTH } hex_result;

/* The length is wrong if the number does not fit in `limbs`. */
hex_result hex_to_limbs(limb *out, size_t limbs, const char *text);
/* The length is wrong if it is odd. `out` may be `text` itself. */
hex_result hex_to_bytes(uint8_t *out, size_t *length, const char *text);
/* How many characters follow any 0x. */
size_t hex_digits(const char *text);
/* Writes in lower case, padded with zeros to `least_digits`. */
void hex_add(buffer *out, const limb *x, size_t limbs, size_t least_digits);
void hex_add_bytes(buffer *out, const uint8_t *bytes, size_t length);

#endif
