#include "variants/variant.h"

#include "key/safety.h"

#define FARTHEST_SUGGESTION 3

static size_t parameter_count(const variant *v) {
    return !v->parameters[0].letter ? 0 : !v->parameters[1].letter ? 1 : 2;
}

void variant_pattern(const variant *v, char *out, size_t capacity) {
    text_append(out, capacity, "%s", v->name);
    for (size_t i = 0; i < parameter_count(v); i++)
        text_append(out, capacity, "-%s", v->parameters[i].letter);
}

static size_t distance_to(const variant *v, const char *name) {
    char stem[40] = "";
    text_append(stem, sizeof stem, "%s", name);
    for (size_t end = text_length(stem); end-- > 0;) {
        if (stem[end] != '-' && (stem[end] < '0' || stem[end] > '9'))
            break;
        stem[end] = '\0';
    }
    return text_distance(stem, v->name);
}

/* Lists the nearest variants, or all of them if none is near. */
static void suggest(const char *name, char *out, size_t capacity) {
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; variant_at(i); i++)
        if (distance_to(variant_at(i), name) < nearest)
            nearest = distance_to(variant_at(i), name);
    bool near = nearest <= FARTHEST_SUGGESTION;
    const char *separator = near ? "did you mean " : "the variants are ";
    for (size_t i = 0; variant_at(i); i++) {
        const variant *v = variant_at(i);
        if (near && distance_to(v, name) > nearest)
            continue;
        text_append(out, capacity, "%s%s", separator, v->name);
        for (size_t j = 0; j < parameter_count(v); j++)
            text_append(out, capacity, "-%zu", v->parameters[j].usual);
        separator = near ? " or " : ", ";
    }
    text_append(out, capacity, "%s", near ? "?" : "");
}

static void explain_numbers(const variant *v, char *out, size_t capacity) {
    text_append(out, capacity, "write ");
    variant_pattern(v, out, capacity);
    for (size_t i = 0; i < parameter_count(v); i++)
        text_append(out, capacity, "%s %s from %zu to %zu", i ? " and" : ", with",
                    v->parameters[i].letter, v->parameters[i].least, v->parameters[i].most);
}

static bool read_numbers(key_shape *shape, const variant *v, const char *text) {
    *shape = (key_shape){.variant = v};
    text_append(shape->name, sizeof shape->name, "%s", v->name);
    for (size_t i = 0; i < parameter_count(v); i++) {
        uint64_t number = v->parameters[i].usual;
        if (*text == '-')
            text = text_read_decimal(text + 1, v->parameters[i].most, &number);
        if (!text || number < v->parameters[i].least)
            return false;
        shape->number[i] = number;
        text_append(shape->name, sizeof shape->name, "-%zu", shape->number[i]);
    }
    return !*text;
}

void variant_choose(key_shape *shape, const char *name, const char *path) {
    char advice[400] = "";
    for (size_t i = 0; variant_at(i) && !advice[0]; i++) {
        const variant *v = variant_at(i);
        const char *rest = text_after(name, v->name);
        if (!rest || (*rest && *rest != '-'))
            continue;
        if (read_numbers(shape, v, rest))
            return;
        explain_numbers(v, advice, sizeof advice);
    }
    if (!advice[0])
        suggest(name, advice, sizeof advice);
    fail(EXIT_BAD_INPUT, "%s%sunknown variant '%s': %s", path ? path : "", path ? ": " : "", name,
         advice);
}

void variant_describe(key_shape *shape, size_t bits) {
    key_shape chosen = *shape;
    *shape = (key_shape){.variant = chosen.variant,
                         .number = {chosen.number[0], chosen.number[1]},
                         .bits = bits,
                         .primes = 2,
                         .public_keys = 1,
                         .public_exponent_bits = USUAL_EXPONENT_BITS,
                         .ciphertext_numbers = 1};
    memcpy(shape->name, chosen.name, sizeof shape->name);
    if (bits < MIN_MODULUS_BITS || bits > MAX_MODULUS_BITS) {
        text_append(shape->why_impossible, sizeof shape->why_impossible,
                    "a key has from %zu to %zu bits, not %zu", (size_t)MIN_MODULUS_BITS,
                    (size_t)MAX_MODULUS_BITS, bits);
        return;
    }
    if (shape->variant->describe)
        shape->variant->describe(shape);
    shape_complete(shape);
    safety_judge_modulus(shape);
    safety_judge_form(shape);
}
