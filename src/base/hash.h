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

/*
 * Hashes many buffers, each in step with the one before it. One hash leaves the processor waiting for its
 * own results, so two together are half as fast again. Start with it zeroed.
 */
typedef struct {
	Hasher hasher;
	GString *bytes;
	size_t done;
	uint8_t *digest;
} HashQueue;

/* Takes over `bytes`. `digest` is written by this call or a later one: at the latest, by hash_queue_flush(). */
void hash_queue_add(HashQueue *queue, GString *bytes, uint8_t digest[HASH_BYTES]);
void hash_queue_flush(HashQueue *queue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HashQueue, hash_queue_flush)

/* A digest in lower-case hex. */
char *hash_to_hex(const uint8_t digest[HASH_BYTES]);

/* The hash of `data`, in hex. */
char *hash_bytes(const void *data, size_t size);
