#include "runner/total_file.h"

#include "base/file.h"

#define MAX_SPEND (INT64_C(1) << 60)

/* clang-format off */
const RecordType SPEND_RECORD = RECORD(Spend,
	FIELD(Spend, tokens, FIELD_INTEGER),
	FIELD(Spend, cost_micros, FIELD_INTEGER));
/* clang-format on */

static int64_t add_amounts(int64_t one, int64_t other)
{
	return MIN(CLAMP(one, 0, MAX_SPEND) + CLAMP(other, 0, MAX_SPEND), MAX_SPEND);
}

Spend spend_add(Spend one, Spend other)
{
	return (Spend){ add_amounts(one.tokens, other.tokens), add_amounts(one.cost_micros, other.cost_micros) };
}

bool total_is_reached(const Total *total)
{
	if (total->limit.tokens && total->spent.tokens >= total->limit.tokens)
		return true;
	return total->limit.cost_micros && total->spent.cost_micros >= total->limit.cost_micros;
}

bool total_is_passed(const Total *total)
{
	if (total->limit.tokens && total->spent.tokens > total->limit.tokens)
		return true;
	return total->limit.cost_micros && total->spent.cost_micros > total->limit.cost_micros;
}

char *total_key(const char *goal_id, const char *created_at)
{
	return g_strconcat(goal_id, " ", created_at, NULL);
}

static Spend spend_of(const json_t *object)
{
	return (Spend){ json_get_integer(object, "tokens"), json_get_integer(object, "cost_micros") };
}

static Total total_of(json_t *document)
{
	Total total = { .limit = spend_of(json_object_get(document, "limit")) };
	const char *key = NULL;
	json_t *entry = NULL;
	json_object_foreach (json_object_get(document, "goals"), key, entry)
		total.spent = spend_add(total.spent, spend_of(entry));
	return total;
}

static json_t *new_document(Spend limit)
{
	return json_pack("{so s{}}", "limit", record_to_json(&SPEND_RECORD, &limit), "goals");
}

static json_t *load(const char *path, GError **error)
{
	json_auto_t *document = json_load_file(path, 0, NULL);
	if (json_is_object(json_object_get(document, "goals")))
		return json_incref(document);
	error_set(error, EXIT_STATE, "total-damaged",
	          "%s, which counts what a batch has spent, is missing or damaged. `raphael batch --new-total` counts "
	          "anew.",
	          path);
	return NULL;
}

static bool store(const char *path, const json_t *document, GError **error)
{
	g_autofree char *text = json_line(document);
	return file_replace(path, text, strlen(text), 0666, error);
}

static Fd take_lock(const char *path, GError **error)
{
	g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
	return file_lock(lock_path, LOCK_EXCLUSIVE, -1, error);
}

char *total_file_text(Spend limit)
{
	json_auto_t *document = new_document(limit);
	return json_line(document);
}

bool total_file_set_limit(const char *path, Spend limit, GError **error)
{
	g_auto(Fd) lock = take_lock(path, error);
	if (lock < 0)
		return false;
	json_auto_t *document = g_file_test(path, G_FILE_TEST_EXISTS) ? load(path, error) : new_document(limit);
	if (!document)
		return false;
	json_object_set_new(document, "limit", record_to_json(&SPEND_RECORD, &limit));
	return store(path, document, error);
}

bool total_file_read(const char *path, Total *total, GError **error)
{
	json_auto_t *document = load(path, error);
	if (!document)
		return false;
	*total = total_of(document);
	return true;
}

bool total_file_note(const char *path, const char *key, Spend spend, Total *total, GError **error)
{
	g_auto(Fd) lock = take_lock(path, error);
	if (lock < 0)
		return false;
	json_auto_t *document = load(path, error);
	if (!document)
		return false;
	json_t *goals = json_object_get(document, "goals");
	Spend noted = spend_of(json_object_get(goals, key));
	if (spend.tokens > noted.tokens || spend.cost_micros > noted.cost_micros) {
		Spend raised = { MAX(spend.tokens, noted.tokens), MAX(spend.cost_micros, noted.cost_micros) };
		json_object_set_new(goals, key, record_to_json(&SPEND_RECORD, &raised));
		if (!store(path, document, error))
			return false;
	}
	*total = total_of(document);
	return true;
}
