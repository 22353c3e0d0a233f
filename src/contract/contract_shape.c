#include "contract/contract_shape.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "contract/contract.h"

#define MAX_COUNT 1e15
#define MAX_AMOUNT 1e12

typedef enum {
	REQUIRED = 1 << 0, /* and, if a list, not empty */
	LIST = 1 << 1,     /* absent means empty */
	/* Left out of the canonical form when false or empty, so that contracts from before the key keep their hash. */
	OMIT_EMPTY = 1 << 2,
} MemberFlags;

typedef struct Member Member;

/* Returns the canonical form of one value, or NULL after adding a fault. */
typedef json_t *Reader(const Member *member, const json_t *value, Faults *faults);

struct Member {
	const char *key;
	Reader *read;
	unsigned flags;
	const char *fallback; /* JSON: what stands for an absent value */
	double most;          /* the greatest number, or the longest list */
	const char *const *choices;
	const Member *members;
	const char *alias;
};

static json_t *refuse(const json_t *value, const char *expected, Faults *faults)
{
	g_autofree char *text = json_format(value, 0);
	g_autofree char *shown = text_preview(text, FAULT_SHOWN_BYTES);
	faults_add(faults, "must be %s, not %s", expected, shown);
	return NULL;
}

static size_t enter_key(Faults *faults, const char *key)
{
	size_t outer = faults->place->len;
	g_autofree char *shown = text_preview(key, FAULT_SHOWN_BYTES);
	g_string_append_printf(faults->place, "%s%s", outer ? "." : "", shown);
	return outer;
}

static json_t *read_version(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	return json_number_value(value) == 1 ? json_integer(1) : refuse(value, "the number 1", faults);
}

static json_t *read_flag(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	return json_is_boolean(value) ? json_boolean(json_is_true(value)) : refuse(value, "true or false", faults);
}

static json_t *read_text(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	const char *text = json_string_value(value);
	if (!text || !text[strspn(text, " \t\r\n")])
		return refuse(value, "a string with text in it", faults);
	return json_string_nocheck(text);
}

bool contract_is_id(const char *text)
{
	size_t length = strlen(text);
	return length > 0 && length <= CONTRACT_MAX_ID_LENGTH &&
	       strspn(text, G_CSET_a_2_z G_CSET_DIGITS "-") == length && text[0] != '-' && text[length - 1] != '-' &&
	       !strstr(text, "--");
}

static json_t *read_id(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	if (!json_is_string(value) || !contract_is_id(json_string_value(value)))
		return refuse(value, "a lower-case kebab-case id of at most 63 characters, such as \"fix-parser\"",
		              faults);
	return json_string_nocheck(json_string_value(value));
}

static json_t *read_choice(const Member *member, const json_t *value, Faults *faults)
{
	const char *text = json_string_value(value);
	if (text && g_strv_contains(member->choices, text))
		return json_string_nocheck(text);
	g_autofree char *names = g_strjoinv("\", \"", (GStrv)member->choices);
	g_autofree char *expected = g_strdup_printf("one of \"%s\"", names);
	return refuse(value, expected, faults);
}

static json_t *read_count(const Member *member, const json_t *value, Faults *faults)
{
	double number = json_number_value(value), most = member->most > 0 ? member->most : MAX_COUNT;
	if (number >= 1 && number <= most && number == (double)(json_int_t)number)
		return json_integer((json_int_t)number);
	g_autofree char *expected = g_strdup_printf("a whole number from 1 to %g", most);
	return refuse(value, expected, faults);
}

/* As it reads back once stored, so that a contract means the same before and after. */
static json_t *stored_number(const json_t *value)
{
	g_autofree char *text = json_format(value, 0);
	return json_amount(g_ascii_strtod(text, NULL));
}

static json_t *read_amount(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	double number = json_number_value(value);
	if (number > 0 && number <= MAX_AMOUNT)
		return stored_number(value);
	return refuse(value, "a number above 0, up to 1e+12", faults);
}

bool contract_to_micros(double number, int64_t *micros)
{
	/* By its decimal digits, since a product such as 1.1 * 1e6 is not exact. */
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	g_ascii_formatd(text, sizeof text, "%.14e", CLAMP(ABS(number), 1e-300, 1e12));
	text[1] = text[0];
	char *end = NULL;
	int64_t digits = number == 0 ? 0 : g_ascii_strtoll(text + 1, &end, 10);
	int64_t shift = end ? g_ascii_strtoll(end + 1, NULL, 10) - 14 + 6 : 0;
	bool exact = true;
	for (; shift > 0; shift--)
		digits *= 10;
	for (; shift < 0; shift++, digits /= 10)
		exact = exact && digits % 10 == 0;
	*micros = (digits + !exact) * (number < 0 ? -1 : 1);
	return exact;
}

static json_t *read_target(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	int64_t micros = 0;
	if (!json_is_number(value) || ABS(json_number_value(value)) > MAX_AMOUNT ||
	    !contract_to_micros(json_number_value(value), &micros))
		return refuse(value, "a number within 1e+12 of 0, with at most 6 decimals", faults);
	return stored_number(value);
}

static json_t *read_time(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	static const int64_t year_10000_ms = INT64_C(253402300800000);
	int64_t time_ms = 0;
	if (!json_is_string(value) || !clock_parse(json_string_value(value), &time_ms) || time_ms < SECOND_MS ||
	    time_ms >= year_10000_ms)
		return refuse(value, "an ISO 8601 time after 1970, such as \"2030-01-31T22:15:00Z\"", faults);
	g_autofree char *utc = clock_format(time_ms);
	return json_string_nocheck(utc);
}

static json_t *read_regex(const Member *member, const json_t *value, Faults *faults)
{
	json_auto_t *pattern = read_text(member, value, faults);
	if (!pattern)
		return NULL;
	g_autoptr(GError) cause = NULL;
	g_autoptr(GRegex) regex = g_regex_new(json_string_value(pattern), 0, 0, &cause);
	if (!regex) {
		g_autofree char *shown = text_preview(cause->message, (size_t)4 * FAULT_SHOWN_BYTES);
		faults_add(faults, "%s", shown);
		return NULL;
	}
	if (g_regex_get_capture_count(regex) < 1)
		return refuse(value, "a regular expression with a group around the number, such as \"took ([0-9.]+)\"",
		              faults);
	return json_incref(pattern);
}

/* The normal form of `path`, which is all of `value` or its end. */
static char *normal_path(const char *path, const json_t *value, Faults *faults)
{
	g_autofree char *normal = path ? path_normalize(path) : NULL;
	if (!normal)
		refuse(value, "a path from the project's root, with no \"..\" (\".\" is the whole project)", faults);
	else if (path_is_reserved(normal))
		refuse(value, "a path outside .git and " STATE_FOLDER, faults);
	else
		return g_steal_pointer(&normal);
	return NULL;
}

static json_t *read_path(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	g_autofree char *normal = normal_path(json_string_value(value), value, faults);
	return normal ? json_string_nocheck(normal) : NULL;
}

/* In a glob the slashes at the ends have a meaning, which the normal form of a path would lose. */
static json_t *read_pattern(const Member *member, const json_t *value, Faults *faults)
{
	const char *text = json_string_value(value);
	if (!text)
		return read_path(member, value, faults);
	bool negated = *text == '!', glob = strpbrk(text, "*?[") != NULL;
	const char *body = text + negated;
	/* A first slash anchors a name, as in .gitignore; before a longer path it makes that absolute. */
	bool anchored = glob && *body == '/' && strcspn(body + 1, "/") + 2 >= strlen(body);
	g_autofree char *normal = normal_path(body + anchored, value, faults);
	if (!normal)
		return NULL;
	anchored = anchored || (glob && g_str_has_prefix(body, "./") && !strchr(normal, '/'));
	return json_sprintf("%s%s%s%s", negated ? "!" : "", anchored ? "/" : "", normal,
	                    glob && g_str_has_suffix(body, "/") ? "/" : "");
}

/* A command; an optional one may have no words. */
static json_t *read_words(const Member *member, const json_t *value, Faults *faults)
{
	bool sound = json_is_array(value);
	for (size_t i = 0; i < json_array_size(value); i++)
		sound = sound && json_is_string(json_array_get(value, i));
	if (json_array_size(value) > 0 || member->flags & REQUIRED)
		sound = sound && json_string_length(json_array_get(value, 0)) > 0;
	if (sound)
		return json_deep_copy(value);
	return refuse(value,
	              "an array of strings that starts with a program, such as [\"npm\", \"test\"] or "
	              "[\"sh\", \"-c\", \"a && b\"]",
	              faults);
}

static json_t *read_environment(G_GNUC_UNUSED const Member *member, const json_t *value, Faults *faults)
{
	if (!json_is_object(value))
		return refuse(value, "an object of strings, such as {\"CI\": \"1\"}", faults);
	const char *name = NULL;
	json_t *setting = NULL;
	json_object_foreach ((json_t *)value, name, setting) {
		size_t outer = enter_key(faults, name);
		if (!*name || strchr(name, '='))
			faults_add(faults, "the name of a variable must not be empty or hold \"=\"");
		else if (!json_is_string(setting))
			refuse(setting, "a string", faults);
		g_string_truncate(faults->place, outer);
	}
	return json_deep_copy(value);
}

static json_t *read_list(const Member *member, const json_t *value, Faults *faults)
{
	size_t count = json_array_size(value), outer = faults->place->len;
	if (!json_is_array(value) || (count == 0 && member->flags & REQUIRED))
		return refuse(value, member->flags & REQUIRED ? "an array with at least one entry" : "an array",
		              faults);
	if (member->most > 0 && (double)count > member->most) {
		faults_add(faults, "has %zu entries, and the limit is %g; split the goal", count, member->most);
		return NULL;
	}
	json_t *list = json_array();
	for (size_t i = 0; i < count; i++) {
		g_string_append_printf(faults->place, "[%zu]", i);
		json_t *element = member->read(member, json_array_get(value, i), faults);
		json_array_append_new(list, element ? element : json_null());
		g_string_truncate(faults->place, outer);
	}
	return list;
}

static json_t *read_member(const Member *member, const json_t *object, Faults *faults)
{
	bool aliased = member->alias && json_object_get(object, member->alias);
	const char *key = aliased ? member->alias : member->key;
	const json_t *value = json_object_get(object, key);
	if (!value && !member->fallback && !(member->flags & REQUIRED))
		return member->flags & LIST ? json_array() : NULL;
	json_auto_t *fallback = !value && member->fallback ? json_loads(member->fallback, JSON_DECODE_ANY, NULL) : NULL;
	json_t *canonical = NULL;
	size_t outer = enter_key(faults, key);
	if (aliased && json_object_get(object, member->key))
		faults_add(faults, "means the same as %s; keep one of them", member->key);
	else if (!value && !fallback)
		faults_add(faults, "is required");
	else
		canonical = (member->flags & LIST ? read_list : member->read)(member, value ? value : fallback, faults);
	g_string_truncate(faults->place, outer);
	return canonical;
}

static void check_key(const Member *members, const char *key, Faults *faults)
{
	if (g_str_equal(key, "$schema") || g_str_has_prefix(key, "x-"))
		return;
	for (const Member *member = members; member->key; member++)
		if (g_str_equal(key, member->key) || text_equal(key, member->alias))
			return;
	g_auto(GStrv) known = NULL;
	for (const Member *member = members; member->key; member++)
		strings_add(&known, member->key);
	size_t outer = enter_key(faults, key);
	faults_add_unknown(faults, "key", key, (const char *const *)known);
	g_string_truncate(faults->place, outer);
}

static json_t *read_object(const Member *member, const json_t *value, Faults *faults)
{
	if (!json_is_object(value))
		return refuse(value, "an object", faults);
	const char *key = NULL;
	json_t *given = NULL;
	json_object_foreach ((json_t *)value, key, given)
		check_key(member->members, key, faults);
	json_t *object = json_object();
	for (const Member *inner = member->members; inner->key; inner++) {
		json_auto_t *canonical = read_member(inner, value, faults);
		bool empty = json_is_false(canonical) || (json_is_array(canonical) && json_array_size(canonical) == 0);
		if (canonical && !(empty && inner->flags & OMIT_EMPTY))
			json_object_set_nocheck(object, inner->key, canonical);
	}
	return object;
}

static json_t *read_approval_gate(const Member *member, const json_t *value, Faults *faults)
{
	if (json_is_object(value))
		return read_object(member, value, faults);
	json_t *id = read_id(member, value, faults);
	return id ? json_pack("{so}", "id", id) : NULL;
}

const char *const CONTRACT_REVIEW_NAMES[] = { "if-suspect", "final", "each-task", NULL };
static const char *const SUCCESS_MODES[] = { "all", "any", NULL };
static const char *const DIRECTIONS[] = { "min", "max", NULL };
static const char *const KINDS[] = { "custom", "test", "lint", "typecheck", "e2e", "performance", "security", NULL };

static const Member SCOPE[] = {
	{ "allowed", read_path, LIST | REQUIRED }, { "prohibited", read_path, LIST },
	{ "frozen", read_pattern, LIST },          { "guarded", read_pattern, LIST | OMIT_EMPTY },
	{ "ignore", read_pattern, LIST },          { 0 },
};

static const Member METRIC[] = {
	{ "pattern", read_regex, REQUIRED },
	{ "direction", read_choice, REQUIRED, .choices = DIRECTIONS },
	{ "target", read_target },
	{ "open_ended", read_flag, OMIT_EMPTY },
	{ 0 },
};

static const Member PREDICATE[] = {
	{ "id", read_id, REQUIRED },
	{ "kind", read_choice, .fallback = "\"custom\"", .choices = KINDS },
	{ "command", read_words, REQUIRED },
	{ "cwd", read_path, .fallback = "\".\"" },
	{ "env", read_environment, .fallback = "{}" },
	{ "timeout_seconds", read_amount, .fallback = "600" },
	{ "count_tests", read_flag, .fallback = "true" },
	{ "metric", read_object, .members = METRIC },
	{ "results", read_path, LIST | OMIT_EMPTY },
	{ "known_failures", read_text, LIST | OMIT_EMPTY },
	{ "no_new_failures", read_flag, OMIT_EMPTY },
	{ "hidden", read_flag, OMIT_EMPTY },
	{ "approval_gate", read_id },
	{ "runs", read_count, .fallback = "1", .most = CONTRACT_MAX_RUNS },
	{ "required_passes", read_count, .most = CONTRACT_MAX_RUNS },
	{ 0 },
};

static const Member LIMITS[] = {
	{ "max_iterations", read_count, .fallback = "10", .alias = "iterations" },
	{ "iteration_window", read_count },
	{ "max_minutes", read_amount, .alias = "minutes" },
	{ "max_tokens", read_count, .alias = "tokens" },
	{ "max_cost", read_amount, .alias = "cost" },
	{ "deadline", read_time },
	{ "max_recoveries", read_count, .alias = "recoveries" },
	{ "max_stalls", read_count, .fallback = "3", .alias = "stalls" },
	{ "max_task_stalls", read_count, .alias = "task_stalls" },
	{ "max_repeats", read_count, .fallback = "2", .alias = "repeats" },
	{ "max_workers", read_count, .fallback = "3", .alias = "workers" },
	{ 0 },
};

static const Member GATES[] = {
	{ "all_tasks", read_flag, .fallback = "false" },
	{ "review", read_choice, .choices = CONTRACT_REVIEW_NAMES },
	{ "second_opinion", read_flag, OMIT_EMPTY },
	{ "clean", read_flag, OMIT_EMPTY },
	{ "repro", read_flag, OMIT_EMPTY },
	{ "cleanup", read_flag, .fallback = "false" },
	{ "visual", read_count, .most = CONTRACT_MAX_SCORE },
	{ "visual_reference", read_text },
	{ 0 },
};

static const Member APPROVAL_GATE[] = {
	{ "id", read_id, REQUIRED },
	{ "description", read_text },
	{ 0 },
};

static const Member SIDE_EFFECT[] = {
	{ "description", read_text, REQUIRED },
	{ "approval_gate", read_id, REQUIRED },
	{ "idempotency_key", read_text, REQUIRED },
	{ 0 },
};

static const Member TASK[] = {
	{ "id", read_id, REQUIRED },
	{ "deliverable", read_text, REQUIRED },
	{ "criteria", read_text, LIST },
	{ "depends_on", read_id, LIST },
	{ "scope", read_path, LIST | REQUIRED },
	{ "predicate_ids", read_id, LIST | REQUIRED },
	{ "resources", read_text, LIST },
	{ "rollback_plan", read_text },
	{ "tests_first", read_flag, OMIT_EMPTY },
	{ "entry", read_text },
	{ "side_effects", read_object, LIST, .members = SIDE_EFFECT },
	{ 0 },
};

static const Member LIST_SOURCE[] = {
	{ "path", read_text },
	{ "format", read_text, REQUIRED },
	{ "digest", read_text },
	{ "context", read_text },
	{ "cwd", read_path },
	{ "predicate_ids", read_id, LIST | OMIT_EMPTY },
	{ "verified", read_text, LIST | OMIT_EMPTY },
	{ "mark_done", read_flag, OMIT_EMPTY },
	{ "default_limit", read_flag, OMIT_EMPTY },
	{ 0 },
};

static const Member CONTRACT[] = {
	{ "schema_version", read_version, REQUIRED },
	{ "goal_id", read_id, REQUIRED },
	{ "objective", read_text, REQUIRED },
	{ "success_mode", read_choice, .fallback = "\"all\"", .choices = SUCCESS_MODES },
	{ "scope", read_object, REQUIRED, .members = SCOPE },
	{ "check_wrapper", read_words, .fallback = "[]" },
	{ "setup", read_text },
	{ "predicates", read_object, LIST | REQUIRED, .most = CONTRACT_MAX_PREDICATES, .members = PREDICATE },
	{ "limits", read_object, .fallback = "{}", .members = LIMITS },
	{ "gates", read_object, .fallback = "{}", .members = GATES },
	{ "approval_gates", read_approval_gate, LIST, .most = CONTRACT_MAX_TASKS, .members = APPROVAL_GATE },
	{ "list", read_object, .members = LIST_SOURCE },
	{ "tasks", read_object, LIST | REQUIRED, .most = CONTRACT_MAX_TASKS, .members = TASK },
	{ 0 },
};

json_t *contract_check_shape(const json_t *document, Faults *faults)
{
	return read_object(&(Member){ .members = CONTRACT }, document, faults);
}
