#include "scan/tool_output.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/ignore.h"

#include <fcntl.h>
#include <unistd.h>

/* These add to ignore_file_builtin(), whose folders of dependencies they take back. */
static const char CACHES[] =
        "!node_modules\n!.venv\n.git\n"
        "*.pyc\n*.pyo\n.*cache*\n.vite/\n.vite-temp/\n.vitest/\n.tmp/\n"
        /* what an installer rewrites even when it has nothing to install */
        ".package-lock.json\n.modules.yaml\n.yarn-integrity\n.yarn-state.yml\n.pnpm-workspace-state*\n.lock\n";

static const char BUILD_OUTPUT[] =
        /* compilers and packagers */
        "*.o\n*.obj\n*.a\n*.lo\n*.la\n*.d\n*.so\n*.so.*\n*.dylib\n*.class\n*.dSYM/\n.deps/\n.libs/\n*.egg-info/\n.eggs/"
        "\n"
        "*.whl\n*.tgz\nCMakeFiles/\ncompile_commands.json\nCargo.lock\npackage-lock.json\n"
        ".next/\n.nuxt/\n.svelte-kit/\n.turbo/\n"
        /* test reports and logs */
        "coverage/\nhtmlcov/"
        "\ncoverage.*\nlcov.info\n*.lcov\n*.gcda\n*.gcno\n*.gcov\n*.prof\n*.profraw\n*.coverprofile\n"
        "junit*.xml\ntest-results/\nplaywright-report/\n.benchmarks/\n*.log\n*.out\n.aider*\n";

static const char *const PROGRAM_FOLDERS[] = {
	".idea", ".vscode", ".claude", ".codex", ".gemini", ".opencode", ".dsh", ".omx", NULL,
};

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Elsewhere a folder of such a name may well be source that a careless rule hides. */
static const struct {
	const char *manifest;
	const char *const *folders;
} BUILD_FOLDERS[] = {
	{ "package.json", NAMES("dist", "build", "out") },
	{ "tsconfig.json", NAMES("lib") },
	{ "pyproject.toml", NAMES("build", "dist") },
	{ "setup.py", NAMES("build", "dist") },
	{ "Cargo.toml", NAMES("target") },
	{ "go.mod", NAMES("bin", "build", "dist") },
	{ "CMakeLists.txt", NAMES("build") },
	{ "Makefile", NAMES("build", "obj", "out") },
	{ "pom.xml", NAMES("target") },
	{ "build.gradle", NAMES("build") },
	{ "build.gradle.kts", NAMES("build") },
	{ "mix.exs", NAMES("_build") },
	{ "Package.swift", NAMES(".build") },
};

static const char *const MARKERS[] = { "CACHEDIR.TAG", "CMakeCache.txt", "meson-info", "project.assets.json", NULL };

static const char *const DEPENDENCY_FOLDERS[] = { "node_modules", ".venv", "venv", "site-packages", "vendor", NULL };

struct OutputRules {
	IgnoreFile *builtin, *caches, *build_output; /* each adds to the one before */
};

OutputRules *output_rules_new(void)
{
	OutputRules *rules = g_new(OutputRules, 1);
	rules->builtin = ignore_file_builtin();
	rules->caches = ignore_file_new(rules->builtin, "/", g_strdup(CACHES));
	rules->build_output = ignore_file_new(rules->caches, "/", g_strdup(BUILD_OUTPUT));
	return rules;
}

void output_rules_free(OutputRules *rules)
{
	ignore_file_free(rules->build_output);
	ignore_file_free(rules->caches);
	ignore_file_free(rules->builtin);
	g_free(rules);
}

bool output_is_program_folder(const char *name)
{
	return *name == '.' && g_strv_contains(PROGRAM_FOLDERS, name);
}

bool output_has_name(const OutputRules *rules, const char *name, bool is_folder, bool in_dependencies)
{
	if (is_folder && output_is_program_folder(name))
		return true;
	g_autofree char *path = g_strconcat("/", name, NULL);
	return ignore_file_matches(in_dependencies ? rules->caches : rules->build_output, path, is_folder, false);
}

bool output_of_manifest(const Folder *parent, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(BUILD_FOLDERS); i++)
		if (g_strv_contains(BUILD_FOLDERS[i].folders, name) && folder_find(parent, BUILD_FOLDERS[i].manifest))
			return true;
	return false;
}

bool output_is_marked(const Folder *folder)
{
	/* Python's tools tag a virtual environment as a cache, to keep it out of backups. */
	if (folder_find(folder, "pyvenv.cfg"))
		return false;
	EACH_STRING (marker, MARKERS)
		if (folder_find(folder, marker))
			return true;
	return false;
}

bool output_is_compiled(int folder_fd, const char *name)
{
	static const char ELF[] = "\177ELF", MACH_O[] = "\xcf\xfa\xed\xfe";
	char magic[4];
	g_auto(Fd) fd = openat(folder_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || read(fd, magic, sizeof magic) != sizeof magic)
		return false;
	return memcmp(magic, ELF, sizeof magic) == 0 || memcmp(magic, MACH_O, sizeof magic) == 0;
}

bool path_in_dependencies(const char *path)
{
	for (const char *name = path; *name; name += *name == '/') {
		size_t length = strcspn(name, "/");
		EACH_STRING (folder, DEPENDENCY_FOLDERS)
			if (strlen(folder) == length && memcmp(folder, name, length) == 0)
				return true;
		name += length;
	}
	return false;
}

bool path_is_installed_package(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *parent = g_path_get_dirname(path);
	g_autofree char *parent_name = g_path_get_basename(parent);
	if (g_strv_contains(DEPENDENCY_FOLDERS, name))
		return true;
	if (*name == '.')
		return false;
	/* npm's scopes, and pnpm's store, hold packages too. */
	return g_strv_contains(DEPENDENCY_FOLDERS, parent_name) || *parent_name == '@' ||
	       g_str_equal(parent_name, ".pnpm");
}
