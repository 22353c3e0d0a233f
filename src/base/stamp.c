#include "base/stamp.h"

#include "base/clock.h"
#include "base/platform.h"

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

enum {
	FINE_TICK_MS = 30,     /* the kernel stamps files from a clock that lags by up to 10 ms */
	COARSE_TICK_MS = 2100, /* FAT counts in steps of 2 s */
};

static uint64_t mix_word(uint64_t key, uint64_t word)
{
	key = (key ^ word) * GOLDEN;
	key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return key ^ key >> 29;
}

uint64_t key_mix(uint64_t key, const void *bytes, size_t size)
{
	/* Each word is mixed with its place alone, so that the processor need not wait for the one before. */
	const char *at = bytes;
	uint64_t word = 0, sum = 0, place = mix_word(key + 1, size);
	for (; size >= sizeof word; size -= sizeof word, at += sizeof word, place += GOLDEN) {
		memcpy(&word, at, sizeof word);
		sum += mix_word(place, word);
	}
	word = 0;
	memcpy(&word, at, size);
	return mix_word(sum, mix_word(place, word)) | 1;
}

uint64_t key_mix_text(uint64_t key, const char *text)
{
	return key_mix(key, text, strlen(text));
}

uint64_t stamp_of(const struct stat *info)
{
	int64_t facts[] = { (int64_t)info->st_ino, info->st_mode,        info->st_size,        info->st_mtim.tv_sec,
		            info->st_mtim.tv_nsec, info->st_ctim.tv_sec, info->st_ctim.tv_nsec };
	return key_mix(0, facts, sizeof facts);
}

int64_t stamp_changed_ms(const struct stat *info)
{
	return info->st_ctim.tv_sec * SECOND_MS + info->st_ctim.tv_nsec / 1000000;
}

uint64_t stamp_if_settled(const struct stat *info, int64_t now_ms)
{
	int64_t tick_ms = info->st_ctim.tv_nsec % 1000000 ? FINE_TICK_MS : COARSE_TICK_MS;
	return stamp_changed_ms(info) + tick_ms < now_ms ? stamp_of(info) : 0;
}
