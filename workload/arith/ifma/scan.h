/* The look-up in a secret table, an entry at a time, for kernels to do beside their own work. */
#ifndef RSABENCH_IFMA_SCAN_H
#define RSABENCH_IFMA_SCAN_H

#include "arith/ifma/vector.h"

#define MOST_SCANNED 10

/* Gathers up to MOST_SCANNED vectors of the wanted entry. Their `count` is a constant. */
typedef struct {
    vector found[MOST_SCANNED];
    vector distance; /* from the next entry to each word's wanted one */
    const vector *next;
    size_t stride, left;
} table_scan;

/* From vector `first` of entries that have `stride` vectors. */
TEMPLATE void start_scan(table_scan *s, const look_up *wanted, size_t first, size_t stride,
                         size_t count) {
    UNROLLED_FOR (size_t i = 0; i < count; i++)
        s->found[i] = vector_of(0);
    s->distance = *(const vector *)wanted->index;
    s->next = (const vector *)wanted->table + first;
    s->stride = stride;
    s->left = wanted->entries;
}

TEMPLATE void scan_entry(table_scan *s, size_t count) {
    word_set is_wanted = words_equal(s->distance, vector_of(0));
    UNROLLED_FOR (size_t i = 0; i < count; i++)
        s->found[i] = vector_blend(is_wanted, s->found[i], s->next[i]);
    s->distance = vector_add(s->distance, vector_of(UINT64_MAX));
    s->next += s->stride;
    s->left--;
}

TEMPLATE void finish_scan(table_scan *s, vector *out, size_t count) {
    while (s->left > 0)
        scan_entry(s, count);
    UNROLLED_FOR (size_t i = 0; i < count; i++)
        out[i] = s->found[i];
}

#endif
