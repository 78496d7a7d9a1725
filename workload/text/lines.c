#include "text/lines.h"

#include "text/report.h"

#define END (-1)
#define NO_BREAK_SPACE 0xa0
#define BYTE_ORDER_MARK 0xfeff
#define UNREADABLE 0xfffd

/* The byte that is `ahead` places on, without taking it. */
static int peek(line_reader *reader, size_t ahead) {
    while (reader->next + ahead >= reader->filled && !reader->ended) {
        reader->filled -= reader->next;
        memmove(reader->chunk, reader->chunk + reader->next, reader->filled);
        reader->next = 0;
        ptrdiff_t got = platform_read(reader->file, reader->chunk + reader->filled,
                                      sizeof reader->chunk - reader->filled);
        if (got < 0)
            fail(EXIT_BAD_INPUT, "cannot read %s: %s", reader->name, platform_failure());
        reader->filled += (size_t)got;
        reader->ended = got == 0;
    }
    return reader->next + ahead < reader->filled ? reader->chunk[reader->next + ahead] : END;
}

/* Without a mark, UTF-16 shows in the zero half of its first character. */
static text_encoding detect_encoding(line_reader *reader) {
    int first = peek(reader, 0), second = peek(reader, 1);
    if ((first == 0xff && second == 0xfe) || (first > 0 && second == 0))
        return UTF_16_LITTLE;
    if ((first == 0xfe && second == 0xff) || (first == 0 && second > 0))
        return UTF_16_BIG;
    return UTF_8;
}

static int take(line_reader *reader, size_t bytes, int character) {
    reader->next += bytes;
    return character;
}

static int next_character(line_reader *reader) {
    int first = peek(reader, 0);
    if (first == END)
        return END;
    if (reader->encoding != UTF_8) {
        int second = peek(reader, 1);
        if (second == END)
            fail(EXIT_BAD_INPUT, "%s is cut short in the middle of a character", reader->name);
        bool little = reader->encoding == UTF_16_LITTLE;
        return take(reader, 2, little ? second << 8 | first : first << 8 | second);
    }
    if (first == 0xef && peek(reader, 1) == 0xbb && peek(reader, 2) == 0xbf)
        return take(reader, 3, BYTE_ORDER_MARK);
    if (first == 0xc2 && peek(reader, 1) == NO_BREAK_SPACE)
        return take(reader, 2, NO_BREAK_SPACE);
    return take(reader, 1, first < 0x80 ? first : UNREADABLE);
}

char *lines_next(line_reader *reader) {
    if (reader->encoding == ENCODING_UNSEEN)
        reader->encoding = detect_encoding(reader);
    reader->line.length = 0;
    reader->number++;
    int c = next_character(reader);
    if (c == '\n' && reader->after_carriage_return)
        c = next_character(reader);
    if (c == BYTE_ORDER_MARK) /* on any line, since files get joined */
        c = next_character(reader);
    if (c == END)
        return NULL;
    for (; c != END && c != '\n' && c != '\r'; c = next_character(reader)) {
        if (c == 0)
            fail(EXIT_BAD_INPUT, "%s is not text: line %zu holds a zero byte", reader->name,
                 reader->number);
        if (reader->line.length == reader->longest_line)
            fail(EXIT_BAD_INPUT, "%s, line %zu: longer than the limit of %zu characters",
                 reader->name, reader->number, reader->longest_line);
        buffer_add_char(&reader->line, c == NO_BREAK_SPACE ? ' ' : c < 0x80 ? (char)c : '?');
    }
    reader->after_carriage_return = c == '\r';
    buffer_add_char(&reader->line, '\0');
    return reader->line.text;
}

bool lines_has_read_ahead(const line_reader *reader) {
    size_t line_feed_bytes = reader->encoding == UTF_8 ? 1 : 2;
    return reader->filled - reader->next > (reader->after_carriage_return ? line_feed_bytes : 0);
}

void lines_finish(line_reader *reader) {
    buffer_free(&reader->line);
}
