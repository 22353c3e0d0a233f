/* The adapters, on shell scripts that stand in for the hosts and replay their captured output. */
#include "agents/agent.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <signal.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define UNKNOWN (-1)

typedef struct {
	char *folder, *usage_file, *scratch;
	AgentOptions options;
	AgentCallSpec spec;
	Agent *agent;
	AgentCall *call;
	GString *activity;
} Stage;

static void note_activity(const char *line, void *data)
{
	g_string_append_printf(data, "%s\n", line);
}

static void set_up(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->folder = g_dir_make_tmp("raphael-agents-XXXXXX", NULL);
	stage->usage_file = g_build_filename(stage->folder, "usage.json", NULL);
	stage->scratch = g_build_filename(stage->folder, "scratch [1]", NULL);
	stage->activity = g_string_new(NULL);
	stage->spec = (AgentCallSpec){ .prompt = "Mend it.",
		                       .usage_file = stage->usage_file,
		                       .scratch = stage->scratch,
		                       .cwd = stage->folder,
		                       .on_activity = note_activity,
		                       .data = stage->activity };
	/* Only the stand-ins are on PATH, so no real agent can start. */
	g_setenv("PATH", stage->folder, true);
	g_setenv("HOME", stage->folder, true);
	EACH_STRING (name, WORDS("RAPHAEL_AGENT", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
	                         "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"))
		g_unsetenv(name);
}

static void end_call(Stage *stage)
{
	g_clear_pointer(&stage->call, agent_call_free);
	g_clear_pointer(&stage->agent, agent_free);
}

static void tear_down(Stage *stage, G_GNUC_UNUSED const void *data)
{
	end_call(stage);
	folder_remove(stage->folder);
	g_free(stage->folder);
	g_free(stage->usage_file);
	g_free(stage->scratch);
	g_string_free(stage->activity, true);
}

/* In `script`, $C is the folder of that host's captures. */
static void install(const Stage *stage, const char *name, const char *script)
{
	g_autofree char *path = g_build_filename(stage->folder, name, NULL);
	g_autofree char *captures = g_test_build_filename(G_TEST_DIST, "../hosts/captures", name, NULL);
	g_autofree char *quoted = g_shell_quote(captures);
	g_autofree char *text = g_strdup_printf("#!/bin/sh\nPATH=/usr/bin:/bin C=%s\n%s\n", quoted, script);
	g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0755, NULL));
}

static void start(Stage *stage, const char *name, const char *script, GError **error)
{
	end_call(stage);
	install(stage, name, script);
	stage->options.name = stage->options.command ? NULL : name;
	stage->agent = agent_new(&stage->options, NULL);
	stage->call = agent_call_start(stage->agent, &stage->spec, error);
}

static bool advance(const Stage *stage)
{
	Child *child = agent_call_child(stage->call);
	child_poll(&child, 1, AGENT_TICK_MS / 10);
	agent_call_tick(stage->call);
	return !child_result(child);
}

static const AgentResult *run(Stage *stage, const char *name, const char *script)
{
	start(stage, name, script, NULL);
	while (advance(stage))
		continue;
	return agent_call_finish(stage->call);
}

static void assert_holds(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		g_error("no \"%s\" in: %s", part, text);
}

static int64_t tokens_of(AgentUsage usage)
{
	return usage.has_tokens ? usage.tokens : UNKNOWN;
}

static void test_successes(Stage *stage, G_GNUC_UNUSED const void *data)
{
	static const struct {
		const char *host, *script, *message, *activity;
		int64_t tokens, cache_read_tokens, cost_micros;
	} CASES[] = {
		{ "claude", "cat \"$C\"/stream-success.jsonl", "done", "Write: a.txt\n", 330, 120, 1824 },
		{ "codex", "cat \"$C\"/exec-success.jsonl", "done", "edit: /project/a.txt\n", 330, 120, UNKNOWN },
		{ "codex", "cat \"$C\"/exec-429-recovered.jsonl", "done", "request failed", 220, 80, UNKNOWN },
		{ "codex", "cat \"$C\"/exec-hooks-mcp-subagent.jsonl", "done PLAINOUT", "spawn_agent\n", 1540, 560,
		  UNKNOWN },
		{ "opencode", "cat \"$C\"/success.jsonl", "All done.", "bash: echo hi > hello.txt\n", 160, 80, 208 },
		{ "gemini", "cat \"$C\"/success.jsonl", "All done.", "All done.\n", 160, 80, UNKNOWN },
		{ "dsh", "mkdir -p 'scratch [1]/p/s'; cp \"$C\"/session.jsonl 'scratch [1]/p/s'; printf done", "done",
		  "write: w.txt\n", 480, 240, UNKNOWN },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_string_truncate(stage->activity, 0);
		const AgentResult *result = run(stage, CASES[i].host, CASES[i].script);
		g_assert_cmpstr(result->message, ==, CASES[i].message);
		g_assert_cmpint(result->fault, ==, AGENT_FAULT_NONE);
		g_assert_null(result->cause);
		g_assert_cmpint(tokens_of(result->usage), ==, CASES[i].tokens);
		g_assert_cmpint(tokens_of(agent_usage_read(stage->usage_file)), ==, CASES[i].tokens);
		g_assert_cmpint(result->usage.cache_read_tokens, ==, CASES[i].cache_read_tokens);
		g_assert_cmpint(result->usage.has_cost ? result->usage.cost_micros : UNKNOWN, ==, CASES[i].cost_micros);
		assert_holds(stage->activity->str, CASES[i].activity);
	}
	end_call(stage);
	g_assert_false(g_file_test(stage->scratch, G_FILE_TEST_EXISTS));
}

#define FAILS_WITH(capture) "cat \"$C\"/" capture "; exit 1"
#define CLAUDE_FAILS(kind, text)                                                                                       \
	"echo '{\"type\":\"assistant\",\"error\":\"" kind                                                              \
	"\"}'; echo '{\"type\":\"result\",\"is_error\":true,\"result\":\"" text "\"}'; exit 1"
#define DSH_SAYS(code) "grep " code " \"$C\"/errors.txt >&2; exit 1"

static void test_failures(Stage *stage, G_GNUC_UNUSED const void *data)
{
	static const struct {
		const char *host, *script;
		AgentFault fault;
		const char *cause;
	} CASES[] = {
		{ "claude", FAILS_WITH("error-401.jsonl"), AGENT_FAULT_NEEDS_PERSON, "401" },
		{ "claude", FAILS_WITH("error-credit.jsonl"), AGENT_FAULT_NEEDS_PERSON, "Credit balance" },
		{ "claude", FAILS_WITH("error-429.jsonl"), AGENT_FAULT_RATE_LIMITED, "429" },
		{ "claude", FAILS_WITH("error-429-retry-after-3600.jsonl"), AGENT_FAULT_RATE_LIMITED, "429" },
		{ "claude", FAILS_WITH("error-500.jsonl"), AGENT_FAULT_OUTAGE, "500" },
		{ "claude", FAILS_WITH("error-refused.jsonl"), AGENT_FAULT_OUTAGE, "Connection refused" },
		{ "claude", FAILS_WITH("result-max-budget.json"), AGENT_FAULT_NONE, "maximum budget" },
		{ "claude", FAILS_WITH("result-max-turns.json"), AGENT_FAULT_NONE, "turns" },
		{ "claude", CLAUDE_FAILS("unknown", "You have reached your specified API usage limits."),
		  AGENT_FAULT_NEEDS_PERSON, "usage limits" },
		{ "claude", CLAUDE_FAILS("cloud_credential_error", "Expired"), AGENT_FAULT_NEEDS_PERSON, "Expired" },
		{ "claude", CLAUDE_FAILS("account_on_hold", "On hold"), AGENT_FAULT_NEEDS_PERSON, "On hold" },
		{ "claude", CLAUDE_FAILS("verification_required", "Verify"), AGENT_FAULT_NEEDS_PERSON, "Verify" },
		{ "codex", "sed 's/Quota exceeded/You hit your spend cap/' \"$C\"/error-quota.jsonl; exit 1",
		  AGENT_FAULT_NEEDS_PERSON, "spend cap" },
		{ "codex", FAILS_WITH("error-401.jsonl"), AGENT_FAULT_NEEDS_PERSON, "codex login" },
		{ "codex", FAILS_WITH("error-quota.jsonl"), AGENT_FAULT_NEEDS_PERSON, "Quota exceeded" },
		{ "codex", FAILS_WITH("error-429.jsonl"), AGENT_FAULT_RATE_LIMITED, "429" },
		{ "codex", FAILS_WITH("error-usage-limit.jsonl"), AGENT_FAULT_RATE_LIMITED, "usage limit" },
		{ "codex", FAILS_WITH("error-500.jsonl"), AGENT_FAULT_OUTAGE, "high demand" },
		{ "codex", "cat \"$C\"/error-refused-never-ends.jsonl; exec sleep 999", AGENT_FAULT_OUTAGE, "network" },
		{ "opencode", FAILS_WITH("error-401.jsonl"), AGENT_FAULT_NEEDS_PERSON, "401" },
		{ "opencode", FAILS_WITH("error-429.jsonl"), AGENT_FAULT_RATE_LIMITED, "429" },
		{ "gemini", "cat \"$C\"/error-401.jsonl; exit 145", AGENT_FAULT_NEEDS_PERSON, "401" },
		{ "gemini", "cat \"$C\"/error-429.jsonl; exit 173", AGENT_FAULT_RATE_LIMITED, "429" },
		{ "gemini", "echo Set an auth method >&2; exit 41", AGENT_FAULT_NEEDS_PERSON, "auth method" },
		{ "dsh", DSH_SAYS("AUTH"), AGENT_FAULT_NEEDS_PERSON, "401" },
		{ "dsh", DSH_SAYS("QUOTA"), AGENT_FAULT_NEEDS_PERSON, "Insufficient Balance" },
		{ "dsh", DSH_SAYS("MISSING"), AGENT_FAULT_NEEDS_PERSON, "no API key" },
		{ "dsh", DSH_SAYS("RATE_LIMIT"), AGENT_FAULT_RATE_LIMITED, "429" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_test_message("%s: %s", CASES[i].host, CASES[i].script);
		const AgentResult *result = run(stage, CASES[i].host, CASES[i].script);
		g_assert_cmpint(result->fault, ==, CASES[i].fault);
		g_assert_cmpstr(result->message, ==, "");
		g_assert_false(result->failed_at_start);
		assert_holds(result->cause, CASES[i].cause);
	}
}

static void test_prose_is_no_fault(Stage *stage, G_GNUC_UNUSED const void *data)
{
	static const char *const HOSTS[][2] = {
		{ "claude", "stream-success" },
		{ "codex", "exec-success" },
		{ "opencode", "success" },
		{ "gemini", "success" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(HOSTS); i++) {
		g_autofree char *script = g_strdup_printf(
		        "sed 's/done/rate_limit, hit your usage limit, unexpected status 401/' \"$C\"/%s.jsonl; exit 1",
		        HOSTS[i][1]);
		g_assert_cmpint(run(stage, HOSTS[i][0], script)->fault, ==, AGENT_FAULT_NONE);
	}
	g_assert_cmpint(run(stage, "dsh", "echo 'dsh: RATE_LIMIT: said the model'")->fault, ==, AGENT_FAULT_NONE);
}

static void test_stated_resets(Stage *stage, G_GNUC_UNUSED const void *data)
{
	const AgentResult *result =
	        run(stage, "codex", "sed 's/6:02 PM/Jan 2nd, 2099 12:05 AM/' \"$C\"/error-usage-limit.jsonl");
	g_autofree char *dated = clock_format(result->reset_at_ms);
	g_assert_cmpstr(dated, ==, "2099-01-01T22:06:00Z");
	g_autofree char *today = clock_format(run(stage, "codex", FAILS_WITH("error-usage-limit.jsonl"))->reset_at_ms);
	assert_holds(today, "T16:03:00Z");
	g_assert_cmpint(run(stage, "codex", FAILS_WITH("error-429.jsonl"))->reset_at_ms, ==, 0);

	result = run(stage, "claude",
	             "echo "
	             "'{\"type\":\"rate_limit_event\",\"rate_limit_info\":{\"status\":\"rejected\",\"resetsAt\":"
	             "4000000000}}';" FAILS_WITH("error-429.jsonl"));
	g_assert_cmpint(result->reset_at_ms, ==, 4000000000000);
	int64_t before_ms = clock_now_ms();
	result = run(stage, "opencode", "sed 's/\"date\":/\"retry-after\":\"3600\",&/' \"$C\"/error-429.jsonl");
	g_assert_cmpint(result->reset_at_ms, >=, before_ms + HOUR_MS);
}

static void test_resets_in_words(Stage *stage, G_GNUC_UNUSED const void *data)
{
	static const struct {
		const char *words;
		int64_t seconds;
	} CASES[] = {
		{ "Please retry in 915.09ms.", 1 },
		{ "Please retry in 34.5s.", 35 },
		{ "Your quota will reset after 4h28m20s.", 16101 },
		{ "Resets in 2 days, 6hr 6min.", 194761 },
		{ "Please retry in 5 steps.", UNKNOWN },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_autofree char *script = g_strdup_printf(
		        "echo '{\"type\":\"result\",\"error\":{\"message\":\"You have exhausted your quota. %s\"}}'",
		        CASES[i].words);
		int64_t before_ms = clock_now_ms();
		int64_t reset_ms = run(stage, "gemini", script)->reset_at_ms;
		if (CASES[i].seconds == UNKNOWN) {
			g_assert_cmpint(reset_ms, ==, 0);
			continue;
		}
		g_assert_cmpint(reset_ms, >=, before_ms + CASES[i].seconds * SECOND_MS);
		g_assert_cmpint(reset_ms, <=, clock_now_ms() + (CASES[i].seconds + 1) * SECOND_MS);
	}
}

static void test_failure_at_the_start(Stage *stage, G_GNUC_UNUSED const void *data)
{
	EACH_STRING (name, AGENT_NAMES) {
		const AgentResult *result =
		        run(stage, name, "printf 'Warning: no colours\\nerror: no such flag' >&2; exit 2");
		g_assert_true(result->failed_at_start);
		g_assert_cmpstr(result->cause, ==, "error: no such flag");
		g_assert_false(result->usage.has_tokens || result->usage.has_cost);
	}
}

static void test_usage_is_saved_while_it_runs(Stage *stage, G_GNUC_UNUSED const void *data)
{
	static const struct {
		const char *host, *script;
		int64_t tokens;
	} CASES[] = {
		{ "claude", "head -n 6 \"$C\"/stream-success.jsonl; exec sleep 999", 303 },
		{ "opencode", "head -n 3 \"$C\"/success.jsonl; exec sleep 999", 80 },
		{ "codex",
		  "D=.codex/sessions/2026/12/25; mkdir -p $D; head -n 2 \"$C\"/exec-success.jsonl\n"
		  "cp \"$C\"/transcript-usage.jsonl $D/rollout-x-01a2ae27-5fd8-7442-82a6-aba2fb718607.jsonl; exec "
		  "sleep 999",
		  1540 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		stage->spec.timeout_ms = MINUTE_MS;
		start(stage, CASES[i].host, CASES[i].script, NULL);
		while (agent_usage_read(stage->usage_file).tokens != CASES[i].tokens)
			g_assert_true(advance(stage));
	}
}

static void test_garbage(Stage *stage, G_GNUC_UNUSED const void *data)
{
	const AgentResult *result =
	        run(stage, "claude",
	            "printf '{\"type\":\"resu\\n\\377\\000\\n[]\\n{}\\n{\"type\":\"new\"}\\n{\"type\":7}\\n'\n"
	            "printf "
	            "'{\"type\":\"assistant\",\"message\":{\"content\":[1,{\"type\":\"tool_use\"}],\"usage\":[]}}\\n'\n"
	            "head -c 100000000 /dev/zero | tr '\\0' '{'; echo\n"
	            "printf '{\"type\":\"x\",\"a\":['; yes '{},' | head -n 600000 | tr -d '\\n'; echo '{}]}'\n"
	            "LC_ALL=C sed \"s/done/d$(printf '\\377')ne/\" \"$C\"/stream-success.jsonl; printf '{\"half'");
	g_assert_cmpstr(result->message, ==, "d\xef\xbf\xbdne");
	g_assert_cmpint(result->usage.tokens, ==, 330);
}

static char *arguments_of(Stage *stage, const char *name)
{
	run(stage, name, "echo \"$* $CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS\" > seen");
	g_autofree char *path = g_build_filename(stage->folder, "seen", NULL);
	char *text = NULL;
	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

static void test_no_bypass_flag(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->spec.hook_command = "/bin/raphael hook";
	EACH_STRING (name, AGENT_NAMES) {
		g_autofree char *arguments = arguments_of(stage, name);
		EACH_STRING (flag, WORDS("danger", "bypass", "yolo", "--auto"))
			g_assert_null(strstr(arguments, flag));
	}
}

static void test_the_users_settings_win(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->options = (AgentOptions){ .model = "big",
		                         .extra_args = WORDS("--sandbox=read-only", "--permission-mode", "plan") };
	stage->spec.budget_micros = 1250001;
	g_setenv("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "99", true);
	g_autofree char *claude = arguments_of(stage, "claude"), *codex = arguments_of(stage, "codex");
	assert_holds(claude, "--model big --max-budget-usd 1.250001 --sandbox=read-only --permission-mode plan 99");
	g_assert_null(strstr(claude, "acceptEdits"));
	g_assert_null(strstr(codex, "workspace-write"));
}

static void test_a_reviewer_gets_no_permission_flags(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->spec.read_only = true;
	stage->options.extra_args = WORDS("--allowedTools", "Bash", "WebFetch", "--effort", "high",
	                                  "--permission-mode=bypassPermissions", "--dangerously-skip-permissions");
	g_autofree char *claude = arguments_of(stage, "claude");
	assert_holds(claude, "--verbose --effort high 0");
	stage->options.extra_args = WORDS("--approval-mode", "yolo", "--debug", "-y");
	g_autofree char *gemini = arguments_of(stage, "gemini");
	assert_holds(gemini, "--approval-mode default");
	assert_holds(gemini, "stream-json --debug \n");
}

static void assert_refused(const AgentOptions *options, const char *part)
{
	g_autoptr(GError) error = NULL;
	g_assert_null(agent_new(options, &error));
	g_assert_cmpint(error_status(error), ==, EXIT_USAGE);
	assert_holds(error->message, part);
}

static void assert_chosen(const AgentOptions *options, const char *name)
{
	g_autoptr(Agent) agent = agent_new(options, NULL);
	g_assert_cmpstr(agent_name(agent), ==, name);
}

static void test_choice(Stage *stage, G_GNUC_UNUSED const void *data)
{
	assert_refused(&(AgentOptions){ 0 }, "no agent is on PATH");
	assert_refused(&(AgentOptions){ .name = "codex" }, "codex is not on PATH");
	assert_refused(&(AgentOptions){ .name = "cluade" }, "claude, codex");
	assert_refused(&(AgentOptions){ .command = "./mine --fast" }, "./mine");
	assert_refused(&(AgentOptions){ .command = "mine 'x" }, "unclosed quote");
	assert_refused(&(AgentOptions){ .name = "codex", .command = "mine" }, "Keep one");
	EACH_STRING (name, WORDS("gemini", "codex", "mine"))
		install(stage, name, "");
	assert_chosen(&(AgentOptions){ 0 }, "codex");
	assert_chosen(&(AgentOptions){ .command = "./mine --fast", .project = stage->folder }, "mine");
	g_setenv("RAPHAEL_AGENT", "gemini", true);
	assert_chosen(&(AgentOptions){ 0 }, "gemini");
	assert_chosen(&(AgentOptions){ .name = "codex" }, "codex");
	g_setenv("RAPHAEL_AGENT", "mine", true);
	assert_refused(&(AgentOptions){ 0 }, "RAPHAEL_AGENT");
}

static void test_command_prompts(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->spec.prompt = "$(id) '{prompt_file}' {prompt}\n\xe4\xbf\xae";
	stage->spec.prompt_file = "/a b";
	stage->options.command = "mine";
	g_assert_cmpstr(run(stage, "mine", "cat")->message, ==, stage->spec.prompt);
	stage->options.command = "mine {prompt}";
	g_assert_cmpstr(run(stage, "mine", "printf %s \"$1\"; cat")->message, ==, stage->spec.prompt);

	g_autofree char *long_prompt = g_strnfill(2 * MIB, 'x');
	g_autoptr(GError) error = NULL;
	stage->spec.prompt = long_prompt;
	start(stage, "mine", "", &error);
	assert_holds(error->message, "use {prompt_file}");
	stage->options.command = "mine --file={prompt_file}";
	g_assert_cmpstr(run(stage, "mine", "printf %s \"$1\"")->message, ==, "--file=/a b");
	stage->options.command = "mine";
	g_assert_true(g_str_has_suffix(run(stage, "mine", "head -c 2000000 /dev/zero; wc -c")->message, "2097152\n"));
}

static void test_command_results(Stage *stage, G_GNUC_UNUSED const void *data)
{
	stage->options.command = "mine";
	const AgentResult *result = run(stage, "mine", "echo '{\"tokens\":10}' > \"$RAPHAEL_USAGE_FILE\"; exit 75");
	g_assert_cmpint(result->fault, ==, AGENT_FAULT_RATE_LIMITED);
	g_assert_cmpint(result->usage.tokens, ==, 10);
	result = run(stage, "mine", "printf '\\033[31m429 Too Many Requests' >&2; exit 1");
	g_assert_false(result->fault || result->failed_at_start || result->usage.has_tokens);
	g_assert_cmpstr(stage->activity->str, ==, "429 Too Many Requests\n");

	result = run(stage, "mine", "yes | head -c 50000000; echo end");
	g_assert_cmpuint(strlen(result->message), ==, AGENT_MESSAGE_MAX_BYTES);
	g_assert_true(g_str_has_suffix(result->message, "y\nend\n"));
	g_assert_cmpuint(stage->activity->len, <, 100000);
}

static void test_names_match_the_descriptors(G_GNUC_UNUSED Stage *stage, G_GNUC_UNUSED const void *data)
{
	EACH_STRING (name, AGENT_NAMES) {
		const AgentProgram *program = agent_program(name);
		g_assert_nonnull(program);
		g_assert_cmpint(g_strv_contains(AGENT_NAMES_INSTALLABLE, name), ==,
		                program->settings != SETTINGS_UNKNOWN);
		g_assert_cmpint(g_strv_contains(AGENT_NAMES_INTERACTIVE, name), ==, program->prompt_sign != NULL);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(Stage *, const void *);
	} TESTS[] = {
		{ "/agents/names", test_names_match_the_descriptors },
		{ "/agents/choice", test_choice },
		{ "/agents/successes", test_successes },
		{ "/agents/failures", test_failures },
		{ "/agents/prose", test_prose_is_no_fault },
		{ "/agents/resets", test_stated_resets },
		{ "/agents/resets-in-words", test_resets_in_words },
		{ "/agents/failure-at-start", test_failure_at_the_start },
		{ "/agents/usage-while-running", test_usage_is_saved_while_it_runs },
		{ "/agents/garbage", test_garbage },
		{ "/agents/no-bypass", test_no_bypass_flag },
		{ "/agents/users-settings", test_the_users_settings_win },
		{ "/agents/reviewer-permissions", test_a_reviewer_gets_no_permission_flags },
		{ "/agents/command/prompts", test_command_prompts },
		{ "/agents/command/results", test_command_results },
	};
	g_setenv("TZ", "EET-2", true);
	signal(SIGPIPE, SIG_IGN);
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++)
		g_test_add(TESTS[i].name, Stage, NULL, set_up, TESTS[i].run, tear_down);
	return g_test_run();
}
