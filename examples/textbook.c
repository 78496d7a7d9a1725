/* Textbook RSA by square-and-multiply, as a program for rsalab: see docs/programs.md.
 * It is not constant-time, so it is for measuring only. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define MOST_LIMBS 128 /* 8192 bits */

typedef struct {
    uint64_t limb[MOST_LIMBS + 2]; /* the lowest first */
} number;

static number n, r_squared;
static uint64_t minus_inverse; /* of n, modulo 2^64 */
static int limbs;

static number from_hex(const char *hex) {
    number x = {{0}};
    for (size_t i = 0, length = strlen(hex); i < length && i < 16 * MOST_LIMBS; i++) {
        char digit = hex[length - 1 - i];
        x.limb[i / 16] |= (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10) << i % 16 * 4;
    }
    return x;
}

/* Brings an x that is below 2n below n. */
static void reduce(number *x) {
    uint64_t less[MOST_LIMBS + 1], borrow = 0;
    for (int i = 0; i <= limbs; i++) {
        unsigned __int128 difference = (unsigned __int128)x->limb[i] - n.limb[i] - borrow;
        less[i] = (uint64_t)difference;
        borrow = (uint64_t)(difference >> 64) & 1;
    }
    if (!borrow)
        memcpy(x->limb, less, sizeof *less * (size_t)(limbs + 1));
}

static void add_multiple(number *sum, const number *x, uint64_t factor) {
    unsigned __int128 carry = 0;
    for (int i = 0; i < limbs + 2; i++, carry >>= 64) {
        carry += (unsigned __int128)x->limb[i] * factor + sum->limb[i];
        sum->limb[i] = (uint64_t)carry;
    }
}

/* Montgomery's product: a b / R modulo n, where R is 2^bits. */
static number multiply(const number *a, const number *b) {
    number sum = {{0}};
    for (int i = 0; i < limbs; i++) {
        add_multiple(&sum, a, b->limb[i]);
        add_multiple(&sum, &n, sum.limb[0] * minus_inverse);
        memmove(sum.limb, sum.limb + 1, sizeof *sum.limb * (size_t)(limbs + 1));
        sum.limb[limbs + 1] = 0;
    }
    reduce(&sum);
    return sum;
}

static void prepare_modulus(void) {
    minus_inverse = 1;
    for (int i = 0; i < 6; i++) /* each of Newton's steps doubles the correct bits */
        minus_inverse *= 2 + n.limb[0] * minus_inverse;
    r_squared = (number){{1}};
    for (int i = 0; i < 2 * 64 * limbs; i++) {
        number same = r_squared;
        add_multiple(&r_squared, &same, 1);
        reduce(&r_squared);
    }
}

static int bit_of(const number *x, int bit) {
    return x->limb[bit / 64] >> bit % 64 & 1;
}

static number power(const number *x, const number *exponent) {
    number base = multiply(x, &r_squared), result = base, one = {{1}};
    int bit = 64 * limbs - 1;
    while (!bit_of(exponent, bit))
        bit--;
    while (bit-- > 0) {
        result = multiply(&result, &result);
        if (bit_of(exponent, bit))
            result = multiply(&result, &base);
    }
    return multiply(&result, &one);
}

static double seconds_since(const struct timespec *began) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)(now.tv_sec - began->tv_sec) + (double)(now.tv_nsec - began->tv_nsec) / 1e9;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fputs("usage: textbook OPERATION VARIANT BITS KEY INPUT\n", stderr);
        return 2;
    }
    char path[1024], hex[3][16 * MOST_LIMBS + 1];
    snprintf(path, sizeof path, "%s.txt", argv[4]);
    FILE *key = fopen(path, "r");
    if (!key || fscanf(key, "%2048s %2048s %2048s", hex[0], hex[1], hex[2]) != 3) {
        fprintf(stderr, "cannot read n, e and d from %s\n", path);
        return 1;
    }
    fclose(key);
    limbs = (int)(strlen(hex[0]) + 15) / 16;
    n = from_hex(hex[0]);
    number exponent = from_hex(hex[strcmp(argv[1], "encrypt") == 0 ? 1 : 2]);
    /* Volatile, or the compiler might do the operation once for the whole loop. */
    volatile number input = from_hex(argv[5]), result = {{0}};
    prepare_modulus();

    puts("ready textbook 1");
    fflush(stdout);
    for (long count; scanf("%ld", &count) == 1; fflush(stdout)) {
        struct timespec began;
        timespec_get(&began, TIME_UTC);
        while (count-- > 0) {
            number x = input;
            result = power(&x, &exponent);
        }
        printf("%.9f ", seconds_since(&began));
        for (int i = limbs - 1; i >= 0; i--)
            printf("%016llx", (unsigned long long)result.limb[i]);
        putchar('\n');
    }
    return 0;
}
