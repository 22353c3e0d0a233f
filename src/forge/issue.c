#include "forge/issue.h"

#include "base/assets.h"
#include "base/text.h"
#include "forge/quoting.h"

#include <inttypes.h>

#define REFERENCE_PATTERN "^(?:#?|(https?://.+)/(?:issues|pulls?)/)([1-9][0-9]{0,11})(?(1)(?:[/?#].*)?)$"

enum {
	SHOWN_BYTES = 100,
};

static bool read_reference(const Forge *forge, const char *reference, int64_t *number, GError **error)
{
	g_autoptr(GRegex) pattern = g_regex_new(REFERENCE_PATTERN, 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *shown = text_preview(reference, SHOWN_BYTES);
	if (!g_regex_match(pattern, reference, 0, &match))
		return fail(error, EXIT_USAGE, "bad-value",
		            "--issue cannot be \"%s\". Give it an issue's number, or the address of its page.", shown);
	g_autofree char *repository_url = g_match_info_fetch(match, 1), *digits = g_match_info_fetch(match, 2);
	if (!text_is_empty(repository_url) && g_ascii_strcasecmp(repository_url, forge->url) != 0)
		return fail(error, EXIT_USAGE, "other-repository",
		            "%s is not an issue of this project, which is %s. Run it in a clone of that repository.",
		            shown, forge->url);
	*number = g_ascii_strtoll(digits, NULL, 10);
	return true;
}

static bool is_pull_request(const json_t *item)
{
	return json_is_object(json_object_get(item, "pull_request"));
}

Issue *issue_read(const Forge *forge, const char *reference, GError **error)
{
	int64_t number = 0;
	if (!read_reference(forge, reference, &number, error))
		return NULL;
	g_autofree char *path = g_strdup_printf("issues/%" PRId64, number);
	g_autoptr(GError) fault = NULL;
	json_auto_t *item = forge_get(forge, path, &fault);
	if (!item && !text_equal(error_code(fault), "forge-not-found")) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return NULL;
	}
	/* GitHub answers for an issue that was moved with the one that it became, in another repository. */
	g_autofree char *own_pages = g_strconcat(forge->url, "/", NULL);
	const char *page = json_get_string(item, "html_url");
	if (page && !g_str_has_prefix(page, own_pages)) {
		error_set(error, EXIT_USAGE, "other-repository",
		          "issue %" PRId64 " has moved to %s. Run it in a clone of that repository.", number, page);
		return NULL;
	}
	if (json_get_integer(item, "number") != number) {
		error_set(error, EXIT_USAGE, "no-such-issue", "%s has no issue %" PRId64 ". Check the number.",
		          forge->repository, number);
		return NULL;
	}
	if (!text_equal(json_get_string(item, "state"), "open")) {
		error_set(error, EXIT_USAGE, "issue-closed",
		          "%s %" PRId64 " of %s is closed. Reopen it, if there is still work to do.",
		          is_pull_request(item) ? "pull request" : "issue", number, forge->repository);
		return NULL;
	}
	Issue *issue = g_new(Issue, 1);
	*issue = (Issue){ number, quoting_title(json_get_string(item, "title")),
		          g_strdup(json_get_string(item, "body")), is_pull_request(item) };
	return issue;
}

void issue_free(Issue *issue)
{
	g_free(issue->title);
	g_free(issue->body);
	g_free(issue);
}

char *issue_goal_id(int64_t number)
{
	return g_strdup_printf("issue-%" PRId64, number);
}

static bool quote_comments(Forge *forge, const Issue *issue, GString *quoted, GError **error)
{
	g_autofree char *path = g_strdup_printf("issues/%" PRId64 "/comments", issue->number);
	json_auto_t *comments = forge_list(forge, path, NULL, error);
	if (!comments)
		return false;
	g_auto(GStrv) strangers = NULL;
	size_t without_room = 0;
	EACH_JSON (comment, comments) {
		const char *author = forge_author(comment);
		bool may_write = false;
		if (!forge_may_write(forge, author, &may_write, error))
			return false;
		g_autofree char *heading = g_strconcat("A comment by ", author, NULL);
		if (may_write && quoting_has_room(quoted))
			quoting_append(quoted, heading, json_get_string(comment, "body"));
		else if (may_write)
			without_room++;
		else if (!strings_contain(strangers, author))
			strings_add(&strangers, author);
	}
	g_autofree char *named = strings_summary(strangers, SHOWN_ITEMS);
	if (strangers)
		observer_say(&forge->observer, "Comments by people without write access are left out: %s.", named);
	if (without_room)
		observer_say(&forge->observer, "warning: the issue is too long, so its last %zu comments are left out",
		             without_room);
	return true;
}

char *issue_objective(Forge *forge, const Issue *issue, GError **error)
{
	g_autoptr(GString) quoted = g_string_new(NULL);
	if (!text_is_empty(issue->body))
		quoting_append(quoted, "The issue's text", issue->body);
	if (!quote_comments(forge, issue, quoted, error))
		return NULL;
	json_auto_t *values = json_pack("{so so so}", "number", json_sprintf("%" PRId64, issue->number), "title",
	                                json_text(issue->title), "quoted", json_text(quoted->str));
	return g_strchomp(asset_render("assets/prompts/issue.md", values));
}

/* Asked again here, since Gitea lists every issue for a label that it does not know. */
static bool has_labels(const json_t *item, char *const *labels)
{
	EACH_STRING (label, labels) {
		bool found = false;
		EACH_JSON (present, json_object_get(item, "labels")) {
			const char *name = json_get_string(present, "name");
			found |= name && g_ascii_strcasecmp(name, label) == 0;
		}
		if (!found)
			return false;
	}
	return true;
}

static int by_number(const void *one, const void *other)
{
	int64_t first = *(const int64_t *)one, second = *(const int64_t *)other;
	return (first > second) - (first < second);
}

GArray *issues_with_labels(const Forge *forge, char *const *labels, GError **error)
{
	g_autofree char *joined = g_strjoinv(",", (GStrv)labels);
	g_autofree char *escaped = g_uri_escape_string(joined, ",", false);
	g_autofree char *path = g_strconcat("issues?state=open&labels=", escaped, NULL);
	json_auto_t *items = forge_list(forge, path, NULL, error);
	if (!items)
		return NULL;
	GArray *numbers = g_array_new(false, false, sizeof(int64_t));
	EACH_JSON (item, items) {
		int64_t number = json_get_integer(item, "number");
		if (!is_pull_request(item) && has_labels(item, labels))
			g_array_append_val(numbers, number);
	}
	g_array_sort(numbers, by_number);
	/* An issue that was opened between two pages moves another onto both. */
	for (guint i = numbers->len; i-- > 1;)
		if (g_array_index(numbers, int64_t, i) == g_array_index(numbers, int64_t, i - 1))
			g_array_remove_index(numbers, i);
	return numbers;
}
