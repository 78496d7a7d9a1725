/* Gives several programs short turns on one core, so that a machine's changing speed meets them
 * all alike. Each speaks as `serve` does, and is timed by its own clock. */
#include "cli/commands.h"
#include "number/random.h"
#include "text/json.h"
#include "text/lines.h"
#include "text/report.h"

#define MOST_SIDES 256
#define MOST_TURNS 10000000
#define MOST_TIMES 200 /* of each side, for --times */
#define LONGEST_ANSWER 16384
#define NANO 9
#define NANOSECONDS UINT64_C(1000000000)
#define LONGEST_TURN_SECONDS 1000000
/* A turn this many times its side's median was stalled. A slow spell alone stays below that. */
#define STALLED 2

typedef struct {
    const char *program;
    platform_child child;
    line_reader answers;
    uint64_t count;
    char request[32];
    uint64_t *nanoseconds; /* of each turn */
    int64_t waited_ns;     /* within its turns, for the core; or PLATFORM_UNKNOWN */
    const char *result;    /* the latest; it lies in `answers` */
} side;

static char *answer_of(side *s) {
    char *line = lines_next(&s->answers);
    if (!line)
        fail(EXIT_FAILED, "%s ended before its turns did", s->program);
    return line;
}

/* Takes COUNT FOLDER WORD... up to the next `--`, and returns how many words that was. */
static size_t start_side(side *s, char **words, size_t left, uint64_t turns) {
    size_t length = 0;
    while (length < left && !text_equal(words[length], "--"))
        length++;
    const char *rest = length < 3 ? NULL : text_read_decimal(words[0], UINT32_MAX, &s->count);
    if (!rest || *rest || s->count == 0)
        fail(EXIT_BAD_INPUT, "write each side as -- COUNT FOLDER PROGRAM [ARGUMENT...]");
    words[length] = NULL;
    s->program = words[2];
    if (!platform_start(&s->child, words[1], words + 2))
        fail(EXIT_FAILED, "cannot start %s in %s", s->program, words[1]);
    s->answers.file = s->child.output;
    s->answers.name = s->program;
    s->answers.longest_line = LONGEST_ANSWER;
    s->nanoseconds = platform_allocate(turns * sizeof *s->nanoseconds);
    text_append(s->request, sizeof s->request, "%zu\n", (size_t)s->count);
    return length + 1;
}

/* Reads seconds in plain decimals. Returns what follows them, or NULL. */
static const char *read_seconds(const char *text, uint64_t *nanoseconds) {
    if (!(text = text_read_decimal(text, LONGEST_TURN_SECONDS, nanoseconds)))
        return NULL;
    *nanoseconds *= NANOSECONDS;
    if (*text == '.')
        for (uint64_t unit = NANOSECONDS / 10; *++text >= '0' && *text <= '9'; unit /= 10)
            *nanoseconds += unit * (uint64_t)(*text - '0');
    return text;
}

static uint64_t take_turn(side *s) {
    if (!platform_write(s->child.input, s->request, text_length(s->request)))
        fail(EXIT_FAILED, "%s ended before its turns did", s->program);
    uint64_t nanoseconds;
    const char *answer = answer_of(s), *rest = read_seconds(answer, &nanoseconds);
    if (!rest || *rest != ' ')
        fail(EXIT_FAILED, "%s answered '%s', not its seconds and its result", s->program, answer);
    s->result = rest + 1;
    return nanoseconds;
}

/* The part of a turn for which another process, or the hypervisor, had the core. A side that sleeps
 * or is blocked does not wait in this sense: that time is its own. */
static uint64_t waited_in(uint64_t nanoseconds, const platform_schedule *before,
                          const platform_schedule *after) {
    uint64_t ran = after->running_ns - before->running_ns;
    uint64_t off_core = nanoseconds > ran ? nanoseconds - ran : 0;
    /* It never left the core, so whatever it lacks was stolen. */
    if (before->only_thread && after->only_thread && after->slices == before->slices + 1)
        return off_core;
    /* It may also have waited before its clock began. */
    uint64_t queued = after->waiting_ns - before->waiting_ns;
    return queued < off_core ? queued : off_core;
}

static uint64_t take_timed_turn(side *s) {
    platform_schedule before, after;
    bool known = platform_child_schedule(&s->child, &before);
    uint64_t nanoseconds = take_turn(s);
    if (!known || !platform_child_schedule(&s->child, &after))
        s->waited_ns = PLATFORM_UNKNOWN;
    if (s->waited_ns != PLATFORM_UNKNOWN)
        s->waited_ns += (int64_t)waited_in(nanoseconds, &before, &after);
    return nanoseconds;
}

static void shuffle(size_t *order, size_t count, random_stream *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_limb(random) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

/* By bisection on the value, which needs no sorting. */
static uint64_t median(const uint64_t *values, uint64_t count) {
    uint64_t found = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1) {
        uint64_t below = 0;
        for (uint64_t i = 0; i < count; i++)
            below += values[i] < (found | bit);
        found |= below <= count / 2 ? bit : 0;
    }
    return found;
}

/* The same turns for every side, spread over the whole job. */
static void add_times(buffer *out, const side *s, uint64_t turns) {
    json_open(out, "nanoseconds", '[');
    for (uint64_t i = 0; i < turns; i += (turns + MOST_TIMES - 1) / MOST_TIMES)
        json_number(out, NULL, (int64_t)s->nanoseconds[i], 0);
    json_close(out, ']');
}

static void add_side(buffer *out, const side *s, uint64_t turns, bool with_times) {
    uint64_t usual = median(s->nanoseconds, turns), total = 0, lost = 0;
    for (uint64_t i = 0; i < turns; i++) {
        total += s->nanoseconds[i];
        lost += s->nanoseconds[i] > STALLED * usual ? s->nanoseconds[i] - usual : 0;
    }
    json_open(out, NULL, '{');
    json_number(out, "count", (int64_t)(s->count * turns), 0);
    json_number(out, "seconds", (int64_t)total, NANO);
    json_number(out, "lost_seconds", (int64_t)lost, NANO);
    json_number(out, "waited_seconds", s->waited_ns, NANO);
    json_text(out, "result", s->result);
    if (with_times)
        add_times(out, s, turns);
    json_close(out, '}');
}

void command_turns(const options *given) {
    uint64_t turns = given->count;
    if (turns == 0 || turns > MOST_TURNS || given->rest_count == 0)
        fail(EXIT_BAD_INPUT, "give --count from 1 to %zu, and then each side after a --",
             (size_t)MOST_TURNS);
    side *sides[MOST_SIDES];
    size_t count = 0, order[MOST_SIDES] = {0};
    for (size_t at = 0; at < given->rest_count; count++) {
        if (count == MOST_SIDES)
            fail(EXIT_BAD_INPUT, "at most %zu sides can take turns", (size_t)MOST_SIDES);
        sides[count] = platform_allocate(sizeof(side));
        at += start_side(sides[count], given->rest + at, given->rest_count - at, turns);
    }
    /* Only now, or a side with several threads would inherit a single core. */
    if (given->pin)
        platform_pin(1);
    for (size_t i = 0; i < count; i++)
        if (!text_after(answer_of(sides[i]), "ready"))
            fail(EXIT_FAILED, "%s did not begin with the line 'ready'", sides[i]->program);

    /* A first turn pays for cold caches and new pages. The warm-up's length is random, or a stall
     * that comes after so much work, as a collector's does, would always be timed too seldom. */
    random_stream random = random_start(given->seed, FOR_ORDER, 0);
    for (uint64_t warm_up = 1 + random_limb(&random) % (turns / 2 + 1); warm_up > 0; warm_up--)
        for (size_t i = 0; i < count; i++)
            take_turn(sides[i]);
    for (uint64_t turn = 0; turn < turns; turn++) {
        shuffle(order, count, &random);
        for (size_t i = 0; i < count; i++)
            sides[order[i]]->nanoseconds[turn] = take_timed_turn(sides[order[i]]);
    }

    buffer out = {0};
    json_open(&out, NULL, '{');
    json_number(&out, "turns", (int64_t)turns, 0);
    json_open(&out, "sides", '[');
    for (size_t i = 0; i < count; i++) {
        add_side(&out, sides[i], turns, given->times);
        if (!platform_finish(&sides[i]->child))
            fail(EXIT_FAILED, "%s failed after its turns", sides[i]->program);
        lines_finish(&sides[i]->answers);
        platform_free(sides[i]->nanoseconds);
        platform_free(sides[i]);
    }
    json_close(&out, ']');
    json_finish(&out, NULL);
}
