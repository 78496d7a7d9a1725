/* What the drivers in C share: the protocol, and loading a library at run time. They are linked
 * with rsabench's own files, so they need no C library on Windows either. */
#ifndef DRIVER_H
#define DRIVER_H

#include "rsa/operation.h"
#include "rsa/padding.h"
#include "text/buffer.h"

typedef enum { RAW, PKCS1, PSS, OAEP } padding;

typedef struct {
    const uint8_t *data;
    size_t length;
} span;

/* OPERATION VARIANT BITS KEY INPUT, read. */
typedef struct {
    operation action; /* without its padding, so SIGN for sign-pss too */
    padding padding;
    size_t primes, bits;
    buffer pem;     /* empty for KEYGEN */
    span input;     /* for VERIFY, the message alone */
    span signature; /* for VERIFY */
} request;

typedef struct {
    uint8_t data[MAX_MODULUS_BYTES];
    size_t length;
} result;

/* Does the operation once. Returns false if the library refused. */
typedef bool step(const request *asked, result *out);

/* Takes the protocol's five words, the last of `argv`, after `own_words` of the driver's own. */
request driver_read_request(int argc, char **argv, int own_words);
/* Answers counts until its input ends. After LOAD and KEYGEN, and off the clock, `read_modulus`
 * gives the result. */
void driver_serve(const request *asked, const char *version, step *once, step *read_modulus);
/* Says so in place of `ready`, and ends the program. */
_Noreturn void driver_unsupported(const char *pattern, ...) FORMATS(1, 2);

/* NULL if it cannot be loaded; `library_failure` then says why. A name without a slash is looked
 * for where the system keeps its libraries. */
void *library_open(const char *name);
const char *library_failure(void);
/* NULL if the library has no such function. */
void *library_find(void *library, const char *name);

#endif
