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
