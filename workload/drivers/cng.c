/* Windows' CNG, through bcrypt.dll and its default provider.
 *
 *     cng OPERATION VARIANT BITS KEY INPUT
 *
 * Wine has a bcrypt.dll of its own, on GnuTLS, and the ready line then says so. */
#include "drivers/driver.h"
#include "key/pkcs8.h"
#include "number/octets.h"
#include "platform/windows/windows_layer.h"
#include "text/hex.h"
#include "text/report.h"

#define BCRYPT_PAD_NONE 1
#define BCRYPT_PAD_PKCS1 2
#define BCRYPT_PAD_OAEP 4
#define BCRYPT_PAD_PSS 8
#define BCRYPT_HASH_REUSABLE_FLAG 0x20
#define BCRYPT_RSAPRIVATE_MAGIC 0x32415352
#define STATUS_INVALID_SIGNATURE 0xC000A000u
#define STATUS_NOT_IMPLEMENTED 0xC0000002u

typedef uint32_t ulong;

/* BCRYPT_RSAKEY_BLOB, and the numbers that follow it: e, N, and in a private key p and q. */
typedef struct {
    ulong magic, bits, exponent_bytes, modulus_bytes, p_bytes, q_bytes;
    uint8_t numbers[4 * MAX_MODULUS_BYTES];
} key_blob;

/* clang-format off */
#define IN_BCRYPT(F) \
    F(BCryptOpenAlgorithmProvider, void **, const win_char *, const win_char *, ulong) \
    F(BCryptCreateHash, void *, void **, void *, ulong, void *, ulong, ulong) \
    F(BCryptHashData, void *, const uint8_t *, ulong, ulong) \
    F(BCryptFinishHash, void *, uint8_t *, ulong, ulong) \
    F(BCryptImportKeyPair, void *, void *, const win_char *, void **, key_blob *, ulong, ulong) \
    F(BCryptExportKey, void *, void *, const win_char *, key_blob *, ulong, ulong *, ulong) \
    F(BCryptGenerateKeyPair, void *, void **, ulong, ulong) \
    F(BCryptFinalizeKeyPair, void *, ulong) \
    F(BCryptDestroyKey, void *) \
    F(BCryptSignHash, void *, void *, uint8_t *, ulong, uint8_t *, ulong, ulong *, ulong) \
    F(BCryptVerifySignature, void *, void *, uint8_t *, ulong, const uint8_t *, ulong, ulong) \
    F(BCryptEncrypt, CIPHER_PARAMETERS) \
    F(BCryptDecrypt, CIPHER_PARAMETERS)
#define CIPHER_PARAMETERS \
    void *, const uint8_t *, ulong, void *, void *, ulong, uint8_t *, ulong, ulong *, ulong
/* clang-format on */

#define DECLARE(name, ...) static ulong (*name)(__VA_ARGS__);
#define FIND(name, ...) name = system_function("bcrypt.dll", #name);

IN_BCRYPT(DECLARE)

/* BCRYPT_PSS_PADDING_INFO, which starts as that of PKCS#1 does, and BCRYPT_OAEP_PADDING_INFO. */
static struct {
    const win_char *hash;
    ulong salt_bytes;
} for_signatures = {u"SHA256", SALT_BYTES};
static struct {
    const win_char *hash;
    uint8_t *label;
    ulong label_bytes;
} for_oaep = {u"SHA256", NULL, 0};

static const struct {
    ulong flag;
    void *details;
} paddings[] = {
    [RAW] = {BCRYPT_PAD_NONE, NULL},
    [PKCS1] = {BCRYPT_PAD_PKCS1, &for_signatures},
    [PSS] = {BCRYPT_PAD_PSS, &for_signatures},
    [OAEP] = {BCRYPT_PAD_OAEP, &for_oaep},
};

static void *rsa, *pair, *hashing;
static ulong last_status;

static void *system_function(const char *library, const char *name) {
    win_function found = optional_function(library, name);
    if (!found)
        driver_unsupported("its %s has no %s", library, name);
    return (void *)found;
}

static bool ok(ulong status) {
    return (last_status = status) == 0;
}

static bool hash(span message, uint8_t *digest) {
    return ok(BCryptHashData(hashing, message.data, (ulong)message.length, 0)) &&
           ok(BCryptFinishHash(hashing, digest, SHA256_BYTES, 0));
}

static bool cipher(const request *asked, result *out) {
    ulong length = 0;
    bool done = ok((asked->action == ENCRYPT ? BCryptEncrypt : BCryptDecrypt)(
        pair, asked->input.data, (ulong)asked->input.length, paddings[asked->padding].details, NULL,
        0, out->data, (ulong)asked->bits / 8, &length, paddings[asked->padding].flag));
    out->length = length;
    return done;
}

static bool sign(const request *asked, result *out) {
    uint8_t digest[SHA256_BYTES];
    ulong length = 0;
    bool done = hash(asked->input, digest) &&
                ok(BCryptSignHash(pair, &for_signatures, digest, sizeof digest, out->data,
                                  (ulong)asked->bits / 8, &length, paddings[asked->padding].flag));
    out->length = length;
    return done;
}

static bool verify(const request *asked, result *out) {
    uint8_t digest[SHA256_BYTES];
    span signature = asked->signature;
    out->data[0] =
        hash(asked->input, digest) &&
        ok(BCryptVerifySignature(pair, &for_signatures, digest, sizeof digest, signature.data,
                                 (ulong)signature.length, paddings[asked->padding].flag));
    out->length = 1;
    return out->data[0] || last_status == STATUS_INVALID_SIGNATURE;
}

static void forget_key(void) {
    if (pair)
        BCryptDestroyKey(pair);
    pair = NULL;
}

static ulong put_number(uint8_t **at, const big *number) {
    size_t length = bytes_for_bits(big_bits(number));
    octets_from_limbs(*at, length, number->at);
    *at += length;
    return (ulong)length;
}

/* bcrypt.dll reads no PKCS#8, so rsabench's reader does that part. */
static bool load(const request *asked, result *out) {
    (void)out;
    static pkcs8_key read;
    static key_blob blob = {.magic = BCRYPT_RSAPRIVATE_MAGIC};
    const char *fault = pkcs8_read(&read, asked->pem.text);
    if (fault)
        fail(EXIT_BAD_INPUT, "cannot read the key: %s", fault);
    uint8_t *end = blob.numbers;
    blob.bits = (ulong)big_bits(&read.n);
    blob.exponent_bytes = put_number(&end, &read.e);
    blob.modulus_bytes = put_number(&end, &read.n);
    blob.p_bytes = put_number(&end, &read.factors[0].prime);
    blob.q_bytes = put_number(&end, &read.factors[1].prime);
    forget_key();
    ulong length = (ulong)(end - (uint8_t *)&blob);
    return ok(BCryptImportKeyPair(rsa, NULL, u"RSAPRIVATEBLOB", &pair, &blob, length, 0));
}

static bool keygen(const request *asked, result *out) {
    (void)out;
    forget_key();
    return ok(BCryptGenerateKeyPair(rsa, &pair, (ulong)asked->bits, 0)) &&
           ok(BCryptFinalizeKeyPair(pair, 0));
}

static bool read_modulus(const request *asked, result *out) {
    static key_blob blob;
    ulong length;
    out->length = asked->bits / 8;
    if (!ok(BCryptExportKey(pair, NULL, u"RSAPUBLICBLOB", &blob, sizeof blob, &length, 0)))
        return false;
    memcpy(out->data, blob.numbers + blob.exponent_bytes, out->length);
    return blob.modulus_bytes == out->length;
}

static bool set_up(const request *asked) {
    void *provider;
    IN_BCRYPT(FIND)
    return ok(BCryptOpenAlgorithmProvider(&rsa, u"RSA", NULL, 0)) &&
           ok(BCryptOpenAlgorithmProvider(&provider, u"SHA256", NULL, BCRYPT_HASH_REUSABLE_FLAG)) &&
           ok(BCryptCreateHash(provider, &hashing, NULL, 0, NULL, 0, BCRYPT_HASH_REUSABLE_FLAG)) &&
           (asked->action == KEYGEN || load(asked, NULL));
}

static void describe(char *text, size_t capacity) {
    if (wine_version()) {
        text_append(text, capacity, "Wine %s's bcrypt on GnuTLS, not Microsoft's CNG",
                    wine_version());
        return;
    }
    void (*numbers)(ulong *, ulong *, ulong *) =
        system_function("ntdll.dll", "RtlGetNtVersionNumbers");
    ulong major, minor, build;
    numbers(&major, &minor, &build);
    text_append(text, capacity, "CNG of Windows %zu.%zu.%zu", (size_t)major, (size_t)minor,
                (size_t)(build & 0xffff));
}

static _Noreturn void refuse(void) {
    const char *who = wine_version() ? "Wine's bcrypt" : "CNG";
    if (last_status == STATUS_NOT_IMPLEMENTED)
        driver_unsupported("%s does not implement it", who);
    buffer status = {0};
    hex_add(&status, &(limb){last_status}, 1, 8);
    driver_unsupported("%s refuses it, with status 0x%s", who, status.text);
}

int rsabench_main(int argc, char **argv) {
    static step *const operations[] = {
        [ENCRYPT] = cipher, [DECRYPT] = cipher, [SIGN] = sign,
        [VERIFY] = verify,  [LOAD] = load,      [KEYGEN] = keygen,
    };
    request asked = driver_read_request(argc, argv, 0);
    char version[128] = "";
    describe(version, sizeof version);
    step *once = operations[asked.action];
    result trial;
    if (!set_up(&asked) || (asked.action != KEYGEN && !once(&asked, &trial)))
        refuse();
    driver_serve(&asked, version, once, read_modulus);
    return 0;
}
