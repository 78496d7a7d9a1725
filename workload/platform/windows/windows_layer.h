/* Shared by the files for Windows. */
#ifndef RSABENCH_PLATFORM_WINDOWS_LAYER_H
#define RSABENCH_PLATFORM_WINDOWS_LAYER_H

#include "platform/windows/kernel32.h"

/* The caller frees the result of each. */
char *to_utf8(const win_char *text);
win_char *to_utf16(const char *text);

/* Writes the digits and a final 0, in at most 11 bytes. Returns where the 0 is. */
char *put_decimal(char *to, uint32_t number);

/* A function that not every Windows has, or that is outside kernel32; NULL if it is absent. */
win_function optional_function(const char *library, const char *name);

/* Windows may slow a process that has no window in front, to save power. */
void never_throttle(win_handle process);

/* NULL on real Windows. */
const char *wine_version(void);

#endif
