#include "forge/lockfile.h"

#include "base/text.h"
#include "git/git.h"

/* The first that fits counts, for each language. */
static const struct {
	const char *language, *lockfile, *command;
	const char *beside; /* another file that has to be there, or NULL */
} INSTALLERS[] = {
	{ "javascript", "pnpm-lock.yaml", "pnpm install --frozen-lockfile" },
	{ "javascript", "yarn.lock", "yarn install --immutable", ".yarnrc.yml" },
	{ "javascript", "yarn.lock", "yarn install --frozen-lockfile" },
	{ "javascript", "bun.lock", "bun install --frozen-lockfile" },
	{ "javascript", "bun.lockb", "bun install --frozen-lockfile" },
	{ "javascript", "package-lock.json", "npm ci" },
	{ "javascript", "npm-shrinkwrap.json", "npm ci" },
	{ "python", "uv.lock", "uv sync --frozen" },
	{ "python", "poetry.lock", "poetry install" },
	{ "python", "pdm.lock", "pdm sync" },
	{ "python", "Pipfile.lock", "pipenv sync --dev" },
	{ "ruby", "Gemfile.lock", "bundle install" },
	{ "php", "composer.lock", "composer install --no-interaction" },
	{ "elixir", "mix.lock", "mix deps.get" },
};

/* Many projects ignore their lockfile, and a fresh checkout then has none. */
static bool has_file(const char *root, const char *name)
{
	g_autofree char *path = g_build_filename(root, name, NULL);
	g_autofree char *committed = g_strconcat("HEAD:./", name, NULL);
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	       git_do(&(GitCall){ root }, GIT_ARGS("cat-file", "-e", committed), NULL);
}

char *lockfile_install_command(const char *root)
{
	g_auto(GStrv) languages = NULL, commands = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(INSTALLERS); i++) {
		if (strings_contain(languages, INSTALLERS[i].language) || !has_file(root, INSTALLERS[i].lockfile))
			continue;
		if (INSTALLERS[i].beside && !has_file(root, INSTALLERS[i].beside))
			continue;
		strings_add(&languages, INSTALLERS[i].language);
		strings_add(&commands, INSTALLERS[i].command);
	}
	return commands ? g_strjoinv(" && ", commands) : NULL;
}
