#include "key/shape.h"

#include "text/text.h"

size_t shape_prime_bits(const key_shape *shape, size_t index) {
    return shape->bits / shape->primes + (index < shape->bits % shape->primes);
}

void shape_add_note(key_shape *shape, const char *sentence) {
    text_append(shape->note, sizeof shape->note, "%s%s", shape->note[0] ? " " : "", sentence);
}

void shape_use_short_secrets(key_shape *shape, size_t wanted) {
    size_t prime_bits = shape->bits / shape->primes;
    shape->secret_bits = wanted < prime_bits ? wanted : prime_bits / 2;
    if (shape->secret_bits == wanted)
        return;
    char sentence[160] = "";
    text_append(sentence, sizeof sentence,
                "Private exponents of %zu bits do not fit under a %zu-bit prime, so they have %zu.",
                wanted, prime_bits, shape->secret_bits);
    shape_add_note(shape, sentence);
}

size_t shape_crt_bytes(const key_shape *shape) {
    size_t total = 0;
    for (size_t i = 0; i < shape->primes; i++) {
        size_t prime = bytes_for_bits(shape_prime_bits(shape, i));
        size_t exponent = shape->secret_bits ? bytes_for_bits(shape->secret_bits) : prime;
        total += prime + exponent + (i > 0 ? prime : 0);
    }
    return total;
}

/* Counts a power as its exponent's length times the square of its modulus's, and nothing else. */
static size_t theory_thousandths(const key_shape *shape) {
    if (shape->secret_bits)
        return 250 * shape->bits * shape->primes / shape->secret_bits;
    return 250 * shape->primes * shape->primes;
}

void shape_complete(key_shape *shape) {
    size_t shortest = shape->bits / shape->primes;
    if (shortest <= USUAL_EXPONENT_BITS && !shape->why_impossible[0])
        text_append(shape->why_impossible, sizeof shape->why_impossible,
                    "%zu primes in %zu bits would have %zu bits each, and a prime needs %zu, to "
                    "lie well above e = 65537",
                    shape->primes, shape->bits, shortest, (size_t)USUAL_EXPONENT_BITS + 1);
    if (!shape->public_key_bytes)
        shape->public_key_bytes =
            bytes_for_bits(shape->bits) + bytes_for_bits(shape->public_exponent_bits);
    if (!shape->private_key_bytes)
        shape->private_key_bytes = shape_crt_bytes(shape);
    if (!shape->theory_thousandths)
        shape->theory_thousandths = shape->public_keys * theory_thousandths(shape);
    if (!shape->tasks)
        shape->tasks = shape->primes;
}
