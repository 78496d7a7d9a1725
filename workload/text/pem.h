/* The PEM form of a PKCS#8 key (RFC 7468): base64 between two PRIVATE KEY lines. */
#ifndef RSABENCH_PEM_H
#define RSABENCH_PEM_H

#include "text/buffer.h"

void pem_add(buffer *out, const uint8_t *bytes, size_t length);
/* Returns the number of bytes, or 0 if the text is malformed or holds more than `capacity`.
 * Allocates nothing, and is not constant-time. */
size_t pem_read(uint8_t *out, size_t capacity, const char *text);

#endif
