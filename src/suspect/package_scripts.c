#include "suspect/package_scripts.h"

#include "base/text.h"

static const char *const PACKAGE_MANAGERS[] = { "npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", NULL };

/* Programs that take their commands from a file that is not read here, and so may run any script. */
static const char *const TASK_RUNNERS[] = { "make",  "just",   "task", "turbo", "nx",     "lerna", "rush", "gulp",
	                                    "grunt", "wireit", "rake", "mvn",   "gradle", "tox",   "nox",  NULL };

/* A package manager's commands that run scripts of another name. */
static const char *const ALIASES[][2] = {
	{ "t", "test" },
	{ "tst", "test" },
	{ "it", "test install" },
	{ "cit", "test install" },
	{ "i", "install" },
	{ "ci", "install" },
	{ "install", "prepare prepublish dependencies" },
	{ "pack", "prepare" },
	{ "publish", "pack prepublishOnly" },
};

typedef struct {
	json_t *scripts[2]; /* before and after; either may be NULL */
	GHashTable *words;  /* of the commands that are reached */
	GPtrArray *pending; /* those of them that are still to follow; borrowed */
} PackageScriptSearch;

static void add_words(PackageScriptSearch *search, const char *command)
{
	g_auto(GStrv) words = g_strsplit_set(command, " \t\n\"'`;&|()={},\\", -1);
	EACH_STRING (word, words) {
		if (!*word || g_hash_table_contains(search->words, word))
			continue;
		char *kept = g_strdup(word);
		g_hash_table_add(search->words, kept);
		g_ptr_array_add(search->pending, kept);
	}
}

/* npm-run-all takes "test:*", concurrently "npm:test", and pnpm "/^test:/". */
static bool names_script(const char *word, const char *script)
{
	const char *colon = strchr(word, ':');
	g_autofree char *prefix = colon ? g_strndup(word, (size_t)(colon - word)) : NULL;
	if (prefix && g_strv_contains(PACKAGE_MANAGERS, prefix))
		word = colon + 1;
	if (g_str_has_prefix(word, "/^"))
		return true;
	g_autofree char *pre = g_strconcat("pre", word, NULL), *post = g_strconcat("post", word, NULL);
	return g_pattern_match_simple(word, script) || text_equal(pre, script) || text_equal(post, script);
}

static bool may_run_any_script(const char *word)
{
	if (g_strv_contains(TASK_RUNNERS, word) || g_str_has_suffix(word, ".sh") || *word == '$')
		return true;
	if (g_str_has_prefix(word, "./") && !strchr(word + strlen("./"), '.'))
		return true;
	return strstr(word, "scripts/") != NULL || strstr(word, "script/") != NULL;
}

static void add_old_scripts(PackageScriptSearch *search)
{
	const char *name;
	json_t *command;
	json_object_foreach (search->scripts[0], name, command)
		add_words(search, name);
}

static void follow_word(PackageScriptSearch *search, const char *word, GHashTable *reached)
{
	if (may_run_any_script(word))
		add_old_scripts(search);
	for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++) {
		if (text_equal(word, ALIASES[i][0]))
			add_words(search, ALIASES[i][1]);
	}
	for (size_t side = 0; side < G_N_ELEMENTS(search->scripts); side++) {
		const char *name;
		json_t *command;
		json_object_foreach (search->scripts[side], name, command) {
			if (!names_script(word, name))
				continue;
			g_hash_table_add(reached, g_strdup(name));
			if (json_is_string(command))
				add_words(search, json_string_value(command));
			if (strchr(word, '*'))
				add_words(search, name); /* for its pre and post scripts */
		}
	}
}

static bool starts_package_manager(char *const *command)
{
	g_autofree char *line = g_strjoinv(" ", (GStrv)command);
	g_auto(GStrv) words = g_strsplit_set(line, " \t\n\"';&|(/", -1);
	EACH_STRING (word, words) {
		if (g_strv_contains(PACKAGE_MANAGERS, word))
			return true;
	}
	return false;
}

static void add_checks(PackageScriptSearch *search, const Contract *contract, const char *path)
{
	g_autofree char *package = g_canonicalize_filename(path, "/"), *folder = g_path_get_dirname(package);
	EACH (Predicate, predicate, contract->predicates) {
		EACH_STRING (word, predicate->command)
			add_words(search, word);
		/* In a workspace, the scripts of another package lead to this one's. */
		g_autofree char *cwd = g_canonicalize_filename(predicate->cwd ? predicate->cwd : ".", "/");
		if (!text_equal(cwd, folder) && starts_package_manager(predicate->command))
			add_old_scripts(search);
	}
	if (contract->setup)
		add_words(search, contract->setup);
}

static GHashTable *reached_scripts(const Contract *contract, const char *path, json_t *before, json_t *after)
{
	g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	PackageScriptSearch search = { { json_object_get(before, "scripts"), json_object_get(after, "scripts") },
		                       words,
		                       pending };
	add_checks(&search, contract, path);
	GHashTable *reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < pending->len; i++)
		follow_word(&search, pending->pdata[i], reached);
	return reached;
}

static void append_side(GString *diff, char mark, json_t *package, GHashTable *reached)
{
	json_t *scripts = json_object_get(package, "scripts"), *command;
	const char *name;
	void *next;
	json_object_foreach_safe (scripts, next, name, command) {
		if (!g_hash_table_contains(reached, name))
			json_object_del(scripts, name);
	}
	if (json_is_object(scripts) && json_object_size(scripts) == 0)
		json_object_del(package, "scripts");
	g_autofree char *text = json_dumps(package, JSON_INDENT(1));
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	EACH_STRING (line, lines)
		g_string_append_printf(diff, "%c%s\n", mark, line);
}

static json_t *read_package(const char *text)
{
	json_auto_t *package = json_parse_foreign(text, strlen(text), 0, NULL);
	return json_is_object(package) ? json_incref(package) : NULL;
}

char *package_scripts_diff(const Contract *contract, const char *path, const char *before, const char *after)
{
	json_auto_t *old_package = read_package(before);
	json_auto_t *new_package = read_package(after);
	if (!old_package || !new_package)
		return NULL;
	g_autoptr(GHashTable) reached = reached_scripts(contract, path, old_package, new_package);
	GString *diff = g_string_new(NULL);
	append_side(diff, '-', old_package, reached);
	append_side(diff, '+', new_package, reached);
	return g_string_free(diff, false);
}
