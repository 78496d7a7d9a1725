/* Montgomery multiplication of eight pairs of numbers, for the most work in a given time. A vector
 * holds one digit of each number. All of it is constant-time.
 *
 * A strip multiplies a few digits, which stay in registers, by a whole number. Its partial sums
 * slide through a window of registers, and no column is carried before the end. */
#include "arith/ifma/ifma.h"

#ifdef HAS_IFMA_KERNELS

#include "arith/ifma/scan.h"
#include "arith/strips.h"

#define WIDEST 13
#define WIDEST_SELECTING 8 /* leaves registers for as many vectors of an entry */
#define ALL_WORDS 0xff

typedef struct {
    strip_plan product, selecting; /* for all digits */
    strip_plan reduction;          /* for one fewer */
} __attribute__((may_alias)) plans;

TEMPLATE void clear(vector *window, size_t width) {
    UNROLLED_FOR (size_t i = 0; i <= width; i++)
        window[i] = vector_of(0);
}

TEMPLATE void add_product(vector *column, vector a, vector b) {
    column[0] = add_low_product(column[0], a, b);
    column[1] = add_high_product(column[1], a, b);
}

/* Moves the window up a column, and returns the one that leaves it. */
TEMPLATE vector slide(vector *window, size_t width) {
    vector lowest = window[0];
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        window[i] = window[i + 1];
    window[width] = vector_of(0);
    return lowest;
}

TEMPLATE vector add_row(vector *window, const vector *factors, vector digit, size_t width) {
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        window[i] = add_low_product(window[i], factors[i], digit);
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        window[i + 1] = add_high_product(window[i + 1], factors[i], digit);
    return slide(window, width);
}

/* total += the strip's digits of a, times b. The top `width` columns are new, and so are the others
 * unless `kept` is ALL_WORDS. If `next` is set, it scans an entry with each row. */
TEMPLATE void product_strip(vector *total, const vector *a, const vector *b, size_t rows,
                            word_set kept, table_scan *next, size_t width) {
    vector window[WIDEST + 1], factors[WIDEST];
    clear(window, width);
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        factors[i] = a[i];
    size_t row = 0;
    do {
        if (next && next->left > 0)
            scan_entry(next, width);
        total[row] = vector_add_in(kept, add_row(window, factors, b[row], width), total[row]);
    } while (++row < rows);
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        total[rows + i] = window[i];
}

/* Digit `row` of 2a. The multiplier ignores the bit that belongs to the next. */
TEMPLATE vector doubled_digit(const vector *a, size_t row) {
    return vector_add(vector_add(a[row], a[row]),
                      vector_shift_right(a[row - 1], IFMA_DIGIT_BITS - 1));
}

/* The same for the part of a square that has the first `width` digits of a as a factor. Each digit
 * is multiplied by itself, and by twice the number that the digits above it make. */
TEMPLATE void square_strip(vector *total, const vector *a, size_t rows, word_set kept,
                           size_t width) {
    vector window[WIDEST + 1], factors[WIDEST];
    clear(window, width);
    UNROLLED_FOR (size_t row = 0; row <= width; row++) {
        if (row == width && rows == width)
            break;
        FORGET_MEMORY();
        vector digit = a[row], twice = vector_add(digit, digit);
        if (row < width) {
            factors[row] = digit;
            add_product(window + row, digit, digit);
        }
        if (row > 0) {
            add_product(window + row - 1, factors[row - 1], twice);
            twice = vector_add(twice, vector_shift_right(factors[row - 1], IFMA_DIGIT_BITS - 1));
        }
        UNROLLED_FOR (size_t i = 0; i < width; i++)
            if (i + 1 < row)
                add_product(window + i, factors[i], twice);
        total[row] = vector_add_in(kept, slide(window, width), total[row]);
    }
    ROWS_FOR (size_t row = width + 1; row < rows; row++)
        total[row] =
            vector_add_in(kept, add_row(window, factors, doubled_digit(a, row), width), total[row]);
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        total[rows + i] = window[i];
}

/* Replaces the lowest `width` columns of the total by their products with `fold`. */
TEMPLATE void reduction_strip(vector *total, const vector *fold, size_t rows, size_t width) {
    vector window[WIDEST + 1], quotients[WIDEST], lowest = total[0];
    clear(window, width);
    total++;
    UNROLLED_FOR (size_t row = 0; row < width; row++) {
        FORGET_MEMORY();
        quotients[row] = lowest;
        vector carried = vector_add(total[row], vector_shift_right(lowest, IFMA_DIGIT_BITS));
        UNROLLED_FOR (size_t i = 0; i < width; i++)
            add_product(window + i, fold[i], lowest);
        lowest = vector_add(slide(window, width), carried);
    }
    total[width - 1] = lowest;
    ROWS_FOR (size_t row = width; row < rows; row++)
        total[row] = vector_add(add_row(window, quotients, fold[row], width), total[row]);
    UNROLLED_FOR (size_t i = 0; i < width; i++)
        total[rows + i] = vector_add(total[rows + i], window[i]);
}

#define EACH_SELECTING_SIZE(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define EACH_SIZE(X)                                                                               \
    EACH_SELECTING_SIZE(X)                                                                         \
    X(9) X(10) X(11) X(12) X(13)

#define FUNCTIONS(width)                                                                           \
    VECTOR_CODE static KERNEL void product_##width(vector *total, const vector *a,                 \
                                                   const vector *b, size_t rows, word_set kept) {  \
        product_strip(total, a, b, rows, kept, NULL, width);                                       \
    }                                                                                              \
    VECTOR_CODE static KERNEL void square_##width(vector *total, const vector *a, size_t rows,     \
                                                  word_set kept) {                                 \
        square_strip(total, a, rows, kept, width);                                                 \
    }                                                                                              \
    VECTOR_CODE static KERNEL void reduction_##width(vector *total, const vector *fold,            \
                                                     size_t rows) {                                \
        reduction_strip(total, fold, rows, width);                                                 \
    }
#define SELECTING_FUNCTION(width)                                                                  \
    VECTOR_CODE static KERNEL void selecting_##width(                                              \
        const lane_moduli *m, vector *entry, const vector *b, const look_up *wanted, size_t at) {  \
        table_scan next;                                                                           \
        start_scan(&next, wanted, at, m->digits, width);                                           \
        product_strip((vector *)m->wide + at, entry + at, b, m->digits, at ? ALL_WORDS : 0, &next, \
                      width);                                                                      \
        finish_scan(&next, entry + at, width);                                                     \
    }
#define SELECTING_ROW(width) [width] = selecting_##width,
#define ROW(width) [width] = {product_##width, square_##width, reduction_##width},

EACH_SIZE(FUNCTIONS)
EACH_SELECTING_SIZE(SELECTING_FUNCTION)

static const struct {
    __typeof__(product_1) *product;
    __typeof__(square_1) *square;
    __typeof__(reduction_1) *reduction;
} STRIPS[] = {EACH_SIZE(ROW)};

static __typeof__(selecting_1) *const SELECTING[] = {EACH_SELECTING_SIZE(SELECTING_ROW)};

/* out = m->wide / L. The last column is cleared by the modulus itself, along with the carries. */
VECTOR_CODE static KERNEL void reduce(const lane_moduli *m, vector *out) {
    const strip_plan *plan = &((const plans *)m->constants)->reduction;
    const vector *value = (const vector *)m->value;
    vector *total = (vector *)m->wide, ones = vector_of(IFMA_DIGIT_MASK);
    size_t digits = m->digits;
    for (size_t strip = 0; strip < plan->count; strip++) {
        size_t width = strip_width(plan, strip);
        STRIPS[width].reduction(total, (const vector *)m->fold, digits);
        total += width;
    }
    vector quotient = add_low_product(vector_of(0), total[0], *(const vector *)m->negated_inverse);
    vector sum = vector_add(total[0], ones);
    for (size_t i = 1; i < digits; i++) {
        vector column = add_high_product(total[i], value[i - 1], quotient);
        sum = vector_add(add_low_product(column, value[i], quotient),
                         vector_shift_right(sum, IFMA_DIGIT_BITS));
        out[i - 1] = vector_and(sum, ones);
    }
    out[digits - 1] = vector_add(add_high_product(total[digits], value[digits - 1], quotient),
                                 vector_shift_right(sum, IFMA_DIGIT_BITS));
}

static KERNEL void multiply(const void *context, limb *out, const limb *a, const limb *b) {
    const lane_moduli *m = context;
    const strip_plan *plan = &((const plans *)m->constants)->product;
    for (size_t strip = 0, at = 0; strip < plan->count; strip++) {
        size_t width = strip_width(plan, strip);
        STRIPS[width].product((vector *)m->wide + at, (const vector *)a + at, (const vector *)b,
                              m->digits, strip ? ALL_WORDS : 0);
        at += width;
    }
    reduce(m, (vector *)out);
}

static KERNEL void multiply_and_select(const void *context, limb *x, limb *entry,
                                       const look_up *wanted) {
    const lane_moduli *m = context;
    const strip_plan *plan = &((const plans *)m->constants)->selecting;
    for (size_t strip = 0, at = 0; strip < plan->count; strip++) {
        size_t width = strip_width(plan, strip);
        SELECTING[width](m, (vector *)entry, (const vector *)x, wanted, at);
        at += width;
    }
    reduce(m, (vector *)x);
}

static KERNEL void square(const void *context, limb *out, const limb *a, size_t times) {
    const lane_moduli *m = context;
    const strip_plan *plan = &((const plans *)m->constants)->product;
    for (; times > 0; times--, a = out) {
        for (size_t strip = 0, at = 0; strip < plan->count; strip++) {
            size_t width = strip_width(plan, strip);
            STRIPS[width].square((vector *)m->wide + 2 * at, (const vector *)a + at, m->digits - at,
                                 strip ? ALL_WORDS : 0);
            at += width;
        }
        reduce(m, (vector *)out);
    }
}

static size_t vectors(const lane_kernels *kernels, size_t digits) {
    (void)kernels;
    return digits;
}

static size_t cycles(const lane_kernels *kernels, size_t digits) {
    (void)kernels;
    return 7 * digits * digits / 2 + 6 * digits + 40;
}

static void start(ring *r, lane_moduli *m) {
    *(plans *)m->constants =
        (plans){plan_strips(m->digits, WIDEST), plan_strips(m->digits, WIDEST_SELECTING),
                plan_strips(m->digits - 1, WIDEST)};
    r->multiply = multiply;
    r->square = square;
    r->multiply_and_select = multiply_and_select;
    r->select = ifma_select;
    r->entries_per_multiply = 2 * m->digits + 8;
}

const lane_kernels ifma_eight_lanes = {8, IFMA_WORDS, vectors, cycles, start};

#endif
