/* What a Planner's answer makes of a contract, and the defaults of a session. */
#include "intake/intake.h"
#include "scratch.h"

/* JSON with single quotes. */
static json_t *parse(const char *text)
{
	g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
	json_t *value = json_loads(json, 0, NULL);
	g_assert_nonnull(value);
	return value;
}

static Contract *make_goal(const char *more)
{
	json_auto_t *document = parse("{'schema_version': 1, 'goal_id': 'g', 'objective': 'Mend it.',"
	                              "'scope': {'allowed': ['src'], 'prohibited': ['src/vendor']},"
	                              "'predicates': [{'id': 'p', 'command': ['p']}, {'id': 'q', 'command': ['q']}],"
	                              "'tasks': [{'id': 'main', 'deliverable': 'All.', 'scope': ['src'],"
	                              "'predicate_ids': ['p', 'q']}]}");
	json_object_update_new(document, parse(more));
	Contract *contract = contract_from_json(document, NULL);
	g_assert_nonnull(contract);
	return contract;
}

static Contract *apply(const Contract *goal, const char *answer, const BaselineFacts *baseline, GError **error)
{
	json_auto_t *plan = parse(answer);
	return intake_apply_plan(goal, plan, baseline, error);
}

/* `expected` has, for each task, "id(checks)<dependencies". */
static void assert_tasks(const Contract *contract, const char *expected)
{
	g_assert_nonnull(contract);
	g_autoptr(GString) text = g_string_new(NULL);
	EACH (const Task, task, contract->tasks) {
		g_string_append_printf(text, "%s%s(", text->len ? " " : "", task->id);
		EACH (const Predicate, predicate, task->predicates)
			g_string_append_printf(text, "%s,", predicate->id);
		text->str[text->len - 1] = ')';
		EACH (const Task, dependency, task->dependencies)
			g_string_append_printf(text, "<%s", dependency->id);
	}
	g_assert_cmpstr(text->str, ==, expected);
}

#define TASK(id, more) "{'id': '" id "', 'deliverable': 'Do " id ".', " more "}"
#define ON(check) "'predicate_ids': ['" check "']"

static void test_plan_changes_only_the_tasks(void)
{
	g_autoptr(Contract) goal = make_goal("{}");
	g_autoptr(Contract) planned =
	        apply(goal,
	              "{'objective': 'Less.', 'scope': {'allowed': ['.']}, 'limits': {'max_iterations': 99},"
	              "'success_mode': 'any', 'predicates': [{'id': 'p', 'command': ['true']}],"
	              "'tasks': [" TASK("a", ON("p")) "," TASK("b", ON("q") ", 'depends_on': ['a'], 'mood': 1") "]}",
	              NULL, NULL);
	assert_tasks(planned, "a(p) b(q)<a");
	json_auto_t *rest = json_copy(planned->canonical);
	json_object_set(rest, "tasks", json_object_get(goal->canonical, "tasks"));
	g_assert_true(json_equal(rest, goal->canonical));
}

static void test_tasks_that_only_pass_together_become_one(void)
{
	const char *answer = "{'tasks': [" TASK("a", ON("p") ", 'scope': ['src/a']") "," TASK(
	        "b", ON("p") ", 'scope': ['src/b']") "," TASK("c", ON("q") ", 'depends_on': ['b']") "]}";
	g_autoptr(Contract) goal = make_goal("{}");
	g_autoptr(Contract) merged = apply(goal, answer, NULL, NULL);
	assert_tasks(merged, "a(p) c(q)<a");
	g_assert_cmpstr(contract_task(merged, "a")->deliverable, ==, "Do a.\n\nDo b.");
	g_assert_cmpstrv(contract_task(merged, "a")->scope, ((const char *[]){ "src/a", "src/b", NULL }));

	g_autoptr(Contract) apart = apply(goal, answer, &(BaselineFacts){ (char *[]){ "q", NULL } }, NULL);
	assert_tasks(apart, "a(p) b(p) c(q)<b");
}

static void test_a_task_on_all_checks_waits_for_those_that_mend_them(void)
{
	g_autoptr(Contract) goal = make_goal("{}");
	g_autoptr(Contract) planned =
	        apply(goal, "{'tasks': [" TASK("a", "'scope': null") "," TASK("b", ON("p")) "]}", NULL, NULL);
	assert_tasks(planned, "a(p,q)<b b(p)");
}

static void test_a_models_command_waits_for_a_person(void)
{
	g_autoptr(Contract) goal = make_goal("{}");
	g_autoptr(Contract) planned =
	        apply(goal, "{'tasks': [" TASK("a", "'checks': ['p -k a']") "," TASK("b", "'checks': [['q']]") "]}",
	              NULL, NULL);
	assert_tasks(planned, "a(planned) b(q)");
	const ApprovalGate *gate = planned->approval_gates->pdata[0];
	g_assert_cmpstr(contract_predicate(planned, "planned")->approval_gate, ==, gate->id);
	g_assert_null(contract_predicate(planned, "q")->approval_gate);
	g_assert_nonnull(strstr(gate->description, "p -k a"));
}

static void test_a_bad_plan_is_refused(void)
{
	static const struct {
		const char *goal, *answer, *cause;
	} CASES[] = {
		{ "{}", "{'tasks': []}", "needs \"tasks\"" },
		{ "{}", "{'tasks': [7]}", "is required" },
		{ "{}", "{'tasks': [" TASK("a", "'scope': ['docs']") "]}", "scope.allowed" },
		{ "{}", "{'tasks': [" TASK("a", "'scope': ['src/vendor']") "]}", "scope.prohibited" },
		{ "{}", "{'tasks': [" TASK("a", ON("r")) "]}", "unknown predicate" },
		{ "{}", "{'tasks': [" TASK("a", "'depends_on': ['a']") "]}", "cycle" },
		{ "{}", "{'tasks': [" TASK("a", "'checks': [7]") "]}", "command line" },
		{ "{'success_mode': 'any'}", "{'tasks': [" TASK("a", "'checks': ['true']") "]}", "would loosen" },
		{ "{'limits': {'iterations': 1}}", "{'tasks': [" TASK("a", ON("p")) "," TASK("b", ON("q")) "]}",
		  "Plan fewer" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_autoptr(Contract) goal = make_goal(CASES[i].goal);
		g_autoptr(GError) error = NULL;
		g_assert_null(apply(goal, CASES[i].answer, NULL, &error));
		g_assert_nonnull(strstr(error->message, CASES[i].cause));
	}
}

static void put(const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(scratch, name, NULL), *folder = g_path_get_dirname(path);
	g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
	g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
	g_assert_true(g_file_set_contents(path, json, -1, NULL));
}

static const ListOption make = { (char *[]){ "make", NULL }, ORIGIN_TYPED };

static Contract *make_session(RequestOptions options)
{
	put("package.json", "{'scripts': {'test': 'jest', 'build': 'vite', 'lint': 'eslint', 'typecheck': 'tsc'}}");
	options.objective = (TextOption){ "Mend it.", ORIGIN_TYPED };
	options.project = (TextOption){ scratch, ORIGIN_TYPED };
	g_autoptr(GError) error = NULL;
	g_autoptr(Request) request = request_new(&options, NULL, REQUEST_SESSION, &error);
	g_assert_no_error(error);
	return request_contract(request, "g", NULL, NULL);
}

static void test_session_defaults(void)
{
	g_autoptr(Contract) plain = make_session((RequestOptions){ 0 });
	assert_tasks(plain, "main(test,build,lint,typecheck)");
	g_assert_true(plain->gates.cleanup && plain->gates.review == REVIEW_FINAL);
	g_assert_cmpint(plain->limits.iteration_window, ==, 50);
	g_assert_cmpint(plain->limits.max_iterations, ==, 200);

	g_autoptr(Contract) own = make_session((RequestOptions){
	        .checks = make, .no_cleanup = { true, ORIGIN_TYPED }, .limits.max_iterations = { 5, ORIGIN_TYPED } });
	assert_tasks(own, "main(command)");
	g_assert_false(own->gates.cleanup);
	g_assert_cmpint(own->limits.iteration_window, ==, 0);
	g_assert_cmpint(own->limits.max_iterations, ==, 5);
}

static void test_a_session_takes_a_prd_with_open_stories(void)
{
	put(".omx/prd.json", "{'userStories': [{'id': 'a', 'title': 'A', 'passes': true}]}");
	g_autoptr(Contract) finished = make_session((RequestOptions){ .checks = make });
	assert_tasks(finished, "main(command)");
	put(".omx/prd.json", "{'userStories': [{'id': 'a', 'title': 'A'}, {'id': 'b', 'title': 'B'}]}");
	g_autoptr(Contract) open = make_session((RequestOptions){ .checks = make });
	assert_tasks(open, "a(command) b(command)");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/plan/changes-only-the-tasks", test_plan_changes_only_the_tasks);
	g_test_add_func("/plan/merges", test_tasks_that_only_pass_together_become_one);
	g_test_add_func("/plan/waits-for-menders", test_a_task_on_all_checks_waits_for_those_that_mend_them);
	g_test_add_func("/plan/models-command", test_a_models_command_waits_for_a_person);
	g_test_add_func("/plan/refusals", test_a_bad_plan_is_refused);
	add_with_scratch("/session/defaults", test_session_defaults);
	add_with_scratch("/session/prd", test_a_session_takes_a_prd_with_open_stories);
	return g_test_run();
}
