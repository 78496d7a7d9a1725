/* Runs several programs at once, each driven by a thread of its own, so that none waits for
 * another. */
#include "cli/commands.h"
#include "cli/side.h"
#include "text/json.h"
#include "text/report.h"

#define NANO 9

typedef struct {
    side_list sides;
    size_t unfinished; /* sides with timed turns left */
    uint64_t ended;    /* the last timed turn */
} crew;

/* One at a time, so that each start-up is timed alone. Returns whether they are pinned. */
static bool start_all(side_list *sides, bool pin) {
    bool pinned = pin && sides->count <= platform_pinnable_processors();
    for (size_t i = 0; i < sides->count; i++)
        if (sides->at[i].pins_itself && !pinned)
            fail(EXIT_BAD_INPUT,
                 "%s has --pin, which would put the workers on one core: leave it out",
                 sides->at[i].name);
    for (size_t i = 0; i < sides->count; i++) {
        if (pinned && !platform_pin_to(i))
            fail(EXIT_FAILED, "the system refuses to pin %s: leave out --pin", sides->at[i].name);
        side_start(&sides->at[i]);
    }
    if (pinned)
        platform_unpin();
    return pinned;
}

static void warm_up(void *context, size_t index, size_t thread) {
    (void)thread;
    side *s = &((crew *)context)->sides.at[index];
    while (!side_is_warm(s))
        side_take_warm_up_turn(s);
}

static void take_untimed_turns(void *context, size_t index, size_t thread) {
    (void)thread;
    side_list *sides = &((crew *)context)->sides;
    for (uint64_t turn = 0; turn < sides->untimed_turns; turn++)
        side_take_warm_up_turn(&sides->at[index]);
}

/* A side that is done works on, or the slower ones would end on an emptier machine. */
static void take_timed_turns(void *context, size_t index, size_t thread) {
    (void)thread;
    crew *c = context;
    for (uint64_t turn = 0; turn < c->sides.turns; turn++)
        side_take_timed_turn(&c->sides.at[index]);
    if (__atomic_sub_fetch(&c->unfinished, 1, __ATOMIC_SEQ_CST) == 0)
        c->ended = platform_nanoseconds();
    while (__atomic_load_n(&c->unfinished, __ATOMIC_SEQ_CST) > 0)
        side_take_idle_turn(&c->sides.at[index]);
}

void command_workers(const options *given) {
    random_stream random = random_start(given->seed, FOR_ORDER, 0);
    crew c = {.sides = sides_read(given, &random)};
    size_t count = c.unfinished = c.sides.count;
    bool pinned = start_all(&c.sides, given->pin);

    platform_pool *pool = platform_pool_create(count);
    platform_pool_run(pool, warm_up, &c, count);
    platform_pool_run(pool, take_untimed_turns, &c, count);
    uint64_t began = platform_nanoseconds();
    platform_pool_run(pool, take_timed_turns, &c, count);
    platform_pool_destroy(pool);

    buffer out = {0};
    json_open(&out, NULL, '{');
    sides_finish(&c.sides, &out, given->times);
    json_number(&out, "wall_seconds", (int64_t)(c.ended - began), NANO);
    json_flag(&out, "pinned", pinned);
    json_finish(&out, NULL);
}
