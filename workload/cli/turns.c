/* Gives several programs short turns, so that a machine's changing speed meets them all alike. A
 * side is suspended while it waits, or its threads would work in the time of others. */
#include "cli/commands.h"
#include "cli/sides.h"
#include "number/random.h"

/* The last untimed turn is left for the core on which the side is timed. */
static void warm_up(void *sides, size_t index, size_t thread) {
    (void)thread;
    side *s = &((side_list *)sides)->at[index];
    side_warm_up(s);
    side_take_untimed_turns(s, s->plan.untimed - (s->plan.untimed > 0));
    side_suspend(s);
}

/* As many at once as there are processors. */
static void warm_up_all(side_list *sides) {
    size_t processors = platform_usable_processors();
    platform_pool *pool =
        platform_pool_create(sides->count < processors ? sides->count : processors);
    platform_pool_run(pool, warm_up, sides, sides->count);
    platform_pool_destroy(pool);
}

static void shuffle(size_t *order, size_t count, random_stream *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_limb(random) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

/* A burst shows what follows another side's work, so it must not follow its own side's. */
static void draw_order(size_t *order, size_t count, uint64_t burst, random_stream *random) {
    size_t last = order[count - 1];
    do
        shuffle(order, count, random);
    while (burst > 1 && count > 1 && order[0] == last);
}

/* Returns whether any side has turns left. */
static bool take_cycle(side_list *sides, uint64_t cycle, uint64_t burst, const size_t *order) {
    bool goes_on = false;
    for (size_t i = 0; i < sides->count; i++) {
        side *s = &sides->at[order[i]];
        uint64_t due = cycle % s->plan.every == 0 ? burst : 0;
        if (due > 0 && side_has_timed_turns_left(s))
            side_take_lead_in(s);
        for (; due > 0 && side_has_timed_turns_left(s); due--)
            side_take_timed_turn(s, true);
        goes_on |= side_has_timed_turns_left(s);
    }
    return goes_on;
}

void command_turns(const options *given) {
    side_list sides = sides_read(given);
    side *end = sides.at + sides.count;
    sides_start(&sides, given);
    for (side *s = sides.at; s < end; s++) {
        side_await_ready(s);
        side_suspend(s);
    }
    warm_up_all(&sides);
    sides.pinned = given->pin && platform_pin(1);
    for (side *s = sides.at; s < end; s++) {
        if (sides.pinned && !s->pins_itself) /* which may want a core for each of its threads */
            sides.pinned = platform_share_processors(&s->child);
        side_take_untimed_turns(s, s->plan.untimed > 0);
        side_suspend(s);
    }
    random_stream random = random_start(given->seed, FOR_ORDER, 0);
    size_t order[MOST_SIDES] = {0};
    uint64_t cycle = 0;
    sides_begin_timing(&sides);
    do
        draw_order(order, sides.count, given->burst, &random);
    while (take_cycle(&sides, cycle++, given->burst, order));
    sides_end_timing(&sides);
    for (side *s = sides.at; s < end; s++) {
        side_take_singles(s);
        side_suspend(s);
    }
    sides_finish(&sides, given);
}
