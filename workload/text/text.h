/* Strings, without a C library. */
#ifndef RSABENCH_TEXT_H
#define RSABENCH_TEXT_H

#include "platform/platform.h"

/* Formats know %s, %zu and %%, and nothing else. */
#ifdef __clang__
#define FORMATS(pattern, first) __attribute__((format(printf, pattern, first)))
#else
#define FORMATS(pattern, first) __attribute__((format(gnu_printf, pattern, first)))
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

size_t text_length(const char *text);
char text_lower(char c);
bool text_is_space(char c);
/* These three ignore letter case. */
bool text_equal(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
/* The edits that turn a into b, judged on the first 32 characters of each. */
size_t text_distance(const char *a, const char *b);

/* Cuts the spaces from both ends, in place. */
char *text_trim(char *text);
/* Ends the next word at *cursor with a NUL and returns it, or NULL if there is none. */
char *text_next_word(char **cursor);
/* Reads decimal digits up to `largest`, and returns what follows them; NULL if it cannot. */
const char *text_read_decimal(const char *text, uint64_t largest, uint64_t *value);
/* The same for a number such as 0.25 or 1.2e-05, which it multiplies by 10^decimals and rounds
 * down. */
const char *text_read_scaled(const char *text, unsigned decimals, uint64_t largest,
                             uint64_t *value);

/* Adds to the string in `buffer`, cutting it short where there is no room. */
void text_append(char *buffer, size_t capacity, const char *pattern, ...) FORMATS(3, 4);
void text_append_list(char *buffer, size_t capacity, const char *pattern, __builtin_va_list values);

#endif
