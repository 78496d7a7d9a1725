/* Which processors to pin to. Windows numbers the hardware threads of a core side by side and
 * Linux usually does not, so "the last two" would be one core on one and two on the other. */
#include "platform/system.h"

static bool core_is_taken(const processor *processors, size_t count, uint32_t core) {
    for (size_t i = 0; i < count; i++)
        if (processors[i].chosen && processors[i].core == core)
            return true;
    return false;
}

/* A free core comes first, then a fast one, then the last, which gets the fewest interrupts. */
static size_t choose_another(processor *processors, size_t count) {
    size_t best = 0;
    uint64_t best_merit = 0;
    for (size_t i = 0; i < count; i++) {
        if (processors[i].chosen)
            continue;
        uint64_t is_free = !core_is_taken(processors, count, processors[i].core);
        uint64_t merit = is_free << 32 | processors[i].rank;
        if (merit >= best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    processors[best].chosen = true;
    return best;
}

void choose_processors(processor *processors, size_t count, size_t wanted) {
    for (size_t taken = 0; taken < wanted && taken < count; taken++)
        choose_another(processors, count);
}

static processor allowed[MAX_PROCESSORS];
static size_t allowed_count;

size_t platform_pinnable_processors(void) {
    if (allowed_count == 0)
        allowed_count = system_list_processors(allowed);
    return allowed_count;
}

static size_t mark_all(bool chosen) {
    size_t count = platform_pinnable_processors();
    for (size_t i = 0; i < count; i++)
        allowed[i].chosen = chosen;
    return count;
}

bool platform_pin(size_t cores) {
    system_run_at_full_speed();
    size_t count = mark_all(false);
    choose_processors(allowed, count, cores);
    return system_confine(allowed, count);
}

bool platform_pin_to(size_t index) {
    /* Kept between calls, since choosing is slow among hundreds of processors. */
    static size_t order[MAX_PROCESSORS], ordered;
    system_run_at_full_speed();
    size_t count = mark_all(false);
    if (index >= count)
        return false;
    for (size_t i = 0; i < ordered; i++)
        allowed[order[i]].chosen = true;
    while (ordered <= index)
        order[ordered++] = choose_another(allowed, count);
    return system_confine(&allowed[order[index]], 1);
}

void platform_unpin(void) {
    system_confine(allowed, mark_all(true));
}
