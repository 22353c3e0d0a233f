/* libFuzzer's entry points, for the target that $FUZZ_TARGET names. scripts/fuzz builds and runs it. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const Target *target;
	if (!target) {
		for (target = TARGETS; target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0;)
			target++;
		g_assert_nonnull(target->name);
		g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	}
	g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)size);
	target->feed(input);
	return 0;
}
