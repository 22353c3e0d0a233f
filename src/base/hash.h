/* SHA-256. */
#pragma once
#include "base/error.h"

#include <nettle/sha2.h>

enum {
	HASH_BYTES = SHA256_DIGEST_SIZE,
	HASH_HEX_LENGTH = 2 * HASH_BYTES,
};

typedef struct sha256_ctx Hasher;

void hash_init(Hasher *hasher);
void hash_update(Hasher *hasher, const void *data, size_t size);
void hash_finish(Hasher *hasher, uint8_t digest[HASH_BYTES]);

/* A digest in lower-case hex. */
char *hash_to_hex(const uint8_t digest[HASH_BYTES]);

/* The hash of `data`, in hex. */
char *hash_bytes(const void *data, size_t size);
