#include "git/ignore.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/stamp.h"
#include "base/text.h"

static const char BUILTIN[] =
        /* dependencies */
        "node_modules\n.venv\n"
        /* tool caches */
        "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.hypothesis/\n.tox/\n.nox/\n.coverage\n.coverage.*\n"
        ".nyc_output/\n.eslintcache\n*.tsbuildinfo\n.gradle/\n"
        /* editors and desktops */
        "*.swp\n*.swo\n*~\n.#*\n\\#*#\n.DS_Store\nThumbs.db\n"
        /* the goals of a project within this one */
        STATE_FOLDER;

struct IgnoreFile {
	const IgnoreFile *outer;
	size_t folder_length; /* with its last slash */
	char *text;
	GArray *globs;
	uint64_t key;
};

/* Drops a carriage return, and the trailing spaces that no backslash protects. */
static void trim(char *line)
{
	size_t length = strlen(line);
	if (length && line[length - 1] == '\r')
		line[length - 1] = '\0';
	char *end = line;
	for (char *at = line; *at; at++) {
		bool escapes = *at == '\\' && at[1];
		at += escapes;
		if (escapes || *at != ' ')
			end = at + 1;
	}
	*end = '\0';
}

IgnoreFile *ignore_file_new(const IgnoreFile *outer, const char *folder, char *text)
{
	IgnoreFile *file = g_new(IgnoreFile, 1);
	*file = (IgnoreFile){
		.outer = outer,
		.folder_length = strlen(folder) + !g_str_has_suffix(folder, "/"),
		.text = text,
		.globs = g_array_new(false, false, sizeof(Glob)),
		.key = key_mix_text(key_mix_text(ignore_file_key(outer), folder), text),
	};
	char *rest = text;
	for (char *line = NULL; (line = strsep(&rest, "\n"));) {
		trim(line);
		if (!*line || *line == '#')
			continue;
		Glob glob = glob_parse(line);
		g_array_append_val(file->globs, glob);
	}
	return file;
}

void ignore_file_free(IgnoreFile *file)
{
	g_array_unref(file->globs);
	g_free(file->text);
	g_free(file);
}

IgnoreFile *ignore_file_builtin(void)
{
	return ignore_file_new(NULL, "/", g_strdup(BUILTIN));
}

bool ignore_file_matches(const IgnoreFile *file, const char *path, bool is_folder, bool fold_case)
{
	const char *name = strrchr(path, '/') + 1;
	for (; file; file = file->outer) {
		for (guint i = file->globs->len; i-- > 0;) {
			const Glob *glob = &g_array_index(file->globs, Glob, i);
			if (glob_matches(glob, path + file->folder_length, name, is_folder, fold_case))
				return !glob->negated;
		}
	}
	return false;
}

uint64_t ignore_file_key(const IgnoreFile *file)
{
	return file ? file->key : 0;
}
