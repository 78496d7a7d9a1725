/* The look-up in a secret table. */
#include "arith/ifma/ifma.h"

#ifdef HAS_IFMA_KERNELS

#include "arith/ifma/vector.h"

#define MOST_AT_ONCE 10

/* `count` vectors of the entry, whose entries lie `stride` vectors apart. */
TEMPLATE void
select_vectors(vector *out, const vector *table, size_t stride, size_t entries, vector index,
               size_t count) {
    vector found[MOST_AT_ONCE], entry = vector_of(0);
    UNROLLED for (size_t i = 0; i < count; i++)
        found[i] = table[i];
    while (--entries > 0) {
        table += stride;
        entry = vector_add(entry, vector_of(1));
        word_set wanted = words_equal(entry, index);
        UNROLLED for (size_t i = 0; i < count; i++)
            found[i] = vector_blend(wanted, found[i], table[i]);
    }
    UNROLLED for (size_t i = 0; i < count; i++)
        out[i] = found[i];
}

#define CASE(count)                                                                                \
    case count:                                                                                    \
        select_vectors((vector *)out + at, (const vector *)table + at, vectors, entries,           \
                       *(const vector *)index, count);                                             \
        break;

VECTOR_CODE KERNEL void ifma_select(limb *out, const limb *table, size_t words, size_t entries,
                                    const limb index[MOST_LANES]) {
    size_t vectors = words / IFMA_WORDS;
    for (size_t at = 0; at < vectors; at += MOST_AT_ONCE) {
        switch (vectors - at) {
            CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9)
        default:
            CASE(MOST_AT_ONCE)
        }
    }
}

#endif
