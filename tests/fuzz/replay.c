/* Feeds each target its corpus: the seeds, and every input that once found a fault. It needs no libFuzzer. */
#include "target.h"

#include "base/file.h"

static void replay(const void *data)
{
	const Target *target = data;
	g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "corpus", target->name, NULL);
	g_auto(GStrv) names = folder_list(folder);
	g_assert_nonnull(*names);
	EACH_STRING (name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autoptr(GString) input = file_read_input(path, MIB, NULL);
		g_test_message("%s", name);
		g_assert_nonnull(input);
		target->feed(input);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (const Target *target = TARGETS; target->name; target++) {
		g_autofree char *path = g_strconcat("/corpus/", target->name, NULL);
		g_test_add_data_func(path, target, replay);
	}
	return g_test_run();
}
