/* The views' records fit the JSON that a real goal gives, and every event has its words. */
#include "core_fixture.h"
#include "scratch.h"

#include "base/path.h"
#include "goal/activity.h"
#include "goal/project.h"
#include "goal/status.h"
#include "store/audit.h"
#include "view/timeline.h"

/* The first field of `type`, at any depth, for which `object` has no key; or NULL. A list is judged by its first item.
 */
static char *missing_key(const RecordType *type, const json_t *object)
{
	for (const Field *field = type->fields; field->name; field++) {
		const json_t *value = json_object_get(object, field->name);
		if (!value)
			return g_strdup(field->name);
		if (field->kind != FIELD_STRUCT && field->kind != FIELD_LIST)
			continue;
		g_autofree char *inner =
		        missing_key(field->type, field->kind == FIELD_LIST ? json_array_get(value, 0) : value);
		if (inner)
			return g_strconcat(field->name, ".", inner, NULL);
	}
	return NULL;
}

static void assert_has_every_key(const RecordType *type, const json_t *object)
{
	g_autofree char *missing = missing_key(type, object);
	g_assert_cmpstr(missing, ==, NULL);
}

static void write_file(const char *root, const char *path, const char *text)
{
	g_autofree char *file = g_build_filename(root, path, NULL);
	g_autofree char *folder = g_path_get_dirname(file);
	g_assert_true(folder_make(folder, NULL));
	g_assert_true(file_write(file, text, strlen(text), NULL));
}

/* A goal with something in each of its status's lists, objects and optional keys. */
static Goal *busy_goal(void)
{
	g_autoptr(Contract) contract =
	        contract_with("'gates':{'review':'final'}, 'limits':{'max_minutes':5, 'max_tokens':100, 'max_cost':1.5,"
	                      "'max_recoveries':2, 'deadline':'2099-01-01T00:00:00Z'}");
	g_autofree char *root = path_resolve(scratch, "/");
	g_autoptr(GError) error = NULL;
	write_file(root, "src/a/test_a.py", "def test_a():\n    assert a()\n");
	Goal *goal = project_draft(root, contract, &(Observer){ 0 }, &error);
	g_assert_no_error(error);

	Transition *transition = &goal->transition;
	EMIT(transition, EVENT_CLAIMED, .task = "a", .owner = "worker", .fingerprint = "before");
	EMIT(transition, EVENT_CALL_STARTED, .call = 1, .role = ROLE_WORKER, .task = "a");
	EMIT(transition, EVENT_SUBAGENT_ACTIVE, .key = "helper", .duration_ms = HOUR_MS);
	EMIT(transition, EVENT_EVIDENCE, .evidence = { EVIDENCE_FAILED, .predicate = "pa", .fingerprint = "before" });
	EMIT(transition, EVENT_HELD, .hold = { HOLD_ASK, .reason = "Which one?" });
	State *state = goal->state;
	AgentState *agent = record_list_add(&AGENT_RECORD, &state->agents, NULL);
	text_set(&agent->label, "scripted");
	text_set(&state->last_call.agent, "scripted");
	state->run_options.commit.value = true;
	EMIT(transition, EVENT_UNCOMMITTED, .paths = (char *[]){ "a", NULL }, .items = (char *[]){ "why", NULL });
	text_set(&state->best.snapshot, state->baseline);
	text_set(&state->tasks[0].patch, "blocked/a-1.patch");
	write_file(root, "src/a/test_a.py", "@pytest.mark.skip\ndef test_a():\n    pass\n");
	g_assert_true(goal_look(goal, TREE_CACHED, NULL));
	return goal;
}

static void test_each_field_of_the_status_is_a_real_key(void)
{
	g_autoptr(Goal) goal = busy_goal();
	json_auto_t *json = goal_status(goal);
	assert_has_every_key(&STATUS_RECORD, json);

	g_autoptr(Status) status = status_from_json(json);
	g_assert_cmpint(status->hold.kind, ==, STATUS_HOLD_ASK);
	g_assert_cmpint(status->continuation, ==, STATUS_NEEDS_HUMAN);
	g_assert_cmpint(status->gates.review, ==, REVIEW_FINAL);
	g_assert_cmpfloat(status->limits.max_cost, ==, 1.5);
	g_assert_cmpuint(status_count_tasks(status, ITEM_ACTIVE), ==, 1);
	g_assert_cmpuint(status_count_tasks(status, ITEM_RUNNABLE), ==, 1);
	g_assert_cmpuint(status_count_checks(status, ITEM_UNKNOWN), ==, 2);

	json_t *counters = json_object_get(json, "counters");
	json_object_set(counters, "tokns", json_object_get(counters, "tokens"));
	json_object_del(counters, "tokens");
	g_autofree char *missing = missing_key(&STATUS_RECORD, json);
	g_assert_cmpstr(missing, ==, "counters.tokens");
}

static void test_each_field_of_the_other_records_is_a_real_key(void)
{
	g_autoptr(Goal) goal = busy_goal();
	g_autoptr(GPtrArray) diffs = tree_diff(goal_tree(goal), goal->state->baseline, goal_scan(goal), NULL, NULL);
	json_auto_t *files = status_of_diffs(diffs, true);
	assert_has_every_key(&DIFF_RECORD, json_array_get(files, 0));

	json_auto_t *findings = json_array();
	audit_add_finding(findings, "code", "message");
	assert_has_every_key(&REPORT_FINDING_RECORD, json_array_get(findings, 0));

	json_auto_t *quota = quoted_json("{'used': 5}");
	activity_note(goal, "reads a file", quota);
	json_auto_t *activity = activity_read(goal);
	assert_has_every_key(&LAST_ACTIVITY_RECORD, activity);
}

/* A phrase that names no placeholder aborts, and a type that has no phrase shows only its name. */
static void test_every_type_of_event_has_words(void)
{
	for (EventType type = EVENT_NONE + 1; type < EVENT_TYPES; type++) {
		for (Result result = RESULT_NONE; RESULT_NAMES[result]; result++) {
			LoggedEvent logged = { { .type = type, .result = result } };
			logged.event.evidence.status = (EvidenceStatus)MIN(result, (Result)EVIDENCE_UNSTABLE);
			logged.event.hold.kind = (HoldKind)MIN(result, (Result)HOLD_PAUSE);
			logged.event.outcome = (Outcome)MIN(result, (Result)OUTCOME_CANCELLED);
			Tone tone = TONE_PLAIN;
			g_autofree char *words = timeline_describe(&logged, LINE_MAX_BYTES, &tone);
			g_assert_cmpstr(words, !=, EVENT_NAMES[type]);
		}
	}
}

static void test_an_event_of_a_later_release_shows_what_can_be_read(void)
{
	json_auto_t *json =
	        quoted_json("[{'seq':1, 'type':'polished', 'task':'a', 'text':'twice', 'usage':{'tokens':1200}},"
	                    " {'seq':2, 'type':'call-started', 'role':'polisher', 'task':'a', 'call':3}]");
	g_autoptr(GPtrArray) events = logged_events_from_json(json);
	Tone tone = TONE_PLAIN;
	g_autofree char *unknown_type = timeline_describe(events->pdata[0], LINE_MAX_BYTES, &tone);
	g_autofree char *unknown_role = timeline_describe(events->pdata[1], LINE_MAX_BYTES, &tone);
	g_assert_cmpstr(unknown_type, ==, "polished a: twice, 1,200 tokens");
	g_assert_true(g_str_has_suffix(unknown_role, "starts on a (call 3)"));
}

static void assert_words(Event event, const char *expected)
{
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(&(LoggedEvent){ event }, LINE_MAX_BYTES, &tone);
	g_assert_cmpstr(words, ==, expected);
}

static void test_a_commit_is_told_by_how_it_went(void)
{
	char *left_out[] = { "notes.txt", NULL };
	assert_words((Event){ .type = EVENT_COMMITTED, .task = "a", .key = "1a2b3c" },
	             "commit 1a2b3c is made for task a");
	assert_words((Event){ .type = EVENT_COMMITTED, .text = "git is locked" }, "the commit fails: git is locked");
	assert_words((Event){ .type = EVENT_UNCOMMITTED, .paths = left_out }, "not committed: notes.txt");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_with_scratch("/view/status-keys", test_each_field_of_the_status_is_a_real_key);
	add_with_scratch("/view/other-keys", test_each_field_of_the_other_records_is_a_real_key);
	g_test_add_func("/view/event-words", test_every_type_of_event_has_words);
	g_test_add_func("/view/later-events", test_an_event_of_a_later_release_shows_what_can_be_read);
	g_test_add_func("/view/commit-words", test_a_commit_is_told_by_how_it_went);
	return g_test_run();
}
