/* The entry point, memory and the clock. */
#include "platform/posix/posix.h"

#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    platform_exit(rsabench_main(argc, argv));
}

_Noreturn void platform_exit(int status) {
    end_children();
    exit(status);
}

void *platform_allocate(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, 64, bytes ? bytes : 1) != 0)
        system_fail("out of memory");
    /* Writing every page now keeps page faults out of timed loops. */
    return memset(memory, 0, bytes);
}

void platform_free(void *memory) {
    free(memory);
}

uint64_t platform_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void platform_sleep(uint32_t milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}
