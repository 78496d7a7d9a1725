#include "text/text.h"

#define COMPARED_CHARACTERS 32
#define LARGEST_EXPONENT 999

size_t text_length(const char *text) {
    size_t length = 0;
    /* Volatile, or the compiler turns this loop into a call to strlen. */
    while (((const volatile char *)text)[length])
        length++;
    return length;
}

char text_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

bool text_is_space(char c) {
    return c == ' ' || c == '\t';
}

const char *text_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (text_lower(*text) != text_lower(*prefix))
            return NULL;
    return text;
}

bool text_equal(const char *a, const char *b) {
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t text_distance(const char *a, const char *b) {
    size_t a_length = smaller(text_length(a), COMPARED_CHARACTERS);
    size_t b_length = smaller(text_length(b), COMPARED_CHARACTERS);
    size_t row[COMPARED_CHARACTERS + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replaced = diagonal + (text_lower(a[i]) != text_lower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

char *text_trim(char *text) {
    while (text_is_space(*text))
        text++;
    for (size_t end = text_length(text); end > 0 && text_is_space(text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

char *text_next_word(char **cursor) {
    char *word = *cursor;
    while (text_is_space(*word))
        word++;
    char *end = word;
    while (*end && !text_is_space(*end))
        end++;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

const char *text_read_decimal(const char *text, uint64_t largest, uint64_t *value) {
    const char *start = text;
    for (*value = 0; *text >= '0' && *text <= '9'; text++) {
        uint64_t digit = (uint64_t)(*text - '0');
        if (digit > largest || *value > (largest - digit) / 10)
            return NULL;
        *value = *value * 10 + digit;
    }
    return text == start ? NULL : text;
}

const char *text_read_scaled(const char *text, unsigned decimals, uint64_t largest,
                             uint64_t *value) {
    int64_t scale = decimals;
    bool has_digits = false, after_point = false;
    for (*value = 0;; text++) {
        if (*text == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (*text < '0' || *text > '9')
            break;
        has_digits = true;
        bool fits = *value < UINT64_MAX / 10;
        if (fits)
            *value = *value * 10 + (uint64_t)(*text - '0');
        scale += !fits - after_point;
    }
    if (!has_digits)
        return NULL;
    if (text_lower(*text) == 'e') {
        bool is_negative = *++text == '-';
        uint64_t exponent;
        text = text_read_decimal(text + (is_negative || *text == '+'), LARGEST_EXPONENT, &exponent);
        if (!text)
            return NULL;
        scale += is_negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    for (; scale < 0; scale++)
        *value /= 10;
    for (; scale > 0 && *value <= largest / 10; scale--)
        *value *= 10;
    return scale == 0 && *value <= largest ? text : NULL;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *decimal_before(char *end, size_t value) {
    *end = '\0';
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

void text_append_list(char *buffer, size_t capacity, const char *pattern,
                      __builtin_va_list values) {
    size_t length = text_length(buffer);
    for (; *pattern; pattern++) {
        char small[24] = {*pattern};
        const char *piece = small;
        if (*pattern == '%') {
            pattern++;
            if (*pattern == 's') {
                piece = __builtin_va_arg(values, const char *);
            } else if (*pattern == 'z') {
                piece = decimal_before(small + sizeof small - 1, __builtin_va_arg(values, size_t));
                pattern++;
            }
        }
        while (*piece && length + 1 < capacity)
            buffer[length++] = *piece++;
    }
    buffer[length] = '\0';
}

void text_append(char *buffer, size_t capacity, const char *pattern, ...) {
    __builtin_va_list values;
    __builtin_va_start(values, pattern);
    text_append_list(buffer, capacity, pattern, values);
    __builtin_va_end(values);
}
