#include "text/report.h"

static void write_line(const char *pattern, __builtin_va_list values) {
    char line[2048] = "rsabench: ";
    text_append_list(line, sizeof line, pattern, values);
    size_t length = text_length(line);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ') /* quoted input must not break the line */
            line[i] = '?';
    line[length] = '\n';
    platform_write(platform_standard(PLATFORM_ERROR), line, length + 1);
}

void report(const char *pattern, ...) {
    __builtin_va_list values;
    __builtin_va_start(values, pattern);
    write_line(pattern, values);
    __builtin_va_end(values);
}

void fail(exit_status status, const char *pattern, ...) {
    /* Only the first thread to fail speaks: what the others meet may be its ending of the sides. */
    static bool is_failing;
    if (__atomic_exchange_n(&is_failing, true, __ATOMIC_SEQ_CST))
        for (;;)
            platform_sleep(1000);
    __builtin_va_list values;
    __builtin_va_start(values, pattern);
    write_line(pattern, values);
    __builtin_va_end(values);
    platform_exit((int)status);
}
