#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/version.h>

void hash_init(Hasher *hasher)
{
	sha256_init(hasher);
}

void hash_update(Hasher *hasher, const void *data, size_t size)
{
	sha256_update(hasher, size, data);
}

void hash_finish(Hasher *hasher, uint8_t digest[HASH_BYTES])
{
#if NETTLE_VERSION_MAJOR >= 4
	sha256_digest(hasher, digest);
#else
	sha256_digest(hasher, HASH_BYTES, digest);
#endif
}

static bool has_block(const HashQueue *lane)
{
	return lane->bytes && lane->bytes->len - lane->done >= SHA256_BLOCK_SIZE;
}

static void advance(HashQueue *lane, size_t size)
{
	hash_update(&lane->hasher, lane->bytes->str + lane->done, size);
	lane->done += size;
}

void hash_queue_flush(HashQueue *queue)
{
	if (!queue->bytes)
		return;
	advance(queue, queue->bytes->len - queue->done);
	hash_finish(&queue->hasher, queue->digest);
	g_string_free(g_steal_pointer(&queue->bytes), true);
}

void hash_queue_add(HashQueue *queue, GString *bytes, uint8_t digest[HASH_BYTES])
{
	HashQueue next = { .bytes = bytes };
	next.digest = digest;
	hash_init(&next.hasher);
	while (has_block(queue) && has_block(&next)) {
		advance(queue, SHA256_BLOCK_SIZE);
		advance(&next, SHA256_BLOCK_SIZE);
	}
	if (has_block(queue)) {
		hash_queue_flush(&next);
	} else {
		hash_queue_flush(queue);
		*queue = next;
	}
}

char *hash_to_hex(const uint8_t digest[HASH_BYTES])
{
	char *hex = g_malloc0(HASH_HEX_LENGTH + 1);
	base16_encode_update(hex, HASH_BYTES, digest);
	return hex;
}

char *hash_bytes(const void *data, size_t size)
{
	Hasher hasher;
	uint8_t digest[HASH_BYTES];
	hash_init(&hasher);
	hash_update(&hasher, data, size);
	hash_finish(&hasher, digest);
	return hash_to_hex(digest);
}
