#include "intake/scripts.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "intake/detect.h"
#include "lists/input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MAX_DEPTH = 6,
};

typedef struct {
	const char *root;
	char *const *files;
	size_t file_count;
	GHashTable *found;
	GHashTable *followed; /* scripts and targets, each once */
	int depth;
} ScriptSearch;

/* Words that stand before the real program. */
#define PREFIXES                                                                                                       \
	"^(?:\\w+=.*|-.*|[\\d.]+[smh]?|!|\\{|if|then|else|elif|do|while|until|env|exec|command|time|timeout|nice|"     \
	"nohup|stdbuf|xvfb-run|valgrind|npx|bunx|cross-env|c8|nyc|uv|poetry|pipenv|pdm|bundle|coverage|run)$"
#define SHELLS "^(?:sh|bash|dash|zsh|ksh)$"
#define INTERPRETERS                                                                                                   \
	"^(?:\\.|source|(?:python|pypy)[\\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|lua|Rscript|julia|pwsh|"        \
	"expect|tclsh|bats)$"
/* With one of these, an interpreter runs no file: it reads it as data, or only looks at its syntax. */
#define RUNS_NO_FILE "^(?:-[cmpl]|--check|--eval|--print|check|lint|fmt|build|compile)$"

static bool word_is(const char *word, const char *pattern)
{
	return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A compiled program is rebuilt by honest work. */
static bool is_text_file(const char *path)
{
	char start[512];
	g_auto(Fd) fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start);
	return size >= 0 && !memchr(start, '\0', (size_t)size);
}

static bool note_path(ScriptSearch *search, const char *absolute)
{
	g_autofree char *path = path_relative_to(absolute, search->root);
	if (!path || !bsearch(&path, search->files, search->file_count, sizeof path, compare_paths))
		return false;
	g_hash_table_add(search->found, g_steal_pointer(&path));
	return true;
}

/* For a symlink, the link and what it points to. */
static bool note_script(ScriptSearch *search, const char *word, const char *folder)
{
	g_autofree char *named = g_canonicalize_filename(word, folder);
	g_autofree char *real = path_resolve(word, folder);
	if (!is_text_file(real))
		return false;
	note_path(search, named);
	note_path(search, real);
	return true;
}

static void search_text(ScriptSearch *search, const char *text, const char *folder);

static bool is_first_visit(ScriptSearch *search, const char *folder, const char *file, const char *name)
{
	return g_hash_table_add(search->followed, g_strjoin("\n", folder, file, name, NULL));
}

static void search_package_script(ScriptSearch *search, char *const *words, const char *folder)
{
	while (*words && word_is(*words, "^(?:-.*|run|run-script)$"))
		words++;
	if (!*words || !is_first_visit(search, folder, "package.json", *words))
		return;
	json_auto_t *scripts = detect_package_scripts(folder);
	EACH_STRING (prefix, ((const char *[]){ "pre", "", "post", NULL })) {
		g_autofree char *name = g_strconcat(prefix, g_str_equal(*words, "t") ? "test" : *words, NULL);
		search_text(search, json_get_string(scripts, name), folder);
	}
}

static void search_recipe(ScriptSearch *search, const char *target, const char *folder)
{
	g_autofree char *makefile =
	        is_first_visit(search, folder, "Makefile", target) ? input_peek(folder, "Makefile") : NULL;
	g_auto(GStrv) lines = makefile ? g_strsplit(makefile, "\n", -1) : NULL;
	bool inside = false;
	EACH_STRING (line, lines) {
		if (*line != '\t')
			inside = g_str_has_prefix(line, target) && line[strlen(target)] == ':';
		else if (inside)
			search_text(search, line + strspn(line, "\t @-+"), folder);
	}
}

static void search_arguments(ScriptSearch *search, char *const *words, bool is_shell, const char *folder)
{
	for (; *words; words++) {
		if (is_shell && word_is(*words, "^-[a-z]*c$"))
			search_text(search, words[1], folder);
		if (word_is(*words, is_shell ? "^-[a-z]*[cn]$" : RUNS_NO_FILE))
			return;
		bool is_preloaded = word_is(words[-1], "^(?:-r|--require|--import|--loader)$");
		if (**words != '-' && !is_preloaded && note_script(search, *words, folder))
			return;
	}
}

static void search_command(ScriptSearch *search, char *const *words, const char *folder)
{
	while (*words && word_is(*words, PREFIXES))
		words++;
	if (!*words)
		return;
	if (strchr(*words, '/'))
		note_script(search, *words, folder);
	g_autofree char *program = g_path_get_basename(*words);
	if (word_is(program, SHELLS) || word_is(program, INTERPRETERS))
		search_arguments(search, words + 1, word_is(program, SHELLS), folder);
	if (word_is(program, "^(?:npm|pnpm|yarn|bun)$"))
		search_package_script(search, words + 1, folder);
	if (g_str_equal(program, "make"))
		EACH_STRING (target, words + 1)
			search_recipe(search, target, folder);
}

/* The length of the simple command at the start of shell text. */
static size_t command_length(const char *text)
{
	char quote = 0;
	const char *at = text;
	for (; *at && (quote || !strchr(";&|()`\n", *at)); at++) {
		if (*at == '\\' && at[1] && quote != '\'')
			at++;
		else if (quote ? *at == quote : *at == '\'' || *at == '"')
			quote = (char)(quote ? '\0' : *at);
	}
	return (size_t)(at - text);
}

static void search_text(ScriptSearch *search, const char *text, const char *folder)
{
	if (!text || search->depth == MAX_DEPTH)
		return;
	search->depth++;
	g_autofree char *here = g_strdup(folder);
	while (*text) {
		size_t length = command_length(text);
		g_autofree char *command = g_strndup(text, length);
		text += length + (text[length] != '\0');
		g_auto(GStrv) words = NULL;
		if (!g_shell_parse_argv(command, NULL, &words, NULL))
			continue;
		if (g_str_equal(words[0], "cd") && words[1]) {
			g_autofree char *before = here;
			here = g_canonicalize_filename(words[1], before);
		}
		search_command(search, words, here);
	}
	search->depth--;
}

GStrv scripts_named(const json_t *predicates, const char *root, char *const *files)
{
	g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	ScriptSearch search = { root, files, strings_count(files), found, followed };
	for (size_t i = 0; i < json_array_size(predicates); i++) {
		const json_t *predicate = json_array_get(predicates, i);
		g_auto(GStrv) command = json_to_strings(json_object_get(predicate, "command"));
		g_autofree char *folder = g_canonicalize_filename(json_get_string(predicate, "cwd"), root);
		search_command(&search, command, folder);
	}
	GPtrArray *paths = g_ptr_array_new();
	EACH_STRING (path, files)
		if (g_hash_table_contains(found, path))
			g_ptr_array_add(paths, g_strdup(path));
	return strings_take_sorted(paths);
}
