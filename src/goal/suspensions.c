#include "goal/suspensions.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

void suspensions_read(GArray *list, const char *lock_path)
{
	g_array_set_size(list, 0);
	g_autofree char *text = file_read_text_at(AT_FDCWD, lock_path, 0);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	EACH_STRING (line, lines) {
		char *rest = NULL;
		Suspension suspension = { .from_ms = g_ascii_strtoll(line, &rest, 10) };
		suspension.to_ms = *rest ? g_ascii_strtoll(rest, NULL, 10) : INT64_MAX;
		if (suspension.from_ms > 0)
			g_array_append_val(list, suspension);
	}
}

void suspensions_note(GArray *list, int lock_fd, bool begins)
{
	int64_t now_ms = clock_now_ms();
	if (begins) {
		g_array_append_vals(list, &(Suspension){ now_ms, INT64_MAX }, 1);
		dprintf(lock_fd, "\n%" PRId64, now_ms);
	} else {
		g_array_index(list, Suspension, list->len - 1).to_ms = now_ms;
		dprintf(lock_fd, " %" PRId64, now_ms);
	}
}

void suspensions_clear(GArray *list, int lock_fd)
{
	g_array_set_size(list, 0);
	if (lseek(lock_fd, 0, SEEK_END) > 0 && ftruncate(lock_fd, 0) == 0)
		lseek(lock_fd, 0, SEEK_SET);
}
