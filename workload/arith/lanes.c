#include "arith/lanes.h"

/* value, fold, one, the result, two bases, and the two halves of a product. */
#define OWN_ELEMENTS 8

/* The longest digits with which a column, of two products for each digit, fits in 64 bits. */
static unsigned choose_digit_bits(const engine *engine, size_t bits, size_t *digits) {
    for (unsigned digit_bits = engine->digit_bits;; digit_bits--) {
        *digits = (bits + HEADROOM_BITS + digit_bits - 1) / digit_bits;
        if (*digits < 2)
            *digits = 2; /* the reduction has a strip and a last row */
        if (2 * *digits < (size_t)1 << (LIMB_BITS - 2 * digit_bits))
            return digit_bits;
    }
}

size_t lanes_scratch_words(const engine *engine, size_t largest_modulus_limbs) {
    const lane_kernels *widest = engine->side_by_side[0];
    size_t digits;
    choose_digit_bits(engine, largest_modulus_limbs * LIMB_BITS, &digits);
    return (OWN_ELEMENTS + RING_SCRATCH_ELEMENTS) * widest->vectors(digits) * widest->vector_words;
}

static void to_digits(const lane_modulus *lane, limb *out, const limb *x, size_t limbs,
                      size_t first_digit) {
    for (size_t i = 0; i < lane->digits; i++)
        out[i] = limbs_extract(x, limbs, (first_digit + i) * lane->digit_bits, lane->digit_bits);
}

void lanes_prepare(modulus *m) {
    lane_modulus *lane = &m->lane;
    size_t n = m->limbs;
    lane->digit_bits = choose_digit_bits(m->engine, m->bits, &lane->digits);
    to_digits(lane, lane->value, m->value, n, 0);

    limb x[MAX_MODULUS_LIMBS + 1], mask = ((limb)1 << lane->digit_bits) - 1;
    x[n] = limbs_mul_limb(x, m->value, n, m->negated_inverse & mask);
    limbs_add_limb(x, x, n + 1, 1);
    to_digits(lane, lane->fold, x, n + 1, 1);

    size_t radix_bits = lane->digits * lane->digit_bits;
    limbs_clear(x, n + 1);
    x[radix_bits / LIMB_BITS] = (limb)1 << radix_bits % LIMB_BITS;
    residue_from(m, lane->radix, x, n + 1);
    residue_to(m, x, lane->radix);
    to_digits(lane, lane->one, x, n, 0);
}

bool lanes_alike(const power *a, const power *b) {
    return a->m->lane.digits == b->m->lane.digits &&
           a->m->lane.digit_bits == b->m->lane.digit_bits && a->secret == b->secret &&
           a->exponent_bits == b->exponent_bits && power_bases(a) == power_bases(b);
}

static void put_in_lane(const ring *r, limb *element, size_t lane, const limb *digit,
                        size_t digits) {
    for (size_t i = 0; i < digits; i++)
        element[i * r->lanes + lane] = digit[i];
}

static void enter(const ring *r, limb *element, size_t lane, const power *job, size_t which) {
    const modulus *m = job->m;
    limb x[MAX_MODULUS_LIMBS];
    const limb *base = job->base[which];
    if (job->base_limbs != m->limbs) {
        residue_from(m, x, base, job->base_limbs);
        residue_to(m, x, x);
        base = x;
    }
    m->multiply(m, x, base, m->lane.radix);
    for (size_t i = 0; i < m->lane.digits; i++)
        element[i * r->lanes + lane] =
            limbs_extract(x, m->limbs, i * m->lane.digit_bits, m->lane.digit_bits);
}

/* For a number of at most 2m. */
static void leave(const ring *r, const limb *element, size_t lane, const power *job) {
    const modulus *m = job->m;
    size_t n = m->limbs, filled = 0, at = 0;
    limb x[MAX_MODULUS_LIMBS + 2], word = 0;
    x[n] = 0;
    for (size_t i = 0; i < m->lane.digits; i++) {
        limb digit = element[i * r->lanes + lane];
        x[at] = word |= digit << filled;
        filled += m->lane.digit_bits;
        if (filled >= LIMB_BITS) {
            filled -= LIMB_BITS;
            x[++at] = word = digit >> (m->lane.digit_bits - filled);
        }
    }
    modulus_subtract_once(m, x, x[n]);
    modulus_subtract_once(m, x, 0);
    limbs_copy(job->out, x, n);
}

static bool share_public_exponents(const power *const jobs[], size_t count) {
    if (jobs[0]->secret)
        return false;
    for (size_t i = 1; i < count; i++)
        for (size_t which = 0; which < power_bases(jobs[0]); which++)
            if (limbs_compare(jobs[0]->exponent[which], jobs[i]->exponent[which],
                              power_exponent_limbs(jobs[0])))
                return false;
    return true;
}

/* A rough count of cycles on each side. A run costs the same however many lanes are in use. */
static bool lanes_win(const lane_kernels *kernels, const power *job, size_t count,
                      bool fixed_windows_for_public) {
    size_t n = job->m->limbs, digits = job->m->lane.digits, steps = job->exponent_bits;
    size_t scalar_step = job->m->engine->scalar->half_cycles * n * n / 2 + 30;
    size_t lane_step = kernels->cycles(digits);
    size_t lane_steps = (fixed_windows_for_public ? steps * 3 / 2 : steps) + 1;
    size_t conversion = power_bases(job) * scalar_step + 20 * digits;
    return lane_steps * lane_step + count * conversion < count * (steps + 1) * scalar_step;
}

size_t lanes_powers(limb *scratch, const power *const jobs[], size_t count) {
    const lane_kernels *kernels = jobs[0]->m->engine->side_by_side[0];
    bool sliding = share_public_exponents(jobs, count);
    if (!lanes_win(kernels, jobs[0], count, !sliding && !jobs[0]->secret))
        return 0;
    size_t digits = jobs[0]->m->lane.digits,
           words = kernels->vectors(digits) * kernels->vector_words;
    limb *one = scratch, *result = one + words, *base = result + words;
    lane_moduli moduli = {.digits = digits,
                          .digit_bits = jobs[0]->m->lane.digit_bits,
                          .value = base + 2 * words,
                          .fold = base + 3 * words,
                          .wide = base + 4 * words};
    ring r = {.context = &moduli,
              .one = one,
              .words = words,
              .lanes = kernels->lanes,
              .vector_words = kernels->vector_words};
    /* Packing merges an odd element's spare vector into a real one, so it must be 0. */
    for (size_t element = 0; element <= OWN_ELEMENTS; element++)
        limbs_clear(scratch + (element + 1) * words - r.vector_words, r.vector_words);

    const power *in_lane[MOST_LANES];
    for (size_t lane = 0; lane < r.lanes; lane++) {
        const power *job = in_lane[lane] = jobs[lane < count ? lane : 0];
        moduli.negated_inverse[lane] = job->m->negated_inverse;
        put_in_lane(&r, moduli.value, lane, job->m->lane.value, digits);
        put_in_lane(&r, moduli.fold, lane, job->m->lane.fold, digits);
        put_in_lane(&r, one, lane, job->m->lane.one, digits);
        for (size_t which = 0; which < power_bases(job); which++)
            if (lane < count)
                enter(&r, base + which * words, lane, job, which);
            else
                put_in_lane(&r, base + which * words, lane, job->m->lane.one, digits);
    }

    kernels->start(&r, &moduli);
    if (sliding)
        power_by_sliding_windows(&r, result, base, jobs[0], scratch + OWN_ELEMENTS * words);
    else
        power_by_fixed_windows(&r, result, base, in_lane, scratch + OWN_ELEMENTS * words);

    /* A multiplication by the plain number 1 divides by L. */
    limbs_clear(base, words);
    for (size_t lane = 0; lane < r.lanes; lane++)
        base[lane] = 1;
    r.multiply(&moduli, result, result, base);
    for (size_t lane = 0; lane < count; lane++)
        leave(&r, result, lane, jobs[lane]);
    return count;
}
