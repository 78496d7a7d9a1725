#include "text/json.h"

static void add_quoted(buffer *out, const char *text) {
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, (unsigned char)*text < ' ' ? ' ' : *text);
    }
    buffer_add_char(out, '"');
}

static void start_member(buffer *out, const char *name) {
    char last = out->length > 0 ? out->text[out->length - 1] : '{';
    if (last != '{' && last != '[')
        buffer_add(out, ", ");
    if (name) {
        add_quoted(out, name);
        buffer_add(out, ": ");
    }
}

void json_open(buffer *out, const char *name, char bracket) {
    start_member(out, name);
    buffer_add_char(out, bracket);
}

void json_close(buffer *out, char bracket) {
    buffer_add_char(out, bracket);
}

void json_text(buffer *out, const char *name, const char *value) {
    start_member(out, name);
    if (value)
        add_quoted(out, value);
    else
        buffer_add(out, "null");
}

void json_flag(buffer *out, const char *name, bool value) {
    start_member(out, name);
    buffer_add(out, value ? "true" : "false");
}

void json_number(buffer *out, const char *name, int64_t value, unsigned decimals) {
    if (value < 0) {
        json_text(out, name, NULL);
        return;
    }
    start_member(out, name);
    buffer_add_decimal(out, (uint64_t)value, decimals);
}

void json_finish(buffer *out, const char *log) {
    buffer_add(out, "}\n");
    buffer whole = *out;
    buffer_print(out); /* first, so that a log that cannot be written does not lose the result */
    if (log)
        buffer_save(&whole, log, PLATFORM_APPEND);
    buffer_free(out);
}
