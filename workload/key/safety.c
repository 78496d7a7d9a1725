#include "key/safety.h"

#include "key/variant_hooks.h"

#define LARGEST_FACTORED_BITS 829
#define RECOMMENDED_BITS 2048
#define RECOMMENDED_STRENGTH 112
#define FEASIBLE_STRENGTH 64

#define SECOND_HAND " (not opened; checked in others' accounts of it)"
#define SIZE_SOURCE "NIST SP 800-57 Part 1" SECOND_HAND
#define RECORD_SOURCE                                                                              \
    "Schneier, RSA-250 Factored, 2020, schneier.com/blog/archives/2020/04/rsa-250_factore.html"
#define PRIME_CAP_SOURCE "OpenSSL, ossl_rsa_multip_cap in crypto/rsa/rsa_mp.c"
#define SQUARE_ROOT_SOURCE "Boneh and Shacham, Fast Variants of RSA, 2002" SECOND_HAND
#define ANY_E_SOURCE "Takayasu, Lu and Peng, Small CRT-Exponent RSA Revisited" SECOND_HAND
#define SHORT_E_SOURCE                                                                             \
    "Bleichenbacher and May, New Attacks on RSA with Small Secret CRT-Exponents, PKC 2006 "        \
    "(abstract)"

safety_label safety_of_strength(size_t strength) {
    return strength <= FEASIBLE_STRENGTH     ? BROKEN
           : strength < RECOMMENDED_STRENGTH ? WEAK
                                             : UNREVIEWED;
}

const char *safety_name(safety_label label) {
    static const char *const names[] = {"sound", "unreviewed", "weak", "broken"};
    return names[label];
}

void safety_add(key_shape *shape, safety_label label, const char *source, const char *pattern,
                ...) {
    key_safety *safety = &shape->safety;
    if (label < safety->label)
        return;
    if (label > safety->label)
        *safety = (key_safety){.label = label};
    bool first = !safety->reason[0];
    text_append(safety->source, sizeof safety->source, "%s%s", first ? "" : "; ", source);
    text_append(safety->reason, sizeof safety->reason, "%s", first ? "" : " ");
    __builtin_va_list values;
    __builtin_va_start(values, pattern);
    text_append_list(safety->reason, sizeof safety->reason, pattern, values);
    __builtin_va_end(values);
}

static size_t most_primes_in_openssl(size_t bits) {
    return bits < 1024 ? 2 : bits < 4096 ? 3 : bits < 8192 ? 4 : 5;
}

void safety_judge_modulus(key_shape *shape) {
    if (shape->bits <= LARGEST_FACTORED_BITS)
        safety_add(shape, BROKEN, RECORD_SOURCE, "A larger modulus, of 829 bits, was factored.");
    else if (shape->bits < RECOMMENDED_BITS)
        safety_add(shape, WEAK, SIZE_SOURCE, "The modulus is below the advised 2048 bits.");
    else
        safety_add(shape, SOUND, SIZE_SOURCE, "The modulus has the advised 2048 bits or more.");

    size_t cap = most_primes_in_openssl(shape->bits);
    if (shape->primes > cap)
        safety_add(shape, WEAK, PRIME_CAP_SOURCE,
                   "%zu prime factors are more than the %zu that OpenSSL allows at this size.",
                   shape->primes, cap);
    else if (shape->primes > 2)
        safety_add(shape, SOUND, PRIME_CAP_SOURCE, "OpenSSL allows %zu primes at this size.", cap);
}

void safety_judge_form(key_shape *shape) {
    if (shape->safety.label == SOUND && !shape->variant->is_standard)
        safety_add(shape, UNREVIEWED, "none", "Nobody has labelled this variant.");
}

static void judge_lattice_attacks(key_shape *shape) {
    size_t secret = shape->secret_bits, room = shape->bits - shape->public_exponent_bits;
    if (5 * secret <= 2 * room && 4 * secret <= shape->bits)
        safety_add(shape, BROKEN, SHORT_E_SOURCE,
                   "CRT exponents of %zu bits are within min((N/e)^(2/5), N^(1/4)), the asymptotic "
                   "reach of a polynomial-time lattice attack.",
                   secret);
    else if (1000 * secret < 122 * shape->bits)
        safety_add(shape, BROKEN, ANY_E_SOURCE,
                   "CRT exponents of %zu bits are below N^0.122, the asymptotic reach of a "
                   "polynomial-time lattice attack.",
                   secret);
}

void safety_judge_short_exponents(key_shape *shape) {
    size_t strength = shape->secret_bits / 2;
    if (shape->primes == 2) /* their bounds are for two primes */
        judge_lattice_attacks(shape);
    safety_add(shape, safety_of_strength(strength), SQUARE_ROOT_SOURCE,
               "A square-root attack finds a %zu-bit CRT exponent in about 2^%zu steps.",
               shape->secret_bits, strength);
}
