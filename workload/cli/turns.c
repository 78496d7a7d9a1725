/* Gives several programs short turns on one core, so that a machine's changing speed meets them
 * all alike. */
#include "cli/commands.h"
#include "cli/side.h"
#include "text/json.h"

#define BURST 8

/* One at a time, so that each start-up is timed alone. */
static void start_all(side_list *sides, bool pin) {
    for (side *s = sides->at; s < sides->at + sides->count; s++) {
        if (pin && s->pins_itself)
            platform_unpin(); /* it may want a core for each of its threads */
        else if (pin)
            platform_pin(1);
        side_start(s);
    }
    if (pin)
        platform_pin(1);
}

static void warm_up(side_list *sides) {
    for (side *s = sides->at; s < sides->at + sides->count; s++)
        while (!side_is_warm(s))
            side_take_warm_up_turn(s);
    for (uint64_t turn = 0; turn < sides->untimed_turns; turn++)
        for (size_t i = 0; i < sides->count; i++)
            side_take_warm_up_turn(&sides->at[i]);
}

/* A core changes its clock for up to a millisecond when AVX-512 code starts or stops. Totals
 * average that out, but a side is set against the reference turn by turn, and must first settle. */
static uint64_t burst_of(const side_list *sides) {
    for (const side *s = sides->at; s < sides->at + sides->count; s++)
        if (text_equal(s->version.text, "rsabench reference"))
            return sides->turns < BURST ? sides->turns : BURST;
    return 1;
}

static void shuffle(size_t *order, size_t count, random_stream *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_limb(random) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

void command_turns(const options *given) {
    random_stream random = random_start(given->seed, FOR_ORDER, 0);
    side_list sides = sides_read(given, &random);
    start_all(&sides, given->pin);
    warm_up(&sides);
    size_t order[MOST_SIDES] = {0};
    sides.burst = burst_of(&sides);
    for (uint64_t first = 0; first < sides.turns; first += sides.burst) {
        shuffle(order, sides.count, &random);
        for (size_t i = 0; i < sides.count; i++)
            for (uint64_t turn = first; turn < first + sides.burst && turn < sides.turns; turn++)
                side_take_timed_turn(&sides.at[order[i]]);
    }
    buffer out = {0};
    json_open(&out, NULL, '{');
    sides_finish(&sides, &out, given->times);
    json_finish(&out, NULL);
}
