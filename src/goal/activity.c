#include "goal/activity.h"

#include "base/clock.h"
#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

#define ACTIVITY_FILE "activity.json"

enum {
	ACTIVITY_MAX_BYTES = 65536,
};

json_t *activity_read(const Goal *goal)
{
	g_autofree char *path = goal_path(goal, ACTIVITY_FILE);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	g_autoptr(GString) text = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, text, ACTIVITY_MAX_BYTES))
		return NULL;
	json_auto_t *activity = json_parse(text->str, text->len, path, NULL);
	bool whole = json_get_integer(activity, "at_ms") > 0 && json_get_string(activity, "text");
	return whole ? json_incref(activity) : NULL;
}

void activity_note(const Goal *goal, const char *text, const json_t *quota)
{
	json_auto_t *before = quota ? NULL : activity_read(goal);
	g_autofree char *masked = goal_mask(goal, text);
	g_autofree char *preview = text_preview(masked, LINE_MAX_BYTES);
	json_auto_t *activity = json_pack("{sI ss so*}", "at_ms", (json_int_t)clock_now_ms(), "text", preview, "quota",
	                                  json_deep_copy(quota ? quota : json_object_get(before, "quota")));
	g_autofree char *line = json_line(activity);
	g_autofree char *path = goal_path(goal, ACTIVITY_FILE);
	/* Written over, not emptied first: ext4 would flush it to the disk, at each tool call of a host. */
	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
	size_t size = strlen(line);
	G_GNUC_UNUSED bool written = fd >= 0 && fd_write_all(fd, line, size) && ftruncate(fd, (off_t)size) == 0;
}
