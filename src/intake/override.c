#include "intake/override.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"

/* By their keys in a contract. */
static const RecordType LIMIT_KEYS = RECORD(
        LimitOptions, OPTION(LimitOptions, max_iterations, "max_iterations"),
        OPTION(LimitOptions, iteration_window, "iteration_window"), OPTION(LimitOptions, max_minutes, "max_minutes"),
        OPTION(LimitOptions, max_tokens, "max_tokens"), OPTION(LimitOptions, max_cost, "max_cost"),
        OPTION(LimitOptions, deadline, "deadline"), OPTION(LimitOptions, max_recoveries, "max_recoveries"),
        OPTION(LimitOptions, max_stalls, "max_stalls"), OPTION(LimitOptions, max_task_stalls, "max_task_stalls"),
        OPTION(LimitOptions, max_repeats, "max_repeats"), OPTION(LimitOptions, max_workers, "max_workers"));

void override_limits(json_t *limits, const LimitOptions *options)
{
	json_object_update_new(limits, record_to_json(&LIMIT_KEYS, options));
}

void override_known_failures(json_t *predicates, const KnownFailureOptions *options)
{
	for (size_t i = 0; i < json_array_size(predicates); i++) {
		json_t *predicate = json_array_get(predicates, i);
		g_auto(GStrv) globs = json_to_strings(json_object_get(predicate, "known_failures"));
		EACH_STRING (glob, options->globs.value)
			if (!strings_contain(globs, glob))
				strings_add(&globs, glob);
		if (*globs)
			json_object_set_new(predicate, "known_failures", json_strings(globs));
		if (options->no_new_failures.value)
			json_object_set_new(predicate, "no_new_failures", json_true());
	}
}

void override_setup(json_t *document, const TextOption *setup)
{
	const json_t *gates = json_object_get(document, "gates");
	bool needs_copy = json_get_bool(gates, "clean") || json_get_bool(gates, "repro");
	bool yields = origin_is_file(setup->origin) && json_object_get(document, "setup");
	if (needs_copy && !yields && !text_is_empty(setup->value))
		json_set_text(document, "setup", setup->value);
}

/* A settings file gives only the limits that a contract leaves out, under either of their names. */
static void keep_written_limits(json_t *limits, const json_t *before, const json_t *written,
                                const LimitOptions *options)
{
	for (const Field *field = LIMIT_KEYS.fields; field->name; field++) {
		const char *key = field->name;
		const char *short_key = g_str_has_prefix(key, "max_") ? key + strlen("max_") : key;
		bool is_written = json_object_get(written, key) || json_object_get(written, short_key);
		if (is_written && origin_is_file(option_origin(field, options)))
			json_object_set(limits, key, json_object_get(before, key));
	}
}

Contract *override_contract(const json_t *document, const LimitOptions *limits,
                            const KnownFailureOptions *known_failures, GError **error)
{
	g_autoptr(Contract) written = contract_from_json(document, error);
	if (!written)
		return NULL;
	json_auto_t *changed = json_copy(written->canonical);
	EACH_STRING (key, ((const char *[]){ "limits", "predicates", NULL }))
		json_object_set_new(changed, key, json_deep_copy(json_object_get(changed, key)));
	override_limits(json_object_get(changed, "limits"), limits);
	keep_written_limits(json_object_get(changed, "limits"), json_object_get(written->canonical, "limits"),
	                    json_object_get(document, "limits"), limits);
	override_known_failures(json_object_get(changed, "predicates"), known_failures);
	if (json_equal(changed, written->canonical))
		return g_steal_pointer(&written);
	return contract_from_json(changed, error);
}

static void append_to(json_t *object, const char *key, const char *text)
{
	json_array_append_new(json_object_get(object, key), json_text(text));
}

static void open_path(json_t *scope, const Scope *before, const char *path)
{
	g_autofree char *exception = g_strconcat("!", path, NULL);
	json_t *prohibited = json_object_get(scope, "prohibited");
	for (size_t i = json_array_size(prohibited); i-- > 0;)
		if (text_equal(json_string_value(json_array_get(prohibited, i)), path))
			json_array_remove(prohibited, i);
	if (!path_within_any(path, before->allowed))
		append_to(scope, "allowed", path);
	if (patterns_match(before->frozen, path))
		append_to(scope, "frozen", exception);
	if (patterns_match(before->guarded, path))
		append_to(scope, "guarded", exception);
}

Contract *override_grant(const Contract *contract, char *const *paths, char *const *task_ids, GError **error)
{
	json_auto_t *document = json_deep_copy(contract->canonical);
	EACH_STRING (given, paths) {
		g_autofree char *path = path_normalize(given);
		if (!path) {
			error_set(error, EXIT_USAGE, "bad-path",
			          "--grant %s is no path from the project's root. Give one such as src/lib.", given);
			return NULL;
		}
		open_path(json_object_get(document, "scope"), &contract->scope, path);
		EACH (Task, task, contract->tasks)
			if (strings_contain(task_ids, task->id) && !path_within_any(path, task->scope))
				append_to(json_array_get(json_object_get(document, "tasks"), task->index), "scope",
				          path);
	}
	return contract_from_json(document, error);
}
