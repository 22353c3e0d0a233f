/* What a valid contract says that is probably not meant. */
#include "base/text.h"
#include "contract/contract.h"

enum {
	MAX_SHOWN_BYTES = 200,
};

static const char *const SHELLS[] = { "sh", "bash", "dash", "zsh", NULL };
static const char *const ALWAYS_PASS[] = { "true", ":", "echo", "printf", "pwd", "date", "sleep", NULL };

#define ARGUMENTS "(?:[^;&|\\n'\"]|'[^']*+'|\"[^\"]*+\")*+"
#define PASSES "(?:true|:|exit 0|echo|printf)(?=[\\s;]|$)" ARGUMENTS
/* The shell's status is that of its last command, unless an earlier one can end it. */
#define ENDS_IN_PASS "(?:^|;|\\n|\\|\\|)[ \\t]*+" PASSES "(?:&&\\s*" PASSES ")*;?\\s*$"
#define ENDS_IN_FILTER "(?<!\\|)\\|\\s*(?:tee|tail|head|cat|wc|sort)\\b" ARGUMENTS "$"
#define MAY_END_EARLY "\\bset +-[a-z]*e|\\bexit\\b(?! 0)|\\bexec\\b|pipefail"

const char *contract_shell_script(char *const *command)
{
	g_autofree char *program = g_path_get_basename(command[0]);
	return g_strv_contains(SHELLS, program) && text_equal(command[1], "-c") ? command[2] : NULL;
}

static bool cannot_fail(char *const *command)
{
	const char *script = contract_shell_script(command);
	if (script)
		return g_regex_match_simple(ENDS_IN_PASS "|" ENDS_IN_FILTER, script, 0, 0) &&
		       !g_regex_match_simple(MAY_END_EARLY, script, 0, 0);
	g_autofree char *program = g_path_get_basename(command[0]);
	return g_strv_contains(ALWAYS_PASS, program);
}

static void warn_of_predicate(const Predicate *predicate, GStrvBuilder *warnings)
{
	const char *doubt = NULL;
	if (!predicate->metric.has_target && !predicate->metric.is_open_ended && cannot_fail(predicate->command))
		doubt = "cannot fail, so its passing proves nothing";
	else if (!predicate->command[1] && strchr(predicate->command[0], ' ') && predicate->command[0][0] != '/')
		doubt = "is one word with spaces in it; give each argument as a string of its own";
	if (!doubt)
		return;
	g_autofree char *line = predicate->hidden ? g_strdup("hidden") : text_shell_line(predicate->command);
	g_autofree char *shown = text_preview(line, MAX_SHOWN_BYTES);
	g_autofree char *warning = g_strdup_printf("the check %s (%s) %s", predicate->id, shown, doubt);
	g_strv_builder_add(warnings, warning);
}

static void warn_of_globs(const char *name, char *const *paths, GStrvBuilder *warnings)
{
	EACH_STRING (path, paths) {
		if (!strchr(path, '*'))
			continue;
		g_autofree char *shown = text_preview(path, MAX_SHOWN_BYTES);
		g_autofree char *warning = g_strdup_printf(
		        "scope.%s takes paths, not globs: \"%s\" matches only a file of that very name", name, shown);
		g_strv_builder_add(warnings, warning);
	}
}

GStrv contract_warnings(const Contract *contract)
{
	g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
	EACH (Predicate, predicate, contract->predicates)
		warn_of_predicate(predicate, warnings);
	warn_of_globs("allowed", contract->scope.allowed, warnings);
	warn_of_globs("prohibited", contract->scope.prohibited, warnings);
	if (contract->setup && !contract->gates.clean && !contract->gates.repro)
		g_strv_builder_add(
		        warnings,
		        "\"setup\" prepares the copies of gates.clean and gates.repro, and is not run without them");
	return g_strv_builder_end(warnings);
}
