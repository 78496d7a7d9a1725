#include "number/timings.h"

timings timings_create(size_t capacity, uint64_t operations_each) {
    return (timings){.nanoseconds = platform_allocate(capacity * sizeof(uint64_t)),
                     .capacity = capacity,
                     .operations_each = operations_each};
}

void timings_add(timings *t, uint64_t nanoseconds) {
    if (t->count < t->capacity)
        t->nanoseconds[t->count++] = nanoseconds;
}

/* By bisection on the value, which needs no sorting. */
uint64_t timings_at_rank(const timings *t, size_t rank) {
    uint64_t used_bits = 1, found = 0;
    for (size_t i = 0; i < t->count; i++)
        used_bits |= t->nanoseconds[i];
    for (uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(used_bits)); bit; bit >>= 1) {
        size_t below = 0;
        for (size_t i = 0; i < t->count; i++)
            below += t->nanoseconds[i] < (found | bit);
        found |= below <= rank ? bit : 0;
    }
    return found;
}

int64_t timings_percentile(const timings *t, unsigned percent) {
    if (t->count == 0)
        return PLATFORM_UNKNOWN;
    uint64_t step = timings_at_rank(t, (t->count * percent + 99) / 100 - 1);
    return (int64_t)(step * 1000 / t->operations_each);
}

void timings_free(timings *t) {
    platform_free(t->nanoseconds);
}
