/* The times of steps that each did the same number of operations. */
#ifndef RSABENCH_TIMINGS_H
#define RSABENCH_TIMINGS_H

#include "platform/platform.h"

#define PICOSECOND_DECIMALS 12

typedef struct {
    uint64_t *nanoseconds;
    size_t count, capacity;
    uint64_t operations_each;
} timings;

timings timings_create(size_t capacity, uint64_t operations_each);
/* Drops the time if there is no room. Allocates nothing. */
void timings_add(timings *t, uint64_t nanoseconds);
/* The time that would be at this index, from 0, if they were sorted. */
uint64_t timings_at_rank(const timings *t, size_t rank);
/* The picoseconds of one operation, by the nearest rank; PLATFORM_UNKNOWN if there are no times. */
int64_t timings_percentile(const timings *t, unsigned percent);
void timings_free(timings *t);

#endif
