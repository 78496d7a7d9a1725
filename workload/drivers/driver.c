/* The protocol of a program, for the drivers in C. */
#include "drivers/driver.h"

#include "text/hex.h"
#include "text/lines.h"
#include "text/report.h"

#define PROTOCOL_WORDS 5
#define LONGEST_LINE 1024
#define LARGEST_COUNT UINT64_C(1000000000000000)
#define NANO 9

static const struct {
    operation action;
    padding padding;
} parts[OPERATION_COUNT] = {
    [ENCRYPT] = {ENCRYPT, RAW},
    [DECRYPT] = {DECRYPT, RAW},
    [SIGN] = {SIGN, PKCS1},
    [VERIFY] = {VERIFY, PKCS1},
    [SIGN_PSS] = {SIGN, PSS},
    [VERIFY_PSS] = {VERIFY, PSS},
    [ENCRYPT_OAEP] = {ENCRYPT, OAEP},
    [DECRYPT_OAEP] = {DECRYPT, OAEP},
    [LOAD] = {LOAD, RAW},
    [KEYGEN] = {KEYGEN, RAW},
};

static uint64_t number_in(const char *text, uint64_t largest) {
    uint64_t number;
    const char *rest = text_read_decimal(text, largest, &number);
    if (!rest || *rest)
        fail(EXIT_BAD_INPUT, "'%s' is not a number up to %zu", text, (size_t)largest);
    return number;
}

static size_t primes_of(const char *variant) {
    const char *count = text_after(variant, "multiprime-");
    if (!count && !text_equal(variant, "crt"))
        driver_unsupported("it has no variant %s", variant);
    return count ? number_in(count, MAX_PRIMES) : 2;
}

static buffer text_of(const char *path) {
    line_reader lines = {
        .file = platform_open(path, PLATFORM_READ), .name = path, .longest_line = LONGEST_LINE};
    if (lines.file == PLATFORM_NO_FILE)
        fail(EXIT_BAD_INPUT, "cannot read %s: %s", path, platform_failure());
    buffer text = {0};
    for (char *line; (line = lines_next(&lines));) {
        buffer_add(&text, line);
        buffer_add_char(&text, '\n');
    }
    lines_finish(&lines);
    platform_close(lines.file);
    return text;
}

static void read_input(request *asked, char *hex) {
    asked->input.data = (uint8_t *)hex;
    size_t signature_bytes = asked->action == VERIFY ? asked->bits / 8 : 0;
    if (hex_to_bytes((uint8_t *)hex, &asked->input.length, hex) != HEX_READ ||
        asked->input.length < signature_bytes)
        fail(EXIT_BAD_INPUT, "INPUT is not hex, or is too short");
    asked->input.length -= signature_bytes;
    asked->signature = (span){asked->input.data + asked->input.length, signature_bytes};
}

request driver_read_request(int argc, char **argv, int own_words) {
    if (argc != 1 + own_words + PROTOCOL_WORDS)
        fail(EXIT_BAD_INPUT, "end the command with OPERATION VARIANT BITS KEY INPUT");
    char **words = argv + 1 + own_words;
    size_t row = 0;
    while (!text_equal(words[0], operation_name((operation)row)))
        if (++row == OPERATION_COUNT)
            driver_unsupported("it has no operation %s", words[0]);
    request asked = {
        .action = parts[row].action,
        .padding = parts[row].padding,
        .primes = primes_of(words[1]),
        .bits = number_in(words[2], MAX_MODULUS_BITS),
    };
    if (asked.action != KEYGEN)
        asked.pem = text_of(words[3]);
    if (asked.action != KEYGEN && asked.action != LOAD)
        read_input(&asked, words[4]);
    return asked;
}

static void print_line(const char *first_word, const char *rest) {
    buffer line = {0};
    buffer_add(&line, first_word);
    buffer_add_char(&line, ' ');
    buffer_add(&line, rest);
    buffer_add_char(&line, '\n');
    buffer_print(&line);
    buffer_free(&line);
}

void driver_unsupported(const char *pattern, ...) {
    char reason[LONGEST_LINE] = "";
    __builtin_va_list values;
    __builtin_va_start(values, pattern);
    text_append_list(reason, sizeof reason, pattern, values);
    __builtin_va_end(values);
    print_line("unsupported", reason);
    platform_exit(0);
}

void driver_serve(const request *asked, const char *version, step *once, step *read_modulus) {
    line_reader counts = {.file = platform_standard(PLATFORM_INPUT),
                          .name = "standard input",
                          .longest_line = LONGEST_LINE};
    result last = {.length = 1};
    buffer answer = {0};
    print_line("ready", version);
    for (char *line; (line = lines_next(&counts));) {
        uint64_t count = number_in(text_trim(line), LARGEST_COUNT);
        uint64_t began = platform_nanoseconds();
        for (uint64_t done = 0; done < count; done++)
            if (!once(asked, &last))
                fail(EXIT_FAILED, "%s refused the operation", version);
        buffer_add_decimal(&answer, platform_nanoseconds() - began, NANO);
        bool makes_a_key = asked->action == LOAD || asked->action == KEYGEN;
        if (makes_a_key && count > 0 && !read_modulus(asked, &last))
            fail(EXIT_FAILED, "%s did not give the key's modulus", version);
        buffer_add_char(&answer, ' ');
        hex_add_bytes(&answer, last.data, last.length);
        buffer_add_char(&answer, '\n');
        buffer_print(&answer);
    }
    lines_finish(&counts);
    buffer_free(&answer);
}
