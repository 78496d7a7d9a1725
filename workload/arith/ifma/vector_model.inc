/* vector.h in plain C. It is constant-time, so that Valgrind can judge the kernels through it. */

typedef struct {
    limb word[IFMA_WORDS];
} __attribute__((may_alias)) vector;

/* A function of a kernel; one that is copied for each constant size; and a loop over that size. */
#define VECTOR_CODE
#define TEMPLATE static __attribute__((noinline, unused))
#define UNROLLED_FOR for
#define ROWS_FOR for

#define EACH_WORD(expression)                                                                      \
    vector out;                                                                                    \
    for (unsigned i = 0; i < IFMA_WORDS; i++)                                                      \
        out.word[i] = (expression);                                                                \
    return out

static inline vector vector_of(limb x) {
    EACH_WORD(x);
}

static inline vector vector_add(vector a, vector b) {
    EACH_WORD(a.word[i] + b.word[i]);
}

static inline vector vector_and(vector a, vector b) {
    EACH_WORD(a.word[i] & b.word[i]);
}

static inline vector vector_shift_right(vector a, unsigned places) {
    EACH_WORD(a.word[i] >> places);
}

static inline double_limb digit_product(limb a, limb b) {
    return (double_limb)(a & IFMA_DIGIT_MASK) * (b & IFMA_DIGIT_MASK);
}

/* These two read only the low 52 bits of a and b. */
static inline vector add_low_product(vector sum, vector a, vector b) {
    EACH_WORD(sum.word[i] + ((limb)digit_product(a.word[i], b.word[i]) & IFMA_DIGIT_MASK));
}

static inline vector add_high_product(vector sum, vector a, vector b) {
    EACH_WORD(sum.word[i] + (limb)(digit_product(a.word[i], b.word[i]) >> IFMA_DIGIT_BITS));
}

/* `from` is public. */
static inline vector vector_permute(vector a, vector from) {
    EACH_WORD(a.word[from.word[i] % IFMA_WORDS]);
}

/* b in the `chosen` words, and a in the others. */
static inline vector vector_blend(word_set chosen, vector a, vector b) {
    EACH_WORD(a.word[i] ^ ((a.word[i] ^ b.word[i]) & limb_mask(chosen >> i & 1)));
}

/* a + b in the `chosen` words, and a in the others. */
static inline vector vector_add_in(word_set chosen, vector a, vector b) {
    EACH_WORD(a.word[i] + (b.word[i] & limb_mask(chosen >> i & 1)));
}

static inline word_set words_equal(vector a, vector b) {
    word_set out = 0;
    for (unsigned i = 0; i < IFMA_WORDS; i++)
        out |= (word_set)(limb_zero_mask(a.word[i] ^ b.word[i]) & 1u << i);
    return out;
}

static inline word_set words_equal_in(word_set among, vector a, vector b) {
    return among & words_equal(a, b);
}

/* For words below 2^63. */
static inline word_set words_above_in(word_set among, vector a, vector b) {
    word_set out = 0;
    for (unsigned i = 0; i < IFMA_WORDS; i++)
        out |= (word_set)(limb_mask((b.word[i] - a.word[i]) >> (LIMB_BITS - 1)) & 1u << i);
    return among & out;
}

/* The words that a carry enters, if those that `generate` send one to the next word, and those
 * that `propagate` pass one on. No word does both. */
static inline word_set words_carried_into(word_set generate, word_set propagate) {
    return (word_set)((generate + generate + propagate) ^ propagate);
}
