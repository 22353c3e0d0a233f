/*
 * One settings file: a YAML mapping whose keys are the long names of the options of the commands that make a goal.
 *
 * Failures are EXIT_USAGE, and name the file and the line.
 */
#pragma once
#include "base/option.h"
#include "commands/command.h"

typedef struct {
	char *name; /* as messages call it */
	Origin origin;
	char *text;     /* empty if there is no such file */
	json_t *values; /* by option, as in Invocation.args; false takes back what a file below this one gives */
	json_t *lines;  /* by option: the line of its key, from 1. It also has the keys that give nothing. */
} SettingsFile;

/* A file that does not exist gives no values. */
SettingsFile *settings_file_read(const char *path, const char *name, Origin origin, GError **error);
SettingsFile *settings_file_parse(const char *text, const char *name, Origin origin, GError **error);
void settings_file_free(SettingsFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingsFile, settings_file_free)

/* The file's text with `values` set and the options in `removed` gone. Its comments and other keys stay as they are. */
char *settings_file_edit(const SettingsFile *file, json_t *values, char *const *removed, GError **error);

/* Whether the command reads the settings files: those that make a goal do. */
bool settings_apply_to(const Command *command);

/* The options (Param, borrowed) that a file can give. */
GPtrArray *settings_keys(void);

/* The JSON Schema of a settings file. */
json_t *settings_schema(void);
