/* Montgomery multiplication of one, two or four pairs of numbers, for the least delay. Each number
 * has a run of 8, 4 or 2 words in every vector. All of it is constant-time.
 *
 * With n vectors, digit i is in vector i % n, at place i / n of its run. So to drop the lowest
 * digit is to rename the vectors and shift just one of them, and a carry mostly goes straight from
 * one vector to the next. */
#include "arith/ifma/ifma.h"

#ifdef HAS_IFMA_KERNELS

#include "arith/ifma/vector.h"

#define MOST_VECTORS 20
/* Up to here the registers hold both operands beside the sums. */
#define MOST_HELD 6

typedef struct {
    /* For vector_permute: each word's source is the first of its run, the next, the one before. */
    limb first[IFMA_WORDS], next[IFMA_WORDS], previous[IFMA_WORDS];
    limb firsts, all_but_firsts, all_but_lasts; /* sets of words */
} __attribute__((may_alias)) run_constants;

_Static_assert(sizeof(run_constants) <= LANE_CONSTANT_WORDS * sizeof(limb), "no room");

/* Two windows on the columns from the present one up. They are apart so that neither waits for the
 * other, and so that a square can count `product` twice. */
typedef struct {
    vector product[MOST_VECTORS], rest[MOST_VECTORS];
    vector dropped;  /* the column that left the windows last is first in each run */
    vector quotient; /* whose high products with `fold` are still to be added */
} sums;

/* Adds a times one digit of b, which lies in vector `row`, and drops a column. Of a square's pairs
 * of vectors only one order is taken. */
TEMPLATE void add_row(sums *s, const run_constants *c, const vector *a, vector digit, size_t row,
                    bool is_square, size_t n) {
    vector above = vector_of(0);
    UNROLLED for (size_t i = 0; i < n; i++) {
        if (is_square && i < row)
            continue;
        vector *window = is_square && i == row ? s->rest : s->product, factor = a[i];
        window[i] = add_low_product(window[i], factor, digit);
        if (i + 1 < n)
            window[i + 1] = add_high_product(window[i + 1], factor, digit);
        else if (window == s->product)
            above = add_high_product(above, factor, digit);
    }
    vector lowest = is_square ? vector_add(s->product[0], s->product[0]) : s->product[0];
    s->dropped = vector_add(s->rest[0], lowest);
    UNROLLED for (size_t i = 0; i < n - 1; i++) {
        s->product[i] = s->product[i + 1];
        s->rest[i] = s->rest[i + 1];
    }
    s->product[n - 1] = above;
    s->rest[n - 1] =
        vector_permute_into((word_set)c->all_but_lasts, s->dropped, *(const vector *)c->next);
    if (is_square && row == n - 1)
        s->rest[n - 1] = add_high_product(s->rest[n - 1], a[n - 1], digit);
}

/* Replaces the dropped column by its product with `fold`. */
TEMPLATE void fold_column(sums *s, const run_constants *c, const vector *fold, size_t n) {
    vector quotient = vector_permute(s->dropped, *(const vector *)c->first);
    vector carry = vector_shift_right(s->dropped, IFMA_DIGIT_BITS);
    UNROLLED for (size_t i = 0; i < n; i++) {
        vector factor = fold[i], sum = add_high_product(s->rest[i], factor, s->quotient);
        if (i == 0)
            sum = vector_add_in((word_set)c->firsts, sum, carry);
        s->rest[i] = add_low_product(sum, factor, quotient);
    }
    s->quotient = quotient;
}

/* Clears the dropped column with a multiple of the modulus itself, and adds up the windows. */
TEMPLATE void clear_last_column(vector *out, const sums *s, const lane_moduli *m, bool is_square,
                                size_t n) {
    const run_constants *c = (const run_constants *)m->constants;
    const vector *value = (const vector *)m->value, *fold = (const vector *)m->fold;
    vector quotient =
        add_low_product(vector_of(0), vector_permute(s->dropped, *(const vector *)c->first),
                        *(const vector *)m->negated_inverse);
    vector carry =
        vector_shift_right(vector_add(s->dropped, vector_of(IFMA_DIGIT_MASK)), IFMA_DIGIT_BITS);
    vector top = vector_permute_into((word_set)c->all_but_lasts, value[0], *(const vector *)c->next);
    UNROLLED for (size_t i = 0; i < n; i++) {
        vector product = is_square ? vector_add(s->product[i], s->product[i]) : s->product[i];
        if (i == 0)
            product = vector_add_in((word_set)c->firsts, product, carry);
        vector rest = add_high_product(s->rest[i], fold[i], s->quotient);
        out[i] = vector_add(add_low_product(product, i + 1 < n ? value[i + 1] : top, quotient),
                            add_high_product(rest, value[i], quotient));
    }
}

/* Carries from each vector to the next, and returns what leaves the last. */
TEMPLATE vector ripple(vector *x, size_t n) {
    vector carry = vector_of(0);
    UNROLLED for (size_t i = 0; i < n; i++) {
        vector sum = vector_add(x[i], carry);
        carry = vector_shift_right(sum, IFMA_DIGIT_BITS);
        x[i] = vector_and(sum, vector_of(IFMA_DIGIT_MASK));
    }
    return carry;
}

/* Brings every digit below 2^52. After one ripple a place can still overflow, if rarely, and its
 * carry can run through any number of places. One addition of two sets of words finds them all. */
TEMPLATE void carry_fully(vector *x, const run_constants *c, size_t n) {
    vector carry = ripple(x, n), ones = vector_of(IFMA_DIGIT_MASK), upper = ones;
    x[0] = vector_add(x[0], vector_permute_into((word_set)c->all_but_firsts, carry,
                                                *(const vector *)c->previous));
    UNROLLED for (size_t i = 1; i < n; i++)
        upper = vector_and(upper, x[i]);
    /* Unless all its upper digits are full, a place passes nothing on. */
    vector lowest = vector_blend(words_equal(upper, ones), vector_of(0), x[0]);
    word_set overflows = words_equal(vector_shift_right(lowest, IFMA_DIGIT_BITS), vector_of(1));
    x[0] = vector_add_in(words_carried_into(overflows, words_equal(lowest, ones)), x[0],
                         vector_of(1));
    ripple(x, n);
}

/* out = a b / L, in n vectors each. `out` may alias a or b. */
TEMPLATE void multiply_vectors(const lane_moduli *m, vector *out, const vector *a, const vector *b,
                               bool is_square, size_t n) {
    const run_constants constants = *(const run_constants *)m->constants, *c = &constants;
    const vector *fold = (const vector *)m->fold;
    sums s;
    UNROLLED for (size_t i = 0; i < n; i++)
        s.product[i] = s.rest[i] = vector_of(0);
    s.quotient = vector_of(0);
    size_t left = m->digits;
    for (vector place = *(const vector *)c->first;; place = vector_add(place, vector_of(1))) {
        UNROLLED for (size_t row = 0; row < n; row++) {
            if (n > MOST_HELD)
                FORGET_MEMORY();
            add_row(&s, c, a, vector_permute(b[row], place), row, is_square, n);
            if (--left == 0)
                goto last_column;
            fold_column(&s, c, fold, n);
        }
    }
last_column:;
    vector result[MOST_VECTORS];
    clear_last_column(result, &s, m, is_square, n);
    carry_fully(result, c, n);
    UNROLLED for (size_t i = 0; i < n; i++)
        out[i] = result[i];
}

TEMPLATE void square_vectors(const lane_moduli *m, vector *out, const vector *a, size_t times,
                             size_t n) {
    if (n > MOST_HELD) {
        for (; times > 0; times--, a = out)
            multiply_vectors(m, out, a, a, true, n);
        return;
    }
    vector held[MOST_VECTORS];
    UNROLLED for (size_t i = 0; i < n; i++)
        held[i] = a[i];
    for (; times > 0; times--)
        multiply_vectors(m, held, held, held, true, n);
    UNROLLED for (size_t i = 0; i < n; i++)
        out[i] = held[i];
}

/* Only moduli of over 4096 bits need the last three. */
#define EACH_SIZE(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(12) X(16) X(20)

#define FUNCTIONS(n)                                                                               \
    VECTOR_CODE static KERNEL void multiply_##n(const void *m, limb *out, const limb *a,           \
                                                const limb *b) {                                   \
        multiply_vectors(m, (vector *)out, (const vector *)a, (const vector *)b, false, n);        \
    }                                                                                              \
    VECTOR_CODE static KERNEL void square_##n(const void *m, limb *out, const limb *a,             \
                                              size_t times) {                                      \
        square_vectors(m, (vector *)out, (const vector *)a, times, n);                             \
    }
#define ROW(n) {n, multiply_##n, square_##n},

EACH_SIZE(FUNCTIONS)

static const struct size {
    size_t vectors;
    multiply_function *multiply;
    square_function *square;
} SIZES[] = {EACH_SIZE(ROW)};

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
    run_constants *c = (run_constants *)m->constants;
    size_t last = IFMA_WORDS / r->lanes - 1;
    c->firsts = c->all_but_firsts = c->all_but_lasts = 0;
    for (size_t word = 0; word < IFMA_WORDS; word++) {
        c->first[word] = word & ~last;
        c->next[word] = word + 1;
        c->previous[word] = word - 1;
        c->firsts |= (limb)((word & last) == 0) << word;
        c->all_but_firsts |= (limb)((word & last) != 0) << word;
        c->all_but_lasts |= (limb)((word & last) != last) << word;
    }
    const struct size *size = size_for(r->lanes, m->digits);
    r->multiply = size->multiply;
    r->square = size->square;
    r->select = ifma_select;
    r->entries_per_multiply = 4 * m->digits + 16;
}

const lane_kernels ifma_four_lanes = {4, IFMA_WORDS, vectors, cycles, start};
const lane_kernels ifma_two_lanes = {2, IFMA_WORDS, vectors, cycles, start};
const lane_kernels ifma_one_lane = {1, IFMA_WORDS, vectors, cycles, start};

#endif
