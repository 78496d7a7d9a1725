/* Text that grows as it is written. Start from a zeroed buffer. */
#ifndef RSABENCH_BUFFER_H
#define RSABENCH_BUFFER_H

#include "text/text.h"

typedef struct {
    char *text; /* ends in a NUL once anything was added */
    size_t length, capacity;
} buffer;

void buffer_add_char(buffer *b, char c);
void buffer_add(buffer *b, const char *text);
/* Adds value / 10^decimals, for at most 19 decimals. */
void buffer_add_decimal(buffer *b, uint64_t value, unsigned decimals);
void buffer_free(buffer *b);

/* Each of these ends the program if it cannot write. */
/* Writes to standard output, and empties the buffer. */
void buffer_print(buffer *b);
void buffer_save(const buffer *b, const char *path, platform_open_mode mode);

#endif
