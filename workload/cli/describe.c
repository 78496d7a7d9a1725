#include "cli/commands.h"
#include "key/safety.h"
#include "text/json.h"

/* Never to change: released bundles hold checksums at this count. */
#define CHECKS_PER_PUBLIC_KEY 4

static void note_idle_threads(key_shape *shape, size_t threads) {
    if (threads <= shape->tasks)
        return;
    char sentence[120] = "";
    text_append(sentence, sizeof sentence, "A private operation can use only %zu of %zu threads.",
                shape->tasks, threads);
    shape_add_note(shape, sentence);
}

static void add_size(buffer *out, const char *name, bool exists, size_t value, unsigned decimals) {
    json_number(out, name, exists ? (int64_t)value : PLATFORM_UNKNOWN, decimals);
}

void command_describe(const options *given) {
    key_shape shape = given->shape;
    bool exists = !shape.why_impossible[0];
    if (exists)
        note_idle_threads(&shape, given->threads);

    buffer out = {0};
    json_open(&out, NULL, '{');
    json_text(&out, "variant", shape.name);
    json_number(&out, "bits", (int64_t)shape.bits, 0);
    json_open(&out, "unsupported", '{');
    for (operation op = KEYGEN; op < OPERATION_COUNT; op++)
        if (operation_why_unsupported(op, &shape))
            json_text(&out, operation_name(op), operation_why_unsupported(op, &shape));
    json_close(&out, '}');
    json_number(&out, "group", (int64_t)(shape.public_keys * engine_lanes(given->engine)), 0);
    json_number(&out, "most_group", (int64_t)(shape.public_keys * engine_most_lanes()), 0);
    json_number(&out, "check_count", (int64_t)(shape.public_keys * CHECKS_PER_PUBLIC_KEY), 0);
    json_text(&out, "safety", safety_name(exists ? shape.safety.label : UNREVIEWED));
    json_text(&out, "safety_reason", exists ? shape.safety.reason : "No such key exists.");
    json_text(&out, "safety_source", exists ? shape.safety.source : "");
    add_size(&out, "public_key_bytes", exists, shape.public_key_bytes, 0);
    add_size(&out, "private_key_bytes", exists, shape.private_key_bytes, 0);
    add_size(&out, "ciphertext_bytes", exists,
             shape.ciphertext_numbers * bytes_for_bits(shape.bits), 0);
    add_size(&out, "theory_speedup", exists, shape.theory_thousandths, 3);
    json_text(&out, "note", exists ? shape.note : "");
    json_flag(&out, "pkcs8", exists && !shape.why_no_pkcs8);
    json_finish(&out, NULL);
}
