/* Reads lines of text as editors and shells save them: UTF-8 or UTF-16, with or without a
 * byte-order mark, and ended by LF, CRLF or CR. */
#ifndef RSABENCH_LINES_H
#define RSABENCH_LINES_H

#include "text/buffer.h"

typedef enum { ENCODING_UNSEEN, UTF_8, UTF_16_LITTLE, UTF_16_BIG } text_encoding;

/* Set the first three members, and zero the rest. */
typedef struct {
    platform_file file;
    const char *name; /* for messages */
    size_t longest_line;
    size_t number; /* of the line last read, from 1 */
    buffer line;
    text_encoding encoding;
    bool after_carriage_return, ended;
    size_t next, filled;
    uint8_t chunk[4096];
} line_reader;

/* The next line, which the caller may change, or NULL at the end. A no-break space becomes a
 * space, and any other character outside ASCII becomes '?'. Ends the program on bad input. */
char *lines_next(line_reader *reader);
/* Whether more than the last line and its ending has been taken from the file. */
bool lines_has_read_ahead(const line_reader *reader);
/* Frees the line. The file stays open. */
void lines_finish(line_reader *reader);

#endif
