/* The option parser, on a command that has every kind of parameter; and the rules of the real table. */
#include "base/text.h"
#include "front/catalog.h"
#include "front/options.h"

static const Param PARAMS[] = {
	{ "objective", PARAM_TEXT, PARAM_POSITIONAL, "OBJECTIVE", "" },
	{ "owner", PARAM_TEXT, 0, "NAME", "" },
	{ "check", PARAM_TEXT, PARAM_REPEATED, "CMD", "" },
	{ "output", PARAM_PATH, 0, "FILE", "", .letter = 'o' },
	{ "format", PARAM_TEXT, 0, "FORMAT", "", (const char *const[]){ "html", "markdown", NULL } },
	{ "runs", PARAM_COUNT, 0, "N", "" },
	{ "tokens", PARAM_COUNT, PARAM_MAY_BE_ZERO, "N", "" },
	{ "cost", PARAM_AMOUNT, 0, "X", "" },
	{ "target", PARAM_NUMBER, 0, "X", "" },
	{ "quiet", PARAM_FLAG, 0, NULL, "" },
	{ "extra", PARAM_TEXT, PARAM_AFTER_DASHES, "ARG", "" },
	{ 0 },
};
static const Command ANYTHING = { .name = "anything", .flags = COMMAND_ON_GOAL, .params = { PARAMS } };

static const Param REQUIRED_PARAMS[] = {
	{ "path", PARAM_PATH, PARAM_POSITIONAL | PARAM_REPEATED | PARAM_REQUIRED, "PATH", "" },
	{ "task", PARAM_TEXT, PARAM_REQUIRED, "ID", "" },
	{ 0 },
};
static const Command DEMANDING = { .name = "demanding", .params = { REQUIRED_PARAMS } };

static json_t *parse(const Command *command, const char *line, GError **error)
{
	g_auto(GStrv) words = NULL;
	g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
	json_t *args = json_object();
	bool sound = options_parse(command, words, args, error);
	g_assert_true(sound == !*error);
	return args;
}

static void assert_parsed(const Command *command, const char *line, const char *expected)
{
	g_autoptr(GError) error = NULL;
	json_auto_t *args = parse(command, line, &error);
	g_assert_no_error(error);
	g_autofree char *json = json_format(args, JSON_COMPACT);
	g_assert_cmpstr(g_strdelimit(json, "\"", '\''), ==, expected);
}

static void assert_refused(const Command *command, const char *line, const char *code, const char *mention)
{
	g_autoptr(GError) error = NULL;
	json_decref(parse(command, line, &error));
	g_assert_cmpstr(error ? error_code(error) : line, ==, code);
	g_assert_cmpint(error_status(error), ==, EXIT_USAGE);
	g_assert_cmpstr(strstr(error->message, mention) ? mention : error->message, ==, mention);
}

static void test_spellings(void)
{
	assert_parsed(&ANYTHING, "--owner a --goal=b=c -o - --quiet",
	              "{'owner':'a','goal':'b=c','output':'-','quiet':true}");
	assert_parsed(&ANYTHING, "--check a café --check=b", "{'check':['a','b'],'objective':'café'}");
	assert_parsed(&ANYTHING, "fix -- --json '' --", "{'objective':'fix','extra':['--json','','--']}");
	assert_parsed(&DEMANDING, "a --task t -- --b", "{'path':['a','--b'],'task':'t'}");
}

static void test_text_may_begin_with_a_dash(void)
{
	assert_parsed(&ANYTHING, "'- an item'", "{'objective':'- an item'}");
	assert_parsed(&ANYTHING, "'--quiet is ignored, x=1'", "{'objective':'--quiet is ignored, x=1'}");
	assert_parsed(&ANYTHING, "--owner --nobody '--check=a b'", "{'owner':'--nobody','check':['a b']}");
	assert_parsed(&ANYTHING, "--owner=--quiet", "{'owner':'--quiet'}");
}

static void test_numbers(void)
{
	assert_parsed(&ANYTHING, "--runs 010 --tokens 0 --cost .5 --target -2",
	              "{'runs':10,'tokens':0,'cost':0.5,'target':-2}");
	assert_parsed(&ANYTHING, "--runs 1e15 --cost 20.0", "{'runs':1000000000000000,'cost':20}");
	static const char *const bad[] = { "0",
		                           "-1",
		                           "-0",
		                           "nan",
		                           "inf",
		                           "1e999",
		                           "1e-999",
		                           "0x10",
		                           "' 1'",
		                           "1,5",
		                           "5k",
		                           "''",
		                           "99999999999999999999",
		                           "1e",
		                           NULL };
	EACH_STRING (word, bad) {
		g_autofree char *count = g_strconcat("--runs ", word, NULL);
		g_autofree char *amount = g_strconcat("--cost=", word, NULL);
		assert_refused(&ANYTHING, count, "bad-value", "a whole number from 1");
		assert_refused(&ANYTHING, amount, "bad-value", "a number above 0");
	}
	assert_refused(&ANYTHING, "--runs 1.5", "bad-value", "--runs cannot be \"1.5\"");
	assert_refused(&ANYTHING, "--tokens -1", "bad-value", "from 0");
	assert_refused(&ANYTHING, "--target -1e13", "bad-value", "--target");
}

static void test_refusals(void)
{
	assert_refused(&ANYTHING, "--own a", "unknown-option", "Did you mean --owner?");
	assert_refused(&ANYTHING, "-quiet", "unknown-option", "Did you mean --quiet?");
	assert_refused(&ANYTHING, "--objective a", "unknown-option", "raphael help anything");
	assert_refused(&ANYTHING, "--owner a --owner a", "repeated-option", "--owner");
	assert_refused(&ANYTHING, "--owner", "missing-value", "--owner NAME");
	assert_refused(&ANYTHING, "--owner --quiet", "missing-value", "--owner NAME");
	assert_refused(&ANYTHING, "--owner --runs=2", "missing-value", "--owner NAME");
	assert_refused(&ANYTHING, "--goal ''", "bad-value", "not empty");
	assert_refused(&ANYTHING, "--quiet=no", "bad-value", "takes no value");
	assert_refused(&ANYTHING, "--format pdf", "bad-value", "html or markdown");
	assert_refused(&ANYTHING, "fix it", "unexpected-argument", "quotes");
	assert_refused(&DEMANDING, "--json", "missing-option", "PATH, --task");
}

static void test_only_paths_hold_any_bytes(void)
{
	assert_refused(&ANYTHING, "--owner caf\xe9", "bad-value", "UTF-8");
	g_autoptr(GError) error = NULL;
	json_auto_t *args = parse(&ANYTHING, "--output caf\xe9", &error);
	g_assert_cmpstr(json_get_string(args, "output"), ==, "caf\xe9");
}

static void test_json_counts_after_a_fault_but_not_as_a_value(void)
{
	g_autoptr(GError) error = NULL;
	json_auto_t *args = parse(&ANYTHING, "--ownr a --runs 0 --json", &error);
	g_assert_cmpstr(error_code(error), ==, "unknown-option");
	g_assert_true(json_get_bool(args, "json"));
	assert_parsed(&ANYTHING, "--owner=--json", "{'owner':'--json'}");
}

static void test_the_table_is_complete(void)
{
	g_autoptr(GPtrArray) commands = catalog_commands();
	EACH (const Command, command, commands) {
		g_test_message("%s", command->name);
		g_assert_true(catalog_find(command->name, NULL) == command);
		g_assert_true(command->run && !text_is_empty(command->summary));
		g_assert_false(g_str_has_suffix(command->summary, "."));
		g_autoptr(GPtrArray) params = catalog_options(command);
		EACH (const Param, param, params) {
			g_assert_true(param->help && !strchr(param->name, '_'));
			g_assert_true((param->type == PARAM_FLAG) == !param->placeholder);
		}
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/options/spellings", test_spellings);
	g_test_add_func("/options/text-may-begin-with-a-dash", test_text_may_begin_with_a_dash);
	g_test_add_func("/options/numbers", test_numbers);
	g_test_add_func("/options/refusals", test_refusals);
	g_test_add_func("/options/only-paths-hold-any-bytes", test_only_paths_hold_any_bytes);
	g_test_add_func("/options/json-after-a-fault", test_json_counts_after_a_fault_but_not_as_a_value);
	g_test_add_func("/options/table-is-complete", test_the_table_is_complete);
	return g_test_run();
}
