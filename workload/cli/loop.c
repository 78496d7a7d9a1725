#include "cli/loop.h"

#include "number/checksum.h"
#include "variants/variant.h"

static held_key *read_matching_key(const options *given) {
    held_key *held = held_key_read(given->key);
    if (!text_equal(held->shape.name, given->shape.name) || held->shape.bits != given->shape.bits)
        key_refuse(&held->key, "this key is %s at %zu bits, not %s at %zu bits", held->shape.name,
                   held->shape.bits, given->shape.name, given->shape.bits);
    return held;
}

/* A key of the full size would add its long-tailed time to the set-up of every sample. */
static held_key *make_smallest_key(const options *given) {
    key_shape shape = given->shape;
    variant_describe(&shape, MIN_MODULUS_BITS);
    while (shape.why_impossible[0])
        variant_describe(&shape, shape.bits + LIMB_BITS);
    return held_key_make(&shape, given->engine, 0, false);
}

timed_loop loop_open(const options *given) {
    options_require_supported(given->op, &given->shape);
    size_t useful_threads = operation_is_private(given->op) ? given->shape.tasks : 1;
    timed_loop loop = {
        .seed = given->seed,
        .threads = given->threads < useful_threads ? given->threads : useful_threads,
    };
    loop.pinned = given->pin && platform_pin(loop.threads);
    if (given->op == KEYGEN) {
        loop.held = given->key ? read_matching_key(given) : make_smallest_key(given);
        held_key_prove(loop.held, given->engine);
        loop.maker = maker_create(&given->shape, given->engine, false);
        return loop;
    }
    loop.held = given->key ? read_matching_key(given)
                           : held_key_make(&given->shape, given->engine, given->seed, false);
    cipher *c = cipher_open(&loop.held->shape, &loop.held->key, given->engine, loop.threads);
    loop.messages = bench_create(c, given->op, given->seed);
    bench_prove_round_trip(&loop.messages, &loop.held->key);
    return loop;
}

uint64_t loop_run(timed_loop *loop, uint64_t count) {
    uint64_t checksum = CHECKSUM_START;
    if (!loop->maker) {
        checksum = bench_loop(&loop->messages, count);
        loop->messages.seed++;
        return checksum;
    }
    for (uint64_t i = 0; i < count; i++) {
        maker_make(loop->maker, &loop->held->key, loop->seed, loop->keys_made++);
        checksum = key_checksum(checksum, &loop->held->key);
    }
    return checksum;
}

void loop_close(timed_loop *loop) {
    if (loop->maker)
        maker_destroy(loop->maker);
    else
        cipher_close(loop->messages.cipher);
    platform_free(loop->held);
}
