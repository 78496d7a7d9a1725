/* OpenSSL's libcrypto, from 1.0.2 on, through its EVP interface.
 *
 *     libcrypto FILE[,FILE...] OPERATION VARIANT BITS KEY INPUT
 *
 * It takes the first FILE that loads. Every object is opaque, so no header is needed. A context
 * is set up once and used for every operation, as in `openssl speed`. */
#include "drivers/driver.h"

#define EVP_PKEY_RSA 6
#define OPENSSL_VERSION 0
#define OPENSSL_CFLAGS 1
#define SSLEAY_CFLAGS 2
#define OPENSSL_CPU_INFO 9

/* clang-format off */
#define IN_EVERY_VERSION(F) \
    F(void *, BIO_new_mem_buf, const void *, int) \
    F(int, BIO_free, void *) \
    F(void *, PEM_read_bio_PrivateKey, void *, void *, void *, void *) \
    F(int, i2d_PublicKey, void *, uint8_t **) \
    F(void, EVP_PKEY_free, void *) \
    F(void *, EVP_PKEY_CTX_new, void *, void *) \
    F(void *, EVP_PKEY_CTX_new_id, int, void *) \
    F(void, EVP_PKEY_CTX_free, void *) \
    F(int, EVP_PKEY_CTX_ctrl_str, void *, const char *, const char *) \
    F(int, EVP_PKEY_encrypt_init, void *) \
    F(int, EVP_PKEY_decrypt_init, void *) \
    F(int, EVP_PKEY_sign_init, void *) \
    F(int, EVP_PKEY_verify_init, void *) \
    F(int, EVP_PKEY_keygen_init, void *) \
    F(int, EVP_PKEY_encrypt, void *, uint8_t *, size_t *, const uint8_t *, size_t) \
    F(int, EVP_PKEY_decrypt, void *, uint8_t *, size_t *, const uint8_t *, size_t) \
    F(int, EVP_PKEY_sign, void *, uint8_t *, size_t *, const uint8_t *, size_t) \
    F(int, EVP_PKEY_verify, void *, const uint8_t *, size_t, const uint8_t *, size_t) \
    F(int, EVP_PKEY_keygen, void *, void **) \
    F(void *, EVP_sha256, void) \
    F(int, EVP_DigestInit_ex, void *, const void *, void *) \
    F(int, EVP_DigestUpdate, void *, const void *, size_t) \
    F(int, EVP_DigestFinal_ex, void *, uint8_t *, unsigned *) \
    F(unsigned long, ERR_peek_error, void) \
    F(const char *, ERR_reason_error_string, unsigned long)
#define IN_SOME_VERSIONS(F) \
    F(const char *, OpenSSL_version, int) \
    F(void *, EVP_MD_CTX_new, void) \
    F(int, EVP_PKEY_check, void *) \
    F(void *, EVP_MD_fetch, void *, const char *, const char *) \
    F(const char *, SSLeay_version, int) \
    F(void *, EVP_MD_CTX_create, void) \
    F(void, OPENSSL_add_all_algorithms_noconf, void) \
    F(void, ERR_load_crypto_strings, void)
/* clang-format on */

#define DECLARE(type, name, ...) static type (*name)(__VA_ARGS__);
#define FIND(type, name, ...) name = library_find(library, #name);
#define REQUIRE(type, name, ...)                                                                   \
    if (!(name = library_find(library, #name)))                                                    \
        driver_unsupported("this libcrypto has no " #name "; rsalab needs 1.0.2 or later");

IN_EVERY_VERSION(DECLARE)
IN_SOME_VERSIONS(DECLARE)

static void *key, *context, *algorithm, *hashing;

static void *first_that_loads(char *names) {
    for (char *name = names, *end = names;; name = ++end) {
        while (*end && *end != ',')
            end++;
        bool is_last = !*end;
        *end = 0;
        void *library = library_open(name);
        if (library)
            return library;
        if (is_last)
            driver_unsupported("no libcrypto can be loaded there (%s)", library_failure());
    }
}

static void load_library(char *names) {
    void *library = first_that_loads(names);
    IN_EVERY_VERSION(REQUIRE)
    IN_SOME_VERSIONS(FIND)
    if (!OpenSSL_version) { /* 1.0.2 has older names, and does not set itself up */
        OpenSSL_version = SSLeay_version;
        EVP_MD_CTX_new = EVP_MD_CTX_create;
        OPENSSL_add_all_algorithms_noconf();
        ERR_load_crypto_strings();
    }
}

static bool hash(span message, uint8_t *digest) {
    return EVP_DigestInit_ex(hashing, algorithm, NULL) > 0 &&
           EVP_DigestUpdate(hashing, message.data, message.length) > 0 &&
           EVP_DigestFinal_ex(hashing, digest, NULL) > 0;
}

static bool encrypt(const request *asked, result *out) {
    out->length = sizeof out->data;
    span in = asked->input;
    return EVP_PKEY_encrypt(context, out->data, &out->length, in.data, in.length) > 0;
}

static bool decrypt(const request *asked, result *out) {
    out->length = sizeof out->data;
    span in = asked->input;
    return EVP_PKEY_decrypt(context, out->data, &out->length, in.data, in.length) > 0;
}

static bool sign(const request *asked, result *out) {
    uint8_t digest[SHA256_BYTES];
    out->length = sizeof out->data;
    return hash(asked->input, digest) &&
           EVP_PKEY_sign(context, out->data, &out->length, digest, sizeof digest) > 0;
}

static bool verify(const request *asked, result *out) {
    uint8_t digest[SHA256_BYTES];
    if (!hash(asked->input, digest))
        return false;
    span signature = asked->signature;
    int verdict = EVP_PKEY_verify(context, signature.data, signature.length, digest, sizeof digest);
    out->data[0] = verdict == 1;
    out->length = 1;
    return true;
}

static bool read_key(const request *asked) {
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
    void *text = BIO_new_mem_buf(asked->pem.text, (int)asked->pem.length);
    key = PEM_read_bio_PrivateKey(text, NULL, NULL, NULL);
    BIO_free(text);
    return key && (context = EVP_PKEY_CTX_new(key, NULL));
}

static bool load(const request *asked, result *out) {
    (void)out;
    return read_key(asked) && EVP_PKEY_check(context) == 1;
}

static bool keygen(const request *asked, result *out) {
    (void)asked, (void)out;
    EVP_PKEY_free(key);
    key = NULL;
    return EVP_PKEY_keygen(context, &key) > 0;
}

/* A public key in DER is the modulus and then the exponent, which is 65537 in all these keys. */
static bool read_modulus(const request *asked, result *out) {
    static const uint8_t exponent[] = {0x02, 0x03, 0x01, 0x00, 0x01};
    uint8_t der[2 * MAX_MODULUS_BYTES], *end = der;
    out->length = asked->bits / 8;
    int length = i2d_PublicKey(key, NULL);
    if (length < (int)(out->length + sizeof exponent) || length > (int)sizeof der)
        return false;
    i2d_PublicKey(key, &end);
    end -= sizeof exponent;
    memcpy(out->data, end - out->length, out->length);
    return memcmp(end, exponent, sizeof exponent) == 0;
}

static bool set(const char *name, const char *value) {
    return EVP_PKEY_CTX_ctrl_str(context, name, value) > 0;
}

static bool set_number(const char *name, size_t number) {
    char digits[32] = "";
    text_append(digits, sizeof digits, "%zu", number);
    return set(name, digits);
}

static bool set_padding(padding chosen) {
    static const char *const modes[] = {
        [RAW] = "none", [PKCS1] = "pkcs1", [PSS] = "pss", [OAEP] = "oaep"};
    if (!set("rsa_padding_mode", modes[chosen]))
        return false;
    if (chosen == RAW)
        return true;
    /* MGF1 takes the same hash unless it is given another. */
    return set(chosen == OAEP ? "rsa_oaep_md" : "digest", "sha256") &&
           (chosen != PSS || set_number("rsa_pss_saltlen", SALT_BYTES));
}

static bool set_up(const request *asked) {
    int (*const start[])(void *) = {
        [ENCRYPT] = EVP_PKEY_encrypt_init,
        [DECRYPT] = EVP_PKEY_decrypt_init,
        [SIGN] = EVP_PKEY_sign_init,
        [VERIFY] = EVP_PKEY_verify_init,
    };
    if (asked->action == KEYGEN)
        return (context = EVP_PKEY_CTX_new_id(EVP_PKEY_RSA, NULL)) &&
               EVP_PKEY_keygen_init(context) > 0 && set_number("rsa_keygen_bits", asked->bits) &&
               (asked->primes == 2 || set_number("rsa_keygen_primes", asked->primes));
    if (asked->action == LOAD)
        return true;
    /* From 3.0 on, a hash that was not fetched is looked up anew at every use. */
    algorithm = EVP_MD_fetch ? EVP_MD_fetch(NULL, "SHA256", NULL) : EVP_sha256();
    hashing = EVP_MD_CTX_new();
    return read_key(asked) && start[asked->action](context) > 0 && set_padding(asked->padding);
}

static bool contains(const char *text, const char *part) {
    while (*text && !text_after(text, part))
        text++;
    return *text;
}

/* A build without its assembly is several times slower. */
static const char *back_end(void) {
    int flags = OpenSSL_version == SSLeay_version ? SSLEAY_CFLAGS : OPENSSL_CFLAGS;
    bool has_assembly = EVP_MD_fetch ? !contains(OpenSSL_version(OPENSSL_CPU_INFO), "N/A")
                                     : contains(OpenSSL_version(flags), "BN_ASM");
    return has_assembly ? "with assembly" : "no sign of assembly";
}

int rsabench_main(int argc, char **argv) {
    static step *const operations[] = {
        [ENCRYPT] = encrypt, [DECRYPT] = decrypt, [SIGN] = sign,
        [VERIFY] = verify,   [LOAD] = load,       [KEYGEN] = keygen,
    };
    request asked = driver_read_request(argc, argv, 1);
    load_library(argv[1]);
    char version[256] = "";
    text_append(version, sizeof version, "%s, %s", OpenSSL_version(OPENSSL_VERSION), back_end());
    if (!EVP_PKEY_check && (asked.action == LOAD || asked.primes > 2))
        driver_unsupported("`load` and more than two primes need OpenSSL 1.1.1 or later");

    step *once = operations[asked.action];
    result trial;
    if (!set_up(&asked) || (asked.action != KEYGEN && !once(&asked, &trial))) {
        const char *reason = ERR_reason_error_string(ERR_peek_error());
        driver_unsupported("libcrypto refuses it: %s", reason ? reason : "it gives no reason");
    }
    driver_serve(&asked, version, once, read_modulus);
    return 0;
}
