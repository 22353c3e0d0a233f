#include "intake/detect.h"

#include "base/file.h"
#include "base/text.h"
#include "lists/input.h"

#include <fnmatch.h>

/* A row with a `script` reads package.json. A command's first word in braces is looked up in LAUNCHERS. */
typedef struct {
	const char *purpose;
	const char *files; /* globs, with spaces between them */
	const char *holds; /* a regular expression that the file must match, or NULL */
	const char *command;
	const char *script;
	const char *beside; /* globs of which one must match too, or NULL */
} Sign;

#define MAKEFILES "GNUmakefile makefile Makefile"
#define TARGET(name) "^(?:[\\w.-]+ +)*" name "(?: +[\\w.-]+)* *:(?!:?=)"
#define RAKEFILES "Rakefile rakefile Rakefile.rb"
#define CTEST                                                                                                          \
	"cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error"

static const Sign SIGNS[] = {
	{ "test", "package.json", NULL, "{npm} test", "test" },
	{ "test", "Cargo.toml", NULL, "cargo test --no-fail-fast" },
	{ "test", "go.mod", NULL, "go test ./..." },
	{ "test", "pytest.ini .pytest.ini conftest.py", NULL, "{python} -m pytest" },
	{ "test", "pyproject.toml setup.cfg tox.ini", "\\bpytest\\b", "{python} -m pytest" },
	{ "test", "CMakeLists.txt", NULL, CTEST, .beside = MAKEFILES },
	{ "test", MAKEFILES, TARGET("test"), "make test" },
	{ "test", MAKEFILES, TARGET("tests"), "make tests" },
	{ "test", MAKEFILES, TARGET("check"), "make check" },
	{ "test", "meson.build", NULL, "meson setup build && meson test -C build --print-errorlogs" },
	{ "test", "CMakeLists.txt", NULL, CTEST },
	{ "test", "pom.xml", NULL, "{mvn} -B test" },
	{ "test", "build.gradle build.gradle.kts settings.gradle settings.gradle.kts", NULL, "{gradle} test" },
	{ "test", "deno.json deno.jsonc", NULL, "deno test" },
	{ "test", "mix.exs", NULL, "mix test" },
	{ "test", "Package.swift", NULL, "swift test" },
	{ "test", "*.sln *.slnx *.csproj *.fsproj", NULL, "dotnet test" },
	{ "test", ".rspec", NULL, "bundle exec rspec" },
	{ "test", "phpunit.xml phpunit.xml.dist", NULL, "vendor/bin/phpunit" },
	{ "test", "test_*.py *_test.py tests/test_*.py test/test_*.py tests/*_test.py tests/conftest.py", NULL,
	  "{python} -m pytest" },
	{ "test", RAKEFILES,
	  "TestTask\\b|\\btask[ (]+(?::test\\b|test:|[\"']test[\"'])|\\bload_tasks\\b|\\bHoe\\.spec\\b",
	  "{rake} test" },
	{ "test", RAKEFILES, "\\bRSpec::Core::RakeTask\\b", "{rake} spec" },
	{ "test", RAKEFILES, "\\btask[ (]+(?::default\\b|default:)", "{rake}" },

	{ "build", "package.json", NULL, "{npm} run build", "build" },
	{ "build", "Cargo.toml", NULL, "cargo build" },
	{ "build", "go.mod", NULL, "go build ./..." },
	{ "build", MAKEFILES, TARGET("build"), "make build" },

	{ "lint", "package.json", NULL, "{npm} run lint", "lint" },
	{ "lint", MAKEFILES, TARGET("lint"), "make lint" },
	{ "lint", "clippy.toml .clippy.toml", NULL, "cargo clippy" },
	{ "lint", "Cargo.toml", "^\\[(?:workspace\\.)?lints\\.clippy", "cargo clippy" },
	{ "lint", "go.mod", NULL, "go vet ./..." },
	{ "lint", "ruff.toml .ruff.toml", NULL, "{ruff} check" },
	{ "lint", "pyproject.toml", "^\\[tool\\.ruff", "{ruff} check" },

	{ "typecheck", "package.json", NULL, "{npm} run typecheck", "typecheck" },
	{ "typecheck", "package.json", NULL, "{npm} run type-check", "type-check" },
	{ "typecheck", "package.json", NULL, "{npm} run check-types", "check-types" },
	{ "typecheck", MAKEFILES, TARGET("typecheck"), "make typecheck" },
	{ "typecheck", "tsconfig.json", NULL, "npx --no-install tsc --noEmit" },
	{ "typecheck", "mypy.ini .mypy.ini", NULL, "{mypy} ." },
	{ "typecheck", "pyproject.toml setup.cfg", "^\\[(?:tool\\.)?mypy", "{mypy} ." },
};

/* How a project starts a tool. The first row whose file exists wins; with none, it is the tool's own name. */
static const struct {
	const char *tool, *file, *launcher;
	bool inherited; /* the file may be further up, as in a workspace */
} LAUNCHERS[] = {
	{ "npm", "pnpm-lock.yaml", "pnpm", true },
	{ "npm", "yarn.lock", "yarn", true },
	{ "npm", "bun.lock", "bun run", true },
	{ "npm", "bun.lockb", "bun run", true },
	{ "python", ".venv/bin/python", ".venv/bin/python" },
	{ "python", "venv/bin/python", "venv/bin/python" },
	{ "python", "uv.lock", "uv run python", true },
	{ "python", "poetry.lock", "poetry run python" },
	{ "python", ".", "python3" },
	{ "ruff", ".venv/bin/ruff", ".venv/bin/ruff" },
	{ "ruff", "uv.lock", "uv run ruff", true },
	{ "mypy", ".venv/bin/mypy", ".venv/bin/mypy" },
	{ "mypy", "uv.lock", "uv run mypy", true },
	{ "rake", "Gemfile", "bundle exec rake", true },
	{ "mvn", "mvnw", "./mvnw" },
	{ "gradle", "gradlew", "./gradlew" },
};

static bool exists_up_to(const char *name, const char *folder, const char *top)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *parent = g_path_get_dirname(folder);
	return g_file_test(path, G_FILE_TEST_EXISTS) ||
	       (strlen(folder) > strlen(top) && exists_up_to(name, parent, top));
}

static char *command_for(const Sign *sign, const char *folder, const char *root)
{
	if (*sign->command != '{')
		return g_strdup(sign->command);
	const char *rest = strchr(sign->command, '}') + 1;
	g_autofree char *tool = g_strndup(sign->command + 1, (size_t)(rest - sign->command) - 2);
	for (size_t i = 0; i < G_N_ELEMENTS(LAUNCHERS); i++) {
		const char *launcher = LAUNCHERS[i].launcher;
		if (!g_str_equal(LAUNCHERS[i].tool, tool) ||
		    !exists_up_to(LAUNCHERS[i].file, folder, LAUNCHERS[i].inherited ? root : folder))
			continue;
		bool says_run_twice = g_str_has_suffix(launcher, " run") && g_str_has_prefix(rest, " run ");
		return g_strconcat(launcher, rest + (says_run_twice ? strlen(" run") : 0), NULL);
	}
	return g_strconcat(tool, rest, NULL);
}

json_t *detect_package_scripts(const char *folder)
{
	g_autofree char *text = input_peek(folder, "package.json");
	json_auto_t *package = text ? json_loads(text, 0, NULL) : NULL; /* npm accepts duplicate keys */
	return json_incref(json_object_get(package, "scripts"));
}

static bool file_shows(const Sign *sign, const char *folder, const char *file)
{
	if (sign->script) {
		json_auto_t *scripts = detect_package_scripts(folder);
		const char *script = json_get_string(scripts, sign->script);
		return !text_is_empty(script) && !strstr(script, "no test specified");
	}
	g_autofree char *text = sign->holds ? input_peek(folder, file) : NULL;
	return !sign->holds || (text && g_regex_match_simple(sign->holds, text, G_REGEX_MULTILINE, 0));
}

static char *find_source(const Sign *sign, const char *folder, char *const *names)
{
	g_auto(GStrv) globs = g_strsplit(sign->files, " ", -1);
	EACH_STRING (glob, globs) {
		const char *slash = strchr(glob, '/');
		g_autofree char *prefix = g_strndup(glob, slash ? (size_t)(slash + 1 - glob) : 0);
		g_autofree char *inner = g_build_filename(folder, prefix, NULL);
		g_auto(GStrv) inner_names = slash ? folder_list(inner) : NULL;
		EACH_STRING (name, slash ? inner_names : names)
			if (fnmatch(glob + strlen(prefix), name, 0) == 0 && file_shows(sign, inner, name))
				return g_strconcat(prefix, name, NULL);
	}
	return NULL;
}

static void detected_free(void *data)
{
	Detected *detected = data;
	g_free(detected->command);
	g_free(detected->source);
	g_free(detected);
}

GPtrArray *detect_checks(const char *folder, const char *root)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(detected_free);
	g_auto(GStrv) names = folder_list(folder);
	for (const Sign *sign = SIGNS; sign < SIGNS + G_N_ELEMENTS(SIGNS); sign++) {
		g_autofree char *companion =
		        sign->beside ? find_source(&(Sign){ .files = sign->beside }, folder, names) : NULL;
		if (sign->beside && !companion)
			continue;
		Detected detected = { sign->purpose, .source = find_source(sign, folder, names) };
		if (!detected.source)
			continue;
		detected.command = command_for(sign, folder, root);
		g_ptr_array_add(found, g_memdup2(&detected, sizeof detected));
	}
	return found;
}
