#include "cli/commands.h"
#include "key/pkcs8.h"
#include "rsa/held_key.h"

void command_export(const options *given) {
    held_key *held = held_key_read(given->key);
    if (held->shape.why_no_pkcs8)
        fail(EXIT_BAD_INPUT, "a key of %s cannot be exported: %s", held->shape.name,
             held->shape.why_no_pkcs8);
    held_key_prove(held, given->engine);
    buffer out = {0};
    pkcs8_add(&out, &held->key, &held->shape);
    buffer_print(&out);
    buffer_free(&out);
    platform_free(held);
}
