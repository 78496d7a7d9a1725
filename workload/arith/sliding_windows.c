/* Exponentiation by public exponents. A short or sparse one, such as 65537, needs no table. */
#include "arith/ring.h"

#define MAX_ODD_POWERS (MAX_TABLE_ENTRIES / 2)

/* Walks down one exponent. Its next window has the odd value `digit`, and ends at bit `low`. */
typedef struct {
    const limb *exponent, *odd_powers;
    size_t limbs, low;
    unsigned width;
    limb digit; /* 0 when no window is left */
} slider;

static unsigned best_width(const limb *exponent, size_t limbs) {
    size_t bits = limbs_bits(exponent, limbs), least = 0;
    for (size_t i = 0; i < limbs; i++)
        least += (size_t)__builtin_popcountll(exponent[i]);
    unsigned best = 1;
    for (unsigned width = 2; 1 << (width - 1) <= MAX_ODD_POWERS; width++) {
        size_t multiplications = ((size_t)1 << (width - 1)) + bits / (width + 1) + 1;
        if (multiplications < least) {
            least = multiplications;
            best = width;
        }
    }
    return best;
}

static void advance(slider *s) {
    size_t top = s->low;
    while (top > 0 && !limbs_bit(s->exponent, top - 1))
        top--;
    s->low = top > s->width ? top - s->width : 0;
    s->digit = limbs_extract(s->exponent, s->limbs, s->low, (unsigned)(top - s->low));
    if (s->digit) {
        int zeros = __builtin_ctzll(s->digit);
        s->digit >>= zeros;
        s->low += (size_t)zeros;
    }
}

/* `table` has room for MAX_ODD_POWERS elements, and `spare` for one. */
static slider start(const ring *r, const limb *base, const limb *exponent, size_t limbs,
                    limb *table, limb *spare) {
    slider s = {.exponent = exponent, .limbs = limbs, .odd_powers = base};
    s.width = best_width(exponent, limbs);
    s.low = limbs_bits(exponent, limbs);
    advance(&s);
    if (s.width > 1) {
        s.odd_powers = table;
        limbs_copy(table, base, r->words);
        r->square(r->context, spare, base, 1);
        for (size_t i = 1; i < (size_t)1 << (s.width - 1); i++)
            r->multiply(r->context, table + i * r->words, table + (i - 1) * r->words, spare);
    }
    return s;
}

void power_by_sliding_windows(const ring *r, limb *out, const limb *base, const power *job,
                              limb *scratch) {
    slider sliders[2] = {0};
    for (size_t i = 0; i < power_bases(job); i++)
        sliders[i] = start(r, base + i * r->words, job->exponent[i], power_exponent_limbs(job),
                           scratch + i * MAX_ODD_POWERS * r->words, out);

    const limb *so_far = NULL;
    size_t bit = 0;
    while (sliders[0].digit || sliders[1].digit) {
        slider *s = &sliders[!sliders[0].digit || sliders[1].low > sliders[0].low];
        const limb *factor = s->odd_powers + s->digit / 2 * r->words;
        if (so_far && bit > s->low) {
            r->square(r->context, out, so_far, bit - s->low);
            so_far = out;
        }
        if (so_far)
            r->multiply(r->context, out, so_far, factor);
        so_far = so_far ? out : factor;
        bit = s->low;
        advance(s);
    }
    if (bit > 0)
        r->square(r->context, out, so_far, bit);
    else if (so_far != out)
        limbs_copy(out, so_far ? so_far : r->one, r->words);
}

void power_before_plain_base(const ring *r, limb *out, const limb *base, const power *job,
                             limb *scratch) {
    limb even = job->exponent[0][0] - 1;
    power shorter = *job;
    shorter.exponent[0] = &even;
    power_by_sliding_windows(r, out, base, &shorter, scratch);
}
