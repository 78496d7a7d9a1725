/* The operations, and which of them a key allows. */
#ifndef RSABENCH_OPERATION_H
#define RSABENCH_OPERATION_H

#include "key/shape.h"

#define OAEP_MESSAGE_BYTES 32 /* what is timed wraps a session key */

typedef enum {
    KEYGEN,
    ENCRYPT,
    DECRYPT,
    SIGN,
    VERIFY,
    SIGN_PSS,
    VERIFY_PSS,
    ENCRYPT_OAEP,
    DECRYPT_OAEP,
    LOAD,
    OPERATION_COUNT
} operation;

const char *operation_name(operation op);
/* Whether it takes a private power, which threads can share. */
bool operation_is_private(operation op);
/* NULL if it is supported. */
const char *operation_why_unsupported(operation op, const key_shape *shape);

#endif
