#include "cli/side.h"

#include "text/json.h"
#include "text/report.h"

#define MOST_TURNS 10000000
#define MOST_TIMES 200 /* of each side, for --times */
#define LONGEST_ANSWER 16384
#define QUOTED_CHARACTERS 120
#define NANO 9
#define NANOSECONDS_PER_MILLISECOND UINT64_C(1000000)
#define LONGEST_TURN_NANOSECONDS UINT64_C(1000000000000000)
/* A turn this many times its side's median was stalled. A slow spell alone stays below that. */
#define STALLED 2
/* How long a side has to end: after its input did, and after its output did. */
#define ENDING_SECONDS 30
#define DYING_SECONDS 2

static bool read_whole(const char *word, uint64_t largest, uint64_t *value) {
    const char *rest = text_read_decimal(word, largest, value);
    return rest && !*rest;
}

/* Takes [--warm-up MS] COUNT FOLDER WORD..., which end with NULL. */
static void read_side(side *s, size_t number, char **words, const options *given) {
    uint64_t count, warm_up = given->warm_up_ms;
    s->has_own_warm_up = words[0] && text_equal(words[0], "--warm-up");
    if (s->has_own_warm_up) {
        if (!words[1] || !read_whole(words[1], LONGEST_WARM_UP_MS, &warm_up))
            fail(EXIT_BAD_INPUT, "side %zu: --warm-up must be a whole number from 0 to %zu", number,
                 (size_t)LONGEST_WARM_UP_MS);
        words += 2;
    }
    if (!words[0] || !words[1] || !words[2] || !read_whole(words[0], UINT32_MAX, &count) || !count)
        fail(EXIT_BAD_INPUT,
             "write each side as -- [--warm-up MS] COUNT FOLDER PROGRAM [ARGUMENT...]");
    s->folder = words[1];
    s->words = words + 2;
    for (char **word = s->words; *word; word++)
        s->pins_itself |= text_equal(*word, "--pin");
    s->wanted_warm_up_ns = warm_up * NANOSECONDS_PER_MILLISECOND;
    s->turns = timings_create(given->count, count);
    text_append(s->name, sizeof s->name, "side %zu (%s)", number, s->words[0]);
    text_append(s->request, sizeof s->request, "%zu\n", (size_t)count);
}

side_list sides_read(const options *given, random_stream *random) {
    if (given->count == 0 || given->count > MOST_TURNS || given->rest_count == 0)
        fail(EXIT_BAD_INPUT, "give --count from 1 to %zu, and then each side after a --",
             (size_t)MOST_TURNS);
    char **first_words[MOST_SIDES] = {given->rest};
    side_list sides = {.count = given->copies, .turns = given->count, .burst = 1};
    for (size_t i = 0; i < given->rest_count; i++) {
        if (!text_equal(given->rest[i], "--"))
            continue;
        if (sides.count + given->copies > MOST_SIDES)
            fail(EXIT_BAD_INPUT, "there can be at most %zu sides", (size_t)MOST_SIDES);
        given->rest[i] = NULL;
        first_words[sides.count / given->copies] = given->rest + i + 1;
        sides.count += given->copies;
    }
    sides.at = platform_allocate(sides.count * sizeof(side));
    for (size_t i = 0; i < sides.count; i++)
        read_side(&sides.at[i], i + 1, first_words[i / given->copies], given);
    /* A first turn pays for cold caches and new pages. Their number is random, or a stall that
     * comes after so much work, as a collector's does, would always be timed too seldom. */
    sides.untimed_turns = 1 + random_limb(random) % (sides.turns / 2 + 1);
    return sides;
}

static _Noreturn void fail_with_ending(const side *s, const char *what, platform_ending ending) {
    if (ending.how == PLATFORM_STILL_RUNNING)
        fail(EXIT_FAILED, "%s closed its input or its output before its turns ended", s->name);
    fail(EXIT_FAILED, "%s %s, %s %zu", s->name, what,
         ending.how == PLATFORM_SIGNALLED ? "killed by signal" : "with exit status",
         (size_t)ending.number);
}

static _Noreturn void fail_as_gone(side *s) {
    fail_with_ending(s, "ended before its turns did", platform_finish(&s->child, DYING_SECONDS));
}

static char *next_line(side *s) {
    char *line = lines_next(&s->answers);
    if (!line)
        fail_as_gone(s);
    return text_trim(line);
}

static _Noreturn void fail_on_line(const side *s, char *line, const char *before,
                                   const char *after) {
    bool is_cut = text_length(line) > QUOTED_CHARACTERS;
    if (is_cut)
        line[QUOTED_CHARACTERS] = '\0';
    fail(EXIT_FAILED, "%s %s '%s%s'%s", s->name, before, line, is_cut ? "..." : "", after);
}

/* A side that ran ahead of its counts would work during the turns of others. */
static void expect_silence(const side *s) {
    if (lines_has_read_ahead(&s->answers))
        fail(EXIT_FAILED,
             "%s printed more than one line at a time: print one for each count, and anything "
             "else on standard error",
             s->name);
}

static const char *without_spaces(const char *text) {
    while (text_is_space(*text))
        text++;
    return text;
}

void side_start(side *s) {
    uint64_t began = platform_nanoseconds();
    if (!platform_start(&s->child, s->folder, s->words))
        fail(EXIT_FAILED, "%s cannot start in %s", s->name, s->folder);
    s->answers.file = s->child.output;
    s->answers.name = s->name;
    s->answers.longest_line = LONGEST_ANSWER;
    char *line = next_line(s);
    s->startup_ns = platform_nanoseconds() - began;

    const char *reason = text_after(line, "unsupported"), *version = text_after(line, "ready");
    if (reason)
        fail(EXIT_FAILED, "%s is unsupported: %s", s->name,
             *reason ? without_spaces(reason) : "it gives no reason");
    if (!version)
        fail_on_line(s, line, "did not begin with the line 'ready', but with", "");
    expect_silence(s);
    buffer_add(&s->version, without_spaces(version));
    buffer_add_char(&s->version, '\0');
    /* It has no JIT, and its checksums agree only after equal numbers of turns. */
    if (text_after(s->version.text, "rsabench") && !s->has_own_warm_up)
        s->wanted_warm_up_ns = 0;
}

bool side_is_warm(const side *s) {
    return s->warm_up_ns >= s->wanted_warm_up_ns;
}

typedef struct {
    uint64_t own_ns, wall_ns;
    const char *result; /* until the side's next turn */
} turn;

static turn take_turn(side *s) {
    turn taken;
    uint64_t began = platform_nanoseconds();
    if (!platform_write(s->child.input, s->request, text_length(s->request)))
        fail_as_gone(s);
    char *answer = next_line(s);
    taken.wall_ns = platform_nanoseconds() - began;
    const char *rest = text_read_scaled(answer, NANO, LONGEST_TURN_NANOSECONDS, &taken.own_ns);
    if (!rest || !text_is_space(*rest))
        fail_on_line(s, answer, "answered", ", not its seconds and its result");
    expect_silence(s);
    taken.result = without_spaces(rest);
    return taken;
}

void side_take_warm_up_turn(side *s) {
    turn taken = take_turn(s);
    s->warm_up_ns += taken.wall_ns;
    while (s->marks < WARM_UP_MARKS &&
           s->warm_up_ns * WARM_UP_MARKS >= s->marks * s->wanted_warm_up_ns)
        s->mark_ns[s->marks++] = taken.own_ns;
}

void side_take_idle_turn(side *s) {
    take_turn(s);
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

void side_take_timed_turn(side *s) {
    platform_schedule before, after;
    bool known = platform_child_schedule(&s->child, &before);
    turn taken = take_turn(s);
    if (!known || !platform_child_schedule(&s->child, &after))
        s->waited_ns = PLATFORM_UNKNOWN;
    if (s->waited_ns != PLATFORM_UNKNOWN)
        s->waited_ns += (int64_t)waited_in(taken.own_ns, &before, &after);
    s->wall_ns += taken.wall_ns;
    timings_add(&s->turns, taken.own_ns);
    if (s->turns.count == s->turns.capacity)
        buffer_add(&s->result, taken.result);
}

/* The same turns for every side: from the later half of each burst, spread over the whole job. */
static void add_times(buffer *out, const timings *turns, uint64_t burst) {
    size_t kept = 0, seen = 0;
    for (size_t i = 0; i < turns->count; i++)
        kept += i % burst >= burst / 2;
    json_open(out, "nanoseconds", '[');
    for (size_t i = 0; i < turns->count; i++)
        if (i % burst >= burst / 2 && seen++ % ((kept + MOST_TIMES - 1) / MOST_TIMES) == 0)
            json_number(out, NULL, (int64_t)turns->nanoseconds[i], 0);
    json_close(out, ']');
}

static void add_warm_up_times(buffer *out, const side *s) {
    json_open(out, "warm_up_nanoseconds", '[');
    for (size_t i = 0; i < s->marks; i++)
        json_number(out, NULL, (int64_t)s->mark_ns[i], 0);
    json_close(out, ']');
}

static void add_side(buffer *out, const side *s, bool with_times, uint64_t burst) {
    const timings *turns = &s->turns;
    uint64_t usual = timings_at_rank(turns, turns->count / 2), total = 0, lost = 0;
    for (size_t i = 0; i < turns->count; i++) {
        total += turns->nanoseconds[i];
        lost += turns->nanoseconds[i] > STALLED * usual ? turns->nanoseconds[i] - usual : 0;
    }
    json_open(out, NULL, '{');
    json_number(out, "count", (int64_t)(turns->operations_each * turns->count), 0);
    json_number(out, "seconds", (int64_t)total, NANO);
    json_number(out, "lost_seconds", (int64_t)lost, NANO);
    json_number(out, "waited_seconds", s->waited_ns, NANO);
    json_text(out, "result", s->result.text);
    json_text(out, "version", s->version.text);
    json_number(out, "wall_seconds", (int64_t)s->wall_ns, NANO);
    json_number(out, "startup_seconds", (int64_t)s->startup_ns, NANO);
    json_number(out, "warm_up_seconds", (int64_t)s->warm_up_ns, NANO);
    json_number(out, "p50_seconds", timings_percentile(turns, 50), PICOSECOND_DECIMALS);
    json_number(out, "p99_seconds", timings_percentile(turns, 99), PICOSECOND_DECIMALS);
    if (with_times)
        add_times(out, turns, burst);
    if (with_times && s->wanted_warm_up_ns > 0)
        add_warm_up_times(out, s);
    json_close(out, '}');
}

void sides_finish(side_list *sides, buffer *out, bool with_times) {
    json_number(out, "turns", (int64_t)sides->turns, 0);
    json_open(out, "sides", '[');
    for (side *s = sides->at; s < sides->at + sides->count; s++) {
        add_side(out, s, with_times, sides->burst);
        platform_ending ending = platform_finish(&s->child, ENDING_SECONDS);
        if (ending.how == PLATFORM_STILL_RUNNING)
            fail(EXIT_FAILED, "%s still ran %zu s after the end of its input, where it must end",
                 s->name, (size_t)ENDING_SECONDS);
        if (ending.number != 0)
            fail_with_ending(s, "failed after its turns", ending);
        lines_finish(&s->answers);
        buffer_free(&s->version);
        buffer_free(&s->result);
        timings_free(&s->turns);
    }
    json_close(out, ']');
    platform_free(sides->at);
}
