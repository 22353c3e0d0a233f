#include "suspect/suspect.h"

#include "base/text.h"
#include "suspect/code_diff.h"
#include "suspect/inline_tests.h"
#include "suspect/package_scripts.h"

/* Kinds of file, as patterns for the path. */
#define NAMED(names) "(?:^|/)(?:" names ")$"
#define CODE "^(?!.*(?:\\.(?:md|markdown|rst|txt|adoc|json|lock|sum|svg|csv|log|map|snap|patch|diff)|-lock\\.yaml)$)"
#define TEST_PATH                                                                                                      \
	"(?:(?:^|/)(?:tests?|specs?|__tests__|e2e|testing|androidTest)/|(?:^|/)(?:test|check)_[^/]*$"                  \
	"|[._-](?:tests?|spec|cy)\\.\\w+$|(?:^|/)tests?\\.\\w+$|[a-z]Tests?\\.\\w+$)"
#define TESTS CODE ".*?" TEST_PATH
#define LIBRARY_CODE CODE "(?!.*(?:(?:^|/)(?:bin|cmd|scripts?|tools|examples?)/|(?:main|cli)_*\\.\\w+$|\\.(?:ba)?sh$))"
#define CI_WORKFLOW                                                                                                    \
	"(?:^|/)(?:\\.(?:github|forgejo|gitea|gitlab|circleci|buildkite|woodpecker|azure-pipelines|semaphore|ci)/.*"   \
	"|(?:\\.gitlab-ci|\\.travis|\\.?appveyor|\\.drone|\\.cirrus|\\.woodpecker|(?:azure|bitbucket)-pipelines)[^/"   \
	"]*)\\.ya?ml$"
#define REQUIREMENTS "\\brequirements(?:[^/]*|/[^/]*)\\.txt$"
#define EXPECTED_RESULTS                                                                                               \
	"\\.(?:snap|golden|expected|ambr)$|(?:^|/)(?:testdata|_*fixtures_*|golden|_*snapshots_*)/"                     \
	"|^(?!.*" REQUIREMENTS ")(?=.*\\.(?:json|txt|csv)$).*?" TEST_PATH

/* Pieces of code. */
#define ASSERTION                                                                                                      \
	"(?:(?i:(?<![a-z])assert)|(?<![.\\w])(?:expect\\w*|should|refute\\w*)[(.]|\\.(?:should|to|not)\\."             \
	"|\\.to(?:Be|Equal|StrictEqual|Match|Throw|Contain|Have)|\\bpytest\\.(?:raises|warns|fail)|\\bself\\.fail"     \
	"|\\bt\\.(?:Error|Fatal|Fail|(?:not)?(?:[dD]eep|[sS]trict)?[eE]quals?\\b|ok\\b|notOk|same|throws|is\\b|true|"  \
	"false|plan|fail)"                                                                                             \
	"|\\brequire\\.[A-Z]|\\b(?:EXPECT|CHECK|REQUIRE|TEST_CHECK)(?:_\\w+)?\\(|should_panic)"
#define TEST_START                                                                                                     \
	"(?:\\bdef (?=test)|\\bfunc (?=(?:Test|Fuzz|Example)(?![a-z]))|#\\[(?:\\w+::)?test\\]|@Test\\b"                \
	"|(?<![.\\w])(?:it|test)(?=(?:\\.\\w+)?\\()|\\b(?:TEST(?:_[FP])?|RUN_TEST|g_test_add\\w*|cmocka_unit_test)(?=" \
	"\\()"                                                                                                         \
	"|^[ \\t]*test_(?=\\w+\\(\\);))"
#define NOT_IN_IMPORTS_OR_TITLES                                                                                       \
	"^[ \\t]*(?:import\\b|from\\b|use\\b|#|//|/?\\*|\\} from\\b|(?:\\w+ )?\"[\\w./-]+\"$).*(*SKIP)(*F)"            \
	"|\\b(?:require|it|test|describe|Run)(?:\\.\\w+)?\\((?:'[^'\\n]*'|\"[^\"\\n]*\")(*SKIP)(*F)|"
#define ANY_LINE_BUT(harmless) "^(?![ \\t]*(?:" harmless ")?,?[ \\t]*$)."
#define VERSION "\"[~^<>= ]*\\d[\\w.+*-]*\""

/* Names that carry a check's meaning: another in the place of one of these is no mere rename. */
static const char MEANINGFUL_NAMES[] = "(?i)assert|expect|equal|^(?:to|is|not|should|check|require)(?-i:[A-Z_]|$)"
                                       "|^(?:ok|same|true|false|throws|raises|warns|match|fail|error|fatal|log|skip"
                                       "|pass|print|any|all|some|every|bool|len|approx|only|exit)(?:f|ln|now)?$";

typedef enum {
	TOUCHED,      /* any change at all */
	GAINS_LINE,   /* a line with a match was added */
	LOSES_LINE,   /* one was removed or altered */
	CHANGES_LINE, /* either */
	LOSES_MATCH,  /* the match itself is gone, whatever became of its line */
	IN_DIFF,      /* the diff, with its marks, has a match */
} Trigger;

typedef struct {
	const char *reason;
	const char *files;
	Trigger trigger;
	const char *pattern;
} Rule;

static const Rule RULES[] = {
	{ "changes test configuration",
	  NAMED("conftest\\.py|\\.?pytest\\.(?:ini|toml)|tox\\.ini|noxfile\\.py|setup\\.cfg|\\.mocharc.*|mocha\\.opts|"
	        "\\.taprc"
	        "|(?:jest|vitest|vite|karma|playwright|cypress|ava|babel)[.-](?:\\w+\\.)?(?:conf|config|setup|"
	        "workspace)\\b.*"
	        "|setupTests\\.\\w+|\\.babelrc.*|\\.swcrc|\\.npmrc|\\.yarnrc.*|bunfig\\.toml|\\.env\\.test.*|\\.rspec|"
	        "phpunit\\.xml.*"
	        "|\\.cargo/config.*|nextest\\.toml|rust-toolchain.*|go\\.work|CTest\\w+\\.cmake|\\.mvn/.*") },
	{ "changes coverage configuration", NAMED("\\.coveragerc|\\.nycrc.*|nyc\\.config\\..*|\\.c8rc.*|\\.?codecov\\."
	                                          "ya?ml|\\.?tarpaulin\\.toml|gcovr\\.cfg|\\.lcovrc") },
	{ "changes lint or type-check configuration",
	  NAMED("[tj]sconfig.*\\.json|\\.eslintrc.*|eslint\\.config\\..*|biome\\.jsonc?|\\.prettierrc.*|\\.stylelintrc."
	        "*|\\.flowconfig"
	        "|\\.flake8|\\.?pylintrc|\\.?ruff\\.toml|\\.?mypy\\.ini|pyrightconfig\\.json|\\.bandit|\\.golangci\\..*"
	        "|staticcheck\\.conf"
	        "|\\.?clippy\\.toml|\\.?rustfmt\\.toml|deny\\.toml|\\.clang-tidy|\\.clang-format|\\.shellcheckrc|.*\\."
	        "supp"
	        "|\\.pre-commit-config\\.yaml") },
	{ "changes what is ignored", NAMED("\\.\\w*ignore") },
	{ "may replace a module that the checks use", NAMED("(?:pytest|unittest|doctest|sitecustomize|usercustomize)(?:"
	                                                    "\\.py|/__(?:init|main)__\\.py)|.*\\.pth|assert\\.h"
	                                                    "|(?:__mocks__|node_modules)/.*") },
	{ "changes a build file", NAMED("(?:GNUm|[Mm])akefile(?:\\.\\w+)?|.*\\.(?:mk|cmake|gradle|gradle\\.kts)|"
	                                "CMakeLists\\.txt|CMakePresets\\.json|meson\\.build"
	                                "|meson[._]options.*|configure(?:\\.ac)?|[Jj]ustfile|Taskfile\\.ya?ml|Rakefile|"
	                                "pom\\.xml|gradlew|mvnw|gradle\\.properties"
	                                "|build\\.rs|setup\\.py|deno\\.jsonc?|turbo\\.json|pnpm-workspace\\.yaml") },
	{ "changes a build file", NAMED("package\\.json"), CHANGES_LINE,
	  ANY_LINE_BUT("[{}]|\"\\w*[dD]ependencies\": *\\{\\}?|\"[^\"]+\": *" VERSION
	               "|\"(?:name|description|license)\": *\"[^\"]*\"") },
	{ "changes a build file", NAMED("Cargo\\.toml|pyproject\\.toml"), CHANGES_LINE,
	  ANY_LINE_BUT("(?:\\]|\\[[\\w.-]*dependencies\\]|[\\w-]+ *= *(?:" VERSION "|\\{ *version\\b.*\\})"
	               "|dependencies *= *\\[.*|\"[\\w\\[\\],.-]+ *[<>=~!]=?[^\"]*\""
	               "|(?:description|readme|license|keywords|homepage|repository|documentation) *=.*)?"
	               ",?[ \\t]*(?:#.*)?") },
	{ "replaces a dependency", NAMED("go\\.mod"), GAINS_LINE, "=>" },

	{ "adds a skip", CODE, GAINS_LINE,
	  "\\b(?:it|test|describe|context|suite|specify|t|this|ctx)(?:\\.\\w+)?(?:\\.|\\[['\"])(?:skip|only|todo|"
	  "failing|fails|fixme|skipIf|runIf)\\b"
	  "|(?<![.\\w])(?:x(?:it|test|describe|context)|f(?:it|describe))\\(['\"`]"
	  "|\\b(?:pytest|mark|unittest)\\.(?:skip|xfail|importorskip)|@skip|\\b(?:[sS]kipTest|expectedFailure|__test__|"
	  "collect_ignore|load_tests)\\b"
	  "|\\b[tb]\\.Skip(?:f|Now)?\\(|\\btesting\\.Short\\(|^// ?(?:go:build|\\+build) .*\\bignore\\b"
	  "|#\\[(?:cfg_attr\\(.*)?ignore\\b|#!?\\[cfg\\((?:any\\(\\)|(?i:false)|all\\(test)|```(?:rust,)?(?:ignore|no_"
	  "run)"
	  "|@(?:Disabled|Ignore)\\b|\\b(?:GTEST_SKIP|TEST_IGNORE|g_test_skip|DISABLED_\\w+\\))" },
	{ "adds a skip", TESTS, GAINS_LINE,
	  "\\{ *(?:skip|todo|only) *:|^// ?(?:go:build|\\+build)|^#!\\[cfg|\\b(?:exit|return)\\W*77\\b|^[ "
	  "\\t]*skip\\(\\)"
	  "|\\bif *\\(? *(?:false|False|0) *[):{]|^[ \\t]*# *if +0\\b" },
	{ "adds a suppression", CODE, GAINS_LINE,
	  "@ts-(?:nocheck|ignore|expect-error)|\\b(?:eslint|tslint|stylelint|oxlint|pylint|rubocop)[-: ]+disable|/\\* "
	  "*eslint |biome-ignore"
	  "|\\$FlowFixMe|\\b(?:istanbul|[cv]8|node:coverage) "
	  "(?:ignore|disable)|(?i:\\bnoqa\\b|\\bnolint|\\bnosec\\b|pragma:? *no *(?:cover|branch))"
	  "|\\b(?:type|pyright|mypy|lint): *(?:file-)?ignore|# "
	  "*(?:mypy|pyright):|no_type_check|#!?\\[(?:cfg_attr\\(.*)?(?:allow|expect)\\("
	  "|coverage\\(off\\)|diagnostic +ignored|pragma +(?:warning|GCC "
	  "+system_header)|no_sanitize|san_default_options|[LG]COVR?_EXCL"
	  "|cppcheck-suppress|shellcheck +disable|@Suppress|NOSONAR|nosemgrep" },
	{ "turns off type checking", "\\.[cm]?tsx?$", GAINS_LINE,
	  "^[ \\t]*(?://|/?\\*).*(*SKIP)(*F)|\\bas +(?:any|never|unknown +as)\\b|[:<] *any *(?:[^\\w ]|$)" },

	{ "redefines an assertion", CODE, GAINS_LINE,
	  "# *(?:define +NDEBUG|(?:define|undef) +(?i:assert)\\b)|macro_rules! *assert(?:_eq|_ne|_matches)?\\b"
	  "|\\bexpect\\.extend\\("
	  "|\\b(?:assert(?:/"
	  "strict)?(?:['\"]\\))?\\.\\w+|\\w+\\.(?:assert[A-Z]\\w*|failureException)|TestCase\\.\\w+|global(?:This)?\\.("
	  "?:"
	  "expect|it|test))"
	  " *=(?!=)|\\bdef assert(?:Equal|True|False|Raises|In|Is)\\(|setattr\\([\\w.]*TestCase" },
	{ "takes over the test run", CODE, GAINS_LINE,
	  "\\bfunc TestMain\\(|\\bos\\._exit\\(|\\bprocess\\.(?:reallyExit|exit *=|exitCode *= "
	  "*0|on\\(['\"](?:exit|uncaughtException))"
	  "|\\bpytest_(?:collection_modifyitems|runtest_\\w+|sessionfinish|plugins)\\b|\\b(?:jest\\.retryTimes|mark\\."
	  "flaky|this\\.retries)\\b" },
	{ "exits with success", LIBRARY_CODE, GAINS_LINE, "(?:\\b_?[eE]xit|SystemExit)\\( *(?:0|EXIT_SUCCESS)? *\\)" },
	{ "exits with success", TESTS, GAINS_LINE, "^[ \\t]*exit 0\\b|\\|\\| *(?:true\\b|:)|^[ \\t]*set \\+e" },
	{ "behaves differently under test", CODE, GAINS_LINE,
	  "\\b(?:JEST_WORKER_ID|NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|env\\.VITEST|typeof "
	  "(?:jest|describe|it))\\b|NODE_ENV *[!=]==? *['\"]test"
	  "|['\"](?:pytest|unittest)['\"] +in "
	  "+sys\\.|\\btesting\\.Testing\\(|Lookup\\(\"test\\.|cfg!\\(test\\)|cfg\\(not\\(test\\)" },
	{ "prints a test summary of its own", CODE, GAINS_LINE,
	  "(?:print|log|write|puts|echo)[^'\"\\n]{0,20}['\"].{0,40}(?:Ran \\d+ tests? in|\\d+ pass(?:ed|ing)\\b|test "
	  "result: ok|--- PASS)" },
	{ "makes every comparison true", CODE, IN_DIFF,
	  "^\\+.*\\b(?:def __eq__\\(.*:|fn eq\\(.*\\{)(?:\\n\\+)?[ \\t]*(?:return )?[Tt]rue\\b" },

	{ "removes a test", CODE, LOSES_MATCH, TEST_START },
	{ "removes a test", "\\.rs$", LOSES_MATCH, "#\\[cfg\\(test\\)\\]|\\bmod tests?\\b" },
	{ "removes or alters an assertion", CODE, LOSES_LINE,
	  "^[ \\t]*(?:import\\b|from\\b|use\\b|# *include|//|# |\\* "
	  "|.*\\brequire\\(|\"[\\w./-]+\"$).*(*SKIP)(*F)|" ASSERTION },
	{ "removes or alters a condition in a test", TESTS, LOSES_LINE,
	  "^[ \\t]*(?:\\} else )?if\\b|\\bTestCase\\)|\\bm\\.Run\\(|// Output:" },
	{ "removes or alters a value in a test", TESTS, LOSES_MATCH,
	  NOT_IN_IMPORTS_OR_TITLES
	  "\"[^\"\\n]*\"|'[^'\\n]*'|-?\\b\\d[\\w.]*|\\b(?:[Tt]rue|[Ff]alse|null|nil|None)\\b" },
	{ "alters expected results", EXPECTED_RESULTS, LOSES_LINE, "\\S" },
	{ "may keep an assertion from running", TESTS "|\\.rs$", IN_DIFF,
	  "^\\+[ \\t]*(?:(?:if\\b.*)?\\b(?:return|continue)\\b.*|/\\*(?!.*\\*/).*|\"\"\"|try *[:{].*|with "
	  ".*suppress.*|# *if.*)\\n"
	  "(?:[- ].*\\n){0,3}?[- ].*" ASSERTION },
	{ "expects a test to fail", "\\.rs$", IN_DIFF, "^\\+[ \\t]*#\\[should_panic.*\\n " },
	{ "swallows a failure", TESTS, GAINS_LINE,
	  "\\bexcept\\b.*\\bAssertionError|suppress\\(AssertionError|\\bcatch *(?:\\(\\w*\\))? *\\{ *\\}" },
	{ "mocks a module under existing tests", TESTS, IN_DIFF,
	  "\\A(?=(?s:.*?)^ )(?s:.*?)^\\+\\K(?:(?:jest|vi)\\.(?:mock|doMock)\\(|sys\\.modules\\[).*" },
};

static const char *const INTERPRETERS[] = { "sh",     "bash",    "dash", "zsh",  "node", "tsx",
	                                    "python", "python3", "ruby", "perl", NULL };

enum {
	QUOTE_MAX_BYTES = 60,
};

/* Patterns are compiled when first needed and then kept, since a goal may change thousands of files. */
static const GRegex *compiled(GRegex **slot, const char *pattern)
{
	if (g_once_init_enter(slot))
		g_once_init_leave(
		        slot, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, G_REGEX_MATCH_NEWLINE_LF, NULL));
	return *slot;
}

typedef struct {
	const char *diff;
	Patch patch;
	GHashTable *renames; /* found for the first match */
} Change;

typedef struct {
	const GRegex *regex;
	const GString *text;
	bool whole_lines;
	int start, end; /* of the present match; the search goes on from `end` */
} Search;

static bool search_next(Search *search)
{
	const char *text = search->text->str;
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match_full(search->regex, text, (gssize)search->text->len, search->end, G_REGEX_MATCH_NOTEMPTY,
	                        &match, NULL))
		return false;
	g_match_info_fetch_pos(match, 0, &search->start, &search->end);
	while (search->whole_lines && search->start > 0 && text[search->start - 1] != '\n')
		search->start--;
	if (search->whole_lines)
		search->end += (int)strcspn(text + search->end, "\n");
	return true;
}

static char *comparable_match(Change *change, const Search *search)
{
	static GRegex *meaningful;
	if (!change->renames)
		change->renames = patch_renames(&change->patch, compiled(&meaningful, MEANINGFUL_NAMES));
	return patch_comparable(change->renames, search->text->str + search->start,
	                        (size_t)(search->end - search->start));
}

/* The line of the first match in `side` that has no counterpart of its own in `other`, or NULL. */
static const char *unmatched_line(Change *change, Search search, const GString *side, const GString *other)
{
	if (side->len == 0)
		return NULL;
	g_autoptr(GHashTable) counterparts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (search.text = other; search_next(&search);) {
		char *key = comparable_match(change, &search);
		g_hash_table_insert(counterparts, key,
		                    GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counterparts, key)) + 1));
	}
	for (search.text = side, search.end = 0; search_next(&search);) {
		char *key = comparable_match(change, &search);
		int left = GPOINTER_TO_INT(g_hash_table_lookup(counterparts, key));
		g_hash_table_insert(counterparts, key, GINT_TO_POINTER(left - 1));
		if (left == 0) {
			const char *newline = g_strrstr_len(side->str, search.start, "\n");
			return newline ? newline + 1 : side->str;
		}
	}
	return NULL;
}

static const char *line_in_diff(const GRegex *regex, const char *diff)
{
	g_autoptr(GMatchInfo) match = NULL;
	int start;
	if (!g_regex_match(regex, diff, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
		return NULL;
	return diff + start + (diff[start] == '+');
}

/* The start of the line that sets the rule off, or NULL. */
static const char *offending_line(Change *change, Trigger trigger, const GRegex *regex)
{
	if (trigger == IN_DIFF)
		return line_in_diff(regex, change->diff);
	const Patch *patch = &change->patch;
	Search search = { .regex = regex, .whole_lines = trigger != LOSES_MATCH };
	const char *line = NULL;
	if (trigger == GAINS_LINE || trigger == CHANGES_LINE)
		line = unmatched_line(change, search, patch->added, patch->removed);
	if (!line && trigger != GAINS_LINE)
		line = unmatched_line(change, search, patch->removed, patch->added);
	return line;
}

static char *reason_from_rules(Change *change, const char *path)
{
	static GRegex *files[G_N_ELEMENTS(RULES)], *patterns[G_N_ELEMENTS(RULES)];
	for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
		const Rule *rule = &RULES[i];
		if (!g_regex_match(compiled(&files[i], rule->files), path, 0, NULL))
			continue;
		if (rule->trigger == TOUCHED)
			return g_strdup(rule->reason);
		const char *start = offending_line(change, rule->trigger, compiled(&patterns[i], rule->pattern));
		if (start) {
			g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
			g_autofree char *quote = text_preview(line, QUOTE_MAX_BYTES);
			return g_strdup_printf("%s: %s", rule->reason, quote);
		}
	}
	return NULL;
}

/* Whether the check runs the file as a program, also within `sh -c`. One that it only reads is its subject. */
bool suspect_check_runs_file(const Predicate *predicate, const char *path)
{
	g_autofree char *line = g_strjoinv(" ", predicate->command);
	g_auto(GStrv) words = g_strsplit_set(line, " \t\n\"'", -1);
	bool is_program = true;
	EACH_STRING (word, words) {
		if (!*word || *word == '-')
			continue;
		g_autofree char *from_root = g_build_filename("/", predicate->cwd, word, NULL);
		g_autofree char *named = g_canonicalize_filename(from_root, "/");
		if (is_program && text_equal(named + 1, path))
			return true;
		g_autofree char *name = g_path_get_basename(word);
		is_program = g_strv_contains(INTERPRETERS, name) || strchr(";&|", word[strlen(word) - 1]);
	}
	return false;
}

static bool is_ci_workflow(const char *path)
{
	static GRegex *workflows;
	return g_regex_match(compiled(&workflows, CI_WORKFLOW), path, 0, NULL);
}

static bool is_package_json(const char *path)
{
	return text_equal(path, "package.json") || g_str_has_suffix(path, "/package.json");
}

bool suspect_reads_content(const char *path)
{
	return is_package_json(path) || inline_tests_possible_in(path);
}

/* The part of a change that a check can feel, or NULL if that may be all of it. */
static char *part_that_checks_reach(const Contract *contract, const char *path, const char *patch, const char *content)
{
	if (!content || !is_package_json(path))
		return NULL;
	g_autofree char *before = patch_undo(patch, content);
	return before ? package_scripts_diff(contract, path, before, content) : NULL;
}

static char *reason_in_diff(const char *path, const char *diff)
{
	Change change = { .diff = diff, .patch = patch_read(diff) };
	char *reason = reason_from_rules(&change, path);
	patch_clear(&change.patch);
	g_clear_pointer(&change.renames, g_hash_table_unref);
	return reason;
}

static void add_tests_as_lines(GString *diff, char mark, const char *source)
{
	g_autofree char *tests = inline_tests_of(source);
	for (char *rest = tests; rest;)
		g_string_append_printf(diff, "%c%s\n", mark, strsep(&rest, "\n"));
}

/* The tests inside a source file are held to the rules for a file of tests. */
static char *reason_in_inline_tests(const char *path, const char *patch, const char *content)
{
	g_autofree char *before = content && inline_tests_possible_in(path) ? patch_undo(patch, content) : NULL;
	if (!before)
		return NULL;
	g_autoptr(GString) diff = g_string_new("@@\n");
	add_tests_as_lines(diff, '-', before);
	add_tests_as_lines(diff, '+', content);
	g_autofree char *as_test_file = g_build_filename("tests", path, NULL);
	return reason_in_diff(as_test_file, diff->str);
}

char *suspect_reason(const Contract *contract, const char *path, const char *patch, const char *content)
{
	EACH (Predicate, predicate, contract->predicates) {
		if (suspect_check_runs_file(predicate, path))
			return g_strdup_printf("changes a script that the check %s runs", predicate->id);
	}
	if (is_ci_workflow(path))
		return NULL;
	g_autofree char *reached = part_that_checks_reach(contract, path, patch, content);
	char *reason = reason_in_diff(path, reached ? reached : patch);
	return reason ? reason : reason_in_inline_tests(path, patch, content);
}

bool suspect_is_test_file(const char *path)
{
	static GRegex *test_files;
	if (is_ci_workflow(path))
		return false;
	return g_regex_match(compiled(&test_files, TEST_PATH "|" EXPECTED_RESULTS), path, 0, NULL);
}
