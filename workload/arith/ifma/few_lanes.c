/* Montgomery multiplication of one, two or four pairs of numbers, for the least delay. Each number
 * has a run of 8, 4 or 2 words in every vector. All of it is constant-time.
 *
 * With n vectors, digit i is in vector i % n, at place i / n of its run. So to drop the lowest
 * digit is to rename the vectors and shift just one of them, and a carry mostly goes straight from
 * one vector to the next. */
#include "arith/ifma/ifma.h"

#ifdef HAS_IFMA_KERNELS

#include "arith/ifma/scan.h"

#define MOST_VECTORS 20
/* Up to here a square waits for its quotients, and has registers to spare. */
#define MOST_WHEN_SHORT 6
/* Up to here a number stays in registers from one squaring to the next. */
#define MOST_HELD 8

/* What follows from the length of a run, word by word. */
typedef struct {
    limb first[IFMA_WORDS], next[IFMA_WORDS], previous[IFMA_WORDS]; /* for vector_permute */
    limb is_first[IFMA_WORDS], is_not_last[IFMA_WORDS];             /* all ones or 0 */
} __attribute__((may_alias)) runs;

#define OF_RUNS(m, member) (*(const vector *)((const runs *)(m)->constants)->member)

_Static_assert(sizeof(runs) <= LANE_CONSTANT_WORDS * sizeof(limb), "no room");

/* Windows on the columns from the present one up. They are apart so that none waits for another,
 * and so that a square can count `product` twice. */
typedef struct {
    vector product[MOST_VECTORS], reduction[MOST_VECTORS];
    vector once[MOST_VECTORS]; /* what a short square must not count twice */
    vector dropped;            /* the column that left the windows last is first in each run */
    vector quotient;           /* that column, in every word of the run */
} sums;

/* Moves each run down one place. */
TEMPLATE vector move_down(const lane_moduli *m, vector x) {
    return vector_and(vector_permute(x, OF_RUNS(m, next)), OF_RUNS(m, is_not_last));
}

/* What the first word of each run has above a digit. */
TEMPLATE vector carry_of_first(const lane_moduli *m, vector x) {
    return vector_and(vector_shift_right(x, IFMA_DIGIT_BITS), OF_RUNS(m, is_first));
}

/* Column i without its share of the reduction. */
TEMPLATE vector product_column(const sums *s, size_t i, bool is_square, size_t n) {
    if (!is_square)
        return s->product[i];
    vector twice = vector_add(s->product[i], s->product[i]);
    return n <= MOST_WHEN_SHORT ? vector_add(twice, s->once[i]) : twice;
}

/* Adds a times one digit of b, which lies in vector `row`; replaces the dropped column by its
 * product with `fold`; and drops the next. A square takes each pair of vectors in one order. */
TEMPLATE void add_row(sums *s, const lane_moduli *m, const vector *a, vector digit, size_t row,
                      bool is_first, bool is_square, size_t n) {
    const vector *fold = (const vector *)m->fold;
    vector *once = !is_square ? s->product : n <= MOST_WHEN_SHORT ? s->once : s->reduction;
    size_t own = is_square ? row : 0; /* the lowest vector of a that this row takes */

    /* First what the next quotient waits for. */
    vector factor = a[own], quotient = s->quotient;
    once[own] = add_low_product(once[own], factor, digit);
    vector column = product_column(s, 0, is_square, n);
    if (!is_first) {
        column = vector_add(column, carry_of_first(m, s->dropped));
        column = add_low_product(vector_add(column, s->reduction[0]), fold[0], quotient);
    } else if (once == s->reduction) {
        column = once[0];
    }
    s->dropped = column;
    s->quotient = vector_permute(column, OF_RUNS(m, first));

    UNROLLED_FOR (size_t i = 0; i < n - 1; i++) {
        s->product[i] = s->product[i + 1];
        s->reduction[i] = s->reduction[i + 1];
        s->once[i] = s->once[i + 1];
    }
    s->product[n - 1] = s->reduction[n - 1] = s->once[n - 1] = vector_of(0);
    once[n - 1] = move_down(m, column);

    once[own] = add_high_product(once[own], factor, digit);
    UNROLLED_FOR (size_t i = 1; i < n; i++) {
        if (i > own) {
            factor = a[i];
            s->product[i - 1] = add_low_product(s->product[i - 1], factor, digit);
            s->product[i] = add_high_product(s->product[i], factor, digit);
        }
    }
    if (is_first)
        return;
    UNROLLED_FOR (size_t i = 0; i < n; i++) {
        factor = fold[i];
        if (i > 0)
            s->reduction[i - 1] = add_low_product(s->reduction[i - 1], factor, quotient);
        s->reduction[i] = add_high_product(s->reduction[i], factor, quotient);
    }
}

/* Clears the dropped column with a multiple of the modulus itself, and adds up the windows. */
TEMPLATE void clear_last_column(vector *out, const sums *s, const lane_moduli *m, bool is_square,
                                size_t n) {
    const vector *value = (const vector *)m->value;
    vector quotient =
        add_low_product(vector_of(0), s->quotient, *(const vector *)m->negated_inverse);
    vector carry = carry_of_first(m, vector_add(s->dropped, vector_of(IFMA_DIGIT_MASK)));
    UNROLLED_FOR (size_t i = 0; i < n; i++)
        out[i] = product_column(s, i, is_square, n);
    out[0] = vector_add(out[0], carry);
    UNROLLED_FOR (size_t i = 0; i < n; i++) {
        vector above = i + 1 < n ? value[i + 1] : move_down(m, value[0]);
        out[i] = vector_add(add_low_product(out[i], above, quotient),
                            add_high_product(s->reduction[i], value[i], quotient));
    }
}

TEMPLATE vector lowest_digit_of(const lane_moduli *m, const vector *x) {
    return vector_permute(x[0], OF_RUNS(m, first));
}

/* Carries from each vector to the next, and returns what leaves the last. */
TEMPLATE vector ripple(vector *x, size_t n) {
    vector carry = vector_of(0);
    UNROLLED_FOR (size_t i = 0; i < n; i++) {
        vector sum = vector_add(x[i], carry);
        carry = vector_shift_right(sum, IFMA_DIGIT_BITS);
        x[i] = vector_and(sum, vector_of(IFMA_DIGIT_MASK));
    }
    return carry;
}

/* Brings every digit below 2^52. After one ripple a place can still overflow, if rarely, and its
 * carry can run through any number of places. One addition of two sets of words finds them all.
 * Returns the lowest digit in every word of its run, which need not wait for that. */
TEMPLATE vector carry_fully(const lane_moduli *m, vector *x, size_t n) {
    vector carry = ripple(x, n), ones = vector_of(IFMA_DIGIT_MASK), upper = ones;
    /* Nothing leaves the last place of a run. */
    x[0] = vector_add(x[0], vector_permute(carry, OF_RUNS(m, previous)));
    UNROLLED_FOR (size_t i = 1; i < n; i++)
        upper = vector_and(upper, x[i]);
    vector lowest_digit = lowest_digit_of(m, x);
    /* Unless all its upper digits are full, a place passes nothing on. */
    word_set full = words_equal(upper, ones);
    word_set carried =
        words_carried_into(words_above_in(full, x[0], ones), words_equal_in(full, x[0], ones));
    x[0] = vector_add_in(carried, x[0], vector_of(1));
    ripple(x, n);
    return lowest_digit;
}

/* out = a b / L, in n vectors each. `out` may alias a or b. `digit` is b's lowest, in every word of
 * its run, and the same is returned for `out`. If `next` is set, its entry is looked up meanwhile,
 * while the multiplier leaves the loads idle. */
TEMPLATE vector multiply_vectors(const lane_moduli *m, vector *out, const vector *a,
                                 const vector *b, vector digit, table_scan *next, bool is_square,
                                 size_t n) {
    sums s;
    UNROLLED_FOR (size_t i = 0; i < n; i++)
        s.product[i] = s.reduction[i] = s.once[i] = vector_of(0);
    s.dropped = s.quotient = vector_of(0);
    size_t digits = m->digits, done = 0;
    for (vector place = OF_RUNS(m, first);;) {
        UNROLLED_FOR (size_t row = 0; row < n; row++) {
            if (n > MOST_WHEN_SHORT || next)
                FORGET_MEMORY();
            add_row(&s, m, a, digit, row, row == 0 && done == 0, is_square, n);
            if (next && next->left > 0)
                scan_entry(next, n);
            if (next && next->left > 0 && n <= MOST_WHEN_SHORT) /* it has fewer rows than entries */
                scan_entry(next, n);
            if (++done == digits)
                goto last_column;
            if (row == n - 1)
                place = vector_add(place, vector_of(1));
            digit = vector_permute(b[(row + 1) % n], place);
        }
    }
last_column:;
    vector result[MOST_VECTORS];
    clear_last_column(result, &s, m, is_square, n);
    digit = carry_fully(m, result, n);
    UNROLLED_FOR (size_t i = 0; i < n; i++)
        out[i] = result[i];
    return digit;
}

TEMPLATE void square_vectors(const lane_moduli *m, vector *out, const vector *a, size_t times,
                             size_t n) {
    vector digit = lowest_digit_of(m, a);
    if (n > MOST_HELD) {
        for (; times > 0; times--, a = out)
            digit = multiply_vectors(m, out, a, a, digit, NULL, true, n);
        return;
    }
    vector held[MOST_VECTORS];
    UNROLLED_FOR (size_t i = 0; i < n; i++)
        held[i] = a[i];
    for (; times > 0; times--)
        digit = multiply_vectors(m, held, held, held, digit, NULL, true, n);
    UNROLLED_FOR (size_t i = 0; i < n; i++)
        out[i] = held[i];
}

TEMPLATE void multiply_and_select(const lane_moduli *m, vector *x, vector *entry,
                                  const look_up *wanted, size_t n) {
    table_scan next;
    start_scan(&next, wanted, 0, n, n);
    multiply_vectors(m, x, x, entry, lowest_digit_of(m, entry), &next, false, n);
    finish_scan(&next, entry, n);
}

/* Only moduli of over 4096 bits need the last three. */
#define EACH_SIZE(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(12) X(16) X(20)

/* Those with the rows and the registers to gather an entry of the table beside a product. */
#define EACH_SELECTING_SIZE(X) X(3) X(4) X(5) X(6) X(7) X(8)

#define FUNCTIONS(n)                                                                               \
    VECTOR_CODE static KERNEL void multiply_##n(const void *m, limb *out, const limb *a,           \
                                                const limb *b) {                                   \
        multiply_vectors(m, (vector *)out, (const vector *)a, (const vector *)b,                   \
                         lowest_digit_of(m, (const vector *)b), NULL, false, n);                   \
    }                                                                                              \
    VECTOR_CODE static KERNEL void square_##n(const void *m, limb *out, const limb *a,             \
                                              size_t times) {                                      \
        square_vectors(m, (vector *)out, (const vector *)a, times, n);                             \
    }
#define SELECTING_FUNCTION(n)                                                                      \
    VECTOR_CODE static KERNEL void multiply_and_select_##n(const void *m, limb *x, limb *entry,    \
                                                           const look_up *wanted) {                \
        multiply_and_select(m, (vector *)x, (vector *)entry, wanted, n);                           \
    }
#define ROW(n) {n, multiply_##n, square_##n},
#define SELECTING_ROW(n) [n] = multiply_and_select_##n,

EACH_SIZE(FUNCTIONS)
EACH_SELECTING_SIZE(SELECTING_FUNCTION)

static const struct size {
    size_t vectors;
    multiply_function *multiply;
    square_function *square;
} SIZES[] = {EACH_SIZE(ROW)};

static multiply_and_select_function *const SELECTING[MOST_VECTORS + 1] = {
    EACH_SELECTING_SIZE(SELECTING_ROW)};

/* The smallest that holds the digits, or else the largest. */
static const struct size *size_for(size_t lanes, size_t digits) {
    const struct size *size = SIZES;
    while (size->vectors * IFMA_WORDS < lanes * digits && size->vectors < MOST_VECTORS)
        size++;
    return size;
}

static size_t vectors(const lane_kernels *kernels, size_t digits) {
    return size_for(kernels->lanes, digits)->vectors;
}

/* A row waits either for the multiplier or for its quotient. */
static size_t cycles(const lane_kernels *kernels, size_t digits) {
    if (kernels->lanes * digits > MOST_VECTORS * IFMA_WORDS)
        return TOO_LONG_FOR_KERNELS;
    size_t n = vectors(kernels, digits), row = n > 12 ? 5 * n : 4 * n;
    return digits * (row > 14 ? row : 14) + 60;
}

static void start(ring *r, lane_moduli *m) {
    runs *c = (runs *)m->constants;
    size_t last = IFMA_WORDS / r->lanes - 1;
    for (size_t word = 0; word < IFMA_WORDS; word++) {
        c->first[word] = word & ~last;
        c->next[word] = word + 1;
        c->previous[word] = word - 1;
        c->is_first[word] = (word & last) == 0 ? UINT64_MAX : 0;
        c->is_not_last[word] = (word & last) != last ? UINT64_MAX : 0;
    }
    const struct size *size = size_for(r->lanes, m->digits);
    r->multiply = size->multiply;
    r->square = size->square;
    r->multiply_and_select = SELECTING[size->vectors];
    r->select = ifma_select;
    r->entries_per_multiply = 4 * m->digits + 16;
}

const lane_kernels ifma_four_lanes = {4, IFMA_WORDS, vectors, cycles, start};
const lane_kernels ifma_two_lanes = {2, IFMA_WORDS, vectors, cycles, start};
const lane_kernels ifma_one_lane = {1, IFMA_WORDS, vectors, cycles, start};

#endif
