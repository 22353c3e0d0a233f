#include "install/install_settings.h"

#include "agents/registration.h"
#include "base/text.h"
#include "install/json_edit.h"

static bool holds_only(const GString *text, const char *letters)
{
	return strspn(text->str, letters) == text->len;
}

json_t *settings_parse(const GString *text, const char *path, GError **error)
{
	if (!text || holds_only(text, " \t\r\n"))
		return json_object();
	g_autoptr(GString) mended = g_string_new_len(text->str, (gssize)text->len);
	json_mend_escapes(mended->str);
	json_auto_t *root = json_parse(mended->str, mended->len, path, error);
	if (root && !json_is_object(root))
		error_set(error, EXIT_USAGE, "bad-settings", "%s does not hold a JSON object. Correct it.", path);
	return json_is_object(root) ? json_incref(root) : NULL;
}

json_t *settings_member(const SettingsEdit *settings, json_t *object, const char *key, json_type type, GError **error)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, type == JSON_ARRAY ? json_array() : json_object());
	json_t *member = json_object_get(object, key);
	if (json_typeof(member) == type)
		return member;
	error_set(error, EXIT_USAGE, "bad-settings", "%s: \"%s\" is not %s. Correct it.", settings->path, key,
	          type == JSON_ARRAY ? "an array" : "an object");
	return NULL;
}

void settings_prune(json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);
	if (json_object_size(member) + json_array_size(member) == 0)
		json_object_del(object, key);
}

static bool edit(const SettingsEntry *entry, const SettingsEdit *settings, GError **error)
{
	if (entry->edit_text)
		return entry->edit_text(settings, error);
	json_auto_t *before = settings_parse(settings->text, settings->path, error);
	json_auto_t *after = json_deep_copy(before);
	if (!before || !entry->edit_json(settings, after, error))
		return false;
	if (!json_equal(before, after))
		json_rewrite(settings->text, after);
	return true;
}

/* The file's text as planned so far, with the entry added or removed; NULL on an error. */
static GString *edited(const InstallPlan *plan, const PlannedFile *file, const SettingsEntry *entry, bool removing,
                       GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (file->after)
		g_string_append_len(text, file->after->str, (gssize)file->after->len);
	return edit(entry, &(SettingsEdit){ plan, file->path, text, removing }, error) ? g_steal_pointer(&text) : NULL;
}

static bool differs(const PlannedFile *file, const GString *text)
{
	return text && (file->after ? !g_string_equal(file->after, text) : text->len > 0);
}

/* A file that the installer created is removed with its last entry. The manifest lists those files. */
static void plan_text(InstallPlan *plan, PlannedFile *file, const GString *text)
{
	json_t *created = json_object_get(plan->manifest, "created");
	const char *name = strrchr(file->path, '/') + 1;
	if (!file->before && !g_file_test(file->path, G_FILE_TEST_IS_SYMLINK))
		json_object_set_new(created, name, json_true());
	bool goes = plan->removing && holds_only(text, "{}[] \t\r\n") && json_object_get(created, name);
	install_plan_content(file, goes ? NULL : text->str, text->len);
}

Target *plan_entry(InstallPlan *plan, const char *folder, const char *name, const SettingsEntry *entry, GError **error)
{
	bool private = !plan->project || g_str_equal(folder, plan->user_folder);
	PlannedFile *file = install_plan_file(plan, folder, name, private ? 0600 : 0666, error);
	g_autoptr(GString) text = file ? edited(plan, file, entry, plan->removing, error) : NULL;
	if (!text)
		return NULL;
	if (!differs(file, text))
		return install_plan_target(plan, file, entry->name, plan->removing ? TARGET_MISSING : TARGET_CURRENT,
		                           false);
	TargetState state = TARGET_CURRENT;
	if (!plan->removing) {
		/* If there is something to remove, another form of the entry is there. */
		g_autoptr(GString) without = edited(plan, file, entry, true, NULL);
		state = differs(file, without) ? TARGET_MODIFIED : TARGET_MISSING;
	}
	plan_text(plan, file, text);
	return install_plan_target(plan, file, entry->name, state, true);
}

bool settings_is_our_hook(const InstallPlan *plan, const json_t *handler)
{
	const char *command = json_get_string(handler, "command");
	g_auto(GStrv) words = NULL;
	return command && g_shell_parse_argv(command, NULL, &words, NULL) && strings_count(words) == 2 &&
	       g_str_equal(words[1], "hook") && install_plan_is_our_program(plan, words[0]);
}

/*
 * Leaves `wanted` (if not NULL) as our only hook among an event's groups, in the place of a group that was ours
 * alone, else last. True if a hook of ours was there.
 */
static bool place_group(const InstallPlan *plan, json_t *groups, json_t *wanted)
{
	bool found = false;
	for (size_t i = json_array_size(groups); i-- > 0;) {
		json_t *handlers = json_object_get(json_array_get(groups, i), "hooks");
		size_t count = json_array_size(handlers);
		for (size_t j = count; j-- > 0;)
			if (settings_is_our_hook(plan, json_array_get(handlers, j)))
				json_array_remove(handlers, j);
		found |= json_array_size(handlers) < count;
		if (count == 0 || json_array_size(handlers) > 0)
			continue;
		if (wanted)
			json_array_set(groups, i, g_steal_pointer(&wanted));
		else
			json_array_remove(groups, i);
	}
	if (wanted)
		json_array_append(groups, wanted);
	return found;
}

static bool edit_hooks(const SettingsEdit *settings, json_t *root, GError **error)
{
	json_t *events = json_object_get(root, "hooks");
	if (!settings->removing && !(events = settings_member(settings, root, "hooks", JSON_OBJECT, error)))
		return false;
	g_autofree char *command = registration_command(settings->plan->program);
	json_auto_t *wanted = json_object();
	for (const Registration *hook = REGISTRATIONS; hook->event && !settings->removing; hook++) {
		if (!settings_member(settings, events, hook->event, JSON_ARRAY, error))
			return false;
		json_object_set_new(wanted, hook->event, registration_group(hook, command));
	}
	bool found = false;
	json_auto_t *all = json_copy(events);
	const char *event = NULL;
	json_t *groups = NULL;
	json_object_foreach (all, event, groups) {
		if (place_group(settings->plan, groups, json_object_get(wanted, event))) {
			settings_prune(events, event);
			found = true;
		}
	}
	if (found)
		settings_prune(root, "hooks");
	return true;
}

const SettingsEntry HOOKS_ENTRY = { "hooks", .edit_json = edit_hooks };
