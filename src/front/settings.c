#include "front/settings.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "commands/params.h"
#include "front/catalog.h"
#include "front/settings_file.h"
#include "front/value.h"

#include <sys/stat.h>

/* Options that choose one thing, and those that only make sense for the thing chosen: a model belongs to its agent. */
typedef struct {
	char *choices[6];
	char *details[8];
} OptionFamily;

static const OptionFamily FAMILIES[] = {
	{ { "objective", "objective-file", "from", "contract", "issue" }, { "include-done" } },
	{ { "agent", "agent-cmd", "agent-acp" }, { "model", "agent-args", "price" } },
	{ { "review-agent", "review-agent-cmd", "review-agent-acp" }, { "review-model" } },
	{ { "fallback", "fallback-cmd", "fallback-acp" } },
	{ { "check" }, { "results", "metric", "at-least", "at-most", "minimize", "maximize", "keep-best" } },
	{ { "metric" }, { "at-least", "at-most", "minimize", "maximize" } },
};

typedef struct {
	const Command *command;
	Invocation *invocation;
	char *root;
	GPtrArray *files; /* SettingsFile: the project's, then the user's */
} Settings;

static void settings_clear(Settings *settings)
{
	json_decref(g_steal_pointer(&settings->invocation->origins));
	g_free(settings->root);
	g_ptr_array_unref(settings->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

static bool gives(const json_t *values, const char *name)
{
	const json_t *value = json_object_get(values, name);
	return value && !json_is_false(value);
}

/* Whether both choose within the family, and not the same. */
static bool choose_differently(const OptionFamily *family, const json_t *lower, const json_t *upper)
{
	bool lower_chooses = false, upper_chooses = false, same = true;
	EACH_STRING (name, family->choices) {
		const json_t *ours = json_object_get(lower, name), *theirs = json_object_get(upper, name);
		lower_chooses |= gives(lower, name);
		upper_chooses |= gives(upper, name);
		if (gives(lower, name) || gives(upper, name))
			same = same && json_equal(ours, theirs);
	}
	return lower_chooses && upper_chooses && !same;
}

/* Whether `upper`, a stronger source, overrides this option of `lower`: with a value of its own, or by contradicting
 * it. */
static bool is_overridden(const char *name, const json_t *lower, json_t *upper)
{
	if (json_object_get(upper, name))
		return true;
	/* A contract or a list has its tasks already. */
	if (g_str_equal(name, "plan") && (gives(upper, "contract") || gives(upper, "from")))
		return true;
	const char *other = NULL;
	json_t *value = NULL;
	json_object_foreach (upper, other, value)
		if (!json_is_false(value) && params_conflict(name, other))
			return true;
	for (const OptionFamily *family = FAMILIES; family < FAMILIES + G_N_ELEMENTS(FAMILIES); family++) {
		bool belongs = strings_contain(family->choices, name) || strings_contain(family->details, name);
		if (belongs && choose_differently(family, lower, upper))
			return true;
	}
	return false;
}

static bool takes(const GPtrArray *params, const char *name, const json_t *value)
{
	const Param *param = params_find(params, name);
	if (!param)
		return false;
	return !param->choices || !json_is_string(value) || g_strv_contains(param->choices, json_string_value(value));
}

/* The files serve several commands. `session` takes no agent-cmd, and so not the model that is meant for it either. */
static bool is_for_command(const GPtrArray *params, const char *name, const json_t *values)
{
	for (const OptionFamily *family = FAMILIES; family < FAMILIES + G_N_ELEMENTS(FAMILIES); family++)
		EACH_STRING (choice, strings_contain(family->details, name) ? family->choices : NULL)
			if (gives(values, choice) && !takes(params, choice, json_object_get(values, choice)))
				return false;
	if (g_str_equal(name, "hidden-check") && !text_is_empty(g_getenv("RAPHAEL_ROLE")))
		return false;
	return gives(values, name) && takes(params, name, json_object_get(values, name));
}

/* A single file is named from the top of the project, or from "~". Intake reads lists of paths by their origin. */
static json_t *located(const Param *param, json_t *value, const char *root)
{
	const char *path = json_string_value(value);
	if (param->type != PARAM_PATH || !path)
		return json_incref(value);
	bool in_home = g_str_has_prefix(path, "~/");
	g_autofree char *absolute =
	        g_canonicalize_filename(in_home ? path + 2 : path, in_home ? g_get_home_dir() : root);
	return json_string_nocheck(absolute);
}

static char *value_text(const json_t *value)
{
	if (json_is_string(value))
		return g_strdup(json_string_value(value));
	if (!json_is_array(value))
		return json_format(value, JSON_COMPACT);
	g_auto(GStrv) entries = json_to_strings(value);
	return text_shell_line(entries);
}

/* What would be run gets a line of its own, in full: the file may have come with a project that someone else wrote. */
static void append_commands(GString *out, const Param *param, const json_t *value)
{
	g_auto(GStrv) entries = json_to_strings(value);
	if (json_is_string(value))
		strings_add(&entries, json_string_value(value));
	if (param->flags & PARAM_AFTER_DASHES) {
		g_autofree char *line = text_shell_line(entries);
		strings_set(&entries, (char *[]){ line, NULL });
	}
	EACH_STRING (entry, entries) {
		g_autoptr(GString) indented = g_string_new(entry);
		g_string_replace(indented, "\n", "\n    ", 0);
		g_string_append_printf(out, "\n  %s: %s", param->name, indented->str);
	}
}

static void describe(const Param *param, const json_t *value, GStrv *summary, GString *commands)
{
	bool is_command = text_equal(param->placeholder, "CMD") || param->flags & PARAM_AFTER_DASHES;
	if (is_command)
		append_commands(commands, param, value);
	if (is_command || param->type == PARAM_FLAG) {
		strings_add(summary, param->name);
		return;
	}
	g_autofree char *text = value_text(value);
	g_autofree char *shown = text_preview(text, 60);
	g_autofree char *entry = g_strconcat(param->name, " ", shown, NULL);
	strings_add(summary, entry);
}

static void announce(Invocation *invocation, const char *file, char *const *given, const char *commands,
                     char *const *overridden)
{
	if (!given && !overridden)
		return;
	g_autofree char *summary = given ? strings_summary(given, SIZE_MAX) : g_strdup("none");
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "Settings from %s: %s%s", file, summary, commands);
	if (overridden) {
		g_autofree char *names = strings_summary(overridden, SIZE_MAX);
		g_string_append_printf(text, "\n  overridden: %s", names);
	}
	invocation->say(invocation, text->str);
}

/* "review: false" reads as if it meant no review, but it only takes back a "review: true". */
static void warn_of_false_flag(Invocation *invocation, const GPtrArray *params, const SettingsFile *file,
                               const char *name)
{
	g_autofree char *opposite = g_strconcat("no-", name, NULL);
	if (!json_is_false(json_object_get(file->values, name)) || !params_find(params, opposite) ||
	    json_object_get(file->values, opposite))
		return;
	g_autofree char *line =
	        g_strdup_printf("warning: %s:%d: \"%s: false\" leaves the default in force. To have no "
	                        "%s, write \"%s: true\".",
	                        file->name, (int)json_get_integer(file->lines, name), name, name, opposite);
	invocation->say(invocation, line);
}

/* Adds to the arguments what `stronger`, all the sources above this file, leave open; then adds the file to them. */
static void apply_file(const Settings *settings, const SettingsFile *file, json_t *stronger)
{
	Invocation *invocation = settings->invocation;
	g_autoptr(GPtrArray) params = catalog_params(settings->command);
	json_auto_t *kept = json_object();
	g_auto(GStrv) given = NULL, overridden = NULL;
	g_autoptr(GString) commands = g_string_new(NULL);
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (file->values, name, value) {
		bool applies = is_for_command(params, name, file->values);
		if (is_overridden(name, file->values, stronger)) {
			if (applies && !json_equal(value, json_object_get(stronger, name)))
				strings_add(&overridden, name);
			continue;
		}
		json_object_set(kept, name, value);
		warn_of_false_flag(invocation, params, file, name);
		if (!applies)
			continue;
		const Param *param = params_find(params, name);
		json_object_set_new(invocation->args, name, located(param, value, settings->root));
		json_set_integer(invocation->origins, name, file->origin);
		if (param->sequence) {
			json_object_set(invocation->args, param->sequence,
			                json_object_get(file->values, param->sequence));
			json_set_integer(invocation->origins, param->sequence, file->origin);
		}
		describe(param, value, &given, commands);
	}
	json_object_update(stronger, kept);
	announce(invocation, file->name, given, commands->str, overridden);
}

static bool read_files(Settings *settings, GError **error)
{
	g_autofree char *in_project = g_build_filename(settings->root, SETTINGS_FILE, NULL);
	g_autofree char *target = path_resolve(SETTINGS_FILE, settings->root);
	if (!g_str_equal(target, in_project) && path_within(target, settings->root))
		return fail(error, EXIT_USAGE, "bad-settings",
		            SETTINGS_FILE
		            " is a link to %s, which an agent could edit. Put the file itself in the link's place.",
		            target);
	SettingsFile *project = settings_file_read(in_project, SETTINGS_FILE, ORIGIN_PROJECT_FILE, error);
	if (!project)
		return false;
	g_ptr_array_add(settings->files, project);
	g_autofree char *misnamed = g_build_filename(settings->root, "raphael.yml", NULL);
	if (g_file_test(misnamed, G_FILE_TEST_EXISTS))
		settings->invocation->say(settings->invocation,
		                          "warning: raphael.yml is not read. Name it " SETTINGS_FILE ".");

	g_autofree char *in_home = g_build_filename(g_get_user_config_dir(), "raphael", "config.yaml", NULL);
	SettingsFile *user = settings_file_read(in_home, in_home, ORIGIN_USER_FILE, error);
	if (user)
		g_ptr_array_add(settings->files, user);
	return user != NULL;
}

/* A command that refuses its input speaks of options, which the person may never have typed. */
static void add_places(const Settings *settings, GError *error)
{
	g_auto(GStrv) places = NULL;
	EACH (const SettingsFile, file, settings->files) {
		const char *name = NULL;
		json_t *line = NULL;
		json_object_foreach (file->lines, name, line) {
			if (params_origin(settings->invocation, name) != file->origin)
				continue;
			g_autofree char *place =
			        g_strdup_printf("%s (%s:%d)", name, file->name, (int)json_integer_value(line));
			strings_add(&places, place);
		}
	}
	if (!places)
		return;
	g_autofree char *list = strings_summary(places, SIZE_MAX);
	g_autofree char *message = g_strdup_printf("%s\nThese options came from settings: %s.", error->message, list);
	text_set(&error->message, message);
}

/* The options of a sequence, such as the chain of agents, go in the order in which they were typed. */
static bool keep_sequence(json_t *values, const json_t *typed, const char *sequence, GError **error)
{
	g_auto(GStrv) names = NULL;
	g_autofree char *last = NULL;
	EACH_JSON (entry, json_object_get(typed, sequence)) {
		g_autofree char *name = g_strndup(json_string_value(entry), strcspn(json_string_value(entry), "="));
		if (text_equal(name, last))
			continue;
		if (strings_contain(names, name))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "--save cannot keep this order: " SETTINGS_FILE " has one key for every --%s, so "
			            "no --%s can come between them. Put them next to each other.",
			            name, last);
		strings_add(&names, name);
		text_set(&last, name);
		json_object_del(values, name);
		json_object_set(values, name, json_object_get(typed, name));
	}
	return true;
}

/* The typed options that are settings, as the project's file has to hold them. */
static json_t *values_to_save(const Settings *settings, const json_t *typed, GError **error)
{
	g_autofree char *current = g_get_current_dir();
	g_autofree char *typed_in = path_resolve(current, "/");
	json_auto_t *values = json_object();
	g_autoptr(GPtrArray) keys = settings_keys();
	EACH (const Param, param, keys) {
		json_t *value = json_object_get(typed, param->name);
		if (!value)
			continue;
		bool depends_on_folder = param->type == PARAM_PATH || text_equal(param->placeholder, "CMD");
		if (depends_on_folder && !g_str_equal(typed_in, settings->root)) {
			error_set(
			        error, EXIT_USAGE, "conflicting-options",
			        "--save cannot keep --%s as it was typed here: the paths and commands in " SETTINGS_FILE
			        " start from the top of the project. Type the command in %s.",
			        param->name, settings->root);
			return NULL;
		}
		json_object_set(values, param->name, value);
		if (param->sequence && !keep_sequence(values, typed, param->sequence, error))
			return NULL;
	}
	if (json_object_size(values) > 0)
		return json_incref(values);
	error_set(error, EXIT_USAGE, "missing-option",
	          "--save has nothing to save. Give the options to keep, as in --save --max-cost 5.");
	return NULL;
}

/* The typed options that are not among `saved`, or NULL. */
static char *names_left_out(const Settings *settings, const json_t *saved)
{
	g_auto(GStrv) names = NULL;
	g_autoptr(GPtrArray) params = catalog_params(settings->command);
	EACH (const Param, param, params) {
		bool is_typed =
		        param_is_named(param) && params_origin(settings->invocation, param->name) == ORIGIN_TYPED;
		if (is_typed && !json_object_get(saved, param->name) && !g_str_equal(param->name, "save"))
			strings_add(&names, param->name);
	}
	return names ? strings_summary(names, SIZE_MAX) : NULL;
}

static bool save(const Settings *settings, json_t *values, GError **error)
{
	g_autofree char *path = path_resolve(SETTINGS_FILE, settings->root);
	g_autoptr(SettingsFile) file = settings_file_read(path, SETTINGS_FILE, ORIGIN_PROJECT_FILE, error);
	if (!file)
		return false;
	g_auto(GStrv) saved = NULL, removed = NULL;
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (values, name, value)
		strings_add(&saved, name);
	json_object_foreach (file->values, name, value)
		if (!json_object_get(values, name) && is_overridden(name, file->values, values))
			strings_add(&removed, name);
	g_autofree char *text = settings_file_edit(file, values, removed, error);
	struct stat status;
	int mode = stat(path, &status) == 0 ? (int)(status.st_mode & 0777) : 0644;
	if (!text || !file_replace(path, text, strlen(text), mode, error))
		return false;

	g_autofree char *saved_names = strings_summary(saved, SIZE_MAX);
	g_autoptr(GString) line = g_string_new(NULL);
	g_string_printf(line, "Saved in " SETTINGS_FILE ": %s.", saved_names);
	if (removed) {
		g_autofree char *removed_names = strings_summary(removed, SIZE_MAX);
		g_string_append_printf(line, " They take the place of: %s.", removed_names);
	}
	g_autofree char *left_out = names_left_out(settings, values);
	if (left_out)
		g_string_append_printf(line, " Not saved, since they must be typed each time: %s.", left_out);
	settings->invocation->say(settings->invocation, line->str);
	return true;
}

json_t *settings_run_command(const Command *command, Invocation *invocation, GError **error)
{
	if (!settings_apply_to(command))
		return command_run(command, invocation, error);
	g_auto(Settings) settings = { command, invocation, params_project_root(invocation),
		                      g_ptr_array_new_with_free_func((GDestroyNotify)settings_file_free) };
	json_auto_t *to_save = NULL;
	if (json_get_bool(invocation->args, "save")) {
		to_save = values_to_save(&settings, invocation->args, error);
		if (!to_save)
			return NULL;
	}
	if (!json_get_bool(invocation->args, "no-settings") && !read_files(&settings, error))
		return NULL;

	invocation->origins = json_object();
	json_auto_t *stronger = json_copy(invocation->args);
	EACH (const SettingsFile, file, settings.files)
		apply_file(&settings, file, stronger);
	json_auto_t *result = command_run(command, invocation, error);
	if (!result && error_status(*error) == EXIT_USAGE)
		add_places(&settings, *error);
	if (!result || (to_save && !save(&settings, to_save, error)))
		return NULL;
	return json_incref(result);
}
