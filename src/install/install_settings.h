/* Plans our entries in the settings files of the user's, keeping all else that is in them. */
#pragma once
#include "install/install_plan.h"

/* What an entry's edit works on. An edit that finds its work done must leave the text exactly as it is. */
typedef struct {
	const InstallPlan *plan;
	const char *path;
	GString *text;
	bool removing;
} SettingsEdit;

typedef struct {
	const char *name; /* for people: "hooks" */
	/* One of the two: */
	bool (*edit_text)(const SettingsEdit *settings, GError **error);
	bool (*edit_json)(const SettingsEdit *settings, json_t *root, GError **error);
} SettingsEntry;

/* Adds or removes the entry, as the plan does, in the file `name` of `folder`. */
Target *plan_entry(InstallPlan *plan, const char *folder, const char *name, const SettingsEntry *entry, GError **error);

/* The JSON object in a settings file; an empty one if `text` is NULL or blank. */
json_t *settings_parse(const GString *text, const char *path, GError **error);

/* The object or array (as `type` says) at `key`, added if it is absent. Another type there is an error. */
json_t *settings_member(const SettingsEdit *settings, json_t *object, const char *key, json_type type, GError **error);

/* Drops the object or array at `key` if it is empty. */
void settings_prune(json_t *object, const char *key);

/* The table of registrations, in the shape that all three hosts read. */
extern const SettingsEntry HOOKS_ENTRY;

bool settings_is_our_hook(const InstallPlan *plan, const json_t *handler);
