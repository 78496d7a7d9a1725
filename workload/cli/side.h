/* A side is a program that speaks as `serve` does, and is timed by its own clock. Whatever is wrong
 * with one ends this program with a message that names it, and with that all the sides. */
#ifndef RSABENCH_SIDE_H
#define RSABENCH_SIDE_H

#include "cli/options.h"
#include "number/random.h"
#include "number/timings.h"
#include "text/lines.h"

#define WARM_UP_MARKS 100

typedef struct {
    char name[256]; /* for messages */
    const char *folder;
    char **words; /* ends with NULL */
    bool pins_itself, has_own_warm_up;
    uint64_t wanted_warm_up_ns;
    char request[32];

    platform_child child;
    line_reader answers;
    buffer version, result;                   /* the result is that of the last timed turn */
    timings turns;                            /* by its own clock */
    uint64_t startup_ns, warm_up_ns, wall_ns; /* by ours */
    int64_t waited_ns; /* within its timed turns, for the core; or PLATFORM_UNKNOWN */
    /* The turn that was under way at each hundredth of the wanted warm-up. */
    uint64_t mark_ns[WARM_UP_MARKS];
    size_t marks;
} side;

typedef struct {
    side *at;
    size_t count;
    uint64_t turns;         /* timed, for each side */
    uint64_t untimed_turns; /* that each takes just before those */
    uint64_t burst;         /* how many a side takes in a row */
} side_list;

/* Reads the options and the words after `--`. Draws from `random`, and starts nothing. */
side_list sides_read(const options *given, random_stream *random);
/* Starts the side on the processors that this process has now, and waits until it is ready. */
void side_start(side *s);
bool side_is_warm(const side *s);

/* Different sides may take these turns on different threads. */
void side_take_warm_up_turn(side *s);
void side_take_timed_turn(side *s);
/* Counts towards no figure. */
void side_take_idle_turn(side *s);

/* Ends the sides, adds their figures to an open JSON object, and frees them. */
void sides_finish(side_list *sides, buffer *out, bool with_times);

#endif
