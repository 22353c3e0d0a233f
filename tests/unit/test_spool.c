#include "base/file.h"
#include "front/spool.h"

#include <glib-unix.h>
#include <unistd.h>

enum {
	OFFERED_LINES = 100000,
};

static void *read_all(void *fd)
{
	GString *text = g_string_new(NULL);
	g_assert_true(fd_read_all(*(int *)fd, text, G_MAXSIZE));
	return text;
}

static void test_what_waits_is_bounded(void)
{
	int ends[2];
	g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
	Spool *spool = spool_new();
	g_autofree char *dots = g_strnfill(99, '.');
	g_autofree char *line = g_strconcat(dots, "\n", NULL);
	for (int i = 0; i < OFFERED_LINES; i++)
		spool_offer_line(spool, ends[1], line);
	spool_add(spool, ends[1], "the end", strlen("the end"));

	GThread *reader = g_thread_new("reader", read_all, &ends[0]);
	g_assert_cmpint(spool_close(spool), ==, 0);
	close(ends[1]);
	g_autoptr(GString) text = g_thread_join(reader);
	close(ends[0]);

	g_assert_cmpuint(text->len, <, 2 * MIB);
	g_assert_true(g_str_has_suffix(text->str, "not read]\nthe end"));
	g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
	gint64 accounted_for = 0;
	EACH_STRING (read, lines)
		accounted_for += *read == '[' ? g_ascii_strtoll(read + 1, NULL, 10) : *read == '.';
	g_assert_cmpint(accounted_for, ==, OFFERED_LINES);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/spool/what-waits-is-bounded", test_what_waits_is_bounded);
	return g_test_run();
}
