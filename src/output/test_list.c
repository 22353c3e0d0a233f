#include "output/test_list.h"

#include "base/text.h"
#include "output/name_list.h"
#include "output/output.h"

enum {
	OUTCOMES = LINE_PASSED | LINE_FAILED | LINE_SKIPPED,
	MAX_NAMED_TESTS = 10 * OUTPUT_MAX_NAMES, /* and as many failing ones again */
	MAX_GROUP_DEPTH = 32,
};

typedef struct {
	char *scope; /* or NULL */
	char *name;
	unsigned outcome;
} NamedTest;

typedef struct {
	GArray *tests; /* NamedTest */
	int64_t failing;
	int64_t not_tests;
} Listing;

typedef struct {
	char *title;
	size_t indent;
} TestGroup;

struct TestList {
	const Tool *tool;
	Listing full;
	Listing fallback;
	char *scope;
	TestGroup groups[MAX_GROUP_DEPTH];
	size_t depth;
	guint first_of_package;
	GHashTable *failing_scopes;
};

static void named_test_clear(void *data)
{
	NamedTest *test = data;
	g_free(test->scope);
	g_free(test->name);
}

static Listing listing_new(void)
{
	Listing listing = { g_array_new(false, false, sizeof(NamedTest)) };
	g_array_set_clear_func(listing.tests, named_test_clear);
	return listing;
}

TestList *test_list_new(ToolId tool)
{
	TestList *list = g_new(TestList, 1);
	*list = (TestList){ .tool = &TOOLS[tool], .full = listing_new(), .fallback = listing_new() };
	list->failing_scopes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return list;
}

static void leave_groups(TestList *list, size_t indent)
{
	while (list->depth > 0 && list->groups[list->depth - 1].indent >= indent)
		g_free(list->groups[--list->depth].title);
}

void test_list_free(TestList *list)
{
	leave_groups(list, 0);
	g_array_unref(list->full.tests);
	g_array_unref(list->fallback.tests);
	g_hash_table_unref(list->failing_scopes);
	g_free(list->scope);
	g_free(list);
}

/* Cuts off a duration such as " (12 ms)" or " [0.1s]", and says whether there was one. */
static bool drop_duration(GString *text)
{
	static const char *const DURATIONS[] = { "%d~ms", "%d~s", "%d.%d~ms", "%d.%d~s", "%d.%dm", "< %d ms", NULL };
	if (!g_str_has_suffix(text->str, ")") && !g_str_has_suffix(text->str, "]"))
		return false;
	const char *start = g_strrstr(text->str, g_str_has_suffix(text->str, ")") ? " (" : " [");
	if (!start)
		return false;
	g_autofree char *inside = g_strndup(start + 2, strlen(start + 2) - 1);
	ShapeMatch match;
	EACH_STRING (shape, DURATIONS) {
		if (shape_match(shape, inside, &match)) {
			g_string_truncate(text, (size_t)(start - text->str));
			return true;
		}
	}
	return false;
}

/* A title may itself end in what looks like a duration. That goes too, so that it is one name with or without. */
static char *title_of(const char *start, size_t length)
{
	g_autofree char *whole = g_strndup(start, length);
	char *padding = strstr(whole, " ─");
	if (padding)
		*padding = '\0';
	g_autoptr(GString) title = g_string_new(g_strstrip(whole));
	if (drop_duration(title))
		drop_duration(title);
	g_string_replace(title, " › ", " > ", 0);
	if (g_str_has_prefix(title->str, "./"))
		g_string_erase(title, 0, 2);
	return name_shorten(title->str);
}

static char *name_in(const Line *line)
{
	return title_of(line->match.name, line->match.name_length);
}

static char *scope_of(const TestList *list, const Line *line)
{
	if (line->match.scope)
		return title_of(line->match.scope, line->match.scope_length);
	/* Where tests are nested, a comment before them is no scope; a file is. */
	if (line->naming == NAME_NESTED && !list->tool->scope_is_file)
		return NULL;
	return g_strdup(list->scope);
}

static void add_test(TestList *list, Listing *listing, const Line *line)
{
	bool fails = line->meaning & LINE_FAILED;
	if (listing->tests->len >= (fails ? 2 : 1) * MAX_NAMED_TESTS)
		return;
	g_autoptr(GString) name = g_string_new(NULL);
	if (line->naming == NAME_NESTED) {
		leave_groups(list, strspn(line->text, " \t"));
		for (size_t i = 0; i < list->depth; i++)
			g_string_append_printf(name, "%s > ", list->groups[i].title);
	}
	g_autofree char *title = name_in(line);
	NamedTest test = { scope_of(list, line), name_shorten(g_string_append(name, title)->str),
		           line->meaning & OUTCOMES };
	g_array_append_val(listing->tests, test);
	listing->failing += fails;
	if (fails && test.scope)
		g_hash_table_add(list->failing_scopes, g_strdup(test.scope));
}

static void enter_group(TestList *list, const Line *line)
{
	size_t indent = strspn(line->text, " \t");
	leave_groups(list, indent);
	if (list->depth < MAX_GROUP_DEPTH)
		list->groups[list->depth++] = (TestGroup){ name_in(line), indent };
}

static void withdraw_last(Listing *listing)
{
	guint count = listing->tests->len;
	if (count > 0 && g_array_index(listing->tests, NamedTest, count - 1).outcome == LINE_FAILED) {
		g_array_set_size(listing->tests, count - 1);
		listing->failing--;
	}
}

void test_list_add_line(TestList *list, const Line *line)
{
	Listing *listing = line->naming == NAME_FALLBACK ? &list->fallback : &list->full;
	listing->not_tests += (line->meaning & LINE_NOT_A_TEST) != 0;
	if (line->naming == NAME_WITHDRAWN) {
		withdraw_last(listing);
	} else if (line->naming == NAME_SCOPE) {
		leave_groups(list, 0);
		g_free(list->scope);
		list->scope = name_in(line);
	} else if (line->naming == NAME_GROUP) {
		enter_group(list, line);
	} else if (line->meaning & OUTCOMES && line->match.name) {
		add_test(list, listing, line);
	}
}

int64_t test_list_close_package(TestList *list, const Line *line)
{
	g_autofree char *package = name_in(line);
	GArray *tests = list->full.tests;
	int64_t failing = 0;
	for (guint i = list->first_of_package; i < tests->len; i++) {
		NamedTest *test = &g_array_index(tests, NamedTest, i);
		if (test->scope)
			continue;
		test->scope = g_strdup(package);
		if (test->outcome != LINE_FAILED)
			continue;
		failing++;
		if (line->meaning & LINE_PASSED) {
			test->outcome = LINE_PASSED;
			list->full.failing--;
		}
	}
	list->first_of_package = tests->len;
	if (failing == 0 && line->meaning & LINE_FAILED)
		return g_hash_table_contains(list->failing_scopes, package);
	return failing;
}

char *test_list_file(const TestList *list, const Line *line)
{
	return list->tool->scope_is_file ? scope_of(list, line) : NULL;
}

static const Listing *better_listing(const TestList *list)
{
	return list->full.failing > 0 ? &list->full : &list->fallback;
}

static char *full_name(const Tool *tool, const NamedTest *test)
{
	const char *joiner = tool->joiner ? tool->joiner : " > ";
	if (text_is_empty(test->scope))
		return g_strdup(test->name);
	/* Some versions of a runner print the scope with the name, or the name with the scope. */
	g_autofree char *start = g_strconcat(test->scope, joiner, NULL), *end = g_strconcat(joiner, test->name, NULL);
	if (tool->has_unique_names && g_str_has_suffix(test->scope, end))
		return g_strdup(test->scope);
	if (g_str_has_prefix(test->name, start))
		return g_strdup(test->name);
	return g_strconcat(start, test->name, NULL);
}

GPtrArray *test_list_names(const TestList *list, unsigned outcome)
{
	const GArray *tests = outcome == LINE_FAILED ? better_listing(list)->tests : list->full.tests;
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < tests->len; i++) {
		const NamedTest *test = &g_array_index(tests, NamedTest, i);
		if (test->outcome == outcome)
			g_ptr_array_add(names, full_name(list->tool, test));
	}
	return names;
}

int64_t test_list_not_tests(const TestList *list)
{
	return MAX(list->full.not_tests, list->fallback.not_tests);
}
