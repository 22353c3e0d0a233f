/* A host's settings, in TOML or JSON. The installer's edit adds its key, and changes no other value. */
#include "target.h"

#include "install/json_edit.h"
#include "install/toml.h"
#include "install/toml_edit.h"

#define NAME "settings"

static void edit_toml(const GString *input)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Toml) before = toml_parse(input, NAME, &error);
	assert_answered(before, error);
	g_autoptr(GString) text = g_string_new_len(input->str, (gssize)input->len);
	json_auto_t *value = json_string("raphael");
	if (!before || !toml_set(text, NAME, KEYS("mcp_servers", "raphael", "command"), value, NULL))
		return;
	g_autoptr(Toml) after = toml_parse(text, NAME, &error);
	g_assert_no_error(error);
	json_auto_t *added = json_pack("{s{s{sO}}}", "mcp_servers", "raphael", "command", value);
	json_object_update_recursive(before->root, added);
	g_assert_true(json_equal(before->root, after->root));

	if (!toml_remove(text, NAME, KEYS("mcp_servers", "raphael"), NULL))
		return;
	g_autoptr(Toml) removed = toml_parse(text, NAME, &error);
	g_assert_no_error(error);
	g_assert_null(json_object_get(json_object_get(removed->root, "mcp_servers"), "raphael"));
}

static void edit_json(const GString *input)
{
	json_auto_t *wanted = json_parse(input->str, input->len, NAME, NULL);
	if (!json_is_object(wanted))
		return;
	json_auto_t *added = json_pack("{s{s[{ss}]}}", "hooks", "Stop", "command", "raphael hook");
	json_object_update_recursive(wanted, added);
	g_autoptr(GString) text = g_string_new_len(input->str, (gssize)input->len);
	json_rewrite(text, wanted);
	json_auto_t *written = json_parse(text->str, text->len, NAME, NULL);
	g_assert_true(json_equal(written, wanted));
}

void feed_settings(const GString *input)
{
	edit_toml(input);
	edit_json(input);
}
