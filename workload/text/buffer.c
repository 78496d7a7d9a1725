#include "text/buffer.h"

#include "text/report.h"

void buffer_add_char(buffer *b, char c) {
    if (b->length + 2 > b->capacity) {
        b->capacity = b->capacity ? 2 * b->capacity : 4096;
        char *larger = platform_allocate(b->capacity);
        if (b->text) {
            memcpy(larger, b->text, b->length);
            platform_free(b->text);
        }
        b->text = larger;
    }
    b->text[b->length++] = c;
    b->text[b->length] = '\0';
}

void buffer_add(buffer *b, const char *text) {
    while (*text)
        buffer_add_char(b, *text++);
}

void buffer_add_decimal(buffer *b, uint64_t value, unsigned decimals) {
    char digits[48] = {0}, *first = digits + sizeof digits - 1;
    for (unsigned place = 0; value > 0 || place <= decimals; place++, value /= 10) {
        if (place == decimals && decimals > 0)
            *--first = '.';
        *--first = (char)('0' + value % 10);
    }
    buffer_add(b, first);
}

void buffer_free(buffer *b) {
    if (b->text)
        platform_free(b->text);
    *b = (buffer){0};
}

void buffer_print(buffer *b) {
    if (b->length > 0 && !platform_write(platform_standard(PLATFORM_OUTPUT), b->text, b->length))
        fail(EXIT_FAILED, "cannot write the output: %s", platform_failure());
    b->length = 0;
}

void buffer_save(const buffer *b, const char *path, platform_open_mode mode) {
    platform_file file = platform_open(path, mode);
    if (file == PLATFORM_NO_FILE || !platform_write(file, b->text, b->length) ||
        !platform_close(file))
        fail(EXIT_FAILED, "cannot write %s: %s", path, platform_failure());
}
