/* A raphael.yaml. One that is read can take a saved option and lose no other, or says that it cannot. */
#include "target.h"

#include "front/settings_file.h"

void feed_options_file(const GString *input)
{
	g_autofree char *path = scratch_write("raphael.yaml", input);
	g_autoptr(GError) error = NULL;
	g_autoptr(SettingsFile) file = settings_file_read(path, "raphael.yaml", ORIGIN_PROJECT_FILE, &error);
	assert_answered(file, error);
	if (!file)
		return;
	json_auto_t *typed = json_pack("{s[s] si}", "check", "make: test", "runs", 2);
	g_autofree char *text = settings_file_edit(file, typed, NULL, &error);
	assert_answered(text, error);
	if (!text)
		return;
	g_autoptr(SettingsFile) saved = settings_file_parse(text, "raphael.yaml", ORIGIN_PROJECT_FILE, NULL);
	json_object_update(file->values, typed);
	g_assert_true(saved && json_equal(saved->values, file->values));
}
